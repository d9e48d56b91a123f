import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { countTypes, Hotel, may } from '../support/hotel.ts';
import { allPages, createKey, overrideSetting, setEverywhere } from '../support/platform-api.ts';
import { until } from '../support/until.ts';

describeOnBoth('the ledger', (kind) => {
  const on = deploy(kind);

  it("replays the first result on any instance, never today's stock", async () => {
    const hotel = await Hotel.stocked(on.a, 10);
    const op = hotel.op({ qty: 3 });
    expect(await hotel.deduct(op)).toEqual({
      __typename: 'StockChange',
      changed: 3,
      remain: 7,
      duplicated: false,
    });
    await hotel.deduct({ qty: 5 });
    expect(await hotel.via(on.b).deduct(op)).toEqual({
      __typename: 'StockChange',
      changed: 3,
      remain: 7,
      duplicated: true,
    });
    expect(await hotel.used()).toEqual([8]);
  });

  it('keeps text that means something in an SQL array, in a batch and alone', async () => {
    const texts = [
      'NULL',
      '[0:1]={a}',
      ' a ',
      '"',
      '\\',
      '\\"',
      'a,b',
      '{}',
      '","',
      "'",
      '\t',
      '房😀',
    ];
    const hotel = new Hotel(on.a, `{"${randomUUID()}\\`);
    await hotel.set(...texts.map((roomTypeId) => ({ roomTypeId, total: 3 })));
    const ops = texts.map((text) => ({ roomTypeId: text, opId: `${text}\n${hotel.id}` }));
    expect(await hotel.apply(ops)).toMatchObject(ops.map(() => ({ remain: 2, duplicated: false })));
    expect(await hotel.entries()).toMatchObject(ops);
    const { client } = await createKey(on.a, 'SERVICE', [hotel.id]);
    for (const one of [hotel.via(on.b), hotel.via(client)])
      expect(await one.apply(ops)).toMatchObject(ops.map(() => ({ remain: 2, duplicated: true })));
    for (const duplicated of [false, true]) {
      const placed = await Promise.all(texts.map((key) => hotel.place(key, { roomTypeId: key })));
      expect(placed).toMatchObject(texts.map((key) => ({ duplicated, hold: { key } })));
    }
    expect((await hotel.check()).mismatchCount).toBe(0);
  });

  it('decides from what the other instance has just done to the night', async () => {
    const here = await Hotel.stocked(on.a, 2);
    const there = here.via(on.b);
    const sold = (remain: number) => ({ __typename: 'StockChange', remain, duplicated: false });
    const refused = { __typename: 'InsufficientStockError', duplicated: false };
    const steps: [() => Promise<unknown>, object][] = [
      [async () => {}, sold(1)],
      [() => there.deduct(), refused],
      [() => there.release(), sold(0)],
      [() => there.set({ total: 6 }), sold(3)],
      [() => there.restrict({ closed: true }), refused],
      [() => there.restrict({ closed: false, overbooking: 2 }), sold(4)],
      [() => there.place('k', { qty: 4 }), refused],
      [() => there.releaseHold('k'), sold(3)],
    ];
    for (const [change, answer] of steps) {
      await change();
      expect(await here.deduct()).toMatchObject(answer);
    }
    expect([await here.used(), (await here.check()).mismatchCount]).toEqual([[5], 0]);
  });

  it('answers another fingerprint with a conflict that changes and reveals nothing', async () => {
    const hotel = await Hotel.stocked(on.a, 10, 10);
    const other = await Hotel.stocked(on.a, 10);
    const op = hotel.op();
    await hotel.deduct(op);
    const conflicts = [
      await hotel.release(op),
      await hotel.deduct({ ...op, hotelId: other.id }),
      await hotel.deduct({ ...op, roomTypeId: 'twin' }),
      await hotel.deduct({ ...op, date: may(2) }),
      await hotel.deduct({ ...op, qty: 2 }),
    ];
    const message = 'This opId was used for another operation: choose a new one.';
    expect(conflicts).toEqual(Array(5).fill({ __typename: 'ConflictError', message }));
    expect([await hotel.used(), await other.used()]).toEqual([[1, 0], [0]]);
    expect(await hotel.entries()).toHaveLength(1);
  });

  it.each([
    ['too little stock', may(1), 1],
    ['no calendar row', may(2), 0],
  ])('replays a refusal for %s after the night is restocked', async (_, date, remain) => {
    const hotel = await Hotel.stocked(on.a, 1);
    const op = hotel.op({ date, qty: 2 });
    const refusal = { __typename: 'InsufficientStockError', date, remain };
    expect(await hotel.deduct(op)).toEqual({ ...refusal, duplicated: false });
    await hotel.set({ from: date, total: 9 });
    expect(await hotel.via(on.b).deduct(op)).toEqual({ ...refusal, duplicated: true });
    expect(await hotel.deduct({ date, qty: 2 })).toMatchObject({ changed: 2, remain: 7 });
  });

  it('releases no more than is used outside holds', async () => {
    const hotel = await Hotel.stocked(on.a, 10);
    await hotel.place('k', { qty: 4 });
    await hotel.deduct({ qty: 3 });
    expect(await hotel.release({ qty: 1 })).toMatchObject({ changed: 1, remain: 4 });
    expect(await hotel.release({ qty: 9 })).toMatchObject({ changed: 2, remain: 6 });
    const nothing = hotel.op();
    expect(await hotel.release(nothing)).toMatchObject({ changed: 0, remain: 6 });
    expect(await hotel.release({ date: may(9) })).toMatchObject({ changed: 0, remain: 0 });
    await hotel.deduct();
    expect(await hotel.release(nothing)).toMatchObject({ changed: 0, remain: 6, duplicated: true });
    expect(await hotel.used()).toEqual([5]);
  });

  it('freezes operations made while stock keeping is off as having changed nothing', async () => {
    const hotel = await Hotel.stocked(on.a, 2);
    await hotel.deduct();
    await overrideSetting([on.a], 'inventory.stock.enabled', false);
    const [deduct, release] = [hotel.op({ qty: 5 }), hotel.op()];
    expect(await hotel.deduct(deduct)).toMatchObject({ changed: 0, remain: 1, duplicated: false });
    expect(await hotel.release(release)).toMatchObject({ changed: 0, remain: 1 });
    expect(await hotel.deduct({ date: may(9) })).toMatchObject({ changed: 0, remain: 0 });
    await setEverywhere([on.a], 'inventory.stock.enabled', true);
    expect(await hotel.deduct(deduct)).toMatchObject({ changed: 0, duplicated: true });
    expect(await hotel.release(release)).toMatchObject({ changed: 0, duplicated: true });
    expect(await hotel.used()).toEqual([1]);
  });

  const invalid = [
    { qty: 0 },
    { qty: -1 },
    { opId: '' },
    { opId: 'x'.repeat(257) },
    { opId: 'nul\0' },
    { opId: 'lone\ud800' },
    { roomTypeId: '\udc00' },
    { date: '2031-02-29' },
    { date: '0000-01-01' },
    { date: '2031-5-1' },
    { date: '2031-05-01T00:00:00Z' },
  ];

  it('refuses invalid operations without failing those sent beside them', async () => {
    const hotel = await Hotel.stocked(on.a, 100);
    const results = await Promise.all(
      invalid.flatMap((bad) => [hotel.deduct(bad), hotel.deduct()]),
    );
    expect(results).toMatchObject(
      invalid.flatMap((bad) => [{ issues: [{ path: Object.keys(bad) }] }, { changed: 1 }]),
    );
  });

  it('gives each operation of stockApply its own answer, in order', async () => {
    const hotel = await Hotel.stocked(on.a, 2);
    const opId = randomUUID();
    expect(
      await hotel.apply([
        { opId, qty: 2 },
        { opId, qty: 2 },
        { opId, qty: 1 },
        {},
        ...invalid,
        { kind: 'RELEASE' },
        {},
      ]),
    ).toMatchObject([
      { changed: 2, remain: 0, duplicated: false },
      { changed: 2, remain: 0, duplicated: true },
      { __typename: 'ConflictError' },
      { __typename: 'InsufficientStockError' },
      ...invalid.map(() => ({ __typename: 'ValidationError' })),
      { changed: 1, remain: 1 },
      { changed: 1, remain: 0 },
    ]);
    expect(await hotel.apply([])).toEqual([]);
  });

  it('takes 1,000 operations in one request, and refuses more', async () => {
    const hotel = await Hotel.stocked(on.a, 990);
    await expect(hotel.apply(Array(1001).fill({}))).rejects.toMatchObject({
      code: 'LIMIT_EXCEEDED',
    });
    const results = await hotel.apply(Array(1000).fill({}));
    expect(countTypes(results)).toEqual({ StockChange: 990, InsufficientStockError: 10 });
    expect(results[989]).toMatchObject({ remain: 0 });
  });

  it('lists entries by room type, night, opId and time, page by page', async () => {
    const hotel = await Hotel.stocked(on.a, 9, 9);
    const ids = Array.from({ length: 6 }, () => randomUUID());
    await hotel.apply(ids.slice(0, 5).map((opId, index) => ({ opId, date: may(1 + (index % 2)) })));
    const earlier = (await hotel.entries()).at(-1)!.createdAt;
    const later = await until('the clock has moved on', async () => {
      const [{ now }] = await on.sql(
        'select (clock_timestamp() - interval $$1 ms$$)::timestamptz(3) as now',
      );
      return new Date(now) > new Date(earlier) && new Date(now).toISOString();
    });
    await hotel.deduct({ opId: ids[5], roomTypeId: 'twin' });

    const found = async (filter: object) => (await hotel.entries(filter)).map(({ opId }) => opId);
    expect(await found({ date: may(2) })).toEqual([ids[1], ids[3]]);
    expect(await found({ roomTypeId: 'twin' })).toEqual([ids[5]]);
    expect(await found({ opId: ids[2], hotelId: null })).toEqual([ids[2]]);
    expect(await found({ from: later })).toEqual([ids[5]]);
    expect(await found({ to: later })).toEqual(ids.slice(0, 5));
    expect(await found({ holdId: 'no such id' })).toEqual([]);
    const pages = await allPages(
      on.b,
      'ledgerEntries',
      `filter: { hotelId: "${hotel.id}" }`,
      'opId',
    );
    expect(pages.map(({ opId }) => opId)).toEqual(ids.toReversed());
    expect((await hotel.entries())[5]).toMatchObject({
      kind: 'DEDUCT',
      outcome: 'REFUSED',
      qty: 1,
      changed: 0,
    });
  });

  it('finds corrupted and missing rows', async () => {
    const hotel = await Hotel.stocked(on.a, 9, 9, 9, 9);
    await hotel.place('k', { checkOut: may(4) });
    await hotel.deduct({ qty: 3 });
    await hotel.release();
    expect(await hotel.check()).toEqual({ nightsChecked: 4, mismatchCount: 0, mismatches: [] });

    const row = (day: number) => `where hotel_id = '${hotel.id}' and date = '${may(day)}'`;
    await on.sql(`update inventory_stock set used = 7 ${row(1)}`);
    await on.sql(`update inventory_stock set held = 0 ${row(2)}`);
    await on.sql(`delete from inventory_stock ${row(3)}`);
    expect(await hotel.check()).toEqual({
      nightsChecked: 4,
      mismatchCount: 3,
      mismatches: [
        { roomTypeId: 'double', date: may(1), used: 7, held: 1, expectedUsed: 3, expectedHeld: 1 },
        { roomTypeId: 'double', date: may(2), used: 1, held: 0, expectedUsed: 1, expectedHeld: 1 },
        {
          roomTypeId: 'double',
          date: may(3),
          used: null,
          held: null,
          expectedUsed: 1,
          expectedHeld: 1,
        },
      ],
    });
    expect((await on.b.data('{ ledgerCheck { mismatchCount } }')).ledgerCheck.mismatchCount).toBe(
      3,
    );
  });

  it('lets the others of a batch through when the database refuses one operation', async () => {
    const hotel = await Hotel.stocked(on.a, 100);
    await on.sql(`alter table inventory_entry add constraint poison check (op_id <> 'poison')`);
    const results = await Promise.allSettled(
      Array.from({ length: 20 }, (_, index) =>
        hotel.deduct(index === 11 ? { opId: 'poison' } : {}),
      ),
    );
    expect(results.filter(({ status }) => status === 'rejected')).toMatchObject([
      { reason: { code: 'INTERNAL' } },
    ]);
    expect(await hotel.used()).toEqual([19]);
  });
});
