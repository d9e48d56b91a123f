import { describe, expect, it } from 'vitest';
import { readPasted } from '../../modules/stop-resume/console/pasted-iccids.ts';

const A = '89860012345678901234';
const B = '898600B2345678901235';
const IDENTITY = '110101199003071234';

describe('pasted ICCIDs', () => {
  it.each([
    ['lines with CRLF, and empty ones', `\r\n${A}\r\n\t\r\n${B}\r\n`],
    ['a list with commas', `${A}, ${B.toLowerCase()};`],
    ['a list with spaces', `${A} ${B}`],
    ['one row of a spreadsheet', `${A}\t${B}`],
    ['quotes', `"${A}"\n“${B}”`],
    ['apostrophes and formulas', `'${A}\n="${B}"`],
    ['spaces inside', `8986 0012 3456 7890 1234\n898600\u00a0B23456 78901235`],
    ['hyphens inside', `8986-0012-3456-7890-1234\n${B}`],
    ['full-width digits and hidden marks', `\ufeff８９${A.slice(2)}，\u202a${B}\u200b`],
  ])('are read from %s', (_, text) => {
    expect(readPasted(text)).toMatchObject({ iccids: [A, B], unread: [], ambiguous: [] });
  });

  it('are told from the other cells of their rows, which are listed', () => {
    const rows = `1\t${A}\tChina Mobile Beijing Co\n2\t${B}\t${IDENTITY}\t1.1E+17`;
    expect(readPasted(rows)).toMatchObject({
      iccids: [A, B],
      unread: ['1', 'China Mobile Beijing Co', '2', IDENTITY, '1.1E+17'],
      rounded: [],
      ambiguous: [],
    });
  });

  it.each([
    ['Spare\tICCID', `\t${A}\n${A}\t${B}`],
    ['卡号\tSIM iccid', `1064\t${A}\n1065\t${B}`],
    ['note,卡号', `"late, twice",${A}\n,"${B}"`],
    ['ICCID', `${A}\n${B}`],
  ])('come from the column that the header %s names', (header, rows) => {
    const pasted = readPasted(`${header}\n${rows}`);
    expect(pasted).toMatchObject({ iccids: [A, B], header, repeats: 0, ambiguous: [] });
  });

  it('keep what stands in the place of one, and count repeats', () => {
    const text = `Number\n${A}, 8986001234567, ${A}\n"a stray quote\n${B}\nanother"`;
    expect(readPasted(text)).toMatchObject({
      iccids: ['Number', A, '8986001234567', '"a stray quote', B, 'another"'],
      repeats: 1,
    });
  });

  it('are never taken from another column than the named one', () => {
    expect(readPasted(`ICCID\tSpare\n\t${A}`).iccids).toEqual([`| ${A}`]);
  });

  it('are not guessed where a table has two columns of them', () => {
    for (const header of ['', 'Old ICCID\tNew ICCID'])
      expect(readPasted(`${header}\n${A}\t${B}\n${A}\t`).ambiguous).toMatchObject([{ line: 2 }]);
  });

  it.each([
    '8.986E+19',
    '8,98601e+19',
    '9E+19',
    '8.986011234567892E19',
    '89860112345678921728.0',
    '7\t8.99E+18\tlate',
    `${B},8.986E+19`,
  ])('are known to be rounded in %s', (row) => {
    expect(readPasted(`${A}\n${row}`).rounded).toMatchObject([{ line: 2 }]);
  });

  it('count one with a padding F as a repeat', () => {
    expect(readPasted(`${A}\n${A}f`).repeats).toBe(1);
  });

  it('are doubted if more than one in a hundred ends in zeros', () => {
    const rounded = '89860012345678900000';
    const many = Array.from({ length: 200 }, (_, index) => `8986001234567891${1001 + index}`);
    const isDoubted = (iccids: string[]) => readPasted(iccids.join('\n')).seemsRounded;
    expect(readPasted(`${A}\n${rounded}`).suspects).toEqual([{ line: 2, text: rounded }]);
    expect(isDoubted([A, rounded])).toBe(false);
    expect(isDoubted([A, rounded, rounded])).toBe(true);
    expect(isDoubted([...many, rounded, rounded])).toBe(false);
  });
});
