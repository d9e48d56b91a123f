import { expect, it } from 'vitest';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { ask, named, stay } from '../support/hold-requests.ts';
import { Hotel, may } from '../support/hotel.ts';
import { createKey, overrideSetting, setEverywhere } from '../support/platform-api.ts';

const CHECK = `query ($hotelId: ID) {
  ledgerCheck(hotelId: $hotelId) {
    mismatchCount holdMismatchCount
    mismatches { date used held expectedUsed expectedHeld heldByRounds soldBeyondLimit }
    holdMismatches { kind key round holdId groupId }
  }
}`;
const CLEAN = { mismatchCount: 0, holdMismatchCount: 0, mismatches: [], holdMismatches: [] };

const check = async ({ client, id }: Hotel) =>
  (await client.data(CHECK, { hotelId: id })).ledgerCheck;

describeOnBoth('ledgerCheck', (kind) => {
  const on = deploy(kind);

  const damageRound = (hotel: Hotel, key: string, change: string) =>
    on.sql(`update inventory_hold_round set ${change} where hotel_id = $1 and key = $2`, [
      hotel.id,
      key,
    ]);

  it("finds a night whose held rooms are not its live rounds'", async () => {
    const hotel = await Hotel.stocked(on.a, 9, 9, 9);
    await hotel.place('lost', { checkOut: may(3), qty: 2 });
    await hotel.place('twin', { checkOut: may(3), qty: 2 });
    await hotel.place('ended', { checkIn: may(3), checkOut: may(4) });
    await hotel.releaseHold('ended');
    await overrideSetting([on.a], 'inventory.stock.enabled', false);
    await hotel.place('without rooms', { checkOut: may(6) });
    await setEverywhere([on.a, on.b], 'inventory.stock.enabled', true);
    expect(await check(hotel)).toEqual(CLEAN);

    await damageRound(hotel, 'lost', `state = 'DONE'`);
    await damageRound(hotel, 'ended', `state = 'HELD', check_out = '${may(5)}'`);
    expect(await check(hotel)).toMatchObject({
      mismatchCount: 4,
      holdMismatchCount: 0,
      mismatches: [
        { date: may(1), held: 4, expectedHeld: 4, heldByRounds: 2 },
        { date: may(2), held: 4, expectedHeld: 4, heldByRounds: 2 },
        { date: may(3), held: 0, expectedHeld: 0, heldByRounds: 1 },
        { date: may(4), held: null, expectedHeld: 0, heldByRounds: 1 },
      ],
    });
  });

  it('finds a night that sold beyond its restrictions, and not one that they made oversold', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5, 5, 5, 2);
    await hotel.restrict({ from: may(5), overbooking: 1 });
    await hotel.place('k', { checkOut: may(6), qty: 3 });
    await hotel.restrict(
      { from: may(3), closed: true },
      { from: may(4), outOfOrder: 4, reason: 'Flood' },
    );
    expect(await check(hotel)).toEqual(CLEAN);

    // As if these had been in force when the rooms were sold.
    const damage = (day: number, change: string) =>
      on.sql(`update inventory_stock set ${change} where hotel_id = $1 and date = $2`, [
        hotel.id,
        may(day),
      ]);
    await damage(1, 'closed = true');
    await damage(2, 'out_of_order = 3');
    await damage(3, 'used_at_change = 2');
    expect(await check(hotel)).toMatchObject({
      mismatchCount: 3,
      mismatches: [
        { date: may(1), used: 3, expectedUsed: 3, soldBeyondLimit: 3 },
        { date: may(2), soldBeyondLimit: 1 },
        { date: may(3), soldBeyondLimit: 1 },
      ],
    });

    const resold = await Hotel.stocked(on.a, 10, 10);
    await resold.place('k', { checkOut: may(3), qty: 10 });
    await resold.restrict({ closed: true }, { from: may(2), outOfOrder: 5, reason: 'Flood' });
    await resold.move('k', { qty: 6 });
    expect(await check(resold)).toEqual(CLEAN);
    await on.sql('update inventory_stock set used = 10 where hotel_id = $1', [resold.id]);
    expect((await check(resold)).mismatches).toMatchObject(Array(2).fill({ soldBeyondLimit: 4 }));
  });

  it("finds a group that is not all or none, within the caller's hotels", async () => {
    const hotel = await Hotel.stocked(on.a, 9);
    const place = (name: string, qty: number) =>
      ask(hotel, 'holdPlaceAll', {
        holds: [1, 2].map((n) => stay(hotel, `${name} ${n}`, 1, 2, { qty })),
      });
    const { holds } = await place('moved', 1);
    await hotel.move('moved 1', { qty: 2 });
    await hotel.releaseHold('moved 2');
    await place('mixed', 9);
    await place('sizes', 1);
    await place('sound', 9);
    expect(await check(hotel)).toEqual(CLEAN);

    await on.sql(`delete from inventory_hold_round where hotel_id = $1 and key = 'moved 2'`, [
      hotel.id,
    ]);
    await damageRound(hotel, 'mixed 2', `state = 'DONE'`);
    await damageRound(hotel, 'sizes 2', 'group_size = 3');
    const { holdId } = (await hotel.hold('moved 1'))!;
    const partial = { kind: 'PARTIAL_GROUP', round: 0 };
    expect(await check(hotel)).toMatchObject({
      mismatchCount: 3,
      holdMismatchCount: 3,
      mismatches: [],
      holdMismatches: [
        { ...partial, key: 'mixed 1' },
        { ...partial, key: 'moved 1', holdId, groupId: holds[0].groupId },
        { ...partial, key: 'sizes 1' },
      ],
    });
    const { client } = await createKey(on.a, 'VIEWER', ['another']);
    expect((await client.data(CHECK)).ledgerCheck).toEqual(CLEAN);
  });

  it('finds a live round that would not be freed at its expiry', async () => {
    await overrideSetting([on.a, on.b], 'inventory.compensation.grace_seconds', 86_400);
    const hotel = await Hotel.stocked(on.a, 9);
    const keys = ['confirmed', 'extended', 'forgotten', 'lapsed', 'released', 'stranded'];
    for (const key of keys) await hotel.place(key, { ttlSeconds: 600 });
    await hotel.confirm('confirmed');
    await ask(hotel, 'holdExtend', { ...named(hotel, 'extended'), ttlSeconds: 1200 });
    await damageRound(hotel, 'lapsed', 'expires_at = now(), pending_from = now()');
    await expect.poll(() => hotel.stateOf('lapsed')).toBe('RELEASE_PENDING');
    await hotel.confirm('lapsed');
    // What a release leaves that met a locked night.
    const pending = `state = 'RELEASE_PENDING', release_answer = 'RELEASE_PENDING'`;
    await damageRound(hotel, 'released', `${pending}, pending_from = now()`);
    expect(await check(hotel)).toEqual(CLEAN);

    await damageRound(hotel, 'confirmed', 'pending_from = expires_at');
    await damageRound(hotel, 'extended', `pending_from = pending_from - interval '600 s'`);
    await damageRound(hotel, 'forgotten', 'pending_from = null');
    await damageRound(hotel, 'lapsed', `expires_at = now() + interval '600 s'`);
    await damageRound(hotel, 'stranded', `${pending}, pending_from = null`);
    expect(await check(hotel)).toMatchObject({
      mismatchCount: 5,
      mismatches: [],
      holdMismatches: keys
        .filter((key) => key !== 'released')
        .map((key) => ({ kind: 'WRONG_EXPIRY', key, round: 0, groupId: null })),
    });
  });
});
