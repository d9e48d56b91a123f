import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Client, Untyped } from '../support/client.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { exportFile } from '../support/files.ts';
import { Hotel, may } from '../support/hotel.ts';
import { createKey, overrideSetting } from '../support/platform-api.ts';
import { queriesOf } from '../support/statements.ts';

const SEARCH = `query ($checkIn: Date!, $checkOut: Date!, $qty: Int!, $hotelIds: [ID!], $first: Int, $after: String) {
  stockSearch(checkIn: $checkIn, checkOut: $checkOut, qty: $qty, hotelIds: $hotelIds, first: $first, after: $after) {
    nodes { hotelId roomTypeId remain } totalCount pageInfo { hasNextPage hasPreviousPage endCursor } } }`;
const OCCUPANCY = `query ($from: Date!, $to: Date!, $period: OccupancyPeriod, $groupBy: OccupancyGroup, $hotelIds: [ID!], $roomTypeId: ID) {
  occupancy(from: $from, to: $to, period: $period, groupBy: $groupBy, hotelIds: $hotelIds, roomTypeId: $roomTypeId) {
    hotelId roomTypeId periodStart from to total outOfOrder sold held rate } }`;
const ONE_NIGHT = { checkIn: may(1), checkOut: may(2), qty: 1 };

async function search(client: Client, variables: object): Promise<Untyped> {
  return (await client.data(SEARCH, { ...ONE_NIGHT, ...variables })).stockSearch;
}

async function occupancy(client: Client, variables: object): Promise<Untyped[]> {
  return (await client.data(OCCUPANCY, { from: may(1), to: may(1), ...variables })).occupancy;
}

async function refusalOf(client: Client, document: string, variables: object = {}) {
  const [error] = (await client.send(document, variables)).errors ?? [];
  return `${String(error?.extensions?.code)}: ${error?.message}`;
}

const between = (min: number, max: number) => fc.integer({ min, max });
const seldom = <Value>(value: Value, usual: Value) =>
  between(0, 9).map((roll) => (roll === 0 ? value : usual));
const night = fc.record({
  exists: seldom(false, true),
  total: between(2, 4),
  used: seldom(2, 0),
  closed: seldom(true, false),
  outOfOrder: seldom(2, 0),
  overbooking: seldom(1, 0),
  minNights: fc.constantFrom(1, 1, 2, 3),
  closedToArrival: seldom(true, false),
  closedToDeparture: fc.constantFrom(true, false, false, false),
});
const ROOM_TYPES = ['a', 'b', 'c', 'd', 'e', 'f'];
const DAYS = 5;

describeOnBoth('availability', (kind) => {
  const on = deploy(kind);

  it('offers exactly the stays that a place takes, and as many rooms', async () => {
    const size = ROOM_TYPES.length * DAYS;
    const nights = fc.array(night, { minLength: size, maxLength: size });
    const stays = fc.array(fc.tuple(between(1, DAYS - 1), between(1, 3), between(1, 3)), {
      minLength: 5,
      maxLength: 5,
    });
    const seen = new Set<string>();
    const place = `mutation ($input: HoldPlaceInput!) { holdPlace(input: $input) {
      __typename ... on InsufficientStockError { cause } } }`;

    const agrees = fc.asyncProperty(nights, stays, async (drawn, wanted) => {
      const hotel = new Hotel(on.a);
      const rows = drawn.flatMap(({ exists, total, used, ...rules }, index) => {
        const at = {
          roomTypeId: ROOM_TYPES[Math.floor(index / DAYS)],
          from: may(1 + (index % DAYS)),
        };
        return exists ? [{ at, total, used, rules }] : [];
      });
      await hotel.set(...rows.map(({ at, total }) => ({ ...at, total })));
      const sales = rows.filter(({ used }) => used > 0);
      await hotel.apply(
        sales.map(({ at, used }) => ({ roomTypeId: at.roomTypeId, date: at.from, qty: used })),
      );
      const restricted = await hotel.restrict(
        ...rows.map(({ at, rules }) => ({ ...at, ...rules, reason: 'Repairs' })),
      );
      expect(restricted).toMatchObject({ nights: rows.length });

      for (const [day, length, qty] of wanted) {
        const dates = { checkIn: may(day), checkOut: may(day + length) };
        const { nodes } = await search(on.b, { ...dates, qty, hotelIds: [hotel.id] });
        const takes = async (roomTypeId: string, rooms: number) => {
          const input = { hotelId: hotel.id, key: randomUUID(), roomTypeId, ...dates, qty: rooms };
          const { cause } = (await on.a.data(place, { input })).holdPlace;
          seen.add(cause ?? 'HELD');
          if (!cause) await hotel.releaseHold(input.key);
          return !cause;
        };
        const check = async (roomTypeId: string) => {
          const offer = nodes.find((node: Untyped) => node.roomTypeId === roomTypeId);
          expect(await takes(roomTypeId, qty), roomTypeId).toBe(offer !== undefined);
          if (!offer) return;
          expect(await takes(roomTypeId, offer.remain + 1)).toBe(false);
          expect(await takes(roomTypeId, offer.remain)).toBe(true);
        };
        await Promise.all(ROOM_TYPES.map(check));
      }
    });
    await fc.assert(agrees, { seed: 2031, numRuns: 4, endOnFailure: true });
    expect([...seen].toSorted()).toEqual([
      'CLOSED',
      'CLOSED_TO_ARRIVAL',
      'CLOSED_TO_DEPARTURE',
      'HELD',
      'MIN_NIGHTS',
      'OUT_OF_ORDER',
      'TOO_FEW_ROOMS',
    ]);
  });

  it('pages and counts offers, whether they are near or far apart', async () => {
    const hotelIds = ['paged-1', 'paged-2', 'paged-3'];
    const free = [0, 1, 2, 3, 23, 24, 70, 149];
    const rooms = Array.from({ length: 150 }, (_, index) => ({
      hotelId: hotelIds[Math.floor(index / 50)],
      roomTypeId: `room-${100 + (index % 50)}`,
      total: free.includes(index) ? 1 : 0,
    }));
    await new Hotel(on.a).set(...rooms);
    const offers = rooms.flatMap(({ total, ...room }) => (total ? { ...room, remain: 1 } : []));
    for (const first of [1, 3]) {
      let after: string | undefined;
      for (let start = 0; start < offers.length; start += first) {
        const page = await search(on.b, { hotelIds, first, after });
        expect(page).toMatchObject({
          nodes: offers.slice(start, start + first),
          totalCount: offers.length,
          pageInfo: { hasPreviousPage: start > 0, hasNextPage: start + first < offers.length },
        });
        after = page.pageInfo.endCursor;
      }
    }
  });

  it("searches and sums only the caller's hotels", async () => {
    const [own, other] = [await Hotel.stocked(on.a, 2), await Hotel.stocked(on.a, 3)];
    const { client } = await createKey(on.a, 'VIEWER', [own.id]);
    expect(await search(client, {})).toMatchObject({ nodes: [{ hotelId: own.id }], totalCount: 1 });
    expect(await occupancy(client, { groupBy: 'ALL' })).toMatchObject([{ total: 2 }]);
    const day = { from: may(1), to: may(1) };
    expect((await exportFile(client, 'occupancy', day)).lines.slice(1)).toEqual([
      `${own.id},,${may(1)},${may(1)},${may(1)},2,0,0,0,0`,
    ]);
    const hotelIds = [own.id, other.id];
    expect(await refusalOf(client, SEARCH, { ...ONE_NIGHT, hotelIds })).toMatch(/^FORBIDDEN/);
    expect(await refusalOf(client, OCCUPANCY, { ...day, hotelIds })).toMatch(/^FORBIDDEN/);
    expect((await search(on.b, { hotelIds: [] })).nodes).toEqual([]);
  });

  it('offers nothing of a hotel that is loading, and reads the calendar while stock keeping is off', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    const hotelIds = [hotel.id];
    const countAfter = async (step: string) => {
      await on.a.patient.data(
        `mutation { ${step}(input: { hotelIds: ["${hotel.id}"] }) { __typename } }`,
      );
      return (await search(on.b, { hotelIds })).totalCount;
    };
    expect([await countAfter('cutoverBegin'), await countAfter('cutoverCancel')]).toEqual([0, 1]);

    await overrideSetting([on.a], 'inventory.stock.enabled', false);
    expect((await search(on.a, { hotelIds })).nodes).toMatchObject([{ remain: 1 }]);
    expect((await search(on.a, { hotelIds, qty: 2 })).nodes).toEqual([]);
  });

  it('takes the stays that a place takes, and charges for long ones', async () => {
    const hotel = new Hotel(on.a);
    const year = { checkIn: '2041-01-01', checkOut: '2042-01-01' };
    await hotel.set({ from: year.checkIn, to: '2041-12-31', total: 2 });
    expect((await search(on.b, year)).nodes).toMatchObject([{ hotelId: hotel.id, remain: 2 }]);
    for (const wrong of [{ checkOut: year.checkIn }, { checkOut: '9999-12-31' }]) {
      const refusal = await refusalOf(on.b, SEARCH, { ...year, qty: 1, ...wrong });
      expect(refusal).toContain('must be 1 to 365 days after checkIn');
    }
    expect(await refusalOf(on.b, SEARCH, { ...year, qty: 0 })).toContain('qty');

    const twice = (checkOut: string) => {
      const field = `stockSearch(checkIn: "${year.checkIn}", checkOut: "${checkOut}", qty: 1) { totalCount }`;
      return `{ a: ${field} b: ${field} }`;
    };
    expect(await on.b.data(twice('2041-01-04'))).toMatchObject({ b: { totalCount: 1 } });
    expect(await refusalOf(on.b, twice(year.checkOut))).toMatch(/^LIMIT_EXCEEDED.*cost/);
  });

  it('sums ISO weeks and months, and says which nights a partial one covers', async () => {
    const hotel = new Hotel(on.a);
    const range = { from: '2032-12-30', to: '2033-01-04' };
    const wider = { from: '2032-12-01', to: '2033-01-31' };
    await hotel.set({ ...wider, total: 4 }, { ...wider, roomTypeId: 'suite', total: 1 });
    await hotel.deduct({ date: '2032-12-31', qty: 3 });
    await hotel.place('stay', { checkIn: '2033-01-02', checkOut: '2033-01-04', qty: 2 });
    await hotel.restrict({ from: '2033-01-03', outOfOrder: 3, reason: 'Leak' });
    const rows = async (variables: object) =>
      (await occupancy(on.b, { ...range, hotelIds: [hotel.id], ...variables })).map((row) =>
        Object.values(row).slice(1),
      );

    expect(await rows({ period: 'WEEK' })).toEqual([
      [null, '2032-12-27', '2032-12-30', '2033-01-02', 20, 0, 5, 2, 5 / 20],
      [null, '2033-01-03', '2033-01-03', '2033-01-04', 10, 3, 2, 2, 2 / 7],
    ]);
    expect(await rows({ period: 'MONTH', groupBy: 'ROOM_TYPE' })).toEqual([
      ['double', '2032-12-01', '2032-12-30', '2032-12-31', 8, 0, 3, 0, 3 / 8],
      ['double', '2033-01-01', '2033-01-01', '2033-01-04', 16, 3, 4, 4, 4 / 13],
      ['suite', '2032-12-01', '2032-12-30', '2032-12-31', 2, 0, 0, 0, 0],
      ['suite', '2033-01-01', '2033-01-01', '2033-01-04', 4, 0, 0, 0, 0],
    ]);
    expect(await rows({ period: 'RANGE' })).toEqual([
      [null, range.from, range.from, range.to, 30, 3, 7, 4, 7 / 27],
    ]);
    const rates = (await rows({ roomTypeId: 'double' })).map((row) => row.at(-1));
    expect(rates).toEqual([0, 3 / 4, 0, 2 / 4, 2 / 1, 0]);
  });

  it('has no rate without rooms, and sums past the range of Int', async () => {
    const hotel = await Hotel.stocked(on.a, 0);
    const hotelIds = [hotel.id];
    expect(await occupancy(on.b, { hotelIds })).toMatchObject([{ total: 0, rate: null }]);
    const range = { from: '2051-01-01', to: '2052-12-31' };
    await hotel.set(...['a', 'b', 'c'].map((roomTypeId) => ({ ...range, roomTypeId, total: 1e6 })));
    const sums = await occupancy(on.b, { ...range, hotelIds, period: 'RANGE' });
    expect(sums).toMatchObject([{ hotelId: hotel.id, total: 3 * 731 * 1e6 }]);
    const longer = { ...range, to: '2053-01-01' };
    expect(await refusalOf(on.b, OCCUPANCY, longer)).toContain('at most 731 nights');
  });

  it.runIf(kind === 'PostgreSQL')(
    'reads only the dates of a stay, and refuses a report of too many rows',
    async () => {
      await on.sql(
        `insert into inventory_stock (hotel_id, room_type_id, date, total, used, held)
       select 'many-' || i / 1460, 'room-' || i / 730 % 2, date '2061-01-01' + i % 730, 1, 0, 0
       from generate_series(0, 29199) as i`,
      );
      await on.sql('analyze inventory_stock');
      const statements = await queriesOf(async () => {
        const stay = { checkIn: '2061-06-01', checkOut: '2061-06-04', first: 1 };
        expect((await search(on.b, stay)).totalCount).toBe(40);
        expect((await search(on.b, { ...stay, qty: 2 })).totalCount).toBe(0);
      });
      const reads = statements.filter(({ text }) => text.includes('inventory_stock'));
      expect(reads.length).toBeGreaterThan(4);
      for (const { text, values } of reads) {
        const [row] = await on.sql(`explain (analyze, buffers, format json) ${text}`, values);
        const plan = row['QUERY PLAN'][0].Plan;
        // At most one for each of 40 room types on four dates, and the index. The table has over 400.
        expect(plan['Shared Hit Blocks'] + plan['Shared Read Blocks'], text).toBeLessThan(200);
      }
      const years = { from: '2061-01-01', to: '2062-12-31' };
      expect(await refusalOf(on.b, OCCUPANCY, years)).toMatch(/^LIMIT_EXCEEDED.*10000 rows/);
    },
  );
});
