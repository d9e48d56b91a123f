// How people write a day.
import { isCalendarDate, normalize } from '../../core/input-rules.ts';

/** Settles dates such as 03/04/2031: day first, or month first. */
export const DATE_ORDERS = ['DMY', 'MDY'] as const;
/** Whether the day or the month comes first, in a date such as 01/02/2031. */
export type DateOrder = (typeof DATE_ORDERS)[number];

/** One day that a text can mean. */
export interface Reading {
  /** Its year may have too few or too many digits. */
  date: string;
  /** Undefined where the year comes first or the month is spelt out. */
  order: DateOrder | undefined;
  /** False if the text also names a day of the week, and it is another. */
  fitsWeekday: boolean;
}

const MAX_DATE_LENGTH = 100;
const MONTHS = [
  'january',
  'february',
  'march',
  'april',
  'may',
  'june',
  'july',
  'august',
  'september',
  'october',
  'november',
  'december',
];
const WEEKDAYS = [
  ['su(?:n|nday)?', '[日天]'],
  ['mo(?:n|nday)?', '一'],
  ['tu(?:es?|esday)?', '二'],
  ['we(?:ds?|dnesday)?', '三'],
  ['th(?:u|urs?|ursday)?', '四'],
  ['fr(?:i|iday)?', '五'],
  ['sa(?:t|turday)?', '六'],
].map(([english, chinese]) => {
  // The "th" of 4th is no Thursday.
  const name = String.raw`(?<![a-z\d])${english}(?![a-z])\.?|(?:周|週|星期|礼拜)${chinese}`;
  return new RegExp(String.raw`\((?:${name}|${chinese})\)|^${chinese}$|${name}`);
});

// A local time says nothing about the day. One with a zone may, unless it is midnight there.
const LOCAL_TIME = /[t ]\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?$/;
const ZONED_MIDNIGHT = /[t ]00:00(:00(\.0+)?)? ?(z|utc|gmt|[+-]\d\d(:?\d\d)?)$/;

const MONTH = String.raw`(?<month>\d\d?|[a-z]{3,})`;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?`;
// Wider than a year is, so that a slip of the finger can be named as that.
const YEAR = String.raw`(?<year>\d{3,6})`;
const GAP = '[-/., ]+';

const SPELLINGS = (
  [
    [`${YEAR}${GAP}${MONTH}${GAP}${DAY}`],
    [`${DAY}${GAP}${MONTH}${GAP}${YEAR}`, 'DMY'],
    [`${MONTH}${GAP}${DAY}${GAP}${YEAR}`, 'MDY'],
    [`${YEAR} ?年 ?${MONTH} ?月 ?${DAY} ?[日号]?`],
    [String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)`],
    [String.raw`(?<day>\d\d?)(?<month>[a-z]{3})(?<year>\d{4})`],
  ] satisfies [string, DateOrder?][]
).map(([form, order]) => ({ pattern: new RegExp(`^${form}$`), order }));

/** A pattern for the name of a month, in lower case. */
export const MONTH_NAME: string = `(?:${MONTHS.map((name) => `${name}|${name.slice(0, 3)}`).join('|')}|sept)`;
const WITHOUT_YEAR = new RegExp(
  String.raw`^(?:(?:\d\d?|${MONTH_NAME})(?:${GAP}| ?月 ?))?${DAY}(?: ?[日号]|\.|${GAP}${MONTH_NAME})?$`,
);
const PART_OF_DATE = new RegExp(
  String.raw`^\d+$|\d[-/.]\d|\d ?[年月日号]|\d[-/., ]*${MONTH_NAME}\b|\b${MONTH_NAME}[-/., ]*\d|\d${MONTH_NAME}\d`,
);

/** From 1, for a name in lower case or its beginning. 0 for any other text. */
export function monthNumber(name: string): number {
  return MONTHS.findIndex((month) => month.startsWith(name)) + 1;
}

/** `weekday` counts from Sunday, and is -1 where the text names none. */
function split(text: string): { rest: string; weekday: number } {
  const plain = normalize(text)
    .toLowerCase()
    .replaceAll(/^'|\p{Cf}/gu, '')
    .replaceAll(/\s+/g, ' ')
    .trim();
  if (plain.length > MAX_DATE_LENGTH) return { rest: '', weekday: -1 };
  const weekday = WEEKDAYS.findIndex((name) => name.test(plain));
  const name = WEEKDAYS[weekday];
  const day = name ? plain.replace(name, '').replaceAll(/^[ ,/-]+|[ ,/-]+$/g, '') : plain;
  return { rest: day.replace(ZONED_MIDNIGHT, '').replace(LOCAL_TIME, '').trim(), weekday };
}

/** Every day that the text can mean. 05/05/2031 has two readings, of the same day. */
export function readingsOf(text: string): Reading[] {
  const { rest, weekday } = split(text);
  return SPELLINGS.flatMap(({ pattern, order }) => {
    const { year, month, day } = pattern.exec(rest)?.groups ?? {};
    if (!year || !month || !day) return [];
    const number = Number(month) || monthNumber(month);
    const inYear = `-${String(number).padStart(2, '0')}-${day.padStart(2, '0')}`;
    if (!isCalendarDate((year.length === 4 ? year : '2000') + inYear)) return [];
    const date = year + inYear;
    const fitsWeekday = weekday < 0 || new Date(date).getUTCDay() === weekday;
    return { date, order: Number(month) ? order : undefined, fitsWeekday };
  });
}

/** Such as 5/1, 1 May, 5月1日, or the 1 of a sheet for one month. */
export function lacksYear(text: string): boolean {
  return WITHOUT_YEAR.test(split(text).rest);
}

/** Whether it was meant as a date, even if it is none that can be read. */
export function looksLikeDate(text: string): boolean {
  return PART_OF_DATE.test(split(text).rest) || lacksYear(text);
}

export function isWeekday(text: string): boolean {
  const { rest, weekday } = split(text);
  return weekday >= 0 && rest === '';
}
