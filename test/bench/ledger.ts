import {
  BATCHES,
  CLIENTS,
  deducts,
  HOLDS,
  ledgerSides,
  MANY_NIGHTS,
  NOTHING,
  type Workload,
} from './ledger-workloads.ts';
import { type BenchOptions, compare, type Side, type Target } from './rounds.ts';
import { startBallast, startBaseline } from './servers.ts';

// The baseline serves so few requests that its code needs this long to get hot.
const WARM_UP_ROUNDS = 2;

type Sides = (work: Workload) => Side;
type Comparison = [title: string, baseline: Side, ballast: Side, target: Target];

const [hot, spread, alone] = [deducts(1), deducts(MANY_NIGHTS), deducts(1, 1)];

function benchOf(comparisonsOf: (usual: Sides, ours: Sides) => Comparison[]) {
  return async (options: BenchOptions) => {
    await using ballast = await startBallast(options.postgresUrl);
    await using baseline = await startBaseline('conventional-ledger.ts', ballast.databaseUrl);
    const usual = await ledgerSides('conventional', ballast, options.seconds, baseline);
    const ours = await ledgerSides('Ballast', ballast, options.seconds);
    for (let round = 0; round < WARM_UP_ROUNDS; round++) await usual(spread).run();
    let met = true;
    for (const [title, first, second, target] of comparisonsOf(usual, ours)) {
      if (!(await compare(title, options, [first, second], target))) met = false;
    }
    return met;
  };
}

export const benchLedger = benchOf((usual, ours) => [
  [`Deducts on one hot night, ${CLIENTS} clients`, usual(hot), ours(hot), 10],
  ['Deducts over 10,000 nights', usual(spread), ours(spread), 6],
  [
    'Deducts on one hot night, beside a request that does nothing',
    { ...ours(NOTHING), name: '{ __typename }' },
    ours(hot),
    'none',
  ],
  ['Deducts from one client', usual(alone), ours(alone), 'no slower'],
  ['Three-night holds over 10,000 nights', usual(HOLDS), ours(HOLDS), 4],
]);

export const benchBatches = benchOf((usual, ours) => [
  ['Deducts on one hot night, 1,000 to a stockApply', usual(hot), ours(BATCHES), 100],
]);
