import { expect, it } from 'vitest';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { importFile } from '../support/files.ts';
import { Hotel, may } from '../support/hotel.ts';
import { auditEvents } from '../support/platform-api.ts';
import { STREAMING } from '../support/transports.ts';

async function remove({ client, id }: Hotel, input: object = {}) {
  const { stockRemove } = await client.patient.data(
    `mutation ($input: StockRemoveInput!) { stockRemove(input: $input) {
      __typename ... on StockRemoved { nights } ... on UserError { message } } }`,
    { input: { hotelId: id, ...input } },
  );
  return stockRemove;
}

describeOnBoth('removing stock', (kind) => {
  const on = deploy(kind);

  it('takes a range, a room type or a hotel, audits it, and tells subscribers', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5, 7);
    await hotel.set({ roomTypeId: 'duoble', to: may(2), total: 3 });
    await hotel.restrict({ roomTypeId: 'duoble', closed: true, reason: 'Fair' });
    const { eventCursor } = await on.a.data('{ eventCursor }');
    using stream = STREAMING.SSE(
      on.b,
      `subscription { stockChanged(hotelId: "${hotel.id}", after: "${eventCursor}") {
        nights { roomTypeId date total remain } } }`,
    );
    expect(await remove(hotel, { roomTypeId: 'duoble' })).toMatchObject({ nights: 2 });
    await expect
      .poll(() => stream.results.at(-1)?.data.stockChanged.nights)
      .toEqual(
        [1, 2].map((day) => ({ roomTypeId: 'duoble', date: may(day), total: 0, remain: 0 })),
      );
    expect(await auditEvents(on.a, { tenantId: hotel.id, action: 'stockRemove' })).toMatchObject([
      {
        before: {
          ranges: [{ roomTypeId: 'duoble', from: may(1), to: may(2), total: 3 }],
          restrictions: [{ from: may(1), to: may(1), closed: true, reason: 'Fair' }],
        },
      },
    ]);
    expect(await remove(hotel, { from: may(2), to: may(2) })).toMatchObject({ nights: 1 });
    expect((await hotel.calendar()).map(({ date }) => date)).toEqual([may(1), may(3)]);
    expect([await remove(hotel), await remove(hotel)]).toMatchObject([
      { nights: 2 },
      { nights: 0 },
    ]);
    expect(await hotel.set({ roomTypeId: 'Double', total: 1 })).toMatchObject({ nights: 1 });
  });

  it('spares nights on which rooms were ever taken, but not for a mere refusal', async () => {
    const hotel = await Hotel.stocked(on.a, 1, 1, 1);
    const refused = hotel.op({ qty: 2 });
    await hotel.deduct(refused);
    await hotel.place('gone', { checkIn: may(2), checkOut: may(3) });
    await hotel.releaseHold('gone');
    await hotel.deduct({ date: may(3) });
    for (const day of [2, 3]) {
      expect(await remove(hotel, { to: may(day) })).toMatchObject({
        __typename: 'ConflictError',
        message: expect.stringContaining(`has ledger entries on ${may(day)}`),
      });
    }
    expect(await remove(hotel, { to: may(1) })).toMatchObject({ nights: 1 });
    expect(await hotel.deduct(refused)).toMatchObject({ remain: 1, duplicated: true });
    expect(await hotel.check()).toMatchObject({ nightsChecked: 2, mismatchCount: 0 });
  });

  it('spares the nights of the holds that a cut-over has loaded', async () => {
    const hotel = await Hotel.stocked(on.a, 1, 1);
    await on.a.patient.data(
      `mutation { cutoverBegin(input: { hotelIds: ["${hotel.id}"] }) { __typename } }`,
    );
    await importFile(on.a, 'cutover-holds', [
      'hotel_id,key,round,room_type_id,check_in,check_out,qty',
      `${hotel.id},k,0,double,${may(1)},${may(2)},1`,
    ]);
    expect((await remove(hotel)).message).toContain(
      `loaded a hold of room type double on ${may(1)}`,
    );
    expect(await remove(hotel, { from: may(2) })).toMatchObject({ nights: 1 });
  });

  it('lets either a sale or the removal win', async () => {
    for (let round = 0; round < 12; round++) {
      const hotel = await Hotel.stocked(on.a, 1);
      const seller = hotel.via(on.b);
      // Each delay meets the removal at another step.
      const sell = async () => {
        for (let turn = 0; turn < round >> 1; turn++) await seller.calendar();
        return round % 2 ? seller.deduct() : seller.place('k');
      };
      const [removal, sale] = await Promise.all([remove(hotel), sell()]);
      expect([
        removal.__typename,
        sale.__typename === 'InsufficientStockError',
        await hotel.used(),
      ]).toBeOneOf([
        ['StockRemoved', true, []],
        ['ConflictError', false, [1]],
      ]);
      expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
    }
  });
});
