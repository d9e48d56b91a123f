import * as fc from 'fast-check';
import { expect } from 'vitest';
import { readNights } from '../../modules/inventory/files/columns.ts';
import { readBookings } from '../../scripts/replay/bookings.ts';
import { ValidationError } from '../../server/core/errors/user-errors.ts';
import { isCalendarDate, isStorable } from '../../server/core/input-rules.ts';
import { choiceOf, readTime, readWholeNumber } from '../../server/files/csv/cells.ts';
import { readDate } from '../../server/files/csv/dates.ts';
import { FileError } from '../../server/files/csv/file-error.ts';
import { guard, unguard } from '../../server/files/csv/formula-guard.ts';
import { readId } from '../../server/files/csv/ids.ts';
import { readRows } from '../../server/files/csv/rows.ts';
import { csvLines } from '../../server/files/csv/write.ts';
import { readOptions, switchOption, timeRangeOptions } from '../../server/files/options.ts';
import { decodeFile, encodingOption } from '../../server/files/text.ts';
import { awkwardText } from '../support/awkward.ts';
import { fuzzText, holds } from './fuzz.ts';

const LAYOUT = { columns: { id: ['编号'], note: [] }, needs: [['id' as const]] };
const cell = (text: string) => ({ line: 2, cells: { cell: text } });

async function* pieces<Whole extends string | Buffer>(whole: Whole, cut = whole.length >> 1) {
  yield whole.slice(0, cut) as Whole;
  yield whole.slice(cut) as Whole;
}
const rowsOf = (text: string, cut?: number) => Array.fromAsync(readRows(pieces(text, cut), LAYOUT));

fuzzText('an id cell', {
  valid: ['H-001', '0012345678901234567890'],
  parse: (text) => readId(cell(text), 'cell'),
  refusal: FileError,
  check: (id, text) => expect([id, isStorable(id)]).toEqual([text, true]),
});

fuzzText('a number cell', {
  valid: ['12', '12.00', '1,200', '1 234 567,0', '１２'],
  parse: (text) => readWholeNumber(cell(text), 'cell', 0),
  refusal: FileError,
  check: (number) => expect(readWholeNumber(cell(String(number)), 'cell', 0)).toBe(number | 0),
});

const readChoice = choiceOf({ ACTIVE: ['in use', '正常'], STOPPED: [] });
fuzzText('a choice cell', {
  valid: ['active', 'In-Use', '正常', 'STOPPED'],
  parse: (text) => readChoice(cell(text), 'cell'),
  refusal: FileError,
  check: (choice) => expect(['ACTIVE', 'STOPPED']).toContain(choice),
});

fuzzText('a time cell', {
  valid: ['2031-05-01T12:00:00.5+08:00', '9999-12-31 23:59:59+00', '1900-01-01 00:00:00 UTC'],
  parse: (text) => readTime(cell(text), 'cell'),
  refusal: FileError,
  check: (time) => expect(readTime(cell(time), 'cell')).toBe(new Date(time).toISOString()),
});

fuzzText('a date cell', {
  valid: [
    '2031-05-01',
    '3/4/2031 9:30 pm',
    'May 1st, 2031',
    '2031年5月1日',
    '20310501 00:00:00.0Z',
  ],
  parse: (text) => readDate(cell(text), 'cell', 'DMY'),
  refusal: FileError,
  check: (date) => expect(date).toSatisfy(isCalendarDate),
});

fuzzText('the nights of a row', {
  valid: ['2031-05-01||', '|2031-05-01|2031-05-09'],
  parse(text) {
    const [date = '', from = '', to = ''] = text.split('|');
    return readNights({ line: 2, cells: { date, from, to } }, undefined);
  },
  refusal: FileError,
  check: ({ first, last }) => expect(Date.parse(first)).toBeLessThanOrEqual(Date.parse(last)),
});

fuzzText('a header and its rows', {
  valid: [
    'id,note\n1,"a ""b""\r\nc"\n\'007,"=""8"""\n',
    'A title\r\n\r\nNote;编号;more\r\nx;1;\r\n',
  ],
  parse: rowsOf,
  refusal: FileError,
  check: async (rows, text) => expect(await rowsOf(text, 1)).toEqual(rows),
  share: 0.3,
});

holds(
  'lines without quotes are read as the parser reads them',
  fc.tuple(
    fc.constantFrom(',', '\t'),
    fc.string({ unit: fc.constantFrom(..."a房,\t\t \u3000\r\n\n='".split('')), size: 'medium' }),
    fc.integer({ min: 1, max: 60 }),
  ),
  async ([separator, lines, times]) => {
    const read = (id: string) =>
      Array.fromAsync(
        readRows(pieces(`${id}${separator}note\n${lines.repeat(times)}`), LAYOUT, {
          onBadRow() {},
        }),
      );
    expect(await read('id')).toEqual(await read('"id"'));
  },
  { share: 0.25, examples: [[',', '\u3000a\r', 2]] },
);

fuzzText('a file of bookings', {
  valid: [
    'booking,hotel,room_type,check_in,nights,status\n1,City Hotel,A,2031-05-01,2,Check-Out\n2,Resort,b.,1 May 2031,0,No-Show',
  ],
  parse: (text) => readBookings(pieces(text)),
  refusal: FileError,
  check(hotels) {
    for (const { checkIn, nights } of hotels.flatMap(([, bookings]) => bookings))
      expect([isCalendarDate(checkIn), nights >= 0]).toEqual([true, true]);
  },
  share: 0.3,
});

const OPTIONS = { ...timeRangeOptions, dryRun: switchOption, encoding: encodingOption };
fuzzText("a file's options", {
  valid: ['from=2031-05-01&to=9999-12-31T12:00:00%2B08:00', 'dryRun=true&encoding=gbk'],
  parse: (text) => readOptions(OPTIONS, new URLSearchParams(text)),
  refusal: ValidationError,
  check: ({ from, to }) => expect((to ?? from ?? new Date()).toISOString()).toMatch(/^\d{4}-/),
});

for (const encoding of ['utf-8', 'utf-16le', 'gbk']) {
  fuzzText(`bytes as ${encoding}`, {
    valid: ['id\n1\n\xe7\xbc\x96\xe5\x8f\xb7 '],
    parse: (bytes) =>
      Array.fromAsync(
        decodeFile(pieces(Buffer.from(bytes, 'latin1')), encodingOption.parse(encoding)),
      ),
    refusal: FileError,
    check: (texts) => expect(texts.join('').isWellFormed()).toBe(true),
    share: 0.3,
  });
}

holds('the formula guard disarms every text, and gives it back', awkwardText, (text) => {
  const guarded = guard(text);
  expect(guarded).not.toMatch(/^[=+\-@\s]/);
  expect(unguard(guarded) ?? guarded).toBe(text);
});

holds(
  'what is exported is imported as it was',
  fc.array(awkwardText.filter(isStorable), { maxLength: 5 }),
  async (notes) => {
    const rows = await rowsOf(csvLines([['note', 'id'], ...notes.map((note, id) => [note, id])]));
    expect(rows.map(({ cells }) => cells.note)).toEqual(notes);
  },
  { share: 0.5 },
);
