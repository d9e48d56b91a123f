import { expect, it } from 'vitest';
import { inventory } from '../../modules/inventory/index.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { countTypes, Hotel, may } from '../support/hotel.ts';

// The histories compare moves with a model, on both databases.
const on = deploy(anyDatabase());

it('keeps a sold-out night that the new stay shares, and replays', async () => {
  const hotel = await Hotel.stocked(on.a, 1, 1, 1);
  await hotel.place('k', { checkOut: may(3) });
  const stay = { checkIn: may(2), checkOut: may(4) };
  const moved = await hotel.move('k', stay);
  expect(moved).toMatchObject({ duplicated: false, hold: { ...stay, round: 1, qty: 1 } });
  expect(await hotel.via(on.b).move('k', stay)).toEqual({ ...moved, duplicated: true });
  expect(await hotel.used()).toEqual([0, 1, 1]);
  expect(await hotel.hold('k', 0)).toMatchObject({ state: 'DONE' });
  expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
});

it('changes the room type and the quantity', async () => {
  const hotel = await Hotel.stocked(on.a, 1);
  await hotel.set({ roomTypeId: 'suite', total: 3 });
  await hotel.place('k');
  await hotel.move('k', { roomTypeId: 'suite', qty: 2 });
  expect(await hotel.used()).toEqual([0]);
  expect(await hotel.deduct({ roomTypeId: 'suite' })).toMatchObject({ remain: 0 });
});

it('leaves the old stay and the next round when the new one does not fit', async () => {
  const hotel = await Hotel.stocked(on.a, 1, 0);
  await hotel.place('k');
  const longer = { checkOut: may(3) };
  expect(await hotel.move('k', longer)).toMatchObject({ date: may(2), remain: 0 });
  expect(await hotel.hold('k')).toMatchObject({ round: 0, state: 'HELD', checkOut: may(2) });
  await hotel.set({ from: may(2), total: 1 });
  expect(await hotel.move('k', longer)).toMatchObject({ duplicated: false, hold: { round: 1 } });
});

it('names the current round to a release, or another move, of a moved one', async () => {
  const hotel = await Hotel.stocked(on.a, 5);
  await hotel.place('k');
  await hotel.move('k', { qty: 2 });
  await hotel.move('k', { round: 1, qty: 3 });
  const conflict = { __typename: 'ConflictError', message: expect.stringContaining('round is 2') };
  expect(await hotel.releaseHold('k', 0)).toEqual(conflict);
  expect(await hotel.move('k', { qty: 4 })).toEqual(conflict);
  expect(await hotel.used()).toEqual([3]);
  await hotel.releaseHold('k', 2);
  expect(await hotel.used()).toEqual([0]);
});

it('keeps the expiry, or its removal', async () => {
  const hotel = await Hotel.stocked(on.a, 9);
  await hotel.place('timed', { ttlSeconds: 600 });
  const { expiresAt } = (await hotel.hold('timed'))!;
  expect(await hotel.move('timed', { qty: 2 })).toMatchObject({ hold: { expiresAt } });
  await on.sql(
    `update inventory_hold_round set pending_from = pending_from - interval '600 s' where hotel_id = $1`,
    [hotel.id],
  );
  expect(await hotel.stateOf('timed')).toBe('RELEASE_PENDING');
  expect(await hotel.move('timed', { round: 1, qty: 3 })).toMatchObject({
    __typename: 'ConflictError',
  });

  await hotel.place('confirmed', { ttlSeconds: 600 });
  await hotel.confirm('confirmed');
  expect(await hotel.move('confirmed', { qty: 2 })).toMatchObject({ hold: { expiresAt: null } });
});

it('refuses a move that changes nothing, or makes no stay', async () => {
  const hotel = await Hotel.stocked(on.a, 1);
  await hotel.place('k');
  for (const changes of [{}, { checkIn: may(2) }, { checkOut: '9999-01-01' }, { qty: 0 }]) {
    expect(await hotel.move('k', changes)).toMatchObject({ __typename: 'ValidationError' });
  }
});

it('gives a raced round to one move, and never its kept night to a buyer', async () => {
  const hotel = await Hotel.stocked(on.a, ...Array(12).fill(1));
  await hotel.place('k');
  const via = (index: number) => hotel.via(index % 2 ? on.a : on.b);
  const tries = Array.from({ length: 10 }, (_, index) => index);
  const [moves, deducts] = await Promise.all([
    Promise.all(tries.map((index) => via(index).move('k', { checkOut: may(index + 3) }))),
    Promise.all(tries.map((index) => via(index).deduct())),
  ]);
  expect(countTypes(moves)).toEqual({ HoldChange: 1, ConflictError: 9 });
  expect(countTypes(deducts)).toEqual({ InsufficientStockError: 10 });
  expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
});

it('moves a round that is placed in the same commit', async () => {
  const hotel = await Hotel.stocked(on.a, 1, 1);
  const service = on.servers[0]!.application.serviceOf(inventory);
  const name = { hotelId: hotel.id, key: 'k', round: 0 };
  const stay = { roomTypeId: 'double', checkIn: may(1), checkOut: may(2), qty: 1 };
  await Promise.all([
    service.placeHold({ ...name, ...stay }),
    service.moveHold({ ...name, checkOut: may(3) }),
  ]);
  expect(await hotel.used()).toEqual([1, 1]);
});
