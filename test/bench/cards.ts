import { startSandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { ALLOW_LOOPBACK } from '../support/client.ts';
import { sql } from '../support/postgres.ts';
import { until } from '../support/until.ts';
import { cardProbes, countProbes, listsOf, pageProbe, poolProbe } from './card-probes.ts';
import { CARRIERS, fillFleet, POOLED_CARRIER, RECORDS_PER_CARD } from './card-rows.ts';
import { USAGE_DAYS } from './card-usage-rows.ts';
import { alternate, type BenchOptions, judge, median, whole } from './rounds.ts';
import { startBallast } from './servers.ts';

const FULL_CARDS = 1_000_000;
// With a tenth of this, the rarest filter still fills a page.
const FEWEST_CARDS = 100_000;
const FULL_SECONDS = 5;
const POOL_BYTES = 1e15;
const MEMORY_RATIO = 1.25;

type Server = Awaited<ReturnType<typeof startBallast>>;

/** Fills a server, and gives its probes and a way to measure a round of them. */
async function prepare({ admin, databaseUrl }: Server, cardCount: number, baseUrl: string) {
  const carrierIds: string[] = [];
  while (carrierIds.length < CARRIERS)
    carrierIds.push((await TestCarrier.create(admin, { baseUrl, timeZone: 'UTC' })).id);
  await until('the coming months exist', async () => {
    const partitions = `select from pg_inherits
      where inhparent in ('stop_resume_record'::regclass, 'stop_resume_usage_day'::regclass)`;
    return (await sql(databaseUrl, partitions)).length >= 10;
  });
  const pool = { name: 'pool', carrierId: carrierIds[POOLED_CARRIER], allowanceBytes: POOL_BYTES };
  const { id: poolId } = await mutate(admin, 'cardPoolCreate', pool, '... on CardPool { id }');
  await fillFleet(databaseUrl, cardCount, carrierIds, poolId);
  const lists = await listsOf(admin, cardCount, carrierIds[1]!);
  const probes = [
    ...lists.map((list) => pageProbe(admin, list)),
    ...cardProbes(admin, cardCount),
    ...(await countProbes(admin, databaseUrl, carrierIds[1]!)),
    await poolProbe(admin, poolId),
  ];
  // More than the default limit covers, so that both sides poll as fast as it lets them.
  await mutate(admin, 'carrierPollingSet', {
    carrierId: carrierIds[0],
    check: 'USAGE',
    intervalSeconds: 60,
  });

  const measure = async (seconds: number) => {
    const times = probes.map((): number[] => []);
    for (const end = performance.now() + seconds * 1000; performance.now() < end; ) {
      for (const [index, probe] of probes.entries()) {
        const startedAt = performance.now();
        await probe.run();
        times[index]!.push(performance.now() - startedAt);
      }
    }
    const megabytes = (await admin.metric('process_resident_memory_bytes')) / 2 ** 20;
    return { pageMs: times.map(median), megabytes };
  };
  return { probes, measure };
}

export async function benchCards({ postgresUrl, rounds, seconds }: BenchOptions) {
  const scaled = Math.round((FULL_CARDS * Math.min(seconds / FULL_SECONDS, 1)) / 10) * 10;
  const cardCount = Math.max(scaled, FEWEST_CARDS);
  console.log(
    `\n${whole(cardCount)} cards with ${USAGE_DAYS} days of usage and ${whole(cardCount * RECORDS_PER_CARD)} records (large), and a tenth (small)`,
  );
  await using sandbox = await startSandboxCarrier({ port: 0 });
  await using smallServer = await startBallast(postgresUrl, ALLOW_LOOPBACK);
  await using largeServer = await startBallast(postgresUrl, ALLOW_LOOPBACK);
  const startedAt = performance.now();
  const small = await prepare(smallServer, cardCount / 10, sandbox.url);
  const large = await prepare(largeServer, cardCount, sandbox.url);
  console.log(`Filled in ${whole((performance.now() - startedAt) / 1000)} s`);
  for (const side of [small, large]) await side.measure(seconds);

  console.log(`${rounds} rounds of ${seconds} s after a warm-up`);
  type Round = Awaited<ReturnType<typeof small.measure>>;
  const summary = ({ pageMs, megabytes }: Round) =>
    `${median(pageMs).toFixed(1)} ms a request in ${whole(megabytes)} MiB`;
  const pairs = await alternate(
    rounds,
    [() => small.measure(seconds), () => large.measure(seconds)],
    ([few, many], round) =>
      console.log(`  round ${round}: small ${summary(few)}, large ${summary(many)}`),
  );
  const compare = (name: string, unit: string, limit: number, read: (round: Round) => number) => {
    const [few, many] = [0, 1].map((side) => median(pairs.map((pair) => read(pair[side]!))));
    const ratio = median(pairs.map((pair) => read(pair[1]) / read(pair[0])));
    const figure = `${name}: ${few!.toFixed(1)} and ${many!.toFixed(1)} ${unit}, ratio ${ratio.toFixed(2)}`;
    return judge(figure, `under ${limit}`, ratio < limit);
  };
  return [
    ...small.probes.map(({ name, ratio }, index) =>
      compare(name, 'ms', ratio, ({ pageMs }) => pageMs[index]!),
    ),
    compare('resident memory', 'MiB', MEMORY_RATIO, ({ megabytes }) => megabytes),
  ].every(Boolean);
}
