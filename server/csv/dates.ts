import { isCalendarDate } from '../input/rules.ts';
import { cellError } from './file-error.ts';
import type { Row } from './rows.ts';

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

// A local time says nothing about the day. One with a zone may, unless it is midnight there.
const LOCAL_TIME = /[t ]\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?$/;
const ZONED_MIDNIGHT = /[t ]00:00(:00(\.0+)?)? ?(z|utc|[+-]\d\d(:?\d\d)?)$/;

const MONTH = String.raw`(?<month>\d\d?|[a-z]{3,})`;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?`;
const YEAR = String.raw`(?<year>\d{4})`;
const GAP = '[-/., ]+';

const SPELLINGS = [
  `${YEAR}${GAP}${MONTH}${GAP}${DAY}`,
  `${DAY}${GAP}${MONTH}${GAP}${YEAR}`,
  `${MONTH}${GAP}${DAY}${GAP}${YEAR}`,
  `${YEAR}年${MONTH}月${DAY}日`,
  String.raw`${YEAR}(?<month>\d\d)(?<day>\d\d)`,
].map((spelling) => new RegExp(`^${spelling}$`));

/** Every day that the text can mean. */
function readings(text: string): string[] {
  const plain = text.normalize('NFKC').toLowerCase().replaceAll(/\s+/g, ' ');
  const withoutTime = plain.replace(ZONED_MIDNIGHT, '').replace(LOCAL_TIME, '');
  const dates = SPELLINGS.flatMap((spelling) => {
    const { year, month, day } = spelling.exec(withoutTime)?.groups ?? {};
    if (!year || !month || !day) return [];
    const number = Number(month) || MONTHS.findIndex((name) => name.startsWith(month)) + 1;
    return `${year}-${String(number).padStart(2, '0')}-${day.padStart(2, '0')}`;
  });
  return [...new Set(dates.filter(isCalendarDate))];
}

/** A cell as YYYY-MM-DD. One that can mean two days is refused, never guessed. */
export function readDate<Column extends string>(row: Row<Column>, column: Column): string {
  const text = row.cells[column];
  if (isCalendarDate(text)) return text;
  const [date, other] = readings(text);
  if (date && !other) return date;
  const cause = other
    ? `is ambiguous, as it may mean ${date} or ${other}`
    : 'is not a day that exists, with a four-digit year and no time zone';
  throw cellError(row.line, column, text, `${cause}: write dates as YYYY-MM-DD`);
}
