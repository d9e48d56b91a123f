import { expect, it } from 'vitest';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { ask, named, stay } from '../support/hold-requests.ts';
import { Hotel, may } from '../support/hotel.ts';
import { auditEvents, createKey } from '../support/platform-api.ts';
import { queriesOf } from '../support/statements.ts';

const conflict = (words: string) => ({
  __typename: 'ConflictError',
  message: expect.stringContaining(words),
});

describeOnBoth('bookings', (kind) => {
  const on = deploy(kind);

  it('shows a repeat the round as it is now, and names the latest', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5);
    const first = stay(hotel, 'k', 1, 2);
    const move = { ...named(hotel, 'k'), qty: 2 };
    await ask(hotel, 'holdPlace', first);
    await hotel.confirm('k');
    expect(await ask(hotel, 'holdMove', move)).toMatchObject({ latestRound: 1, duplicated: false });
    await hotel.releaseHold('k', 1);
    await hotel.place('k', { round: 2 });
    const entries = await hotel.entries();

    const done = (round: number) => ({
      duplicated: true,
      latestRound: 2,
      hold: { round, state: 'DONE' },
    });
    expect(await ask(hotel, 'holdPlace', first)).toMatchObject(done(0));
    expect(await ask(hotel, 'holdConfirm', named(hotel, 'k'))).toMatchObject(done(0));
    expect(await ask(hotel, 'holdMove', move)).toMatchObject(done(1));
    expect(await ask(hotel, 'holdRelease', named(hotel, 'k', 1))).toMatchObject(done(1));
    expect(await ask(hotel, 'holdConfirm', named(hotel, 'k', 1))).toEqual(conflict('is DONE'));
    expect(await hotel.entries()).toEqual(entries);
  });

  it('frees an expired hold under default settings, and extends only a live one', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    const extend = (key: string, ttlSeconds: number) =>
      ask(hotel, 'holdExtend', { ...named(hotel, key), ttlSeconds });
    const placed = await ask(hotel, 'holdPlace', stay(hotel, 'kept', 1, 2, { ttlSeconds: 60 }));
    const longer = await extend('kept', 600);
    expect(longer).toMatchObject({ duplicated: false, hold: { state: 'HELD' } });
    const gained = Date.parse(longer.hold.expiresAt) - Date.parse(placed.hold.expiresAt);
    expect(gained).toBeGreaterThanOrEqual(540_000);
    expect(await extend('kept', 1)).toEqual({ ...longer, duplicated: true });
    await hotel.place('for good');
    expect(await extend('for good', 1)).toMatchObject({ hold: { expiresAt: null } });
    expect(await extend('never', 1)).toMatchObject({ __typename: 'NotFoundError' });

    const lapsing = stay(hotel, 'lapsed', 1, 2, { ttlSeconds: 1 });
    await ask(hotel, 'holdPlace', lapsing);
    await expect.poll(() => hotel.used()).toEqual([2]);
    expect(await extend('lapsed', 600)).toEqual(conflict('only a HELD one can be extended'));
    expect(await ask(hotel, 'holdPlace', lapsing)).toMatchObject({
      duplicated: true,
      hold: { state: 'DONE' },
    });
    expect(await hotel.hold('kept')).toMatchObject({ expiresAt: longer.hold.expiresAt });
  });

  it('places holds together, replays them in any order, and confirms and releases them', async () => {
    const hotel = await Hotel.stocked(on.a, 2, 2);
    await hotel.set({ roomTypeId: 'suite', total: 1 });
    const holds = [
      stay(hotel, 'a', 1, 3, { ttlSeconds: 600 }),
      stay(hotel, 'b', 1, 2, { roomTypeId: 'suite', ttlSeconds: 600 }),
    ];
    const placed = await ask(hotel, 'holdPlaceAll', { holds });
    const { groupId } = placed.holds[0];
    const both = (state: string) => ['a', 'b'].map((key) => ({ key, state, groupId }));
    expect(placed).toMatchObject({ duplicated: false, holds: both('HELD'), latestRounds: [0, 0] });
    expect(await ask(hotel.via(on.b), 'holdPlaceAll', { holds: holds.toReversed() })).toEqual({
      ...placed,
      duplicated: true,
      holds: placed.holds.toReversed(),
    });
    for (const other of [holds.slice(1), [...holds, stay(hotel, 'c', 1, 2)]]) {
      expect(await ask(hotel, 'holdPlaceAll', { holds: other })).toEqual(
        conflict('another request'),
      );
    }
    const list = 'query ($id: ID) { holds(filter: { groupId: $id }) { nodes { key } } }';
    expect((await on.a.data(list, { id: groupId })).holds.nodes).toEqual([
      { key: 'a' },
      { key: 'b' },
    ]);

    const names = [named(hotel, 'a'), named(hotel, 'b')];
    const withUnknown = { holds: [...names, named(hotel, 'c', 1)] };
    expect((await ask(hotel, 'holdConfirmAll', withUnknown)).message).toMatch(/^Hold c: /);
    expect(await ask(hotel, 'holdReleaseAll', withUnknown)).toEqual(conflict('Hold c: '));
    expect(await hotel.hold('a')).toMatchObject({ state: 'HELD', expiresAt: expect.any(String) });
    expect(await ask(hotel, 'holdConfirmAll', { holds: names })).toMatchObject({
      duplicated: false,
      holds: [{ expiresAt: null }, { expiresAt: null }],
    });
    for (const duplicated of [false, true]) {
      expect(await ask(hotel, 'holdReleaseAll', { holds: names, note: 'Cancelled' })).toMatchObject(
        {
          duplicated,
          holds: both('DONE'),
        },
      );
    }
    expect(await hotel.used()).toEqual([0, 0]);
    expect(await auditEvents(on.a, { tenantId: hotel.id, action: 'holdRelease' })).toHaveLength(2);
  });

  it('takes none when one does not fit, names it, and freezes the refusal', async () => {
    const hotel = await Hotel.stocked(on.a, 3, 3);
    const holds = [stay(hotel, 'a', 1, 3, { qty: 2 }), stay(hotel, 'b', 2, 3, { qty: 2 })];
    const refusal = { cause: 'TOO_FEW_ROOMS', date: may(2), remain: 1, key: 'b', index: 1 };
    expect(await ask(hotel, 'holdPlaceAll', { holds })).toMatchObject({
      ...refusal,
      latestRoundOfKey: 0,
      duplicated: false,
    });
    expect([await hotel.used(), await hotel.stateOf('a')]).toEqual([[0, 0], 'REFUSED']);
    await hotel.set({ from: may(2), total: 4 });
    expect(await ask(hotel, 'holdPlaceAll', { holds })).toMatchObject({
      ...refusal,
      duplicated: true,
    });
    const again = holds.map((hold) => ({ ...hold, round: 1 }));
    expect(await ask(hotel, 'holdPlaceAll', { holds: again })).toMatchObject({
      latestRounds: [1, 1],
    });
    expect(await hotel.used()).toEqual([2, 4]);
    await hotel.move('b', { round: 1, qty: 1 });
    expect(await ask(hotel, 'holdPlaceAll', { holds })).toMatchObject({ latestRoundOfKey: 2 });
  });

  it('refuses a group that is empty, too large, of two hotels, or has a key twice', async () => {
    const hotel = await Hotel.stocked(on.a, 99);
    const lines = (count: number) =>
      Array.from({ length: count }, (_, index) => stay(hotel, `k${index}`, 1, 2));
    const groups: [object[], string][] = [
      [[], 'must have a hold'],
      [lines(21), 'at most 20'],
      [[...lines(1), stay(new Hotel(on.a), 'other', 1, 2)], 'of one hotel'],
      [[...lines(1), ...lines(1)], 'key of their own'],
      [[...lines(1), stay(hotel, 'bad', 2, 1)], 'holds.1.checkOut'],
    ];
    for (const [holds, words] of groups) {
      expect((await ask(hotel, 'holdPlaceAll', { holds })).message).toContain(words);
    }
    expect(await hotel.used()).toEqual([0]);
    expect((await ask(hotel, 'holdPlaceAll', { holds: lines(20) })).holds).toHaveLength(20);
  });

  it('keeps the rules of a stay for holds, and not for deducts', async () => {
    const hotel = await Hotel.stocked(on.a, 9, 9, 9, 9, 9);
    await hotel.restrict(
      { from: may(1), minNights: 3 },
      { from: may(2), closedToArrival: true },
      { from: may(5), closedToDeparture: true },
    );
    const refusals: [number, number, string, number][] = [
      [1, 3, 'MIN_NIGHTS', 1],
      [2, 3, 'CLOSED_TO_ARRIVAL', 2],
      [3, 5, 'CLOSED_TO_DEPARTURE', 5],
    ];
    for (const [from, to, cause, date] of refusals) {
      const answer = await ask(hotel, 'holdPlace', stay(hotel, cause, from, to));
      expect(answer).toMatchObject({ cause, date: may(date), duplicated: false });
    }
    expect(await hotel.place('through', { checkOut: may(6) })).toMatchObject({
      duplicated: false,
      hold: {},
    });
    for (const day of [1, 2, 5]) await hotel.deduct({ date: may(day) });
    expect(await hotel.used()).toEqual([2, 2, 1, 1, 2]);
    await hotel.restrict({ from: may(1), minNights: 1 });
    expect(await ask(hotel, 'holdPlace', stay(hotel, 'MIN_NIGHTS', 1, 3))).toMatchObject({
      duplicated: true,
      latestRoundOfKey: 0,
      message: `A stay that arrives on ${may(1)} must have at least 3 nights.`,
    });
  });

  it('lets a move keep or give up the rooms of a closed night, and take no more', async () => {
    const hotel = await Hotel.stocked(on.a, 9, 9, 9);
    await hotel.place('k', { checkOut: may(3), qty: 2 });
    await hotel.restrict({ from: may(1), closed: true, closedToArrival: true, minNights: 5 });
    const move = (round: number, changes: object) =>
      ask(hotel, 'holdMove', { ...named(hotel, 'k', round), ...changes });
    expect(await move(0, { qty: 3 })).toMatchObject({ cause: 'CLOSED', date: may(1), remain: 0 });
    expect(await move(0, { checkOut: may(4) })).toMatchObject({ latestRound: 1 });
    expect(await move(1, { qty: 1 })).toMatchObject({ latestRound: 2 });
    expect(await move(2, { checkIn: may(2) })).toMatchObject({ latestRound: 3 });
    expect(await move(3, { checkIn: may(1) })).toMatchObject({ cause: 'CLOSED' });
    expect(await hotel.used()).toEqual([0, 1, 1]);
  });

  it.runIf(kind === 'PostgreSQL')(
    'finds a round by its key in a table never analysed',
    async () => {
      const hotel = await Hotel.stocked(on.a, 1);
      const statements = await queriesOf(() => hotel.place('k'));
      const { text, values } = statements.find((sent) => sent.text.includes("'rounds'"))!;
      const plan = JSON.stringify(await on.sql(`explain (format json) ${text}`, values));
      expect(plan.match(/inventory_hold_round_(pkey|\w+_index)/g)).toEqual([
        'inventory_hold_round_pkey',
        'inventory_hold_round_pkey',
      ]);
    },
  );

  it('names the caller in each entry', async () => {
    const hotel = await Hotel.stocked(on.a, 9);
    const [shop, desk] = [await createKey(on.a, 'SERVICE'), await createKey(on.a, 'SERVICE')];
    await Promise.all([hotel.via(shop.client).deduct(), hotel.via(desk.client).place('k')]);
    await hotel.via(shop.client).releaseHold('k');
    const query = `query ($id: ID) { ledgerEntries(filter: { hotelId: $id }) { nodes { kind holdKey caller } } }`;
    const by = ({ id }: { id: string }) => expect.stringContaining(id);
    expect((await on.a.data(query, { id: hotel.id })).ledgerEntries.nodes).toEqual(
      expect.arrayContaining([
        { kind: 'DEDUCT', holdKey: null, caller: by(shop) },
        { kind: 'DEDUCT', holdKey: 'k', caller: by(desk) },
        { kind: 'RELEASE', holdKey: 'k', caller: by(shop) },
      ]),
    );
  });
});
