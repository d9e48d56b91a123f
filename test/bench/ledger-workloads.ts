import assert from 'node:assert/strict';
import { randomInt, randomUUID } from 'node:crypto';
import { addDays } from '../../modules/inventory/dates.ts';
import type { Client, Untyped } from '../support/client.ts';
import { Hotel } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';
import { sql } from '../support/postgres.ts';
import { runLoad } from './load.ts';
import type { Side } from './rounds.ts';
import type { Ballast } from './servers.ts';

export const CLIENTS = 64;
export const BATCH = 1000;
export const MANY_NIGHTS = 10_000;
const DAYS = Array.from({ length: MANY_NIGHTS + 3 }, (_, index) => addDays('2031-05-01', index));

export interface Workload {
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

export const deducts = (nights: number, clients = CLIENTS): Workload => ({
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

export const BATCHES: Workload = {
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

export const HOLDS: Workload = {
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

export const NOTHING: Workload = {
  ...deducts(1),
  rooms: 0,
  request: () => ({ query: '{ __typename }', variables: {} }),
  isRight: ({ __typename }) => __typename === 'Query',
};

export async function stockedHotel(admin: Client, nights: number) {
  const hotel = new Hotel(admin);
  await hotel.set({ from: DAYS[0], to: DAYS[nights - 1], total: 1_000_000 });
  return hotel;
}

export async function assertRoomsUsed({ databaseUrl }: Ballast, hotel: Hotel, used: number) {
  const sum = 'select sum(used)::int as used from inventory_stock where hotel_id = $1';
  assert.deepEqual(await sql(databaseUrl, sum, [hotel.id]), [{ used }]);
  assert.equal((await hotel.check()).mismatchCount, 0);
}

/**
 * Makes the sides of a server on this Ballast's database. Each round stocks a new hotel, and checks
 * that the ledger holds exactly what was answered.
 */
export async function ledgerSides(
  name: string,
  ballast: Ballast,
  seconds: number,
  { url, pid } = { url: ballast.admin.url, pid: ballast.pid },
) {
  const { token } = await createKey(ballast.admin, 'SERVICE');
  return (work: Workload): Side => ({
    name,
    pid,
    async run() {
      const hotel = await stockedHotel(ballast.admin, work.nights);
      const nextRequest = () => work.request(hotel.id);
      const result = await runLoad({ ...work, url, token, seconds, nextRequest });
      await assertRoomsUsed(ballast, hotel, result.count * work.rooms);
      return { ...result, rate: result.rate * work.operations };
    },
  });
}
