import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import type { Layout } from './layout.ts';
import { readRows } from './rows.ts';

const LAYOUT: Layout<'hotel' | 'room' | 'date' | 'total' | 'bytes'> = {
  columns: {
    hotel: ['酒店ID', '酒店名称'],
    room: ['房型'],
    date: ['night', '日期'],
    total: ['rooms', '房间数'],
    bytes: [],
  },
  needs: [['hotel', 'room', 'date', 'total']],
  wide: { date: 'date', value: 'total' },
};
const LONG = 'hotel,room,date,total';

async function read(...lines: string[]) {
  const [ignored, totals]: [string[], number[]] = [[], []];
  const rows = await Array.fromAsync(
    readRows(Readable.from([lines.join('\n')]), LAYOUT, {
      onHeader: (header) => ignored.push(...header.ignored),
      onTotalsRow: (line) => totals.push(line),
    }),
  );
  return { rows: rows.map(({ cells }) => Object.values(cells).join(' ').trim()), ignored, totals };
}

describe('a header', () => {
  test.each([
    '*hotel,room *,date＊,total*:',
    'Hotel (required),Room [text],Date (YYYY-MM-DD),Total (rooms)',
    '酒店ID（必填）,房型【必填】,日期（年/月/日）,房间数（单位：间）',
    '酒店(ID),"房型\nRoom",日期/Date,Rooms/night',
  ])('is read through its additions: %s', async (header) => {
    expect((await read(header, 'h,a,2031-05-01,4')).rows).toEqual(['h a 2031-05-01 4']);
  });

  test('takes an id before a name, and a plain name before one with additions', async () => {
    expect(await read('酒店名称,酒店ID*,room,date,total (rooms),total', 'East,h,a,d,1,2')).toEqual({
      rows: ['h a d 2'],
      ignored: ['酒店名称', 'total (rooms)'],
      totals: [],
    });
  });

  test('never drops a unit that may change the meaning', async () => {
    expect(await read(`${LONG},bytes (MB)`, 'h,a,d,4,500')).toMatchObject({
      rows: ['h a d 4'],
      ignored: ['bytes (MB)'],
    });
    await expect(read('hotel,room,date,total (%)')).rejects.toThrow('"total (%)", whose unit');
    await expect(read('酒店ID(旧),酒店名称,room,date,total')).rejects.toThrow('"酒店ID(旧)"');
  });
});

describe('a column for each date', () => {
  test.each([
    '2031-05-12,2031-05-13',
    '12/05/2031,13/05/2031',
    'Mon 5/12/2031,Tue 5/13/2031',
    '2031年5月12日（周一）,2031年5月13日星期二',
    '"Monday, May 12, 2031","13 May 2031\nTue"',
    '12MAY2031,13MAY2031',
  ])('gives a row for each filled cell under %s', async (dates) => {
    expect(await read(`hotel,room,${dates},Total,5月合计`, 'h,a,4,0,4,4', 'h,b,,7,7,7')).toEqual({
      rows: ['h a 2031-05-12 4', 'h a 2031-05-13 0', 'h b 2031-05-13 7'],
      ignored: ['Total', '5月合计'],
      totals: [],
    });
  });

  test('follows a later header to its own dates, and passes over a line of weekdays', async () => {
    const may = ['hotel,room,2031-05-01', ',,Thu', 'h,a,4'];
    const { rows } = await read(...may, 'June', 'hotel,room,2031-06-01,2031-06-02', 'h,a,5,6');
    expect(rows).toEqual(['h a 2031-05-01 4', 'h a 2031-06-01 5', 'h a 2031-06-02 6']);
  });

  test('passes over a line that repeats the dates, as a workbook shows weekdays', async () => {
    const { rows } = await read(
      'hotel,room,2031-05-01,2 May 2031',
      ',,2031-05-01,2031-05-02',
      'h,a,4',
    );
    expect(rows).toEqual(['h a 2031-05-01 4']);
  });

  test('names an optional column as not read', async () => {
    expect(await read('hotel,room,2031-05-01,bytes', 'h,a,,5', 'h,b,4,5')).toMatchObject({
      rows: ['h b 2031-05-01 4'],
      ignored: ['bytes'],
    });
  });

  test.each([
    ['5/1,5/2', 'Line 1: date "5/1" has no year'],
    ['2031-05-01,5月2日', 'date "5月2日" has no year'],
    ['1,2', 'date "1" has no year'],
    ['Thu 1 May,Fri 2 May', 'has no year'],
    ['01/05/2031,02/05/2031', 'Line 1: date "01/05/2031" is ambiguous'],
    ['2031-02-28,2031-02-29', '"2031-02-29" is not a day that exists'],
    ['2031-05-01,0231-05-02', 'has the year 0231'],
    ['2031-05-01,2031-05-02 (sold)', 'is not a day that exists'],
    ['2031-05-01,2031/5/1', 'names 2031-05-01 twice'],
    ['2031-05-01,', 'Line 2: cell 4 has "7", and no date above it'],
  ])('is refused as %s', async (dates, cause) => {
    await expect(read(`hotel,room,${dates}`, 'h,a,4,7')).rejects.toThrow(cause);
  });
});

describe('a totals row', () => {
  test.each([
    [LONG, 'Total,,,11'],
    [LONG, 'Grand total:,-,-,1,200'],
    [LONG, ',,合计：,11'],
    [LONG, 'h,小计,,11'],
    [LONG, 'h Total,,,11'],
    [`no,${LONG}`, 'Sum,,,,11'],
    ['hotel,total,room,date', '总计,11,,'],
    ['hotel,room,2031-05-01', 'Total,,11'],
    ['hotel,room,2031-05-01', 'h,Subtotal,11'],
    ['hotel,room,2031-05-01', 'h1,合计(间),11'],
    ['hotel,room,2031-05-01', 'h1,Total rooms,11'],
    ['hotel,room,2031-05-01', 'h1,Total (per night),11'],
    ['hotel,room,2031-05-01', 'h1,h1 Total,11'],
    ['hotel,room,2031-05-01', 'East Inn,East Inn 汇总,11'],
  ])('under %s is passed over: %s', async (header, row) => {
    expect(await read(header, row)).toMatchObject({ rows: [], totals: [2] });
  });

  test.each([
    [LONG, 'Total,a,2031-05-01,4'],
    [LONG, 'Total,101,20310501,4'],
    [LONG, 'Total,a,,4'],
    [LONG, 'Total,101,,4'],
    [`${LONG},note`, 'h,a,,4,Total'],
    ['hotel,room,2031-05-01', 'Total,101,4'],
    ['hotel,room,2031-05-01', 'h,Total Suite,4'],
    ['hotel,room,2031-05-01', 'h,Spa Total,4'],
  ])('under %s is not: %s', async (header, row) => {
    expect(await read(header, row)).toMatchObject({ rows: [expect.any(String)], totals: [] });
  });
});
