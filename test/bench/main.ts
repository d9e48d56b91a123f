import { availableParallelism, cpus } from 'node:os';
import { program } from 'commander';
import { sql, startPostgres } from '../support/postgres.ts';
import { AGAINST } from './against.ts';
import { benchAnonymous } from './anonymous.ts';
import { buildOf } from './builds.ts';
import { benchCards } from './cards.ts';
import { benchEvents } from './events.ts';
import { benchGrowth } from './growth.ts';
import { benchIdempotency } from './idempotency.ts';
import { benchImports } from './imports.ts';
import { benchBatches, benchLedger } from './ledger.ts';
import { benchLimiter } from './limiter.ts';
import { benchNeighbours } from './neighbours.ts';
import { benchFullOutbox, benchOutbox } from './outbox.ts';
import { benchPlugin, benchTracing } from './overhead.ts';
import { benchOverload } from './overload.ts';
import { benchRest } from './rest.ts';
import type { BenchOptions } from './rounds.ts';
import { benchSearch } from './search.ts';
import { benchSoak } from './soak.ts';
import { benchTicketing } from './ticketing.ts';
import { benchWebhooks } from './webhooks.ts';

/** Each says whether it met its targets. */
const BENCHMARKS: Record<string, (options: BenchOptions) => Promise<boolean>> = {
  ledger: benchLedger,
  batches: benchBatches,
  events: benchEvents,
  webhooks: benchWebhooks,
  plugin: benchPlugin,
  tracing: benchTracing,
  limiter: benchLimiter,
  ticketing: benchTicketing,
  outbox: benchOutbox,
  'full-outbox': benchFullOutbox,
  growth: benchGrowth,
  overload: benchOverload,
  neighbours: benchNeighbours,
  anonymous: benchAnonymous,
  soak: benchSoak,
  rest: benchRest,
  cards: benchCards,
  search: benchSearch,
  idempotency: benchIdempotency,
  imports: benchImports,
};

program
  .name('npm run bench --')
  .argument('[names...]', `any of: ${Object.keys(BENCHMARKS).join(', ')}`)
  .option('--rounds <count>', 'measured rounds for each side', Number, 5)
  .option('--seconds <count>', 'length of a round', Number, 5)
  .option('--floods <pattern>', 'only the floods whose names match', '')
  .option('--against <commit>', `compare with its build: ${Object.keys(AGAINST).join(', ')}`)
  .parse();
const { rounds, seconds, against } = program.opts<{
  rounds: number;
  seconds: number;
  against?: string;
}>();
const names =
  program.args.length > 0
    ? program.args
    : Object.keys(against === undefined ? BENCHMARKS : AGAINST);
const floods = new RegExp(program.getOptionValue('floods'));
const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown)
  program.error(`No benchmark "${unknown}": choose from ${Object.keys(BENCHMARKS).join(', ')}.`);
if (!(rounds >= 1 && seconds > 0))
  program.error('--rounds and --seconds must be positive numbers.');
const alone = names.find((name) => !Object.hasOwn(AGAINST, name));
if (against !== undefined && alone)
  program.error(
    `"${alone}" cannot run against a commit: choose from ${Object.keys(AGAINST).join(', ')}.`,
  );
const other =
  against === undefined
    ? undefined
    : await buildOf(against).catch((error: Error) => program.error(error.message));

const postgres =
  (await startPostgres({ fsync: true })) ??
  program.error(
    'No PostgreSQL: set TEST_DATABASE_URL, or install version 15 or newer, or micromamba.',
  );
try {
  const [facts] = await sql(
    postgres.url,
    `select current_setting('server_version') as version, current_setting('fsync') as fsync,
            current_setting('synchronous_commit') as commit`,
  );
  if (facts.fsync !== 'on' || facts.commit === 'off')
    program.error('The benchmarks need fsync and synchronous_commit on.');
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}, PostgreSQL ${facts.version} with fsync on`,
  );
  const options = { postgresUrl: postgres.url, rounds, seconds, floods };
  for (const name of names) {
    const met = await (other ? AGAINST[name]!(options, other) : BENCHMARKS[name]!(options));
    if (!met) process.exitCode = 1;
  }
} finally {
  await postgres.stop();
}
