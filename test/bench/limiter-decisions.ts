import { gateway } from '../../modules/gateway/index.ts';
import { MAX_QPS } from '../../modules/gateway/settings.ts';
import { bundledModules } from '../../modules/index.ts';
import { readConfig, startServer } from '../../server/index.ts';
import { TestCarrier } from '../support/carrier.ts';
import { Client, SECRETS } from '../support/client.ts';
import { createDatabase } from '../support/postgres.ts';
import { startBaselines } from './limiter-baseline.ts';
import { alternate, type BenchOptions, median, whole } from './rounds.ts';

const CALLERS = 64;
const GOAL_RATIO = { postgres: 4, valkey: 1.5 };

/** Decisions a second. A refusal rejects on both sides, and ends the run. */
async function rateOf(decide: () => Promise<unknown>, seconds: number) {
  const started = performance.now();
  let count = 0;
  const caller = async () => {
    for (; performance.now() < started + seconds * 1000; count++) await decide();
  };
  await Promise.all(Array.from({ length: CALLERS }, caller));
  return count / ((performance.now() - started) / 1000);
}

/** The service's `acquire` checks the request, takes a slot, counts it and signs a permit. */
export async function compareDecisions(
  { postgresUrl, rounds, seconds }: BenchOptions,
  redisUrl?: string,
) {
  await using started = new AsyncDisposableStack();
  const database = started.adopt(await createDatabase(postgresUrl), ({ drop }) => drop());
  const env = { ...SECRETS, DATABASE_URL: database.url, REDIS_URL: redisUrl };
  const server = started.adopt(
    await startServer(
      readConfig({ PORT: '0', BALLAST_LOG_LEVEL: 'silent', ...env }),
      bundledModules,
    ),
    (running) => running.stop(),
  );
  const carrier = await TestCarrier.create(new Client(server.url));
  await carrier.group({ maxQps: MAX_QPS });
  const service = server.application.serviceOf(gateway);
  const acquire = () => service.acquire({ carrierId: carrier.id, operation: 'QUERY_STATUS' });

  const baselines = await startBaselines(started, MAX_QPS, { databaseUrl: database.url, redisUrl });
  const tried = [];
  for (const baseline of baselines) {
    await rateOf(baseline.decide, seconds / 5);
    tried.push({ ...baseline, rate: await rateOf(baseline.decide, seconds / 2) });
  }
  const best = tried.reduce((fastest, next) => (next.rate > fastest.rate ? next : fastest));
  await rateOf(acquire, seconds);

  console.log(
    `  Grants of one limit in process, ${CALLERS} callers, ${rounds} rounds of ${seconds} s after a warm-up:\n` +
      `  the gateway's acquire(), and rate-limiter-flexible at its fastest (${best.name})`,
  );
  const pairs = await alternate(
    rounds,
    [() => rateOf(best.decide, seconds), () => rateOf(acquire, seconds)],
    ([usual, ours], round) =>
      console.log(
        `    round ${round}: rate-limiter-flexible ${whole(usual)}/s, Ballast ${whole(ours)}/s`,
      ),
  );
  const ratios = pairs.map(([usual, ours]) => ours / usual);
  const goal = redisUrl ? GOAL_RATIO.valkey : GOAL_RATIO.postgres;
  console.log(
    `    median ratio ${median(ratios).toFixed(2)}x (${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}), ` +
      `goal ${goal}x: ${median(ratios) >= goal ? 'reached' : 'not reached'}`,
  );
}
