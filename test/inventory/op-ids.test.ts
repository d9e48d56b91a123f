import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import type { Client } from '../support/client.ts';
import { deploy, describeOnBoth, describeOnPostgres } from '../support/deployment.ts';
import { importFile } from '../support/files.ts';
import { countTypes, Hotel, may } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';
import { stuckTransaction } from '../support/stuck.ts';

/** Hotels by number, or null for all. */
type Limit = number[] | null;

const APPLIED = { __typename: 'StockChange', changed: 1, duplicated: false };
const REPLAYED = { __typename: 'StockChange', changed: 1, duplicated: true };
const CONFLICT = { __typename: 'ConflictError' };

/** Three hotels, and each of them through a new key that is limited to some. */
async function chain(admin: Client) {
  const hotels = await Promise.all([0, 1, 2].map(() => Hotel.stocked(admin, 100, 100)));
  return async (at: number, limit: Limit, instance = admin) => {
    const ids = limit?.map((index) => hotels[index]!.id);
    const { client } = await createKey(admin, 'OPERATOR', ids);
    return hotels[at]!.via(instance.as(client.token));
  };
}

function cutover({ client, id }: Hotel, step: 'Begin' | 'Complete' | 'Cancel') {
  return client.data(`mutation { cutover${step}(input: { hotelIds: ["${id}"] }) { __typename } }`);
}

function load({ client, id }: Hotel, opId: string) {
  return importFile(client, 'cutover-operations', [
    'op_id,kind,hotel_id,room_type_id,date,qty,changed,remain',
    `${opId},deduct,${id},double,${may(1)},1,1,7`,
  ]);
}

/** Each way into the ledger. It says whether the operation was recorded. */
const WAYS: Record<string, (hotel: Hotel, opId: string) => Promise<boolean>> = {
  stockDeduct: async (hotel, opId) => (await hotel.deduct({ opId })).__typename === 'StockChange',
  stockApply: async (hotel, opId) =>
    (await hotel.apply([{ opId }]))[0]!.__typename === 'StockChange',
  async route(hotel, opId) {
    const path = `/internal/resource/hotels/${hotel.id}/room-types/double/deduct`;
    const reply = await hotel.client.post(path, hotel.op({ opId }));
    return ((await reply.json()) as { success: boolean }).success;
  },
  async import(hotel, opId) {
    await cutover(hotel, 'Begin');
    const { status } = await load(hotel, opId);
    await cutover(hotel, 'Complete');
    return status === 200;
  },
};

/** The limits of the caller in hotel 0 and of the later one in hotel 1, and whether they conflict. */
const PAIRS: [Limit, Limit, boolean][] = [
  [[0], [1], false],
  [[0], null, false],
  [null, [1], false],
  [[0, 1], [1], false],
  [[0, 1], [1, 2], false],
  [[0, 2], [0, 1], false],
  [[0, 2], null, false],
  [null, [1, 2], false],
  [[0, 1], [0, 1, 2], true],
  [[0, 1], null, true],
  [null, [0, 1], true],
  [null, null, true],
];

describeOnBoth('an opId in several hotels', (kind) => {
  const on = deploy(kind);

  it.for(Object.keys(WAYS))(
    'is a conflict only if both callers may use both hotels, by %s',
    async (way) => {
      const send = WAYS[way]!;
      for (const [firstLimit, laterLimit, conflicts] of PAIRS) {
        const at = await chain(on.a);
        const [first, later] = [await at(0, firstLimit), await at(1, laterLimit, on.b)];
        const opId = randomUUID();
        const recorded = [await send(first, opId), await send(later, opId)];
        expect([firstLimit, laterLimit, recorded]).toEqual([
          firstLimit,
          laterLimit,
          [true, !conflicts],
        ]);
        expect(await first.deduct({ opId })).toMatchObject(REPLAYED);
        expect(await later.deduct({ opId })).toMatchObject(conflicts ? CONFLICT : REPLAYED);
      }
    },
  );

  it('replays within a hotel, whichever key sent it first', async () => {
    const at = await chain(on.a);
    const opId = randomUUID();
    await (await at(0, null)).deduct({ opId, qty: 5 });
    expect(await (await at(1, [1])).deduct({ opId })).toMatchObject(APPLIED);
    for (const limit of [[1], [0, 1], null]) {
      const hotel = await at(1, limit, on.b);
      expect(await hotel.deduct({ opId })).toMatchObject({ ...REPLAYED, remain: 99 });
      expect(await hotel.deduct({ opId, qty: 2 })).toMatchObject(CONFLICT);
      expect(await hotel.used()).toEqual([1, 0]);
    }
    expect(await (await at(0, [0])).deduct({ opId, qty: 5 })).toMatchObject({ duplicated: true });
  });

  it('is a conflict with a later use too, and within one stockApply', async () => {
    const at = await chain(on.a);
    const opId = randomUUID();
    await (await at(0, [0])).deduct({ opId });
    const [one, other] = [await at(1, [1, 2]), await at(2, [1, 2])];
    expect(await one.apply([{ opId }, { opId, hotelId: other.id }, { opId }])).toMatchObject([
      APPLIED,
      CONFLICT,
      REPLAYED,
    ]);
    expect(await other.deduct({ opId })).toMatchObject(CONFLICT);
    expect(await (await at(2, [2])).deduct({ opId })).toMatchObject(APPLIED);
  });

  it('shows a limited key only its own entry, and never meets a hold', async () => {
    const at = await chain(on.a);
    const [own, foreign] = [await at(0, [0]), await at(1, [1])];
    const key = randomUUID();
    const opId = `deduct-${key}-0`;
    for (const hotel of [foreign, own]) {
      expect(await hotel.place(key)).toMatchObject({ duplicated: false });
      expect(await hotel.deduct({ opId })).toMatchObject(APPLIED);
    }
    expect(await own.entries({ hotelId: null, opId })).toHaveLength(2);
    expect(await own.via(on.a).entries({ hotelId: null, opId })).toHaveLength(4);
    expect(await own.check()).toMatchObject({ mismatchCount: 0 });
  });

  it('still replays after the load that used it first is cancelled', async () => {
    const at = await chain(on.a);
    const [loading, live] = [await at(0, null), await at(1, [1])];
    const opId = randomUUID();
    await cutover(loading, 'Begin');
    await load(loading, opId);
    expect(await live.deduct({ opId })).toMatchObject(APPLIED);
    await cutover(loading, 'Cancel');
    for (const hotel of [live, live.via(on.b)])
      expect(await hotel.deduct({ opId })).toMatchObject(REPLAYED);
  });
});

describeOnPostgres('a race for an opId', () => {
  const on = deploy('PostgreSQL');
  const ROUNDS = Array.from({ length: 25 });

  it.for([
    ['that is new', false],
    ['that another hotel has used', true],
  ] as const)('%s has one winner among those that conflict', async ([, isUsed]) => {
    const at = await chain(on.a);
    const third = await at(2, [2]);
    const pairs = [
      [await at(0, [0]), await at(0, null, on.b)],
      [await at(0, [0, 1]), await at(1, null, on.b)],
    ];
    for (const pair of pairs) {
      for (const _ of ROUNDS) {
        const opId = randomUUID();
        if (isUsed) await third.deduct({ opId });
        const results = await Promise.all(
          pair.map((hotel, index) => hotel.deduct({ opId, date: may(index + 1) })),
        );
        expect(countTypes(results)).toEqual({ StockChange: 1, ConflictError: 1 });
      }
    }
  });

  it("is won by each hotel's own key", async () => {
    const at = await chain(on.a);
    const hotels = [await at(0, [0]), await at(1, [1]), await at(2, [2], on.b)];
    for (const _ of ROUNDS) {
      const opId = randomUUID();
      const results = await Promise.all(hotels.map((hotel) => hotel.deduct({ opId })));
      expect(results).toMatchObject([APPLIED, APPLIED, APPLIED]);
    }
  });

  it("is not held up by the load of another hotel's key", async () => {
    const at = await chain(on.a);
    const [loading, live] = [await at(0, [0]), await at(1, [1])];
    const opId = randomUUID();
    await cutover(loading, 'Begin');
    // A load is audited last, with its entries written.
    await using audit = await stuckTransaction(on.databaseUrl, 'lock table platform_audit_event');
    const loaded = load(loading, opId);
    await audit.blocksSomeone();
    expect(await live.deduct({ opId })).toMatchObject(APPLIED);
    await audit.end();
    expect(await loaded).toMatchObject({ status: 200 });
  });

  it('refuses a load whose id a conflicting caller takes after the check', async () => {
    const at = await chain(on.a);
    const [loading, other] = [await at(0, [0, 1]), await at(1, null)];
    const opId = randomUUID();
    await cutover(loading, 'Begin');
    await using deduct = await stuckTransaction(
      on.databaseUrl,
      `insert into inventory_entry
         (op_id, op_scope, kind, outcome, hotel_id, room_type_id, date, qty, changed, remain)
       values ($1, '', 'DEDUCT', 'REFUSED', $2, 'suite', '${may(1)}', 1, 0, 0)`,
      [opId, other.id],
    );
    const loaded = load(loading, opId);
    await deduct.blocksSomeone();
    await deduct.commit();
    expect(JSON.stringify(await loaded)).toContain('op_id is in the ledger already');
    expect(await loading.entries()).toEqual([]);
  });
});
