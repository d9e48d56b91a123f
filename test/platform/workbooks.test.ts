// The reader of uploads, without a server. test/inventory/workbooks.test.ts goes through a route.
import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { writeXlsx } from 'hucre';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { refuseUnreadable } from '../../server/files/csv/cell-kinds.ts';
import { FileError } from '../../server/files/csv/file-error.ts';
import { findHeader } from '../../server/files/csv/header.ts';
import { readRows } from '../../server/files/csv/rows.ts';
import { uploadedText } from '../../server/files/upload.ts';
import { HalfReadDates } from '../../server/files/workbook/half-read-dates.ts';
import type { Cell as ReadCell } from '../../server/files/workbook/numbers.ts';
import { type Row, readDate, readId, readTime, readWholeNumber } from '../../server/index.ts';
import {
  dateCell,
  formatted,
  type TestCell,
  type TestSheet,
  workbook,
  workbookParts,
  zip,
} from '../support/workbooks.ts';

const LAYOUT = { columns: { id: [], value: [] }, needs: [['id', 'value']] } as const;
const HEADER = ['id', 'value'];
const SHEET = 'xl/worksheets/sheet1.xml';
const DAMAGED = 'The workbook is damaged or cut short';

async function read(file: Uint8Array, options: { sheet?: string; encoding?: string } = {}) {
  const warnings: string[] = [];
  // The first piece is too short to tell what the file is.
  const text = uploadedText(Readable.from([file.subarray(0, 1), file.subarray(1)]), {
    layout: LAYOUT,
    decoder: new TextDecoder(options.encoding, { fatal: true }),
    sheet: options.sheet,
    warn: (warning) => warnings.push(warning),
  });
  const rows = await Array.fromAsync(readRows(text, LAYOUT));
  return { rows, warnings, cells: rows.map(({ cells }) => [cells.id, cells.value]) };
}

const table = (...rows: TestCell[][]): TestSheet => ({ rows: [HEADER, ...rows] });

async function valueAs<Value>(
  reader: (row: Row<'id' | 'value'>, column: 'value') => Value,
  cell: TestCell,
  settings?: string,
) {
  const { rows } = await read(workbook([table(['a', cell])], settings));
  refuseUnreadable(rows[0]!);
  return reader(rows[0]!, 'value');
}

const readCount = (row: Row<'value'>) => readWholeNumber(row, 'value', 0);

describe('a text file', () => {
  const text = '\uFEFFid\tvalue\r\n大床房\t4\r\n';

  it.for([
    ['UTF-16 LE', Buffer.from(text, 'utf16le'), undefined],
    ['UTF-16 BE', Buffer.from(text, 'utf16le').swap16(), undefined],
    ['UTF-16 BE, whatever the flag', Buffer.from(text, 'utf16le').swap16(), 'utf-16'],
    ['UTF-8, whatever the flag', Buffer.from(text), 'gbk'],
  ] as const)('is read by its byte order mark as %s', async ([, file, encoding]) => {
    expect((await read(file, { encoding })).cells).toEqual([['大床房', '4']]);
  });

  it('needs its encoding given if it has no mark', async () => {
    const file = Buffer.from(text.slice(1), 'utf16le');
    await expect(read(file)).rejects.toThrow('The file is not utf-8 text');
    expect((await read(file, { encoding: 'utf-16' })).cells).toEqual([['大床房', '4']]);
  });
});

describe("a workbook's cell", () => {
  it.for(['Pacific/Kiritimati', 'America/Los_Angeles'])('is the same day in %s', async (zone) => {
    vi.stubEnv('TZ', zone);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await valueAs(readDate, formatted(47_969, 14))).toBe('2031-05-01');
    const in1904 = '<workbookPr date1904="1"/>';
    expect(await valueAs(readDate, formatted(46_507, 14), in1904)).toBe('2031-05-01');
  });

  it.for<[string, TestCell]>([
    ['a Chinese built-in format', formatted(47_969, 58)],
    ['a format of its own', formatted(47_969, 'yyyy"年"m"月"d"日";@')],
    ['a time of day', formatted(47_969.99, 22)],
    ['a sum just short of midnight', formatted(47_968.999_999_99, 14)],
    ['the strict edition', { t: 'd', xml: '<v>2031-05-01T00:00:00</v>' }],
    ['a formula', { format: 14, xml: '<f>B1+1</f><v>47969</v>' }],
  ])('is a date with %s', async ([, cell]) => {
    expect(await valueAs(readDate, cell)).toBe('2031-05-01');
  });

  it.for<[string, TestCell]>([
    ['999999999999999', 999_999_999_999_999],
    ['89860012345678900000', '89860012345678900000'],
    ['2031-05-01', '2031-05-01'],
    ['007', formatted(7, '000')],
    ['1234', formatted(1234, '#,##0_);[Red]\\(#,##0\\)')],
    ['1.5', 1.5],
    ['a,"b";c', 'a,"b";c'],
    ['a_x0041_', 'a_x005F_x0041_'],
    ['h1', { t: 'str', xml: '<f>"h"&amp;1</f><v>h1</v>' }],
    [
      '東京',
      { t: 'inlineStr', xml: '<is><r><t>東</t></r><r><t>京</t></r><rPh><t>とう</t></rPh></is>' },
    ],
  ])('is the id %s', async ([id, cell]) => {
    expect(await valueAs(readId, cell)).toBe(id);
  });

  it.for<[string, TestCell]>([
    ['a spreadsheet has rounded', { xml: '<v>1234567890123456</v>' }],
    ['a spreadsheet has rounded', { format: '0', xml: '<v>8.9860012345678905E+19</v>' }],
    ['a spreadsheet has rounded', '8.986E+19'],
    ['is a date that a spreadsheet has made of an id', dateCell('2031-01-02')],
    ['is a date that a spreadsheet has made of an id', formatted(0.043, 20)],
    ['may show as something else', formatted(7, '"H"000')],
    ['may show as something else', formatted(1.1, '0.00')],
  ])('is no id, as it %s: %j', async ([cause, cell]) => {
    await expect(valueAs(readId, cell)).rejects.toThrow(cause);
  });

  it.for<TestCell>([
    '4',
    3.999_999_999_999_999_6,
    formatted(4, '000'),
    formatted(4, '0" days"'),
    { xml: '<f>2+2</f><v>4</v>' },
  ])('is the count 4 as %j', async (cell) => {
    expect(await valueAs(readCount, cell)).toBe(4);
  });

  it.for<[string, TestCell, string?]>([
    ['"1.125" must be a whole number', 1.125],
    ['"100%" must be a whole number', formatted(1, 9)],
    [`"#DIV/0!" is a spreadsheet's error`, { t: 'e', xml: '<f>1/0</f><v>#DIV/0!</v>' }],
    ['"=2+2" is a formula that was saved without its value', { xml: '<f>2+2</f><v/>' }],
    ['"=2+2" is a formula', { xml: '<f>2+2</f><v>0</v>' }, '<calcPr fullCalcOnLoad="1"/>'],
  ])('is no count: %s', async ([cause, cell, settings]) => {
    await expect(valueAs(readCount, cell, settings)).rejects.toThrow(`Line 2: value ${cause}`);
  });

  it('is no instant, as it has no zone', async () => {
    await expect(valueAs(readTime, dateCell('2031-05-01T12:00Z'))).rejects.toThrow(
      `value "2031-05-01 12:00:00" is a spreadsheet's date, which has no time zone`,
    );
  });
});

describe('a sheet', () => {
  it('keeps its row numbers, whatever its gaps, line breaks and unread cells', async () => {
    const error = { t: 'e', xml: '<v>#N/A</v>' };
    const rows = [['Stock\nin May'], [], [null, 'I\nD', 'value'], [null, 'a', 'x\ny'], []];
    const file = workbook([{ rows: [...rows, [null, 'b', 2, null, error, 'a note']] }]);
    expect((await read(file)).rows).toMatchObject([
      { line: 4, cells: { id: 'a', value: 'x\ny' } },
      { line: 6, cells: { id: 'b', value: '2' } },
    ]);
  });

  it('gives a merged value to each of its rows, in the header too', async () => {
    const rows = [['May'], ['id', 'Rooms'], [null, 'value'], ['a', 1], [null, 2], [], [null, 3]];
    const file = workbook([{ rows, merges: ['A1:B1', 'A2:A3', 'A4:A6'] }]);
    expect((await read(file)).cells).toEqual([
      ['a', '1'],
      ['a', '2'],
      ['', '3'],
    ]);
  });

  it('is refused if a spreadsheet has read half of its dates in the other order', async () => {
    const half = [
      ['a', dateCell('2031-12-05')],
      ['a', '13/05/2031'],
    ];
    await expect(read(workbook([table(...half)]))).rejects.toThrow(
      'Line 2: the date 2031-12-05 may have its day and month swapped',
    );
    const typed = await read(workbook([table(...half, ['a', dateCell('2031-05-14')])]));
    expect(typed.rows).toHaveLength(3);
  });

  it('is refused if those halves are in two columns, or in a later block of dates', () => {
    const [swapped, left] = [{ text: '2031-01-05', kind: 'date' }, { text: '31/05/2031' }] as const;
    const layout = {
      columns: { id: [], from: [], to: [] },
      needs: [['id', 'from', 'to']],
      wide: { date: 'from', value: 'to' },
    } as const;
    for (const header of ['id,from,to', 'id,2031-04-29,2031-04-30']) {
      const dates = new HalfReadDates(findHeader(header, layout));
      dates.note({
        number: 3,
        cells: new Map<number, ReadCell>([
          [1, swapped],
          [2, left],
        ]),
      });
      expect(() => dates.check()).toThrow('Line 3: the date 2031-01-05 may have');
    }
  });

  it('is read as another program writes it', async () => {
    const rows = Array.from({ length: 600 }, (_, at) => [`房${at}`, new Date('2031-05-01')]);
    const file = await writeXlsx({ sheets: [{ name: '库存', rows: [HEADER, ...rows] }] });
    expect((await read(file)).cells).toEqual(rows.map(([id]) => [id, '2031-05-01']));
  });
});

describe('of several sheets', () => {
  const cover = { name: 'Cover', rows: [['Stock'], ['id', 'what a room is called']] };
  const old = { name: 'Old', hidden: true, ...table(['old', 1]) };
  const may = { name: 'May', ...table(['may', 2]) };
  const june = { name: 'June', ...table(['june', 3]) };

  it('the visible one with rows below a header is read, and the others are named', async () => {
    const file = workbook([cover, old, { name: 'Form', ...table() }, may, { rows: [] }]);
    expect(await read(file)).toMatchObject({
      cells: [['may', '2']],
      warnings: ['Only the sheet "May" is read, and not "Cover", "Old", "Form".'],
    });
  });

  it('the one that is asked for is read', async () => {
    expect((await read(workbook([may, june]), { sheet: 'june' })).cells).toEqual([['june', '3']]);
  });

  it.for<[string, TestSheet[], string?]>([
    ['The sheets "May", "June" each have rows to import: name one with --sheet', [may, june]],
    ['The workbook has no sheet "July", only "May", "June".', [may, june], 'July'],
    ['The only rows to import are hidden, in "Old"', [{ rows: [['Stock']] }, old]],
    ['The sheet "Cover" cannot be read.\nLine 2: the header lacks value', [old, cover]],
    ['The workbook is empty.', [{ rows: [] }]],
  ])('none is guessed: %s', async ([message, sheets, sheet]) => {
    await expect(read(workbook(sheets), { sheet })).rejects.toThrow(message);
  });
});

describe('a bad workbook', () => {
  const parts = workbookParts([table(['a', 1])]);
  const whole = zip(parts);
  const padded = (mib: number) => ({ ...parts, [SHEET]: '<a/>'.repeat(mib * 2 ** 18) });
  const withRows = (xml: string) => zip({ ...parts, [SHEET]: `<worksheet><sheetData>${xml}` });

  it.for<[string, string, () => Buffer]>([
    [
      'an .xls',
      'old .xls workbook, or has a password',
      () => Buffer.from('d0cf11e0a1b11ae1', 'hex'),
    ],
    ['an .ods', 'save it as .xlsx', () => zip({ mimetype: '', 'content.xml': '<a/>' })],
    ['another zip', 'is a zip archive', () => zip({ 'stock.csv': 'id,value' })],
    ['half a file', DAMAGED, () => whole.subarray(0, -40)],
    ['half a sheet', DAMAGED, () => withRows('<row><c><v>1</v></c></row>')],
    ['endless nesting', DAMAGED, () => withRows('<a>'.repeat(1000))],
    ['a size that lies', DAMAGED, () => zip(padded(4), { [SHEET]: 100 })],
    ['too much to unpack', '1 GiB when unpacked', () => zip(parts, { [SHEET]: 2 ** 31 })],
    ['a zip bomb', '200 times its size', () => zip(padded(33))],
    ['an endless cell', '32,767 characters', () => workbook([table(['a'.repeat(40_000), 1])])],
  ])('is refused with its cause: %s', async ([, cause, file]) => {
    await expect(read(file())).rejects.toThrow(cause);
  });

  it('with any byte changed is read as it was, or refused', async () => {
    const change = fc.tuple(fc.nat(whole.length - 1), fc.integer({ min: 1, max: 255 }));
    await fc.assert(
      fc.asyncProperty(change, async ([at, bits]) => {
        const file = Buffer.from(whole);
        file[at]! ^= bits;
        const outcome = await read(file).catch((error: Error) => error);
        if (outcome instanceof FileError) return;
        if (outcome instanceof Error) expect(outcome).toMatchObject({ code: 'LIMIT_EXCEEDED' });
        else expect(outcome.cells).toEqual([['a', '1']]);
      }),
      { seed: 22, numRuns: 100 },
    );
  });
});
