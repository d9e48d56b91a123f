import type { Build } from './builds.ts';
import { compareDeliveries } from './events.ts';
import {
  BATCHES,
  CLIENTS,
  deducts,
  HOLDS,
  ledgerSides,
  MANY_NIGHTS,
  type Workload,
} from './ledger-workloads.ts';
import { type BenchOptions, compare, type Target } from './rounds.ts';
import { startBallast, startBuild } from './servers.ts';

/** The part of the other build's rate that this one must keep. */
const KEPT = 0.95;
/** 0.1.0, which the ledger must beat. */
const RELEASE = 'bbd4640';
const OURS = 'this checkout';

type Comparison = (options: BenchOptions, other: Build) => Promise<boolean>;

function ledgerAgainst(
  workloads: Record<string, [work: Workload, overRelease: Target]>,
): Comparison {
  return async (options, other) => {
    await using theirs = await startBuild(options.postgresUrl, other);
    await using ours = await startBallast(options.postgresUrl);
    const before = await ledgerSides(other.name, theirs, options.seconds);
    const after = await ledgerSides(OURS, ours, options.seconds);
    let met = true;
    for (const [title, [work, overRelease]] of Object.entries(workloads)) {
      const target = other.name === RELEASE ? overRelease : KEPT;
      if (!(await compare(title, options, [before(work), after(work)], target))) met = false;
    }
    return met;
  };
}

async function eventsAgainst(options: BenchOptions, other: Build) {
  await using theirs = await startBuild(options.postgresUrl, other);
  await using ours = await startBallast(options.postgresUrl);
  return await compareDeliveries(
    options,
    [
      { name: other.name, ballast: theirs },
      { name: OURS, ballast: ours },
    ],
    KEPT,
  );
}

/** The benchmarks that can set this checkout against another build, each on a database of its own. */
export const AGAINST: Record<string, Comparison> = {
  ledger: ledgerAgainst({
    [`Deducts on one hot night, ${CLIENTS} clients`]: [deducts(1), 1.25],
    'Deducts over 10,000 nights': [deducts(MANY_NIGHTS), 1.3],
    'Deducts from one client': [deducts(1, 1), 'no slower'],
    'Three-night holds over 10,000 nights': [HOLDS, 1.5],
  }),
  batches: ledgerAgainst({ 'Deducts on one hot night, 1,000 to a stockApply': [BATCHES, 1.7] }),
  events: eventsAgainst,
};
