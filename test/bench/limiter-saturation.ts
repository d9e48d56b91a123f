import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import type { SandboxCall, SandboxStats } from '../../modules/gateway/sandbox/traffic.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { ALLOW_LOOPBACK, Client, SECRETS } from '../support/client.ts';
import { createDatabase } from '../support/postgres.ts';
import { cleanEnv, ROOT, spawnBallast, startProgram } from '../support/process.ts';
import type { BenchOptions } from './rounds.ts';

const LIMIT = 50;
const RESERVED = 10;
// Twice the limit, so that both instances always have waiters.
const CALLERS = 2 * LIMIT;
const LATENCY_MS = 20;
const TARGET_SHARE = 0.9;
const WARM_UP_SECONDS = 3;
// Keeps the stops within the reserved capacity.
const STOP_PAUSE_MS = 150;
const PATIENT = { maxWaitMs: 30_000 };

type Caller = (carrier: TestCarrier) => Promise<void>;

async function startSandbox() {
  const args = ['sandbox', 'carrier', '--port', '0', '--latency-ms', `${LATENCY_MS}`];
  const main = join(ROOT, 'dist/lib/modules/main.js');
  const program = startProgram(process.execPath, [main, ...args], { env: cleanEnv() });
  const [, url] = await program.printed(/ready at (\S+)\n/);
  const send = async (method: 'GET' | 'POST', path: string, body?: string) =>
    (await request(`${url}/${path}`, { method, body })).body.json();
  return { ...program, url: url!, send };
}

/** Each caller asks again as soon as it is answered. */
async function keepCalling(carriers: TestCarrier[], seconds: number, caller: Caller) {
  const end = performance.now() + seconds * 1000;
  await Promise.all(
    Array.from({ length: CALLERS }, async (_, index) => {
      while (performance.now() < end) await caller(carriers[index % carriers.length]!);
    }),
  );
}

/** Stops that do not wait, from when the queries have filled the window. */
async function keepStopping(carriers: TestCarrier[], seconds: number) {
  const end = performance.now() + seconds * 1000;
  const stops = { sent: 0, passed: 0 };
  await sleep(Math.min(seconds * 500, 1000));
  do {
    const carrier = carriers[stops.sent++ % carriers.length]!;
    const parameters = { iccid: `8986${String(stops.sent).padStart(16, '0')}` };
    const answer = await carrier.call({ operation: 'STOP_CARD', parameters, maxWaitMs: 0 });
    if (answer.__typename === 'CarrierReply') stops.passed++;
    await sleep(STOP_PAUSE_MS);
  } while (performance.now() < end);
  return stops;
}

/** Whether two instances keep a limit, and use it, as judged where the calls arrive. */
export async function saturate({ postgresUrl, seconds }: BenchOptions, redisUrl?: string) {
  await using started = new AsyncDisposableStack();
  const database = started.adopt(await createDatabase(postgresUrl), ({ drop }) => drop());
  const env = { ...SECRETS, ...ALLOW_LOOPBACK, DATABASE_URL: database.url, REDIS_URL: redisUrl };
  const startInstance = async () =>
    new Client(started.use(await spawnBallast(env, { stdio: ['ignore', 'pipe', 'ignore'] })).url);
  const [a, b] = [await startInstance(), await startInstance()];
  const sandbox = started.use(await startSandbox());

  const viaGateway: Caller = async (carrier) => {
    assert.equal((await carrier.call(PATIENT)).__typename, 'CarrierReply');
  };
  const withPermit: Caller = async (carrier) => {
    assert.equal((await carrier.acquire(PATIENT)).__typename, 'Permit');
    await sandbox.send('POST', 'QUERY_STATUS', '{"iccid":"89860000000000000001"}');
  };

  /** A new carrier, as each instance sees it, and a sandbox that has seen nothing. */
  async function carrierWith(group?: Parameters<TestCarrier['group']>[0]) {
    const carrier = await TestCarrier.create(a, { baseUrl: sandbox.url });
    await carrier.group({ maxQps: LIMIT, ...group });
    // A change on the second instance makes it read all that came before.
    await mutate(b, 'carrierUpdate', { id: carrier.id, name: 'ready' });
    await sandbox.send('POST', '_sandbox/reset');
    return [carrier, carrier.via(b)];
  }

  let met = true;
  async function report(name: string, length: number, isMet: (share: number) => boolean) {
    const { maxPerSecond } = (await sandbox.send('GET', '_sandbox/stats')) as SandboxStats;
    const calls = (await sandbox.send('GET', '_sandbox/calls')) as SandboxCall[];
    const inTime = calls.filter(({ at }) => at < calls[0]!.at + length * 1000).length;
    const share = inTime / (LIMIT * length);
    // What was left of the guard margin where the calls came closest.
    const spans = calls.slice(LIMIT).map(({ at }, index) => at - calls[index]!.at);
    const isKept = maxPerSecond <= LIMIT && isMet(share);
    console.log(
      `  ${name}, ${length} s: at most ${maxPerSecond} of ${LIMIT} in a sliding second ` +
        `(${LIMIT + 1} took ${Math.min(...spans).toFixed(0)} ms or more), ` +
        `${(share * 100).toFixed(1)}% of what is allowed: ${isKept ? 'met' : 'MISSED'}`,
    );
    met &&= isKept;
  }

  await keepCalling(await carrierWith({ strict: true }), seconds, viaGateway);
  await report('a strict group on cold instances', seconds, () => true);

  for (const [name, caller] of Object.entries({
    carrierCall: viaGateway,
    permitAcquire: withPermit,
  })) {
    await keepCalling(await carrierWith({ maxQps: 20 * LIMIT }), WARM_UP_SECONDS, caller);
    await keepCalling(await carrierWith(), 6 * seconds, caller);
    await report(name, 6 * seconds, (share) => share >= TARGET_SHARE);
  }

  const carriers = await carrierWith({
    reservedQps: RESERVED,
    operations: ['QUERY_STATUS', 'STOP_CARD'],
    highPriorityOperations: ['STOP_CARD'],
  });
  const [{ sent, passed }] = await Promise.all([
    keepStopping(carriers, seconds),
    keepCalling(carriers, seconds, viaGateway),
  ]);
  const name = `${passed} of ${sent} stops passed at once on ${RESERVED} reserved`;
  await report(name, seconds, () => passed === sent);
  return met;
}
