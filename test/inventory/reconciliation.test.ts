import { expect, it } from 'vitest';
import type { Client, Untyped } from '../support/client.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { compareFile, exportFile } from '../support/files.ts';
import { Hotel, may } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';
import { stuckTransaction } from '../support/stuck.ts';
import { until } from '../support/until.ts';
import { dateCell, workbook } from '../support/workbooks.ts';

const HEADER = 'hotel_id,key,room_type_id,check_in,check_out,qty,status';

const rowOf = ({ id }: Hotel, key: string, rest = `double,${may(1)},${may(2)},1,`) =>
  `${id},${key},${rest}`;
const fileOf = (hotel: Hotel, ...keys: string[]) => [
  HEADER,
  ...keys.map((key) => rowOf(hotel, key)),
];

/** Each list as "key reason", with the fields that differ. Empty lists are left out. */
function listed({ lists, message }: Untyped) {
  expect(message).toBeUndefined();
  const inWords = ({ key, reason, fields }: Untyped) =>
    [key, reason, fields ?? []].flat().join(' ');
  return Object.fromEntries(
    Object.entries<Untyped[]>(lists).flatMap(([name, list]) =>
      list.length > 0 ? [[name, list.map(inWords)]] : [],
    ),
  );
}

describeOnBoth('reconciliation', (kind) => {
  const on = deploy(kind);

  /** An instant that is after all earlier changes, and before all later ones. */
  async function now() {
    const read = async () =>
      new Date((await on.sql('select clock_timestamp()::timestamptz(3)::text as now'))[0].now);
    const time = await read();
    await until('the clock moves on', async () => +(await read()) > +time + 1);
    return time.toISOString();
  }

  async function reconcile(
    file: Parameters<typeof compareFile>[2],
    options = {},
    client: Client = on.b,
  ) {
    return compareFile(client, 'bookings', file, { asOf: await now(), ...options });
  }

  async function placeAll(hotel: Hotel, ...keys: string[]) {
    await Promise.all(keys.map((key) => hotel.place(key)));
  }

  it('lists holds without a booking, bookings without a hold, and those that differ', async () => {
    const hotel = await Hotel.stocked(on.a, 20, 20);
    await hotel.place('expired', { ttlSeconds: 1 });
    await placeAll(hotel, 'same', 'orphan', 'cancelled', 'released', 'gone', 'other', 'moved');
    await Promise.all(
      ['cart', 'unpaid', 'paid'].map((key) => hotel.place(key, { ttlSeconds: 600 })),
    );
    await hotel.confirm('paid');
    await hotel.place('refused', { qty: 99 });
    await Promise.all(['released', 'gone', 'early'].map((key) => hotel.releaseHold(key)));
    await hotel.move('moved', { checkOut: may(3) });
    await until('it expires', async () => (await hotel.stateOf('expired')) !== 'HELD');
    const result = await reconcile([
      ...fileOf(hotel, 'same', 'paid', 'unpaid', 'expired', 'released', 'refused', 'early', 'new'),
      rowOf(hotel, 'cancelled', ',,,,Cancelled'),
      rowOf(hotel, 'other', `twin,${may(1)},${may(3)},2,Confirmed`),
      rowOf(hotel, 'moved', `double,${may(1)},${may(3)},1,in house`),
    ]);
    expect(listed(result)).toEqual({
      holdsWithoutBooking: ['cancelled CANCELLED', 'orphan NOT_LISTED'],
      bookingsWithoutHold: [
        'early RELEASED',
        'expired EXPIRED',
        'new NEVER_PLACED',
        'refused REFUSED',
        'released RELEASED',
      ],
      different: ['other STAY room_type_id check_out qty'],
      unconfirmed: ['unpaid BOOKED', 'cart NOT_LISTED'],
    });
    expect(result).toMatchObject({
      rows: 11,
      differences: 8,
      counts: { hotels: 1, matched: 3, unconfirmed: 2, passedOver: 0, cancelledRows: 1 },
      warnings: ['Bookings whose holds will expire unless they are confirmed: 1.'],
    });
    expect(result.lists.different[0]).toMatchObject({
      line: 11,
      holdId: (await hotel.hold('other'))!.holdId,
      bookingCheckOut: may(3),
      holdCheckOut: may(2),
    });
  });

  it('passes over holds that were placed, moved, released, confirmed or expired after the list', async () => {
    const hotel = await Hotel.stocked(on.a, 20, 20);
    await placeAll(hotel, 'moved', 'released', 'orphan');
    await hotel.place('confirmed', { ttlSeconds: 600 });
    await hotel.place('expired', { ttlSeconds: 2 });
    const asOf = new Date(
      Date.parse((await hotel.hold('expired'))!.expiresAt!) - 2000,
    ).toISOString();
    await now();
    await hotel.place('placed');
    await hotel.move('moved', { qty: 2 });
    await hotel.releaseHold('released');
    await hotel.confirm('confirmed');
    await until('it is freed', async () => (await hotel.stateOf('expired')) === 'DONE');
    const file = fileOf(hotel, 'moved', 'released', 'expired');
    const then = await reconcile(file, { asOf });
    expect(listed(then)).toEqual({ holdsWithoutBooking: ['orphan NOT_LISTED'] });
    expect(then.counts.passedOver).toBe(5);
    expect(listed(await reconcile(file))).toEqual({
      holdsWithoutBooking: ['confirmed NOT_LISTED', 'orphan NOT_LISTED', 'placed NOT_LISTED'],
      bookingsWithoutHold: ['expired EXPIRED', 'released RELEASED'],
      different: ['moved STAY qty'],
    });
  });

  it("compares stays from the list's own day on, or in the nights that are asked for", async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    await hotel.set({ from: '2020-03-01', to: '2020-03-03', total: 5 });
    await hotel.place('past', { checkIn: '2020-03-01', checkOut: '2020-03-03' });
    await placeAll(hotel, 'coming', 'misdated');
    const old = 'double,2020-03-01,2020-03-02,1,';
    const file = [HEADER, rowOf(hotel, 'history', old), rowOf(hotel, 'misdated', old)];
    const result = await reconcile(file);
    expect(listed(result)).toEqual({
      holdsWithoutBooking: ['coming NOT_LISTED'],
      different: ['misdated STAY check_in check_out'],
    });
    expect(result.counts.outsideWindow).toBe(1);
    expect(listed(await reconcile(fileOf(hotel, 'coming', 'misdated', 'pa\u200bst')))).toEqual({
      different: ['past STAY check_in check_out'],
    });
    expect(
      listed(await reconcile(file, { firstDate: '2020-03-02', lastDate: '2020-03-02' })),
    ).toEqual({
      holdsWithoutBooking: ['past NOT_LISTED'],
    });
    expect(await reconcile(file, { asOf: '2021-01-01T01:00:00+08:00' })).toMatchObject({
      asOf: '2020-12-31T17:00:00.000Z',
      firstDate: '2021-01-01',
      warnings: [expect.stringContaining('No booking was compared')],
    });
  });

  it("compares the file's hotels, a chosen one or all, within the caller's own", async () => {
    const [one, quiet, foreign] = await Promise.all([1, 2, 3].map(() => Hotel.stocked(on.a, 5)));
    await Promise.all([one!.place('a'), quiet!.place('b'), foreign!.place('c')]);
    const { client } = await createKey(on.a, 'VIEWER', [one!.id, quiet!.id]);
    const [own, chain] = [fileOf(one!, 'a'), [...fileOf(one!, 'a'), rowOf(foreign!, 'c')]];
    const onlyB = { holdsWithoutBooking: ['b NOT_LISTED'] };
    expect(listed(await reconcile(own, {}, client))).toEqual({});
    expect(listed(await reconcile(own, { allHotels: true }, client))).toEqual(onlyB);
    expect(listed(await reconcile([HEADER], { hotelId: quiet!.id }, client))).toEqual(onlyB);
    expect(await reconcile(chain, { hotelId: one!.id }, client)).toMatchObject({
      differences: 0,
      counts: { matched: 1, otherHotelRows: 1 },
    });
    expect(await reconcile(chain, {}, client)).toMatchObject({ status: 403 });
    expect(await reconcile(own, { hotelId: foreign!.id }, client)).toMatchObject({ status: 403 });
    expect((await reconcile(fileOf(new Hotel(on.a, 'unknown'), 'a'))).warnings).toEqual([
      'Hotels that have no stock: 1, such as "unknown".',
    ]);
    const chinese = ['订单号;房型;入住日期;晚数;状态', 'a;double;2031年5月1日;1;已确认'];
    expect((await reconcile(chinese, { hotelId: one!.id })).counts.matched).toBe(1);
  });

  it('counts equal lines once, lists lines that disagree, and notices changed keys', async () => {
    const hotel = await Hotel.stocked(on.a, 9);
    await placeAll(hotel, 'twice', 'split', 'again', '007', 'a b', '2031050112345678901');
    const good = fileOf(
      hotel,
      'twice',
      'twice',
      'split',
      'again',
      '7',
      'a  b\u200b',
      '2031050112345678901',
    );
    const result = await reconcile([
      ...good,
      rowOf(hotel, 'split', `double,${may(1)},${may(3)},1,`),
      rowOf(hotel, 'again', `double,${may(1)},${may(3)},1,已取消`),
    ]);
    expect(listed(result)).toEqual({
      holdsWithoutBooking: ['007 NOT_LISTED'],
      bookingsWithoutHold: ['7 NEVER_PLACED'],
      different: ['split REPEATED', 'split REPEATED check_out'],
    });
    expect(result.lists.holdsWithoutBooking[0].similarKey).toBe('7');
    expect(result.warnings).toEqual([
      expect.stringContaining('several lines: 3, such as lines 2 and 3'),
      expect.stringContaining('only resemble those of holds: 1'),
    ]);
    for (const key of ['2.03105E+18', '2031050112345670000']) {
      expect((await reconcile(fileOf(hotel, key))).message).toMatch(/^Line 2: key .*spreadsheet/);
    }
  });

  it('reads a workbook', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    await hotel.place('1001');
    const rows = [
      ['Hotel', 'Booking No.', 'Room type', 'Arrival', 'Departure'],
      [hotel.id, 1001, 'double', dateCell(may(1)), dateCell(may(3))],
    ];
    expect(listed(await reconcile(new Uint8Array(workbook([{ rows }]))))).toEqual({
      different: ['1001 STAY check_out'],
    });
  });

  it('refuses what it would have to guess', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    const file = fileOf(hotel, 'a');
    const coded = [HEADER, rowOf(hotel, 'a', `double,${may(1)},${may(2)},1,9`)];
    const both = ['hotel,booking number,room type,arrival,departure,nights'];
    for (const [lines, options, cause] of [
      [file, { asOf: '2020-05-01T12:00:00' }, 'must be a time with its zone'],
      [file, { asOf: '2999-05-01T12:00:00Z' }, 'must not be in the future'],
      [file, { hotelId: 'mistyped' }, 'must be a hotel that has stock or holds'],
      [file, { importId: 'one' }, 'has only the parameters'],
      [[HEADER], {}, 'names no hotel: give --hotel-id or --all-hotels.\nNothing was compared.'],
      [coded, {}, 'Line 2: status "9" is not known as live or as cancelled'],
      [[...both, rowOf(hotel, 'a', `double,${may(1)},${may(2)},3`)], {}, 'must be 1, as'],
      [[...both, rowOf(hotel, 'a', `double,${may(2)},${may(1)},`)], {}, 'Nothing was compared.'],
    ] as const) {
      expect(await reconcile([...lines], options)).toMatchObject({
        status: 400,
        message: expect.stringContaining(cause),
      });
    }
    expect(await reconcile(coded, { cancelledStatuses: '8,9' })).toMatchObject({ differences: 0 });
  });

  it('finds no difference in an export of the holds, and changes nothing', async () => {
    const hotel = await Hotel.stocked(on.a, 9, 9);
    await placeAll(hotel, '=1+1', '1E+5', ' padded ', 'moved', 'released');
    await Promise.all(['cart', 'paid'].map((key) => hotel.place(key, { ttlSeconds: 600 })));
    await hotel.confirm('paid');
    await hotel.move('moved', { checkOut: may(3) });
    await Promise.all(['released', 'early'].map((key) => hotel.releaseHold(key)));
    await hotel.deduct({ qty: 99 });
    const held = await exportFile(on.a, 'holds', { hotelId: hotel.id, state: 'held' });
    const all = await exportFile(on.a, 'holds', { hotelId: hotel.id });
    const { holdId } = (await hotel.hold('paid'))!;
    expect([held.lines.length, all.lines.length]).toEqual([7, 9]);
    expect(held.lines.at(-1)).toMatch(
      new RegExp(`,paid,0,HELD,double,${may(1)},${may(2)},1,,true,\\S+Z,,${holdId},[^,]+,\\S+Z$`),
    );
    const ledger = await exportFile(on.a, 'ledger', { hotelId: hotel.id });
    expect(ledger.lines[0]).toMatch(/,loaded,cause,caller$/);
    expect(ledger.lines.at(-1)).toMatch(/,false,TOO_FEW_ROOMS,[^,]+$/);

    const stored = () =>
      on.sql(`select (select count(*) from platform_audit_event) as audited,
        (select count(*) from platform_import) as imports,
        (select count(*) from platform_staged_chunk) as staged,
        (select count(*) from inventory_entry) as entries,
        (select sum(version) from inventory_hold_round) as versions`);
    const before = await stored();
    await using _ =
      kind === 'PostgreSQL'
        ? await stuckTransaction(
            on.databaseUrl!,
            'lock inventory_stock, inventory_hold_round in exclusive mode',
          )
        : undefined;
    for (const { text } of [held, all]) {
      expect(await reconcile(text)).toMatchObject({
        differences: 0,
        counts: { matched: 5, unconfirmed: 1 },
      });
    }
    expect(await stored()).toEqual(before);
  });

  it('bounds the lists of its reply, and loses nothing from its CSV or from an export', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    await on.sql(
      `insert into inventory_hold_round (hotel_id, key, round, hold_id, version, state, room_type_id,
         check_in, check_out, qty, took_rooms, confirmed, created_at)
       select '${hotel.id}', 'k' || n, 0, gen_random_uuid(), 1, 'HELD', 'double', '${may(1)}', '${may(2)}',
         1, false, false, now() from generate_series(1, 2100) as n`,
    );
    expect(new Set((await exportFile(on.a, 'holds', { hotelId: hotel.id })).lines).size).toBe(2101);
    const file = fileOf(hotel, '=cmd');
    const { lists, ...result } = await reconcile(file);
    expect(result).toMatchObject({ differences: 2101, listLimit: 200 });
    expect(lists.holdsWithoutBooking).toHaveLength(200);
    const { lines } = await reconcile(file, { csv: true });
    expect(new Set(lines).size).toBe(2102);
    expect(lines.at(-1)).toBe(
      `BOOKING_WITHOUT_HOLD,NEVER_PLACED,${hotel.id},'=cmd,,,2,double,${may(1)},${may(2)},1,,,,,,,,`,
    );
    expect(await on.sql('select from platform_staged_chunk')).toEqual([]);
  });
});
