import { describe, expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { importFile } from '../support/files.ts';
import { Hotel, may } from '../support/hotel.ts';
import { dateCell, formatted, workbook, workbookParts, zip } from '../support/workbooks.ts';

const HEADER = ['hotel_id', 'room_type_id', 'date', 'total'];
const SET = { mode: 'SET' };

const day = (number: number) => dateCell(may(number));
const totalsOf = async (hotel: Hotel) => (await hotel.calendar()).map(({ total }) => total);

describe('a workbook', () => {
  const on = deploy(anyDatabase());

  it('is known by its first bytes, and imports as the same CSV file does', async () => {
    const hotel = new Hotel(on.a);
    const rows = [HEADER, [hotel.id, 'double', day(1), 4], [null, null, day(2), 7]];
    const sheets = [
      { name: 'Cover', rows: [['Stock']] },
      { name: 'May', rows, merges: ['A2:A3', 'B2:B3'] },
    ];
    const options = { ...SET, importId: hotel.id };
    expect(await importFile(on.a, 'stock', workbook(sheets), options)).toMatchObject({
      rows: 2,
      warnings: ['Only the sheet "May" is read, and not "Cover".'],
    });
    expect(await totalsOf(hotel)).toEqual([4, 7]);
    const csv = [HEADER, [hotel.id, 'double', may(1), 4], [hotel.id, 'double', may(2), 7]];
    expect(await importFile(on.a, 'stock', csv.map(String), options)).toMatchObject({
      duplicated: true,
    });
  });

  it('may have a column for each date, in blocks, with weekdays and totals', async () => {
    const hotel = new Hotel(on.a);
    const rows = [
      ['Hotel ID', 'Room type ID', day(1), day(2)],
      [null, null, 'Thu', 'Fri'],
      [hotel.id, 'double', 4],
      ['Total', null, { xml: '<f>SUM(C3:C3)</f>' }],
      ['Hotel ID', 'Room type ID', day(3), day(4), day(5)],
      [hotel.id, 'double', 5, formatted(6, '0.00'), 7],
    ];
    const sheet = { rows, merges: ['A1:A2', 'B1:B2', 'C3:D3', 'A4:B4'] };
    const file = workbook([sheet, { name: 'Plan', ...sheet }]);
    expect(await importFile(on.a, 'stock', file, { ...SET, sheet: 'Plan' })).toMatchObject({
      status: 200,
    });
    expect(await totalsOf(hotel)).toEqual([4, 4, 5, 6, 7]);
  });

  it('is refused with the row of each id that a spreadsheet has changed', async () => {
    const hotel = new Hotel(on.a);
    const fileOf = (long: string | number, room: string | ReturnType<typeof day>) =>
      workbook([{ rows: [HEADER, [], [long, 'double', day(1), 4], [hotel.id, room, day(1), 4]] }]);
    const { message } = await importFile(on.a, 'stock', fileOf(123_456_789e10, day(2)), SET);
    expect(message.split('\n')).toEqual([
      expect.stringMatching(/^Line 3: hotel_id .* a spreadsheet has rounded/),
      expect.stringMatching(/^Line 4: room_type_id .* is a date that a spreadsheet has made/),
      'Nothing was imported.',
    ]);
    const asText = fileOf('1234567890000000000', may(2));
    expect(await importFile(on.a, 'stock', asText, SET)).toMatchObject({ rows: 2 });
  });

  it('is refused for a formula whose value was not saved', async () => {
    const rows = [HEADER, ['h1', { xml: '<f>B1</f>' }, day(1), 4]];
    expect(await importFile(on.a, 'stock', workbook([{ rows }]), SET)).toMatchObject({
      message: expect.stringContaining('Line 2: room_type_id "=B1" is a formula that was saved'),
    });
  });

  it('imports nothing if it is cut short, or unpacks to too much', async () => {
    const hotel = new Hotel(on.a);
    const parts = workbookParts([{ rows: [HEADER, [hotel.id, 'double', day(1), 4]] }]);
    expect(await importFile(on.a, 'stock', zip(parts).subarray(0, -9), SET)).toMatchObject({
      status: 400,
      message: expect.stringContaining('damaged or cut short'),
    });
    const bomb = zip(parts, { 'xl/styles.xml': 2 ** 31 });
    expect(await importFile(on.a, 'stock', bomb, SET)).toMatchObject({ code: 'LIMIT_EXCEEDED' });
    expect(await totalsOf(hotel)).toEqual([]);
  });
});
