// One side of the limiter's benchmark, in a process of its own. Each message asks for a round.
import assert from 'node:assert/strict';
import { gateway } from '../../modules/gateway/index.ts';
import { MAX_QPS } from '../../modules/gateway/settings.ts';
import { bundledModules } from '../../modules/index.ts';
import { readConfig, startServer } from '../../server/index.ts';
import { TestCarrier } from '../support/carrier.ts';
import { Client } from '../support/client.ts';
import { startBaselines } from './limiter-baseline.ts';
import { measured } from './rounds.ts';

const CALLERS = 64;
const TRIAL_SECONDS = 2;

/** A refusal rejects on both sides, and ends the run. */
async function callFor(decide: () => Promise<unknown>, seconds: number) {
  const started = performance.now();
  const latencies: number[] = [];
  const caller = async () => {
    for (let sent = started; sent < started + seconds * 1000; ) {
      await decide();
      const answered = performance.now();
      latencies.push(answered - sent);
      sent = answered;
    }
  };
  await Promise.all(Array.from({ length: CALLERS }, caller));
  const count = latencies.length;
  return { count, ...measured(count / ((performance.now() - started) / 1000), latencies) };
}

/** The service's `acquire` checks the request, takes a slot, counts it and signs a permit. */
async function ballast() {
  const config = readConfig({ ...process.env, PORT: '0', BALLAST_LOG_LEVEL: 'silent' });
  const server = await startServer(config, bundledModules);
  const admin = new Client(server.url);
  const carrier = await TestCarrier.create(admin);
  await carrier.group({ maxQps: MAX_QPS });
  const service = server.application.serviceOf(gateway);
  const acquire = () => service.acquire({ carrierId: carrier.id, operation: 'QUERY_STATUS' });
  let granted = 0;
  const run = async (seconds: number) => {
    const result = await callFor(acquire, seconds);
    granted += result.count;
    assert.equal(await admin.metric('ballast_gateway_permits_total{result="GRANTED"}'), granted);
    return result;
  };
  return { name: 'Ballast', run };
}

async function fastestBaseline() {
  const stores = { databaseUrl: process.env.DATABASE_URL!, redisUrl: process.env.REDIS_URL };
  const tried = [];
  for (const baseline of await startBaselines(MAX_QPS, stores)) {
    await callFor(baseline.decide, TRIAL_SECONDS / 2);
    tried.push({ ...baseline, ...(await callFor(baseline.decide, TRIAL_SECONDS)) });
  }
  const { name, decide } = tried.reduce((best, next) => (next.rate > best.rate ? next : best));
  return {
    name: `rate-limiter-flexible, ${name}`,
    run: (seconds: number) => callFor(decide, seconds),
  };
}

const { name, run } = await (process.argv[2] === 'ballast' ? ballast() : fastestBaseline());
process.on('message', (seconds: number) => void run(seconds).then((one) => process.send!(one)));
process.on('disconnect', () => process.exit());
process.send!(name);
