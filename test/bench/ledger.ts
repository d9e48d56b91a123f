import assert from 'node:assert/strict';
import { randomInt, randomUUID } from 'node:crypto';
import { addDays } from '../../modules/inventory/dates.ts';
import type { Untyped } from '../support/client.ts';
import { Hotel } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';
import { sql } from '../support/postgres.ts';
import { runLoad } from './load.ts';
import { type BenchOptions, compare, type Side } from './rounds.ts';
import { startBallast, startBaseline } from './servers.ts';

const CLIENTS = 64;
const BATCH = 1000;
const MANY_NIGHTS = 10_000;
const DAYS = Array.from({ length: MANY_NIGHTS + 3 }, (_, index) => addDays('2031-05-01', index));
// The baseline serves so few requests that its code needs this long to get hot.
const WARM_UP_ROUNDS = 2;

interface Workload {
  clients: number;
  nights: number;
  /** The operations in a request, and the room-nights that it takes. */
  operations: number;
  rooms: number;
  request(hotelId: string): { query: string; variables: object };
  isRight(data: Untyped): boolean;
}

const CHANGE = '{ ... on StockChange { changed remain duplicated } }';
const isFirst = ({ changed, duplicated }: Untyped) => changed === 1 && !duplicated;

function op(hotelId: string, nights: number) {
  return {
    hotelId,
    roomTypeId: 'double',
    date: DAYS[randomInt(nights)],
    qty: 1,
    opId: randomUUID(),
  };
}

const deducts = (nights: number, clients = CLIENTS): Workload => ({
  clients,
  nights,
  operations: 1,
  rooms: 1,
  request: (hotelId) => ({
    query: `mutation ($input: StockOpInput!) { stockDeduct(input: $input) ${CHANGE} }`,
    variables: { input: op(hotelId, nights) },
  }),
  isRight: ({ stockDeduct }) => isFirst(stockDeduct),
});

const BATCHES: Workload = {
  clients: 8,
  nights: 1,
  operations: BATCH,
  rooms: BATCH,
  request: (hotelId) => ({
    query: `mutation ($ops: [StockBatchOpInput!]!) { stockApply(input: { ops: $ops }) ${CHANGE} }`,
    variables: {
      ops: Array.from({ length: BATCH }, () => ({ kind: 'DEDUCT', ...op(hotelId, 1) })),
    },
  }),
  isRight: ({ stockApply }) => stockApply.length === BATCH && stockApply.every(isFirst),
};

const HOLDS: Workload = {
  clients: CLIENTS,
  nights: MANY_NIGHTS,
  operations: 1,
  rooms: 3,
  request(hotelId) {
    const first = randomInt(MANY_NIGHTS - 2);
    const stay = { roomTypeId: 'double', checkIn: DAYS[first], checkOut: DAYS[first + 3], qty: 1 };
    return {
      query: `mutation ($input: HoldPlaceInput!) {
        holdPlace(input: $input) { ... on HoldChange { duplicated hold { id state } } } }`,
      variables: { input: { hotelId, key: randomUUID(), ...stay } },
    };
  },
  isRight: ({ holdPlace }) => holdPlace.hold?.state === 'HELD' && !holdPlace.duplicated,
};

const NOTHING: Workload = {
  ...deducts(1),
  rooms: 0,
  request: () => ({ query: '{ __typename }', variables: {} }),
  isRight: ({ __typename }) => __typename === 'Query',
};

export async function benchLedger(options: BenchOptions) {
  await using ballast = await startBallast(options.postgresUrl);
  await using baseline = await startBaseline('conventional-ledger.ts', ballast.databaseUrl);
  const { token } = await createKey(ballast.admin, 'SERVICE');

  /** Each round stocks a new hotel, and checks that the ledger holds exactly what was answered. */
  const side =
    (name: string, url: string, pid: number) =>
    (work: Workload): Side => ({
      name,
      pid,
      async run() {
        const hotel = new Hotel(ballast.admin);
        await hotel.set({ from: DAYS[0], to: DAYS[work.nights - 1], total: 1_000_000 });
        const nextRequest = () => work.request(hotel.id);
        const result = await runLoad({
          ...work,
          url,
          token,
          seconds: options.seconds,
          nextRequest,
        });
        const used = 'select sum(used)::int as used from inventory_stock where hotel_id = $1';
        assert.deepEqual(await sql(ballast.databaseUrl, used, [hotel.id]), [
          { used: result.count * work.rooms },
        ]);
        assert.equal((await hotel.check()).mismatchCount, 0);
        return { ...result, rate: result.rate * work.operations };
      },
    });
  const usual = side('conventional', baseline.url, baseline.pid);
  const ours = side('Ballast', ballast.admin.url, ballast.pid);
  const nothing = { ...ours(NOTHING), name: '{ __typename }' };

  const [hot, spread, alone] = [deducts(1), deducts(MANY_NIGHTS), deducts(1, 1)];
  for (let round = 0; round < WARM_UP_ROUNDS; round++) await usual(spread).run();
  const comparisons: [string, Side, Side, number | 'no slower'][] = [
    [`Deducts on one hot night, ${CLIENTS} clients`, usual(hot), ours(hot), 10],
    ['Deducts over 10,000 nights', usual(spread), ours(spread), 6],
    ['Deducts on one hot night, beside a request that does nothing', nothing, ours(hot), 0.7],
    ['Deducts from one client', usual(alone), ours(alone), 'no slower'],
    ['Three-night holds over 10,000 nights', usual(HOLDS), ours(HOLDS), 4],
    ['Deducts on one hot night, 1,000 to a stockApply', usual(hot), ours(BATCHES), 100],
  ];
  let met = true;
  for (const [title, first, second, target] of comparisons) {
    if (!(await compare(title, options, [first, second], target))) met = false;
  }
  return met;
}
