import { z } from 'zod';
import { normalize } from '../../core/input-rules.ts';
import { GROUPED } from '../ids/damage.ts';
import { keyword } from './column-names.ts';
import { cellError } from './file-error.ts';
import type { Row } from './rows.ts';
import { yearProblem } from './years.ts';

const ZONED_TIME = z.iso.datetime({ offset: true });
// No lookbehind, which would walk back through a long run of digits from each of them.
const CLOCK_AND_OFFSET = /(:\d\d(?:\.\d+)?) ?([+-]\d\d):?(\d\d)?$/;

const DIGITS = /^\d+$/;
const PLAIN_NUMBER = /^(\d+)(?:[.,]0+)?$/;
const SCIENTIFIC = /^(\d{1,20})(?:[.,](\d{1,20}))?E([+-]?\d{1,3})$/i;
// From here on a spreadsheet writes an exponent of its own accord, and drops digits.
const FIRST_ROUNDED = 1e11;

/** Undefined unless it is exactly whole. The digits decide, as a float would round a fraction away. */
function fromScientific(text: string): number | undefined {
  const [, whole, fraction = '', exponent] = SCIENTIFIC.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const decimals = (whole + fraction).slice(Math.max(0, whole.length + Number(exponent)));
  const number = Number(text.replace(',', '.'));
  return /^0*$/.test(decimals) && number < FIRST_ROUNDED ? number : undefined;
}

function spelledNumber<Column extends string>(
  { line, cells, kinds }: Row<Column>,
  column: Column,
): number | undefined {
  const text = cells[column];
  // A workbook's number has no groups: its 1.125 is not 1125.
  const isFraction = kinds?.[column] && kinds[column] !== 'text' && text.includes('.');
  const plain = isFraction ? '' : normalize(text);
  const [number = fromScientific(plain), other] = [PLAIN_NUMBER, GROUPED].flatMap((spelling) => {
    const digits = spelling.exec(plain)?.[1];
    return digits ? Number(digits.replaceAll(/\D/g, '')) : [];
  });
  if (other !== undefined) {
    const cause = `is ambiguous, as it may mean ${number} or ${other}: write it in digits alone`;
    throw cellError(line, column, text, cause);
  }
  return number;
}

/**
 * Reads a cell as an integer: 12, 12.00, 1.2E+01 or 1,200. It refuses 1,000, which is one where decimals
 * follow a comma.
 */
export function readWholeNumber<Column extends string>(
  row: Row<Column>,
  column: Column,
  min: number,
  max: number = 2 ** 31 - 1,
): number {
  const text = row.cells[column];
  const number = DIGITS.test(text) ? Number(text) : spelledNumber(row, column);
  if (number !== undefined && number >= min && number <= max) return number;
  throw cellError(row.line, column, text, `must be a whole number from ${min} to ${max}`);
}

/** Makes a reader of one of these values, by its own name or another, in any letter case. */
export function choiceOf<Value extends string>(
  values: Record<Value, readonly string[]>,
): <Column extends string>(row: Row<Column>, column: Column) => Value {
  const names = Object.keys(values) as Value[];
  const byKeyword = new Map(
    names.flatMap((value) => [value, ...values[value]].map((name) => [keyword(name), value])),
  );
  return ({ line, cells }, column) => {
    const value = byKeyword.get(keyword(cells[column]));
    if (value) return value;
    throw cellError(line, column, cells[column], `must be one of ${names.join(', ')}`);
  };
}

/**
 * Reads a cell as an instant in ISO form. Without a zone it could be hours off, so that is refused.
 */
export function readTime<Column extends string>(
  { line, cells, kinds }: Row<Column>,
  column: Column,
): string {
  // PostgreSQL writes 2031-05-01 12:00:00+08.
  const iso = cells[column]
    .toUpperCase()
    .replace(' ', 'T')
    .replace(/ ?(Z|UTC)$/, 'Z')
    .replace(CLOCK_AND_OFFSET, (_, clock: string, hours: string, minutes = '00') => {
      return `${clock}${hours}:${minutes}`;
    });
  const time = ZONED_TIME.safeParse(iso).success ? new Date(iso).toISOString() : '';
  // Databases write the last day that they have for "never".
  const isNever = time !== '' && iso.startsWith('9999-12-31');
  const wrongYear = /^\d{3,6}-\d\d-/.test(iso) && !isNever && yearProblem(iso);
  if (wrongYear) throw cellError(line, column, cells[column], wrongYear);
  if (/^[1-9]/.test(time)) return time;
  const cause =
    kinds?.[column] === 'date'
      ? "is a spreadsheet's date, which has no time zone: format the column as text, and write times such as 2031-05-01T12:00:00+08:00"
      : 'must be a time with its zone, such as 2031-05-01T12:00:00+08:00';
  throw cellError(line, column, cells[column], cause);
}
