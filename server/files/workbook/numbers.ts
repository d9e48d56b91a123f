// A workbook keeps dates, percentages and 007 as plain numbers. Only the cell's format tells them apart.
import { isDateFormat, serialToDate } from 'hucre';
import type { CellKind } from '../csv/cell-kinds.ts';

const EXACT_DIGITS = 15;
/** 1 January 10000. */
const END_OF_DATES = 2_958_466;
const DAY_SECONDS = 86_400;
/** Excel's own limit. */
const MAX_CODE_LENGTH = 255;
/** Those of the formats without a code in the file that are neither plain nor dates. */
const BUILT_IN: Record<number, string> = { 9: '0%', 10: '0.00%', 12: '# ?/?', 13: '# ??/??' };
/** Colours, conditions, locales and alignment. */
const LOOKS = /\[[^\]]*\]|[_*].|\\ /g;
const LITERALS = /"[^"]*"|\\./g;
const PLAIN = /^[#?, ]*0?(\.[0#?]*)?(E[+-]0+)?$/i;

export interface Cell {
  text: string;
  kind?: CellKind;
}

export type NumberFormat =
  | { shows: 'general' | 'plain' | 'date' | 'percent' | 'other' }
  | { shows: 'zeros'; digits: number };

export const GENERAL: NumberFormat = { shows: 'general' };

export function numberFormat(id: number, ownCode?: string): NumberFormat {
  const code = ownCode?.slice(0, MAX_CODE_LENGTH) ?? BUILT_IN[id];
  if (isDateFormat(code ?? String(id))) return { shows: 'date' };
  if (code === undefined) return id === 0 || id === 49 ? GENERAL : { shows: 'plain' };
  const [positive = ''] = code.replaceAll(LOOKS, '').split(';');
  const form = positive.trim();
  if (/^(general|@|)$/i.test(form)) return GENERAL;
  if (/^00+$/.test(form)) return { shows: 'zeros', digits: form.length };
  if (form.replaceAll(LITERALS, '').includes('%')) return { shows: 'percent' };
  return { shows: PLAIN.test(form) ? 'plain' : 'other' };
}

/** In no zone, as a spreadsheet has none. To the second, as sums of days fall just short of midnight. */
function dateText(serial: number, is1904: boolean): string {
  const date = serialToDate(Math.round(serial * DAY_SECONDS) / DAY_SECONDS, is1904);
  const [day = '', time = ''] = date.toISOString().split(/[T.]/);
  if (serial < 1) return time;
  return time === '00:00:00' ? day : `${day} ${time}`;
}

/** As a spreadsheet shows it, for which 0.1 × 3 × 10 is 3. */
function rounded(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(EXACT_DIGITS));
}

export function numberCell(stored: number, format: NumberFormat, is1904: boolean): Cell {
  if (format.shows === 'date' && stored >= 0 && stored < END_OF_DATES) {
    return { text: dateText(stored, is1904), kind: 'date' };
  }
  const value = rounded(stored);
  // No reader takes this spelling for an id or a count.
  if (Math.abs(value) >= 10 ** EXACT_DIGITS) return { text: value.toExponential().toUpperCase() };
  if (format.shows === 'percent') return { text: `${rounded(value * 100)}%` };
  const text = String(value);
  if (!Number.isInteger(value)) {
    return { text, kind: format.shows === 'general' ? 'fraction' : 'formatted' };
  }
  if (format.shows === 'zeros' && value >= 0) return { text: text.padStart(format.digits, '0') };
  return format.shows === 'other' ? { text, kind: 'formatted' } : { text };
}
