import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { readRows } from './rows.ts';

const COLUMNS = {
  columns: { hotel_id: ['酒店'], total: ['rooms left'] },
  needs: [['hotel_id', 'total']],
} as const;

async function read(text: string) {
  const rows = [];
  // One character at a time, so that every line end and quote straddles two chunks.
  for await (const row of readRows(Readable.from(text.split('')), COLUMNS)) rows.push(row);
  return rows;
}

test.each([
  ['commas', 'hotel_id,total\nh1,5\nh2,6'],
  ['semicolons, and commas in a value', 'hotel_id;total;note\nh1;5;a,b,c,d\nh2;6;\n'],
  ['tabs, and an empty cell', 'note\thotel_id\ttotal\n\th1\t5\nx\th2\t6\n'],
  ['mixed line ends', 'hotel_id,total\r\nh1,5\rh2,6\n'],
  ['another order and spelling', ' TOTAL ,"Hotel ID"\n 5 , "h1"\n6," h2 "\n'],
  ['a title', 'The "total", by hotel\nsep=;\n\nhotel_id;total\nh1;5\nh2;6\n'],
  ['empty rows and trailing separators', 'hotel_id,total\n\nh1,5,,\n,\n  \nh2,6\n\n'],
  ['other names', '酒店,Rooms left\nh1,5\nh2,6\n'],
  ['a column beside another of its names', '酒店,hotel_id,total\n东方,h1,5\n西湖,h2,6\n'],
  ['cells as formulas', '="hotel_id",total,note\n="h1",="5","a,=""b"""\nh2, ="6",=""\n,,'],
  ['a repeated header', 'hotel_id,total\nh1,5\nhotel_id,total\nh2,6\n'],
])('reads a table with %s', async (_, text) => {
  expect((await read(text)).map((row) => row.cells)).toEqual([
    { hotel_id: 'h1', total: '5' },
    { hotel_id: 'h2', total: '6' },
  ]);
});

test.each(['5', '"5"'])('keeps a wide space before a cell, beside the value %s', async (total) => {
  const [row] = await read(`hotel_id,total\n\u3000h1,${total}\n`);
  expect(row?.padded).toEqual({ hotel_id: '\u3000h1' });
});

test('keeps the space around a cell only where a stored id could have it', async () => {
  const text = `hotel_id,total\n" h1",5\n"h2${' '.repeat(600)}",6`;
  expect((await read(text)).map((row) => row.padded)).toEqual([{ hotel_id: ' h1' }, undefined]);
});

test('takes no row for totals that fills one of the forms', async () => {
  const layout = {
    columns: { room: [], date: [], from: [], to: [], total: [], closed: [] },
    needs: [
      ['room', 'date', 'total'],
      ['room', 'from', 'to', 'total'],
    ],
    standIns: { total: ['closed'] },
  } as const;
  const stay = 'Total Wellness Suite,,2031-05-01,2031-05-03';
  const text = `room,date,from,to,total,closed\n${stay},4\n${stay},,yes\nTotal,,,,4`;
  const rows = await Array.fromAsync(readRows(Readable.from([text]), layout));
  expect(rows.map((row) => row.line)).toEqual([2, 3]);
});

test('numbers lines as an editor does', async () => {
  const rows = await read('Title\r\nhotel_id,total,note\r\n\r\nh1,5,"two\r\nlines"\r\nh2,6\r\n');
  expect(rows.map((row) => row.line)).toEqual([4, 6]);
});

test.each([
  ['', 'There is no header'],
  ['Title\nhotel_id;rooms\nh1;5', 'Line 2: the header lacks total.'],
  ['hotel_id,total,Total\nh1,5,6', 'Line 1: the header names total twice'],
  ['hotel_id,total\nh1,1,000', 'Line 2: the row has 3 cells and the header 2'],
  ['hotel_id,total\nh1,5\n"h2,6\nh3,7\n', 'Line 3: a quote is out of place'],
  ['hotel_id,total\n"h1,5\n"h2",6\n', 'Line 2: a quote is out of place'],
  ['hotel_id,total\nh1,1,000\nh"2,6\n', 'Line 2: the row has 3 cells'],
])('refuses %j', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test('gives rows before the text ends, and closes it when the reader leaves', async () => {
  let closed = false;
  async function* endless() {
    try {
      yield 'hotel_id,total\n';
      for (;;) yield 'h1,5\n'.repeat(1000);
    } finally {
      closed = true;
    }
  }
  for await (const { line } of readRows(endless(), COLUMNS)) if (line === 20_000) break;
  expect(closed).toBe(true);
});

test('passes on a failure of its source, rather than ending early', async () => {
  async function* failing() {
    yield `hotel_id,total\n${'h1,5\n'.repeat(20_000)}`;
    throw new Error('The disk is gone.');
  }
  const rows = Readable.from(readRows(failing(), COLUMNS));
  await expect(rows.toArray()).rejects.toThrow('The disk is gone.');
});

test('refuses an endless row of separators', async () => {
  async function* endless() {
    yield 'hotel_id,total\nh1,5';
    for (;;) yield ','.repeat(65_536);
  }
  const layout = { columns: { hotel_id: [], total: [] }, needs: [['total'] as const] };
  await expect(Array.fromAsync(readRows(endless(), layout))).rejects.toThrow(
    'Line 2: the row is longer',
  );
});
