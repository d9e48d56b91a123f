import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { ALLOW_LOOPBACK, type Client } from '../support/client.ts';
import { startFleet, switchCard } from '../support/fleet.ts';
import { openChannel } from '../support/outbox.ts';
import { registerPassenger, Train } from '../support/railway.ts';
import {
  assertRoomsUsed,
  BATCHES,
  deducts,
  HOLDS,
  MANY_NIGHTS,
  stockedHotel,
  type Workload,
} from './ledger-workloads.ts';
import { runLoad } from './load.ts';
import { type BenchOptions, judge, MEMORY_TARGET_MIB, median, watched, whole } from './rounds.ts';
import { startBallast } from './servers.ts';

// With five rounds of 5 s, ten minutes.
const LENGTH_IN_ROUNDS = 24;
const SUBSCRIBERS = 20;
const MOST_GROWTH = 1.05;

/** Dashboards that listen for some seconds, and leave. */
async function listenAWhile({ url, token }: Client) {
  const client = createClient({
    url: `${url.replace('http', 'ws')}/graphql`,
    webSocketImpl: WebSocket,
    connectionParams: { authorization: `Bearer ${token}` },
  });
  const leaveAt = performance.now() + 5000;
  const query = 'subscription { notificationChanged { cursor state } }';
  for await (const { errors } of client.iterate({ query })) {
    assert.equal(errors, undefined);
    if (performance.now() > leaveAt) break;
  }
  await client.dispose();
}

export async function benchSoak({ postgresUrl, rounds, seconds: roundSeconds }: BenchOptions) {
  const seconds = rounds * roundSeconds * LENGTH_IN_ROUNDS;
  await using ballast = await startBallast(postgresUrl, ALLOW_LOOPBACK);
  const { url, token } = ballast.admin;
  const admin = ballast.admin.patient;
  await using channel = await openChannel(admin);
  await using fleet = await startFleet(admin, 200);
  await fleet.carrier.group({
    maxQps: 200,
    operations: ['QUERY_STATUS', 'STOP_CARD', 'RESUME_CARD'],
  });
  const hotel = await stockedHotel(admin, MANY_NIGHTS);
  const train = await Train.create(admin);
  console.log(`\nMixed load on one instance, for ${seconds} s`);

  const done: Record<string, number> = {};
  let rooms = 0;
  const endAt = performance.now() + seconds * 1000;
  const isOver = () => performance.now() >= endAt;
  const repeat = (
    name: string,
    clients: number,
    step: (count: number) => Promise<unknown>,
    ends = isOver,
  ) =>
    Promise.all(
      Array.from({ length: clients }, async () => {
        while (!ends()) {
          done[name] = (done[name] ?? 0) + 1;
          await step(done[name]);
        }
      }),
    );
  const post = async (name: string, work: Workload, clients: number) => {
    const nextRequest = () => work.request(hotel.id);
    const { count } = await runLoad({ ...work, url, token: token!, clients, seconds, nextRequest });
    done[name] = count;
    rooms += count * work.rooms;
  };
  const batches = async () => {
    const { query, variables } = BATCHES.request(hotel.id);
    assert.ok(BATCHES.isRight(await admin.data(query, variables)));
    rooms += BATCHES.rooms;
    await sleep(2000);
  };
  const switchNext = async (count: number) => {
    const action = Math.floor(count / fleet.iccids.length) % 2 ? 'RESUME' : 'STOP';
    await switchCard(admin, action, { iccid: fleet.iccids[count % fleet.iccids.length]! });
    await sleep(100);
  };
  const buyAndCancel = async () => {
    const { id } = await train.buy([await registerPassenger(admin)]);
    assert.equal((await train.cancel(id)).state, 'CLOSED');
  };
  const withHeader = async () => {
    const { query, variables } = deducts(1).request(hotel.id);
    const headers = { 'idempotency-key': randomUUID() };
    assert.equal((await admin.post('/graphql', { query, variables }, headers)).status, 200);
    rooms++;
  };
  // Reports go on until the last subscriber has had the event on which it leaves.
  let areListening = true;
  const listening = repeat('subscriptions', SUBSCRIBERS, () => listenAWhile(admin)).finally(() => {
    areListening = false;
  });

  const { megabytes, sizes } = await watched({
    pid: ballast.pid,
    run: () =>
      Promise.all([
        listening,
        post('deducts', deducts(MANY_NIGHTS), 16),
        post('holds', HOLDS, 8),
        repeat('batches', 1, batches),
        repeat('deducts with Idempotency-Key', 2, withHeader),
        repeat('pages', 2, () => hotel.entries()),
        repeat(
          'notifications',
          2,
          () => channel.report(),
          () => !areListening,
        ),
        repeat('carrier calls', 2, () => fleet.carrier.call({ maxWaitMs: 1000 })),
        repeat('switches', 1, switchNext),
        repeat('ticket orders', 2, buyAndCancel),
      ]),
  });
  await assertRoomsUsed(ballast, hotel, rooms);
  await channel.allReach(done.notifications!, 'ACCEPTED');
  assert.equal(channel.requests.length, done.notifications);

  console.log(
    `  ${Object.entries(done)
      .map(([name, count]) => `${whole(count)} ${name}`)
      .join(', ')}`,
  );
  const fifths = [0, 1, 2, 3, 4].map((fifth) =>
    median(sizes.slice((sizes.length * fifth) / 5, (sizes.length * (fifth + 1)) / 5)),
  );
  console.log(`  median MiB in each fifth: ${fifths.map(whole).join(', ')}`);
  // The first is for warming up, in which caches fill.
  const growth = fifths[4]! / fifths[1]!;
  return [
    judge(`at most ${whole(megabytes)} MiB`, 'under 400 MB', megabytes < MEMORY_TARGET_MIB),
    judge(
      `the last fifth is ${growth.toFixed(2)} of the second`,
      `${MOST_GROWTH} or less`,
      growth <= MOST_GROWTH,
    ),
  ].every(Boolean);
}
