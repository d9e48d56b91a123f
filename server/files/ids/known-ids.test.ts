import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { KnownIds } from './known-ids.ts';
import { idKey, looseIdKey, quotedId, similarIdKey, tidyId } from './spelling.ts';

const LONG = '1790234567890123457';
const problemOf = (stored: string[], cell: string, options = {}) => {
  const match = new KnownIds(stored).match(cell, options);
  return match && 'problem' in match ? match.problem : undefined;
};

test.each([
  ['double', 'dou\u200bble\ufeff'],
  ['double', '\u202adouble\u202c\u00ad'],
  ['double', "'double"],
  ['double ', 'double'],
  ['sea view', 'sea \u200b \u00a0view'],
  ['豪华\u3000大床', '豪华 大床'],
  ['Café', 'Cafe\u0301'],
  ["'t Zand", "''t Zand"],
  ['2-Jan', '2-Jan\u200b'],
])('finds %j for the cell %j', (id, cell) => {
  expect(new KnownIds(['other', id]).match(cell)).toEqual({ id });
});

test('lets an exact match win, and names both ids of an ambiguous cell', () => {
  const stored = ['double', 'double\u200b', '??', '2-Jan', '1-2', '#N/A', '1E+5'];
  for (const id of stored) expect(new KnownIds(stored).match(id)).toEqual({ id });
  expect(problemOf(stored, "'double")).toContain('any of "double" / "double\\u200b"');
});

const EVIDENT = [
  [LONG, '1790234567890120000', 'rounded'],
  ['1790234567890129999', '1790234567890120000', 'rounded'],
  ['1790234567890129999', '1790234567890130000', 'rounded'],
  [LONG, '1.79E+18', 'scientific'],
  [LONG, '1,79023456789012E+18', 'scientific'],
  ['12E3', '1.20E+04', 'scientific'],
  [LONG, '1,790,234,567,890,120,000', 'grouped'],
  ['10023', '10,023', 'grouped'],
  ['010023', '10,023.00', 'grouped'],
  ['1002300', '1.002.300', 'grouped'],
  ...['2-Jan', 'Jan-02', '1-Feb', '02. Jan', '1月2日', '2031/1/2', '2031-01-02', '02.01.2031'].map(
    (cell) => ['1-2', cell, 'date'],
  ),
  ['1/2', '2031-01-02 00:00:00', 'date'],
  ['MAR1', '1-Mar', 'date'],
  ['2031-5', '2031年5月', 'date'],
  ['3-45', '1945-03-01', 'date'],
  ['1-2-3', '1/2/2003', 'date'],
  ['标间', '??', 'lost'],
  ['标间A', '??????A', 'lost'],
  ['Café', 'Caf\ufffd', 'lost'],
] as [string, string, string][];

const POSSIBLE: [string, string, string][] = [
  ['1790234567890123', '1790234567890120', 'rounded'],
  [LONG, '1790234567890123500', 'rounded'],
  [LONG, '1790234567890123520', 'rounded'],
  ['10023', '10.023', 'grouped'],
  ['10023', '10\u202f023', 'grouped'],
  ['1-2', 'JAN-02', 'date'],
  ['1-2', '1/2/31', 'date'],
  ['1-2', '47850', 'date'],
  ['Café', 'Caf?', 'lost'],
  ['1.10', '1.1', 'number'],
  ['12E3', '12000', 'number'],
  ['45E3', '45000', 'number'],
  ['+101', '101', 'number'],
];

test.each([...EVIDENT, ...POSSIBLE])('tells that %s became %s', (id, cell, cause) => {
  const problem = problemOf(['double', id], cell);
  expect(problem).toContain(cause);
  expect(problem).toContain(`probably "${id}":`);
});

test('refuses evident damage with no stored id, and lets in what may be honest', () => {
  for (const [, cell, cause] of EVIDENT) expect(problemOf(['double'], cell)).toContain(cause);
  for (const [, cell] of POSSIBLE) expect(problemOf(['double'], cell)).toBeUndefined();
  const stored = ['1-2', 'MAR-01', LONG, '标间'];
  const honest = [
    '2-1',
    '1-2-31',
    'MAR-02',
    'May 5',
    'Junior 2',
    '1790234567890123458',
    '2001-13-40',
  ];
  expect(honest.filter((cell) => problemOf(stored, cell))).toEqual([]);
});

test('lets in on request all but what nobody would choose as an id', () => {
  const allowed = { allowSimilarIds: true };
  const refused = [...EVIDENT, ...POSSIBLE].filter(([id, cell]) => problemOf([id], cell, allowed));
  expect(refused).toEqual(EVIDENT.filter(([, , cause]) => /scientific|lost/.test(cause)));
  expect(problemOf([], '#REF!', allowed)).toContain("a spreadsheet's error");
  expect(problemOf([], '\u200b', allowed)).toContain('only spaces or invisible');
});

test('keeps the apostrophes and joiners with which names are spelled', () => {
  for (const name of ["'t Zand", "'s-Hertogenbosch", "'Rose' suite", 'می\u200cخانه', '❤\ufe0f'])
    expect(tidyId(name)).toBe(name);
  expect(["'H01", "'King's room", 'a\u200d  b'].map(tidyId)).toEqual(['H01', "King's room", 'a b']);
});

test('tidies to the same id, and takes each rule of likeness into the next', async () => {
  const unit = fc.constantFrom(...Array.from("aAet0.'’ \t\u00a0\u200b\u200d\u0301ｅ房"));
  const text = fc.string({ unit, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(text, async (id) => {
      const tidy = tidyId(id);
      for (const keyOf of [idKey, similarIdKey, looseIdKey]) expect(keyOf(tidy)).toBe(keyOf(id));
      expect(tidyId(tidy)).toBe(tidy);
      expect(JSON.parse(quotedId(id))).toBe(id);
      expect(looseIdKey(similarIdKey(id))).toBe(looseIdKey(id));
    }),
    { seed: 22, numRuns: 5000 },
  );
});
