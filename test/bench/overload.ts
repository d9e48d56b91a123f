import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import type { Untyped } from '../support/client.ts';
import { createKey } from '../support/platform-api.ts';
import { assertRoomsUsed, BATCH, BATCHES, ledgerSides, stockedHotel } from './ledger-workloads.ts';
import { benchNeighbours } from './neighbours.ts';
import { type BenchOptions, judge, MEMORY_TARGET_MIB, measured, watched, whole } from './rounds.ts';
import { type Ballast, startBallast } from './servers.ts';

const OVERLOAD = 10;
const REFUSAL_TARGET_MS = 250;
const LEAST_SHARE_KEPT = 0.5;

/** Sends batches at a fixed rate, whatever becomes of them. One that was refused is sent again later. */
async function flood(ballast: Ballast, requestsPerSecond: number, seconds: number) {
  const { token } = await createKey(ballast.admin, 'SERVICE');
  const hotel = await stockedHotel(ballast.admin, 1);
  const pool = new Pool(ballast.admin.url);
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
  const refusedBodies: Buffer[] = [];
  const [accepted, refused]: [number[], number[]] = [[], []];
  const send = async (dueAt: number) => {
    const body = refusedBodies.pop() ?? Buffer.from(JSON.stringify(BATCHES.request(hotel.id)));
    const response = await pool.request({ path: '/graphql', method: 'POST', headers, body });
    const { data, errors }: Untyped = await response.body.json();
    assert.ok(errors ? errors[0].extensions.code === 'OVERLOADED' : BATCHES.isRight(data));
    if (errors) refusedBodies.push(body);
    // From when it was due, so that a sender which falls behind hides no wait.
    (errors ? refused : accepted).push(performance.now() - dueAt);
  };
  const sending = [];
  const started = performance.now();
  while (sending.length < requestsPerSecond * seconds) {
    const dueAt: number = started + (sending.length * 1000) / requestsPerSecond;
    const earlyMs = dueAt - performance.now();
    if (earlyMs > 0) await sleep(earlyMs);
    sending.push(send(dueAt));
  }
  await Promise.all(sending);
  const tookSeconds = (performance.now() - started) / 1000;
  await pool.close();
  await assertRoomsUsed(ballast, hotel, accepted.length * BATCH);
  const figuresOf = (times: number[]) => measured((times.length * BATCH) / tookSeconds, times);
  return { accepted: figuresOf(accepted), refused: figuresOf(refused) };
}

async function benchWriteFlood({ postgresUrl, rounds, seconds }: BenchOptions) {
  await using ballast = await startBallast(postgresUrl);
  const unhurried = (await ledgerSides('Ballast', ballast, seconds))(BATCHES);
  await unhurried.run();
  const capacity = (await unhurried.run()).rate;
  const offered = capacity * OVERLOAD;
  console.log(
    `\nOverload: ${whole(offered)} deducts a second for ${rounds * seconds} s, ` +
      `where ${whole(capacity)} can be done`,
  );
  const { accepted, refused, megabytes } = await watched({
    pid: ballast.pid,
    run: () => flood(ballast, offered / BATCH, rounds * seconds),
  });
  for (const [name, { rate, p50, p99 }] of Object.entries({ accepted, refused })) {
    console.log(`  ${name}: ${whole(rate)}/s, p50 ${whole(p50)} ms, p99 ${whole(p99)} ms`);
  }
  const kept = accepted.rate / capacity;
  return [
    judge(
      `a refusal's p50 ${whole(refused.p50)} ms`,
      `under ${REFUSAL_TARGET_MS}`,
      refused.p50 < REFUSAL_TARGET_MS,
    ),
    judge(`${kept.toFixed(2)} of the rate kept`, `${LEAST_SHARE_KEPT}`, kept >= LEAST_SHARE_KEPT),
    judge(`at most ${whole(megabytes)} MiB`, 'under 400 MB', megabytes < MEMORY_TARGET_MIB),
  ].every(Boolean);
}

export async function benchOverload(options: BenchOptions) {
  return [await benchWriteFlood(options), await benchNeighbours(options)].every(Boolean);
}
