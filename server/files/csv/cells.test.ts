import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readTime, readWholeNumber } from './cells.ts';
import { readId } from './ids.ts';
import { readRows } from './rows.ts';
import { csvLines } from './write.ts';

const row = (cell: string) => ({ line: 7, cells: { cell } });

async function firstCells(text: string) {
  const layout = { columns: { id: [], n: [] }, needs: [['id', 'n'] as const] };
  const rows = await Readable.from(readRows(Readable.from([text]), layout)).toArray();
  return rows.map(({ cells }) => cells.id);
}

test.each([
  ['12', 12],
  ['12.00', 12],
  ['12,0', 12],
  ['１２', 12],
  ['0.000', 0],
  ['1.2E+01', 12],
  ['1,10e2', 110],
  ['0.00E+00', 0],
  ['1,200', 1200],
  ['1\u00a0000', 1000],
  ['1.000,00', 1000],
  ['1,000,000', 1_000_000],
])('reads the number %s as %d', (text, number) => {
  expect(readWholeNumber(row(text), 'cell', 0)).toBe(number);
});

test.each([
  ['1,000', 'may mean 1 or 1000'],
  ['12.000', 'may mean 12 or 12000'],
  ['1.5', 'must be a whole number'],
  ['0,200', 'must be a whole number'],
  ['-1', 'must be a whole number'],
  ['1.25E+01', 'must be a whole number'],
  ['1.00000000000000000001E+01', 'must be a whole number'],
  ['1E-400', 'must be a whole number'],
  ['', 'is empty'],
])('refuses the number "%s"', (text, cause) => {
  expect(() => readWholeNumber(row(text), 'cell', 0)).toThrow(cause);
});

test.each(['8.986E+19', '8,986e+19', '1E+15', '8.986E19'])(
  'refuses the id %s as rounded',
  (text) => {
    expect(() => readId(row(text), 'cell')).toThrow('a spreadsheet has rounded');
  },
);

test.each(['2031-05-01T04:00:00Z', '2031-05-01 12:00:00+08', '2031-05-01 12:00:00.000 +0800'])(
  'reads the time %s',
  (text) => {
    expect(readTime(row(text), 'cell')).toBe('2031-05-01T04:00:00.000Z');
  },
);

test.each(['2031-05-01 12:00:00', '2031-05-01'])('refuses %s, which has no zone', (text) => {
  expect(() => readTime(row(text), 'cell')).toThrow('must be a time with its zone');
});

test('reads ids that other programs marked as text, and keeps an apostrophe of a name', async () => {
  expect(await firstCells(`id,n\n'0123,1\n"=""0123""",1\n't Zand,1`)).toEqual([
    '0123',
    '0123',
    "'t Zand",
  ]);
});

test('writes any text so that it begins no formula, and reads it back unchanged', async () => {
  const unit = fc.constantFrom(...`'=+-@" \t\n\r,;1a房`.split(''));
  await fc.assert(
    fc.asyncProperty(fc.string({ unit, minLength: 1, maxLength: 5 }), async (text) => {
      const written = csvLines([[text, 1]]);
      expect(written).not.toMatch(/^"?[=+\-@\s]/);
      expect(await firstCells(`id,n\n${written}`)).toEqual([text]);
    }),
    { seed: 8, numRuns: 1000 },
  );
});

test.each(['2-Jan', '10,023', '2031-01-02', '179023456789012000'])(
  'marks %s as text only in a column of ids, and reads it back',
  async (id) => {
    const written = csvLines([[id, id]], [true]);
    expect(written.replaceAll('"', '')).toBe(`'${id},${id}\r\n`);
    const others = csvLines([[`'${id}`, 1]]) + csvLines([[`'${id}`, 1]], [true]);
    expect(await firstCells(`id,n\n${written}${others}`)).toEqual([id, `'${id}`, `'${id}`]);
  },
);

test.each(['#N/A', '#REF!', '#DIV/0!', '#NAME?', '####'])('refuses the error %s as an id', (id) => {
  expect(() => readId({ line: 2, cells: { id } }, 'id')).toThrow("a spreadsheet's error");
});

test('refuses a time of an unlikely year, but not the last day, which means never', () => {
  expect(() => readTime(row('3031-05-01T12:00:00Z'), 'cell')).toThrow('has the year 3031');
  expect(readTime(row('9999-12-31 00:00:00+00'), 'cell')).toBe('9999-12-31T00:00:00.000Z');
});
