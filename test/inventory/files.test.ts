import { once } from 'node:events';
import { request } from 'node:http';
import { expect, it } from 'vitest';
import type { Client, Untyped } from '../support/client.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { exportFile, importFile } from '../support/files.ts';
import { Hotel, may } from '../support/hotel.ts';
import { auditEvents, createKey } from '../support/platform-api.ts';
import { pullAll } from '../support/public-events.ts';
import { stuckTransaction } from '../support/stuck.ts';

const HEADER = 'hotel_id,room_type_id,date,total';
const SET = { mode: 'SET' };

const fileOf = ({ id }: Hotel, ...totals: (number | string)[]) =>
  [HEADER, ...totals.map((total, at) => `${id},double,${may(at + 1)},${total}`)].join('\n');
const totalsOf = async (hotel: Hotel) => (await hotel.calendar()).map(({ total }) => total);

async function stockImport(client: Client, input: object) {
  const { result } = await client.data(
    `mutation ($input: StockImportInput!) { result: stockImport(input: $input) {
      __typename
      ... on StockImported { nights created changed duplicated warnings }
      ... on UserError { message }
    } }`,
    { input: { importId: crypto.randomUUID(), mode: 'SET', ...input } },
  );
  return result;
}

describeOnBoth('calendar files', (kind) => {
  const on = deploy(kind);

  it('set and add totals, and audit what they change', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 6);
    expect(await stockImport(on.a, { csv: fileOf(hotel, 5, 7, 8) })).toMatchObject({
      nights: 3,
      created: 1,
      changed: 1,
      duplicated: false,
    });
    const ranges = `hotel_id,room_type_id,from,to,total
      ${hotel.id},double,${may(2)},${may(4)},10
      ${hotel.id},double,${may(4)},${may(4)},1`;
    expect(await stockImport(on.b, { mode: 'ADD', csv: ranges })).toMatchObject({
      warnings: ['Nights on several lines get their sum: 1.'],
    });
    expect(await totalsOf(hotel)).toEqual([5, 17, 18, 11]);
    const [, first] = await auditEvents(on.a, { tenantId: hotel.id, action: 'stockImport' });
    expect(first).toMatchObject({
      before: { ranges: [{ from: may(2), total: 6 }] },
      after: { ranges: [{ total: 7 }, { total: 8 }] },
    });
  });

  it('show in a dry run what would change, with equal nights in a row as one range', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5, 6, 5, 5, 5);
    const csv = fileOf(hotel, 2, 2, 2, 2, 0, 2, 2);
    const { preview } = await importFile(on.a, 'stock', csv, { mode: 'ADD', dryRun: true });
    const range = (from: number, to: number, oldTotal: number | null, total: number) => {
      const room = { hotelId: hotel.id, roomTypeId: 'double' };
      return { ...room, from: may(from), to: may(to), nights: to - from + 1, oldTotal, total };
    };
    expect(preview).toEqual({
      changes: [
        range(1, 2, 5, 7),
        range(3, 3, 6, 8),
        range(4, 4, 5, 7),
        range(6, 6, 5, 7),
        range(7, 7, null, 2),
      ],
      changesNotShown: 0,
      hotels: [{ hotelId: hotel.id, changes: 6, firstDate: may(1) }],
      hotelsNotShown: 0,
    });
    expect(await totalsOf(hotel)).toEqual([5, 5, 6, 5, 5, 5]);
    expect(await importFile(on.a, 'stock', csv, SET)).not.toHaveProperty('preview');
  });

  it('count in a dry run what it has no room to show', async () => {
    const { id } = new Hotel(on.a);
    const rows = Array.from({ length: 205 }, (_, at) => `${id}-${at},double,1,${may(1)},${may(3)}`);
    const csv = ['hotel_id,room_type_id,total,from,to', ...rows];
    const { preview } = await importFile(on.a, 'stock', csv, { ...SET, dryRun: true });
    expect(preview).toMatchObject({ changesNotShown: 15, hotelsNotShown: 5 });
    expect([preview.changes.length, preview.hotels.length]).toEqual([200, 200]);
  });

  it("apply once for each caller's importId, which a dry run or refusal leaves unused", async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    const input = { importId: hotel.id, mode: 'ADD', csv: fileOf(hotel, 2) };
    await stockImport(on.a, { ...input, csv: fileOf(hotel, 9), dryRun: true });
    await stockImport(on.a, { ...input, csv: fileOf(hotel, 3, 'x') });
    await stockImport(on.a, { ...input, csv: fileOf(hotel, 1_000_000) });
    const raced = await Promise.all([on.a, on.b, on.a].map((one) => stockImport(one, input)));
    expect(raced.filter(({ duplicated }) => duplicated)).toHaveLength(2);
    expect(
      await importFile(on.a, 'stock', input.csv, { mode: 'add', importId: hotel.id }),
    ).toMatchObject({ duplicated: true });
    for (const other of [{ csv: fileOf(hotel, 3) }, { mode: 'SET' }]) {
      expect(await stockImport(on.a, { ...input, ...other })).toMatchObject({
        __typename: 'ConflictError',
      });
    }
    expect(await totalsOf(hotel)).toEqual([3]);
    const { client } = await createKey(on.a, 'OPERATOR');
    expect(await stockImport(client, input)).toMatchObject({ duplicated: false });
  });

  it('name every bad row, and apply none', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5);
    await hotel.deduct({ date: may(2), qty: 4 });
    const csv = [
      fileOf(hotel, 9, 3, -1),
      `8.986E+19,double,${may(1)},1`,
      `${hotel.id},double,03/04/2031,1`,
      `${hotel.id},double,${may(1)},8`,
    ].join('\n');
    const { __typename, message } = await stockImport(on.a, { csv });
    expect(__typename).toBe('ValidationError');
    expect(message.split('\n')).toEqual([
      expect.stringMatching(/^Line 3: .* has 4 used, so its total cannot be 3/),
      expect.stringMatching(/^Line 4: total "-1" must be a whole number/),
      expect.stringMatching(/^Line 5: hotel_id .* a spreadsheet has rounded/),
      expect.stringMatching(/^Line 6: date .* is ambiguous/),
      expect.stringMatching(/^Line 7: .* more than one total in this file, from line 2/),
      'Nothing was imported.',
    ]);
    expect(await totalsOf(hotel)).toEqual([5, 5]);
  });

  it('refuse a new id that looks like a misspelling of another', async () => {
    const hotel = new Hotel(on.a, `007${Date.now()}`);
    await hotel.set({ total: 1 });
    const rooms = [`${hotel.id},Double`, `${hotel.id},ｄｏｕｂｌｅ`, `${hotel.id.slice(2)},double`];
    const rows = [...rooms, `${hotel.id},12`, `${hotel.id},12.0`].map(
      (room) => `${room},${may(1)},2`,
    );
    const { message } = await importFile(on.a, 'stock', [HEADER, ...rows], SET);
    expect(message.match(/^Line \d|like "[^"]*"/gm)).toEqual(
      [
        [2, 'double'],
        [3, 'double'],
        [4, hotel.id],
        [6, '12'],
      ].flatMap(([line, id]) => [`Line ${line}`, `like "${id}"`]),
    );
    const allowed = { ...SET, allowSimilarIds: true };
    expect(await importFile(on.a, 'stock', [HEADER, ...rows], allowed)).toMatchObject({ rows: 5 });
  });

  it('leave one file or the other when two race, never a mix', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 10);
    await Promise.all([
      stockImport(on.a, { csv: fileOf(hotel, 5, 5) }),
      stockImport(on.b, { csv: fileOf(hotel, 10, 10) }),
    ]);
    expect(new Set(await totalsOf(hotel)).size).toBe(1);
  });

  it("check every row's hotel against the key", async () => {
    const [own, other] = [new Hotel(on.a), await Hotel.stocked(on.a, 1)];
    const { client } = await createKey(on.a, 'OPERATOR', [own.id]);
    const mixed = `${fileOf(own, 1)}\n${other.id},double,${may(1)},7`;
    expect(await importFile(client, 'stock', mixed, SET)).toMatchObject({
      status: 403,
      message: expect.stringMatching(/^Line 3/),
    });
    expect(await importFile(client, 'stock', fileOf(own, 4), SET)).toMatchObject({ status: 200 });
    expect((await exportFile(client, 'stock')).lines.slice(1)).toEqual([
      `${own.id},double,${may(1)},4,0,0,false,0,0,1,false,false,`,
    ]);
    expect(await exportFile(client, 'ledger', { hotelId: other.id })).toMatchObject({
      status: 403,
    });
    const viewer = await createKey(on.a, 'SERVICE');
    expect(await importFile(viewer.client, 'stock', mixed, SET)).toMatchObject({ status: 403 });
  });

  it('read a Chinese spreadsheet, in GBK or UTF-16, and a given date order', async () => {
    const hotel = new Hotel(on.a);
    const sheet = `五月库存\r\n\r\n总数;房型;房型编号;日期;Hotel ID\r\n7;好;double;2031年5月1日;${hotel.id}\r\n;;;;\r\n8;;double;02/05/2031;${hotel.id}\r\n`;
    const utf16 = Buffer.from(`\uFEFF${sheet}`, 'utf16le');
    expect(await importFile(on.a, 'stock', utf16, { ...SET, dateOrder: 'dmy' })).toMatchObject({
      rows: 2,
      warnings: ['These columns are not read: "房型".'],
    });
    const gbk = Buffer.concat([
      Buffer.from('d7dccafd', 'hex'),
      Buffer.from(`\thotel_id\troom_type_id\tdate\r9\t${hotel.id}\tdouble\t2031/5/3`),
    ]);
    await importFile(on.a, 'stock', gbk, { ...SET, encoding: 'gbk' });
    expect(await totalsOf(hotel)).toEqual([7, 8, 9]);
  });

  it('refuse what would be unsafe or too large', async () => {
    const hotel = new Hotel(on.a);
    const refusal = async (options: Record<string, string>, csv = fileOf(hotel, 1)) =>
      (await importFile(on.a, 'stock', csv, options)).message;
    expect(await refusal({})).toContain('mode');
    expect(await refusal({ mode: 'ADD' })).toContain('--import-id');
    expect(await refusal({ ...SET, dry_run: 'true' })).toContain('dryRun');
    const ages = `hotel_id,room_type_id,total,from,to${`\n${hotel.id},double,1,1931-05-01,2091-05-01`.repeat(40)}`;
    expect(await refusal(SET, ages)).toMatch(/2000000 nights.*line 2/);
    await expect(stockImport(on.a, { csv: ages })).rejects.toThrow('50000 nights');
    expect(await totalsOf(hotel)).toEqual([]);
  });

  it('export formulas as text, and import their own export unchanged', async () => {
    const hotel = new Hotel(on.a, `=${crypto.randomUUID()}`);
    const types = [
      '@sum(1)',
      '-2',
      "'t Zand",
      ' padded ',
      'a,"b";c',
      '007',
      '大床房',
      '1E+5',
      '#N/A',
      '2-Jan',
    ];
    await hotel.set(...types.map((roomTypeId) => ({ roomTypeId, to: '2032-04-30', total: 3 })));
    const { text, lines } = await exportFile(on.a, 'stock', { hotelId: hotel.id });
    expect(lines).toHaveLength(1 + types.length * 366);
    expect(lines).toContain(`'${hotel.id},'@sum(1),${may(1)},3,0,0,false,0,0,1,false,false,`);
    expect(await importFile(on.b, 'stock', text, SET)).toMatchObject({
      counts: { nights: types.length * 366, created: 0, changed: 0 },
    });
    const elsewhere = text.replaceAll(hotel.id, `${hotel.id}-copy`);
    expect(await importFile(on.b, 'stock', elsewhere, { ...SET, dryRun: true })).toMatchObject({
      counts: { created: types.length * 366 },
    });

    await hotel.deduct({ roomTypeId: '-2', opId: `+${hotel.id}` });
    const ledger = await exportFile(on.a, 'ledger', { hotelId: hotel.id, from: '2020-01-01' });
    expect(ledger.lines.slice(1)).toEqual([
      expect.stringContaining(`Z,'+${hotel.id},DEDUCT,APPLIED,'${hotel.id},'-2,${may(1)},1,1,2,,`),
    ]);
  });

  it('hold no transaction during an upload, and leave nothing of a broken one', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    const staged = async () => (await on.sql('select from platform_staged_chunk')).length;
    const upload = request(`${on.a.url}/imports/stock?mode=SET`, {
      method: 'POST',
      headers: { authorization: `Bearer ${on.a.token}` },
    });
    upload.write(`${HEADER}\n${`${hotel.id},double,${may(1)},9\n`.repeat(2500)}`);
    await expect.poll(staged).toBe(1);
    expect(await hotel.deduct()).toMatchObject({ remain: 0 });
    const open = `select from pg_stat_activity where datname = current_database()
      and state like 'idle in transaction%' and query like '%staged%'`;
    expect(await on.sql(open)).toEqual([]);
    upload.destroy();
    await once(upload, 'error');
    await expect.poll(staged).toBe(0);
    expect(await totalsOf(hotel)).toEqual([1]);
  });

  it.runIf(kind === 'PostgreSQL')('add to a night that another makes meanwhile, once', async () => {
    const hotel = new Hotel(on.a);
    const { eventCursor: after } = await on.a.data('{ eventCursor }');
    await using other = await stuckTransaction(
      on.databaseUrl,
      `insert into inventory_stock (hotel_id, room_type_id, date, total, used, held)
       values ($1, 'double', $2, 4, 0, 0)`,
      [hotel.id, may(2)],
    );
    // The first 5,000 nights are written before the one that is in the way.
    const file = `hotel_id,room_type_id,from,to,total
      ${hotel.id},cabin,2031-01-01,2044-09-08,1
      ${hotel.id},double,${may(1)},${may(2)},2`;
    const importing = importFile(on.a, 'stock', file, { mode: 'ADD', importId: hotel.id });
    await other.blocksSomeone();
    await other.commit();
    expect(await importing).toMatchObject({ status: 200, counts: { nights: 5002 } });
    const events = await pullAll(on.a, { after, tenantIds: [hotel.id] });
    const totals = events.flatMap(({ data }) => data.nights.map(({ total }: Untyped) => total));
    expect(totals).toEqual([...Array(5000).fill(1), 2, 6]);
    const { lines } = await exportFile(on.a, 'stock', { hotelId: hotel.id });
    expect(lines.slice(1).map((line) => Number(line.split(',')[3]))).toEqual(totals);
    expect(await auditEvents(on.a, { tenantId: hotel.id, action: 'stockImport' })).toHaveLength(2);
  });

  it('keep ids that mean something to COPY as they are', async () => {
    const { id } = new Hotel(on.a);
    const rooms = ['\\.', '\\N', 'a\tb', 'c\\td', 'e\\'];
    const file = [HEADER, ...rooms.map((room) => `${id},${room},${may(1)},3`)];
    expect(await importFile(on.a, 'stock', file, SET)).toMatchObject({ counts: { created: 5 } });
    const { lines } = await exportFile(on.a, 'stock', { hotelId: id });
    expect(lines.slice(1).map((line) => line.split(',')[1])).toEqual(rooms.with(2, 'a b'));
  });

  it.runIf(kind === 'PostgreSQL')('refuse a total that a sale overtakes meanwhile', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5);
    await using sale = await stuckTransaction(
      on.databaseUrl,
      'update inventory_stock set used = 4 where hotel_id = $1 and date = $2',
      [hotel.id, may(2)],
    );
    const importing = importFile(on.a, 'stock', fileOf(hotel, 2, 2), SET);
    await sale.blocksSomeone();
    await sale.commit();
    expect(await importing).toMatchObject({
      status: 409,
      message: expect.stringMatching(/^Line 3: .* has 4 used.*\nNothing/),
    });
    expect(await totalsOf(hotel)).toEqual([5, 5]);
  });
});
