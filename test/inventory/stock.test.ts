import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { allPages, auditEvents, createKey } from '../support/platform-api.ts';

describeOnBoth('the stock calendar', (kind) => {
  const on = deploy(kind);

  it('sets ranges, both ends included, and lets a later range win', async () => {
    const hotel = new Hotel(on.a);
    const result = await hotel.set(
      { to: may(3), total: 5 },
      { from: may(2), total: 1_000_000 },
      { from: may(9), total: 0 },
    );
    expect(result).toEqual({ __typename: 'StockUpdated', nights: 4 });
    const calendar = await hotel.via(on.b).calendar();
    expect(calendar.map(({ date, total }) => [date, total])).toEqual([
      [may(1), 5],
      [may(2), 1_000_000],
      [may(3), 5],
      [may(9), 0],
    ]);
  });

  it('refuses a total below what is used, and then changes no night', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5);
    await hotel.deduct({ date: may(2), qty: 3 });
    expect(await hotel.set({ from: '2031-04-30', to: may(3), total: 2 })).toMatchObject({
      __typename: 'ConflictError',
      message: expect.stringContaining(`3 used on ${may(2)}`),
    });
    expect((await hotel.calendar('2031-04-01')).map(({ total }) => total)).toEqual([5, 5]);
    expect(await hotel.set({ from: may(2), total: 3 })).toMatchObject({ nights: 1 });
    expect((await hotel.calendar())[1]).toEqual({
      date: may(2),
      total: 3,
      used: 3,
      held: 0,
      remain: 0,
    });
  });

  it.each([
    [{ total: 1_000_001 }, 'ranges.0.total'],
    [{ total: -1 }, 'ranges.0.total'],
    [{ total: 1, from: may(2), to: may(1) }, 'ranges.0.to'],
    [{ total: 1, from: '2031-02-29' }, 'ranges.0.from'],
    [{ total: 1, roomTypeId: 'two\nlines' }, 'ranges.0.roomTypeId'],
    [{ total: 1, roomTypeId: '' }, 'ranges.0.roomTypeId'],
    [{ total: 1, to: '9999-12-31' }, 'at most 50000 nights'],
  ])('refuses the range %j', async (range, complaint) => {
    expect(await new Hotel(on.a).set(range)).toMatchObject({
      __typename: 'ValidationError',
      message: expect.stringContaining(complaint),
    });
  });

  it('reads up to 731 nights, and no more', async () => {
    const hotel = new Hotel(on.a);
    await hotel.set({ from: '2031-01-01', to: '2040-12-31', total: 1 });
    expect(await hotel.calendar('2031-01-01', '2032-12-31')).toHaveLength(731);
    await expect(hotel.calendar('2031-01-01', '2033-01-01')).rejects.toMatchObject({
      code: 'VALIDATION_FAILED',
    });
  });

  it('keeps the first and last days that there are', async () => {
    const hotel = new Hotel(on.a);
    await hotel.set({ from: '0001-01-01', total: 1 }, { from: '9999-12-31', total: 1 });
    expect(await hotel.deduct({ date: '0001-01-01' })).toMatchObject({ changed: 1 });
    expect(await hotel.calendar('9999-12-01', '9999-12-31')).toMatchObject([
      { date: '9999-12-31' },
    ]);
  });

  it('gives back long numeric ids exactly, and refuses one that JSON has rounded', async () => {
    const hotel = new Hotel(on.a, '2097325826075738113');
    await hotel.set({ roomTypeId: '2097325826075738115', total: 1 });
    const { stockRoomTypes } = await on.b.data(
      '{ stockRoomTypes(hotelId: 2097325826075738113) { nodes { hotelId roomTypeId } } }',
    );
    expect(stockRoomTypes.nodes).toEqual([
      { hotelId: '2097325826075738113', roomTypeId: '2097325826075738115' },
    ]);

    const query = 'query ($id: ID!) { stockRoomTypes(hotelId: $id) { nodes { hotelId } } }';
    const response = await on.a.post(
      '/graphql',
      `{"query":"${query}","variables":{"id":2097325826075738113}}`,
    );
    expect(await response.text()).toContain('send it as a string');
  });

  it('keeps ids as they are, whatever characters they have', async () => {
    const longest = Array.from({ length: 256 }, (_, index) =>
      String.fromCodePoint(0x20000 + index * 97),
    ).join('');
    for (const id of [longest, `o'); drop table x; -- \\ ? $1 "{a,b}" 酒店`]) {
      const hotel = new Hotel(on.a, id);
      await hotel.set({ roomTypeId: id, total: 2 });
      expect(await hotel.deduct({ roomTypeId: id, opId: id })).toMatchObject({ remain: 1 });
      expect(await hotel.place(id, { roomTypeId: id })).toMatchObject({ hold: { key: id } });
      expect(await hotel.entries({ opId: id })).toMatchObject([{ roomTypeId: id }]);
      expect(await hotel.check()).toMatchObject({ nightsChecked: 1, mismatchCount: 0 });
    }
  });

  it('lists hotels and room types, and reads a whole hotel at once', async () => {
    const prefix = randomUUID();
    const hotels = ['a', 'b', 'c'].map((name) => new Hotel(on.a, `${prefix}-${name}`));
    for (const hotel of hotels) {
      await hotel.set(
        ...['twin', 'double', 'suite'].map((roomTypeId) => ({ roomTypeId, to: may(3), total: 2 })),
      );
    }
    const ids = hotels.map(({ id }) => id);
    const listed = (await allPages(on.b, 'stockHotels', '', 'hotelId')).map(
      ({ hotelId }) => hotelId,
    );
    expect(listed.filter((id) => id.startsWith(prefix))).toEqual(ids);

    const { client } = await createKey(on.a, 'VIEWER', ['unstocked', ...ids.toReversed()]);
    expect(await allPages(client, 'stockHotels', '', 'hotelId')).toEqual(
      ids.map((hotelId) => ({ hotelId })),
    );
    expect(
      await allPages(
        client,
        'stockRoomTypes',
        `hotelId: "${ids[0]}"`,
        'roomTypeId firstDate lastDate',
      ),
    ).toEqual(
      ['double', 'suite', 'twin'].map((roomTypeId) => ({
        roomTypeId,
        firstDate: may(1),
        lastDate: may(3),
      })),
    );
    const { hotelCalendar } = await client.data(
      `{ hotelCalendar(hotelId: "${ids[0]}", from: "${may(3)}", to: "${may(9)}") { roomTypeId nights { date total used held remain } } }`,
    );
    expect(hotelCalendar).toEqual(
      ['double', 'suite', 'twin'].map((roomTypeId) => ({
        roomTypeId,
        nights: [{ date: may(3), total: 2, used: 0, held: 0, remain: 2 }],
      })),
    );
  });

  it('audits totals with who, before and after, and ordinary work not at all', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5, 7);
    const operator = await createKey(on.a, 'OPERATOR', [hotel.id]);
    await hotel.via(operator.client).set({ to: may(4), total: 9 });
    await hotel.deduct();
    await hotel.release();
    await hotel.place('k');
    await hotel.confirm('k');
    await hotel.releaseHold('k');
    await hotel.set({ total: -1 });

    const events = await auditEvents(operator.client);
    expect(events).toHaveLength(2);
    expect(events[0]).toEqual({
      action: 'stockSet',
      actor: `a OPERATOR key (${operator.id})`,
      target: hotel.id,
      tenantId: hotel.id,
      before: {
        ranges: [
          { roomTypeId: 'double', from: may(1), to: may(2), total: 5 },
          { roomTypeId: 'double', from: may(3), to: may(3), total: 7 },
        ],
      },
      after: { ranges: [{ roomTypeId: 'double', from: may(1), to: may(4), total: 9 }] },
    });
    expect((await auditEvents(on.a))[0]).toEqual(events[0]);
  });
});
