import { hash } from 'node:crypto';
import { expect, it } from 'vitest';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { exportFile, importFile } from '../support/files.ts';
import { Hotel, may } from '../support/hotel.ts';
import { auditEvents } from '../support/platform-api.ts';
import { nightsOf, UNRESTRICTED } from '../support/restricted-nights.ts';

const CHANGES = `subscription ($after: String, $hotelId: ID) {
  stockChanged(after: $after, hotelId: $hotelId) { nights { date closed remain } }
}`;

/** Each row is one of the hotel's double rooms. */
function load(hotel: Hotel, columns: string, rows: string[], options = {}) {
  const lines = [`hotel,room_type,${columns}`, ...rows.map((row) => `${hotel.id},double,${row}`)];
  return importFile(hotel.client, 'stock', lines, { mode: 'SET', ...options });
}

describeOnBoth('restrictions in files', (kind) => {
  const on = deploy(kind);

  it('are restored from an export, over later changes or where there is no stock', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5, 5);
    await hotel.restrict(
      { closed: true, minNights: 2, closedToArrival: true },
      { from: may(2), outOfOrder: 4, overbooking: 1, reason: '=Leak, "room 5"' },
      { from: may(4), closedToDeparture: true },
    );
    await hotel.set({ from: may(2), total: 3 });
    const saved = await nightsOf(hotel);
    const { text } = await exportFile(on.a, 'stock', { hotelId: hotel.id });
    const restore = (file: string) => importFile(on.b, 'stock', file, { mode: 'SET' });
    expect(await restore(text)).toMatchObject({ counts: { nights: 4, created: 0, changed: 0 } });

    await hotel.restrict(
      { to: may(4), ...UNRESTRICTED },
      { from: may(3), closed: true, reason: 'x' },
    );
    expect(await restore(text)).toMatchObject({ counts: { changed: 4 } });
    expect(await nightsOf(hotel)).toEqual(saved);

    const copy = new Hotel(on.a);
    expect(await restore(text.replaceAll(hotel.id, copy.id))).toMatchObject({
      counts: { created: 4 },
      warnings: expect.arrayContaining([
        'Nights with more rooms out of order than their total: 1.',
      ]),
    });
    expect(await nightsOf(copy)).toEqual(saved);
  });

  it('need no total, leave empty cells alone, and are previewed, audited and streamed', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5, 5);
    await hotel.restrict({ to: may(3), overbooking: 1 });
    const rows = [`${may(1)},是,,`, `${may(2)},Closed,,`, `${may(3)},,,`, `${may(9)},open,0,`];
    const file = [hotel, '日期,关房,最少连住,允许超售', rows] as const;
    const overbooked = { ...UNRESTRICTED, overbooking: 1 };
    expect((await load(...file, { dryRun: true })).preview.changes).toMatchObject([
      {
        from: may(1),
        to: may(2),
        oldTotal: 5,
        total: 5,
        oldRestrictions: overbooked,
        restrictions: { ...overbooked, closed: true },
      },
    ]);
    await using stream = await on.b.subscribe(CHANGES, { hotelId: hotel.id });
    expect(await load(...file)).toMatchObject({ counts: { created: 0, changed: 2 } });
    expect((await stream.next()).stockChanged.nights).toEqual(
      [1, 2].map((day) => ({ date: may(day), closed: true, remain: 0 })),
    );
    expect(await nightsOf(hotel)).toMatchObject([{ overbooking: 1 }, { total: 5 }, overbooked]);
    expect(await auditEvents(on.a, { tenantId: hotel.id, action: 'stockImport' })).toMatchObject([
      {
        before: { restrictions: [{ from: may(1), to: may(2), closed: false }] },
        after: { restrictions: [{ from: may(1), to: may(2), closed: true }] },
      },
    ]);
  });

  it("apply to a range's days of the week, as its totals do", async () => {
    const hotel = new Hotel(on.a);
    const week = `${may(1)},${may(7)}`;
    await load(hotel, 'from,to,weekdays,total', [`${week},Sun-Thu,5`, `${week},周五、周六,8`]);
    await load(hotel, 'from,to,weekdays,total,min_stay,CTA', [
      `${week},Fri,,2,`,
      `${week},Fri Sat,,,y`,
    ]);
    const nights = await nightsOf(hotel);
    expect(nights.map(({ total }) => total)).toEqual([5, 8, 8, 5, 5, 5, 5]);
    expect(nights.slice(0, 4)).toMatchObject([
      UNRESTRICTED,
      { minNights: 2, closedToArrival: true },
      { minNights: 1, closedToArrival: true },
      UNRESTRICTED,
    ]);
  });

  it('are refused, by line, where they are unclear or do not fit', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5, 5, 5);
    await hotel.deduct({ date: may(4), qty: 4 });
    const before = await nightsOf(hotel);
    const { message } = await importFile(
      on.a,
      'stock',
      [
        'hotel,room_type,from,to,weekdays,total,closed,out_of_order,reason',
        ...[
          `double,${may(1)},${may(1)},,,x,,`,
          `double,${may(1)},${may(7)},6,,yes,,`,
          `double,${may(1)},${may(1)},,,,1,`,
          `double,${may(2)},${may(2)},,,,6,Flood`,
          `double,${may(3)},${may(3)},,,yes,,`,
          `double,${may(3)},${may(3)},,,no,,`,
          `double,${may(4)},${may(4)},,3,no,,`,
          `duoble,${may(1)},${may(1)},,,yes,,`,
          `double,${may(5)},${may(5)},,,,,`,
        ].map((row) => `${hotel.id},${row}`),
      ],
      { mode: 'SET' },
    );
    for (const cause of [
      /Line 2.*must be yes or no/,
      /Line 3.*must name days of the week/,
      /Line 4.*needs a reason/,
      /Line 5.*has 5 rooms, so 6 cannot be out of order/,
      /Line 7.*contradict each other in this file, from line 6/,
      /Line 8.*has 4 used, so its total cannot be 3/,
      /Line 9.*has no room type duoble/,
      /Line 10.*total/,
    ])
      expect(message).toMatch(cause);
    expect(await nightsOf(hotel)).toEqual(before);

    await hotel.restrict({ outOfOrder: 1, reason: 'Leak' });
    await load(hotel, 'from,to,closed,reason', [`${may(1)},${may(2)},yes,Fair`]);
    expect((await nightsOf(hotel)).slice(0, 2)).toMatchObject([
      { closed: true, reason: 'Leak' },
      { closed: true, reason: 'Fair' },
    ]);
    expect((await load(hotel, 'date,ooo', [`${may(2)},1`])).message).toContain('needs a reason');
  });

  it('count with the overbooking that a night has, or gets in the same row', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    await hotel.deduct({ qty: 5 });
    expect(await load(hotel, 'date,total,overbooking', [`${may(1)},4,2`])).toMatchObject({
      status: 200,
    });
    expect(await load(hotel, 'date,total', [`${may(1)},2`])).toMatchObject({ status: 409 });
    expect(await load(hotel, 'date,total', [`${may(1)},3`])).toMatchObject({ status: 200 });
    expect(await load(hotel, 'date,overbooking', [`${may(1)},0`])).toMatchObject({
      warnings: ['Nights that this file leaves oversold: 1.'],
    });
    expect(await nightsOf(hotel)).toMatchObject([{ total: 3, oversold: 2 }]);
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });

    const unstocked = [`${may(2)},,2,`, `${may(3)},,2,y`, `${may(4)},0,2,`];
    await load(hotel, 'date,total,overbooking,cta', unstocked);
    expect((await nightsOf(hotel)).slice(1)).toMatchObject([
      { date: may(3), overbooking: 0, closedToArrival: true, remain: 0 },
      { date: may(4), overbooking: 2, remain: 2 },
    ]);
  });

  it('are never added, nor lifted by a file that adds', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5);
    await hotel.restrict({ from: may(2), closed: true });
    const add = (row: string) =>
      load(hotel, 'date,total,closed,overbooking', [row], {
        mode: 'ADD',
        importId: crypto.randomUUID(),
      });
    expect((await add(`${may(1)},1,,2`)).message).toContain('cannot be added');
    expect((await add(`${may(2)},1,false,0`)).message).toContain('which ADD does not change');
    for (const row of [`${may(1)},1,false,0`, `${may(2)},2,,`]) await add(row);
    expect(await nightsOf(hotel)).toMatchObject([{ total: 6 }, { total: 7, closed: true }]);
  });

  it("are not read into an ordinary file, which keeps its importId's fingerprint", async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    await hotel.restrict({ closed: true, reason: 'Fair' });
    const row = `${may(1)},Thu,7,"New\nwing",closed`;
    const { warnings } = await load(hotel, 'date,星期,total,reason,status', [row], {
      importId: hotel.id,
    });
    expect(warnings).toHaveLength(3);
    expect(await nightsOf(hotel)).toMatchObject([{ total: 7, closed: true, reason: 'Fair' }]);
    const asReleased = `SET{"hotel_id":"${hotel.id}","room_type_id":"double","first":"${may(1)}","last":"${may(1)}","total":7}`;
    expect(
      await on.sql('select from platform_import where digest = $1', [hash('sha256', asReleased)]),
    ).toHaveLength(1);
  });
});
