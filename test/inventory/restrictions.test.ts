import { expect, it } from 'vitest';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { allPages, auditEvents, createKey } from '../support/platform-api.ts';
import { nightsOf, UNRESTRICTED } from '../support/restricted-nights.ts';

const DEDUCT = `mutation ($input: StockOpInput!) { result: stockDeduct(input: $input) {
  ... on StockChange { remain } ... on InsufficientStockError { cause remain duplicated }
} }`;
const CHANGES = `subscription ($after: String, $hotelId: ID) {
  stockChanged(after: $after, hotelId: $hotelId) { nights { closed outOfOrder used remain } }
}`;

async function deduct(hotel: Hotel, input: Parameters<Hotel['op']>[0] = {}) {
  return (await hotel.client.data(DEDUCT, { input: hotel.op(input) })).result;
}

describeOnBoth('restrictions', (kind) => {
  const on = deploy(kind);

  it('keep what is left out, and let later ranges win field by field', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5, 5);
    await hotel.restrict({ to: may(3), overbooking: 1 });
    const result = await hotel.restrict(
      { to: may(2), closed: true, minNights: 3, reason: ' Fair ' },
      { from: may(2), to: may(3), closed: false, overbooking: null },
    );
    expect(result).toMatchObject({ nights: 3, changed: 2, oversoldCount: 0 });
    expect(await nightsOf(hotel.via(on.b))).toMatchObject([
      { total: 5, remain: 0, closed: true, minNights: 3, overbooking: 1, reason: 'Fair' },
      { total: 5, remain: 6, closed: false, minNights: 3, overbooking: 1, reason: 'Fair' },
      { total: 5, remain: 6, ...UNRESTRICTED, overbooking: 1 },
    ]);

    await hotel.restrict({ reason: '' }, { from: may(2), overbooking: 0, minNights: 0 });
    expect(await nightsOf(hotel)).toMatchObject([{ closed: true, reason: null }, UNRESTRICTED, {}]);
  });

  it('apply to chosen days of the week, and audit that in one range', async () => {
    const hotel = new Hotel(on.a);
    await hotel.set({ to: may(31), total: 5 });
    const weekdays = ['FRIDAY' as const, 'SUNDAY' as const];
    const change = { to: may(20), weekdays, minNights: 2, closed: false };
    expect(await hotel.restrict(change)).toMatchObject({ nights: 6, changed: 6 });
    expect(await hotel.restrict(change)).toMatchObject({ nights: 6, changed: 0 });
    const restricted = (await nightsOf(hotel)).filter(({ minNights }) => minNights === 2);
    expect(restricted.map(({ date }) => date)).toEqual([2, 4, 9, 11, 16, 18].map(may));

    await hotel.restrict(...[2, 9, 23].map((day) => ({ from: may(day), closed: true })));
    const events = await auditEvents(on.b, { tenantId: hotel.id, action: 'stockRestrict' });
    const range = { roomTypeId: 'double', from: may(2), to: may(18), weekdays };
    const closed = (day: number) => ({
      ...range,
      weekdays: undefined,
      from: may(day),
      to: may(day),
      closed: true,
    });
    expect(events.map(({ after }) => after)).toEqual([
      { restrictions: [2, 9, 23].map(closed) },
      { restrictions: [{ ...range, minNights: 2 }] },
    ]);
    expect(events[1]?.before).toEqual({ restrictions: [{ ...range, minNights: 1 }] });
  });

  it('refuse what is unclear or does not fit, and then change no night', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5);
    const before = await nightsOf(hotel);
    const after = (second: Parameters<Hotel['restrict']>[0]) =>
      hotel.restrict({ to: may(3), closed: true }, { from: may(2), ...second });
    const invalid = (...path: string[]) => ({ issues: [{ path: ['ranges', ...path] }] });
    expect(await after({})).toMatchObject(invalid('1'));
    expect(await after({ outOfOrder: 1 })).toMatchObject(invalid('1', 'reason'));
    expect(await after({ closed: true, reason: ' ' })).toMatchObject(invalid('1', 'reason'));
    expect(await after({ overbooking: -1 })).toMatchObject(invalid('1', 'overbooking'));
    expect(await after({ closed: true, weekdays: ['MONDAY'] })).toMatchObject(
      invalid('1', 'weekdays'),
    );
    expect(await after({ closed: true, to: '2231-05-01' })).toMatchObject(invalid());
    expect(await after({ outOfOrder: 6, reason: 'Flood' })).toMatchObject({
      __typename: 'ConflictError',
      message: expect.stringContaining(`has 5 rooms on ${may(2)}, so 6 cannot be out of order`),
    });
    for (const typo of [{ roomTypeId: 'Double' }, { hotelId: `${hotel.id}x` }])
      expect(await after({ ...typo, closed: true })).toMatchObject({ __typename: 'NotFoundError' });
    expect(await nightsOf(hotel)).toEqual(before);
  });

  it('are kept on a night whose total comes later, and a lifting makes no night', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    await hotel.restrict(
      { to: may(9), closed: false, overbooking: 9 },
      { from: may(2), outOfOrder: 8, reason: 'Paint' },
    );
    expect(await nightsOf(hotel)).toMatchObject([
      { total: 5, overbooking: 9 },
      { total: 0, outOfOrder: 8, overbooking: 0, remain: 0 },
    ]);
    expect(await hotel.restrict({ to: may(9), overbooking: 9 })).toMatchObject({ changed: 0 });
    await hotel.set({ from: may(2), total: 5 });
    // Neither the total that is too low now, nor a missing reason, stands in the way.
    expect(await hotel.restrict({ from: may(2), minNights: 2 })).toMatchObject({ changed: 1 });
    await hotel.restrict({ from: may(2), outOfOrder: 2 });
    expect((await nightsOf(hotel))[1]).toMatchObject({ remain: 3, reason: 'Paint' });

    await hotel.restrict({ to: may(2), closed: true, reason: 'Fair' });
    expect(await nightsOf(hotel)).toMatchObject([{ reason: 'Fair' }, { reason: 'Paint' }]);
    expect(await hotel.restrict({ outOfOrder: 1 })).toMatchObject({
      issues: [{ path: ['ranges', '0', 'reason'] }],
    });
    await hotel.restrict(
      { outOfOrder: 1, reason: 'Leak' },
      { minNights: 2, reason: 'Fair' },
      { from: may(2), reason: 'Carpets' },
    );
    expect(await nightsOf(hotel)).toMatchObject([{ reason: 'Leak' }, { reason: 'Carpets' }]);
  });

  it('keep a closed night closed whatever is released, and freeze the refusal', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    await hotel.deduct({ qty: 2 });
    await hotel.restrict({ closed: true });
    expect(await hotel.via(on.b).release()).toMatchObject({ changed: 1, remain: 0 });
    const opId = crypto.randomUUID();
    const refusal = { cause: 'CLOSED', remain: 0 };
    expect(await deduct(hotel, { opId })).toEqual({ ...refusal, duplicated: false });
    const response = await on.b.post(
      `/internal/resource/hotels/${hotel.id}/room-types/double/deduct`,
      { date: may(1), qty: 1, opId: crypto.randomUUID() },
    );
    expect(await response.json()).toMatchObject({ code: 310403, success: false });

    await hotel.restrict({ closed: false });
    expect(await deduct(hotel, { opId })).toEqual({ ...refusal, duplicated: true });
    expect(await deduct(hotel)).toEqual({ remain: 3 });
  });

  it('leave deducts alone if they are rules about a stay', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    await hotel.restrict({ minNights: 3, closedToArrival: true, closedToDeparture: true });
    expect(await deduct(hotel)).toEqual({ remain: 4 });
  });

  it('let rooms go out of order on a full night, which then sells nothing more', async () => {
    const hotel = await Hotel.stocked(on.a, 3, 3);
    await hotel.deduct({ qty: 3 });
    expect(await hotel.restrict({ to: may(2), outOfOrder: 2, reason: 'Leak' })).toMatchObject({
      oversoldCount: 1,
      oversold: [{ date: may(1), oversold: 2 }],
    });
    expect(await hotel.release()).toMatchObject({ changed: 1, remain: 0 });
    expect(await deduct(hotel)).toMatchObject({ cause: 'OUT_OF_ORDER', remain: 0 });
    expect(await deduct(hotel, { date: may(2), qty: 4 })).toMatchObject({
      cause: 'TOO_FEW_ROOMS',
      remain: 1,
    });
    expect(await nightsOf(hotel)).toMatchObject([{ total: 3, used: 2, oversold: 1 }, {}]);
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
  });

  it('sell as far as the overbooking, which also decides how low a total may go', async () => {
    const hotel = await Hotel.stocked(on.a, 3);
    await hotel.restrict({ overbooking: 2 });
    expect(await deduct(hotel, { qty: 4 })).toEqual({ remain: 1 });
    expect(await hotel.set({ total: 1 })).toMatchObject({ __typename: 'ConflictError' });
    expect(await hotel.set({ total: 2 })).toMatchObject({ nights: 1 });
    expect(await deduct(hotel)).toMatchObject({ cause: 'TOO_FEW_ROOMS', remain: 0 });

    expect(await hotel.restrict({ overbooking: 0 })).toMatchObject({ oversold: [{ oversold: 2 }] });
    expect(await hotel.set({ total: 3 })).toMatchObject({ nights: 1 });
    expect(await hotel.release({ qty: 2 })).toMatchObject({ changed: 2, remain: 1 });
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
  });

  it("list the oversold nights of the caller's hotels, until they are put right", async () => {
    const [own, other] = [await Hotel.stocked(on.a, 1, 1, 1, 1), await Hotel.stocked(on.a, 1)];
    await own.apply([1, 2, 3].map((day) => ({ date: may(day) })));
    await other.deduct();
    for (const hotel of [own, other])
      await hotel.restrict({ to: may(4), outOfOrder: 1, reason: 'x' });
    const { client } = await createKey(on.a, 'VIEWER', [own.id]);
    const listed = async (filter = '') =>
      (await allPages(client, 'oversoldNights', `filter: { ${filter} }`, 'hotelId date')).map(
        ({ hotelId, date }) => (hotelId === own.id ? date : hotelId),
      );
    expect(await listed()).toEqual([1, 2, 3].map(may));
    expect(await listed(`firstDate: "${may(2)}", lastDate: "${may(2)}"`)).toEqual([may(2)]);
    expect(await listed('roomTypeId: "twin"')).toEqual([]);
    await own.release();
    await own.set({ from: may(2), total: 2 });
    expect(await listed()).toEqual([may(3)]);
  });

  it('are streamed, and so is what remains under them', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    await using stream = await on.b.subscribe(CHANGES, { hotelId: hotel.id });
    const next = async () => (await stream.next()).stockChanged.nights;
    await hotel.restrict({ outOfOrder: 2, overbooking: 1, reason: 'Leak' });
    expect(await next()).toEqual([{ closed: false, outOfOrder: 2, used: 0, remain: 4 }]);
    await hotel.deduct();
    expect(await next()).toEqual([{ closed: false, outOfOrder: 2, used: 1, remain: 3 }]);
    await hotel.restrict({ closed: true });
    expect(await next()).toEqual([{ closed: true, outOfOrder: 2, used: 1, remain: 0 }]);
  });
});
