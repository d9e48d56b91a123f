// Amounts of data as people write them. Each unit is 1,024 of the one before, as carriers count.
import { normalize } from '../../../server/index.ts';

const UNITS = ['B', 'KB', 'MB', 'GB', 'TB'] as const;
export type SizeUnit = (typeof UNITS)[number];

const SIZE = /^(\d(?:[\d.,'’ ]{0,30}\d)?) ?(?:([kmgt])(?:i?b)?|(b|bytes?|字节)|(兆))?$/i;
const SCIENTIFIC = /^\d(?:[.,]\d+)?E[+-]?\d\d?$/i;
const DECIMAL = /^\d+(?:[.,]\d+)?$/;
const GROUPED = /^([1-9]\d{0,2}([.,'’ ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/;

/** A problem continues a sentence that begins with the text. `unit` is the column's, if it has one. */
export function readSize(text: string, unit?: SizeUnit): { bytes: number } | { problem: string } {
  // In bytes, a spreadsheet's 1.07374E+11 has lost digits.
  if (unit && unit !== 'B' && SCIENTIFIC.test(text)) {
    return { bytes: Math.round(Number(text.replace(',', '.')) * 1024 ** UNITS.indexOf(unit)) };
  }
  const [, amount = '', prefix, inBytes, inMegabytes] = SIZE.exec(normalize(text)) ?? [];
  const [, groups, separator, fraction = '0'] = GROUPED.exec(amount) ?? [];
  const isDecimal = DECIMAL.test(amount);
  if (!groups && !isDecimal)
    return { problem: 'must be an amount of data, such as 500 MB or 1.5 GB' };
  const named = prefix ? `${prefix.toUpperCase()}B` : inBytes ? 'B' : inMegabytes ? 'MB' : unit;
  if (!named) {
    return { problem: 'has no unit: write one, as in 500 MB, or name the column allowance (MB)' };
  }
  // Nobody means a part of a byte, nor a thousandth of a megabyte by 1,024 MB.
  const isGrouped = named === 'B' || (separator === ',' && (named === 'KB' || named === 'MB'));
  const grouped = Number(`${groups?.replaceAll(/\D/g, '')}.${fraction}`);
  const decimal = Number(amount.replace(',', '.'));
  if (groups && isDecimal && !isGrouped) {
    return {
      problem: `may mean ${decimal} or ${grouped} ${named}: write it in digits alone, in a unit that fits`,
    };
  }
  return {
    bytes: Math.round((groups ? grouped : decimal) * 1024 ** UNITS.indexOf(named as SizeUnit)),
  };
}

/** Exact, and with its unit, so that no spreadsheet takes it for a number to round. */
export function writeSize(bytes: number): string {
  const power = UNITS.findLastIndex((_, index) => bytes % 1024 ** index === 0);
  return `${bytes / 1024 ** power} ${UNITS[power]}`;
}
