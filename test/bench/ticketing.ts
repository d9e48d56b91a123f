import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { sql } from '../support/postgres.ts';
import { COPY_PASSENGERS, runInput, Train } from '../support/railway.ts';
import { type Load, runLoad } from './load.ts';
import { type BenchOptions, compare } from './rounds.ts';
import { startBallast, startBaseline } from './servers.ts';

const CLIENTS = 64;
const PASSENGERS = 60_000;
const WARM_UP_ROUNDS = 1;
// 1,440 seats on 40 legs, so that a round of one-leg orders does not sell out.
const CARRIAGES = 16;
const STATIONS = Array.from({ length: 41 }, (_, position) => `station ${position}`);
const BUY = `mutation ($input: TicketOrderCreateInput!) {
  ticketOrderCreate(input: $input) { __typename ... on TicketOrder { id tickets { carriage row letter } } }
}`;

export async function benchTicketing(options: BenchOptions) {
  const { postgresUrl, seconds } = options;
  const crowd: string[] = [];
  await using ballast = await startBallast(postgresUrl, {}, async (databaseUrl) => {
    for (const { id } of await sql(databaseUrl, COPY_PASSENGERS, [PASSENGERS])) crowd.push(id);
    await sql(databaseUrl, 'analyze passengers_passenger');
  });
  await using conventional = await startBaseline('conventional-ticketing.ts', ballast.databaseUrl);
  const { admin, pid } = ballast;

  const load = (url: string, requests: Pick<Load, 'nextRequest' | 'isRight'>) =>
    runLoad({ url, token: admin.token!, clients: CLIENTS, seconds, ...requests });

  /** Each is a new passenger's, for the next leg. */
  function orders(
    train: Train,
    legs: number,
    expected: string,
  ): Pick<Load, 'nextRequest' | 'isRight'> {
    let sent = 0;
    return {
      nextRequest() {
        const [from, to] = STATIONS.slice(sent % legs);
        const tickets = [{ passengerId: crowd[sent++ % PASSENGERS], seatClass: 'SECOND' }];
        return {
          query: BUY,
          variables: { input: { requestId: randomUUID(), runId: train.id, from, to, tickets } },
        };
      },
      isRight: ({ ticketOrderCreate }) => ticketOrderCreate.__typename === expected,
    };
  }

  const hotRun = (url: string) => async () => {
    const carriages = Array.from({ length: CARRIAGES }, (_, index) => ({
      number: index + 1,
      seatClass: 'SECOND' as const,
    }));
    const train = await Train.create(admin, { ...runInput(undefined, STATIONS), carriages });
    const result = await load(url, orders(train, STATIONS.length - 1, 'TicketOrder'));
    assert.equal((await train.soldLegs()).length, result.count);
    return result;
  };
  for (let round = 0; round < WARM_UP_ROUNDS; round++) await hotRun(conventional.url)();
  const sells = await compare(
    `Orders on one hot run, ${CLIENTS} clients`,
    options,
    [
      { name: 'conventional', pid: conventional.pid, run: hotRun(conventional.url) },
      { name: 'Ballast', pid, run: hotRun(admin.url) },
    ],
    5,
  );

  const carriages = [{ number: 1, seatClass: 'SECOND' as const, rows: 1 }];
  const full = await Train.create(admin, { ...runInput(undefined, STATIONS), carriages });
  await full.buy(crowd.slice(0, 5), { from: STATIONS[0], to: STATIONS.at(-1) });
  const typename = {
    nextRequest: () => ({ query: '{ __typename }', variables: {} }),
    isRight: Boolean,
  };
  await compare(
    'Sold-out answers, beside a request that does nothing',
    options,
    [
      { name: '{ __typename }', pid, run: () => load(admin.url, typename) },
      { name: 'sold out', pid, run: () => load(admin.url, orders(full, 4, 'SoldOutError')) },
    ],
    'none',
  );
  return sells;
}
