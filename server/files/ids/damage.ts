// What a spreadsheet does to an id beyond repair, and how to find the id that it was.
import { readAsDate, traceAsDate } from './date-traces.ts';

export type DamageKind =
  'error' | 'scientific' | 'rounded' | 'grouped' | 'date' | 'lost' | 'number';

export interface Damage {
  kind: DamageKind;
  /**
   * `certain`: nobody chooses such an id. `evident`: few do. `possible`: many do, so it is damage
   * only beside an id that it may have been.
   */
  certainty: 'certain' | 'evident' | 'possible';
  /** The ways to find that id, the best first. */
  searches: Search[];
}

/** A sound id matches if `traceOf` gives one of the `traces`. Searches of one `name` share that function. */
export interface Search {
  name: string;
  traceOf: (id: string) => string | undefined;
  traces: string[];
}

export const FORMULA_ERROR: RegExp = /^#(N\/A|[A-Z/0]+[!?]|#{2,})$/;
export const SCIENTIFIC: RegExp = /^\d+([.,]\d+E\+?|E\+)\d+$/i;

const KEPT_DIGITS = 15;
const MAX_PRINTED_DIGITS = 17;
// Of true ids with this many digits, one in a thousand ends in the zeros that rounding leaves.
const EVIDENT_LENGTH = 18;
const LONG_NUMBER = /^[1-9]\d{15,}$/;
export const GROUPED: RegExp = /^([1-9]\d{0,2}([.,'’ ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,]0+)?$/;
const NUMERIC = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:E[+-]?\d+)?$/i;
/** Leading zeros and a final point are left to the rule of similar ids. */
const WHOLE = /^\d+(?:\.0*)?$/;
/** The last is what U+FFFD becomes in GBK. */
const LOST = /\?\?|^\?$|\ufffd|锟斤拷/;

function digitsOf(id: string): string | undefined {
  return /^\d+$/.test(id) ? id.replace(/^0+/, '') : undefined;
}

function toPrecision(digits: number, number: string): Search {
  return {
    name: `${digits} digits`,
    // A code such as 12E3 is a number to a spreadsheet too.
    traceOf: (id) => (/^\d+(?:E\d+)?$/i.test(id) ? Number(id).toPrecision(digits) : undefined),
    traces: [Number(number).toPrecision(digits)],
  };
}

/** Some spreadsheets cut the digits off, and others round them. */
function afterKeptDigits(number: string): Search[] {
  const cut = (digits: string): string => digits.slice(0, KEPT_DIGITS).padEnd(digits.length, '0');
  const traceOf = (id: string): string => cut(digitsOf(id) ?? '');
  return [{ name: 'cut', traceOf, traces: [number] }, toPrecision(KEPT_DIGITS, number)];
}

function scientific(text: string): Damage | undefined {
  if (!SCIENTIFIC.test(text)) return undefined;
  const number = text.replace(',', '.');
  const digits = Math.min(number.replaceAll(/\.|E.*/gi, '').length, MAX_PRINTED_DIGITS);
  const whole = Number(number) < 1e21 ? BigInt(Math.round(Number(number))).toString() : '';
  const kept =
    digits === KEPT_DIGITS && whole
      ? number.replaceAll(/\.|E.*/gi, '').padEnd(whole.length, '0')
      : '';
  const searches = [toPrecision(digits, number), ...(kept ? afterKeptDigits(kept) : [])];
  return { kind: 'scientific', certainty: 'certain', searches };
}

function rounded(text: string): Damage | undefined {
  if (!LONG_NUMBER.test(text)) return undefined;
  if (/^0+$/.test(text.slice(KEPT_DIGITS))) {
    const certainty = text.length >= EVIDENT_LENGTH ? 'evident' : 'possible';
    return { kind: 'rounded', certainty, searches: afterKeptDigits(text) };
  }
  // A program prints a floating-point number exactly, or in as few digits as will do.
  const number = Number(text);
  if (String(number) !== text && number.toFixed(0) !== text) return undefined;
  return {
    kind: 'rounded',
    certainty: 'possible',
    searches: [toPrecision(MAX_PRINTED_DIGITS, text)],
  };
}

function grouped(text: string): Damage | undefined {
  const [, groups, separator] = GROUPED.exec(text) ?? [];
  if (!groups || !separator) return undefined;
  const digits = groups.replaceAll(separator, '');
  // 1.101 and 101 102 are also names of rooms.
  const isEvident = !'. '.includes(separator) || digits.length > 6;
  const whole: Search = { name: 'digits', traceOf: digitsOf, traces: [digits] };
  return {
    kind: 'grouped',
    certainty: isEvident ? 'evident' : 'possible',
    searches: [whole, ...(rounded(digits)?.searches ?? [])],
  };
}

function date(text: string): Damage | undefined {
  const reading = readAsDate(text);
  if (!reading) return undefined;
  return {
    kind: 'date',
    certainty: reading.isEvident ? 'evident' : 'possible',
    searches: [{ name: 'date', traceOf: traceAsDate, traces: reading.traces }],
  };
}

/** A character that the encoding lacks becomes one question mark, or one for each of its bytes. */
function lost(text: string): Damage | undefined {
  const isCertain = LOST.test(text);
  if (!isCertain && !text.includes('?')) return undefined;
  const searches = [/[^ -~]/gu, /(?:[^ -~]|\?)+/gu].map((gone): Search => {
    const traceOf = (id: string): string | undefined =>
      /[^ -~]/.test(id) ? id.replaceAll(gone, '?') : undefined;
    return { name: gone.source, traceOf, traces: [text.replaceAll(gone, '?')] };
  });
  return { kind: 'lost', certainty: isCertain ? 'certain' : 'possible', searches };
}

/** Undefined for a text that no spreadsheet has made. */
export function damageOf(text: string): Damage | undefined {
  if (FORMULA_ERROR.test(text)) return { kind: 'error', certainty: 'certain', searches: [] };
  return lost(text) ?? scientific(text) ?? rounded(text) ?? grouped(text) ?? date(text);
}

function traceAsNumber(id: string): string | undefined {
  return NUMERIC.test(id) && !WHOLE.test(id) ? String(Number(id)) : undefined;
}

/** Whatever else it may be, a plain number may be what is left of 1.10, 12E3 or +101. */
export function numberDamageOf(text: string): Damage | undefined {
  if (!NUMERIC.test(text)) return undefined;
  const searches = [{ name: 'number', traceOf: traceAsNumber, traces: [text] }];
  return { kind: 'number', certainty: 'possible', searches };
}

const AS_TEXT = 'format the column as text, and take the ids from their source again';

const WORDS: Record<DamageKind, [cause: string, advice: string]> = {
  error: ["is a spreadsheet's error", 'mend the cell, and save again'],
  scientific: [
    'is a number that a spreadsheet has rounded into scientific notation, and its digits are lost',
    AS_TEXT,
  ],
  rounded: ['is a number that a spreadsheet has rounded, and its last digits are lost', AS_TEXT],
  grouped: ['is a number that a spreadsheet has grouped in thousands', AS_TEXT],
  date: ['is a date that a spreadsheet has made of an id', AS_TEXT],
  number: ['is a number that a spreadsheet has made of an id', AS_TEXT],
  lost: [
    'has characters that were lost in saving',
    'take the ids from their source again, and save the file as UTF-8 or as a workbook',
  ],
};

/** The cause for a `cellError`. `was` names the ids that it may have been. */
export function damageInWords(kind: DamageKind, was = ''): string {
  const [cause, advice] = WORDS[kind];
  return `${cause}${was && `; it was probably ${was}`}: ${advice}`;
}
