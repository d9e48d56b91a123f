// A spreadsheet takes 1-2 or MAR1 for a date, and keeps only its numbers, in an order of its own.
import { MONTH_NAME, monthNumber } from '../csv/date-spellings.ts';

const MONTH = `(?<name>${MONTH_NAME})`;
const DAY_FIRST = new RegExp(
  `^(?<day>\\d\\d?)[-./ ]{0,2}${MONTH}(?:[-./ ](?<year>\\d{2,4}))?$`,
  'i',
);
const MONTH_FIRST = new RegExp(
  `^${MONTH}[-./ ]?(?<day>\\d{1,4})(?:(?:, |[-./ ])(?<year>\\d{2,4}))?$`,
  'i',
);
/** As spreadsheets write a month's name. MAR-01 and May 1 are also what people call things. */
const PRINTED = /^(?:\d\d?(?:-|\. )[A-Z]?[a-z]{2,3}(?:-\d\d|-\d{4})?|[A-Z][a-z]{2}-\d\d)$/;
const CHINESE = /^(?:(?<year>\d{2,4})年)?(?<month>\d\d?)月(?:(?<day>\d\d?)日)?$/;
const NUMBERS = /^(\d{1,4})([-/.])(\d{1,4})(?:\2(\d{1,4}))?$/;
const MIDNIGHT = /[ T](?:0?0:00|12:00(?=(?::00)? AM))(?::00(?:\.0+)?)?(?:Z| AM)?$/;
const YEAR = /^(?:19|20)\d\d$/;
/** The days since 1900 of this century, which a date cell shows once its format is cleared. */
const SERIAL = /^[3-7]\d{4}$/;
const SERIAL_EPOCH_MS = Date.UTC(1899, 11, 30);
const DAY_MS = 86_400_000;

interface Day {
  month: number;
  day?: string | number | undefined;
  year?: string | number | undefined;
}

function traceOf(...numbers: (string | number)[]): string {
  return numbers
    .map((number) => Number(number) % 100)
    .sort((a, b) => a - b)
    .join();
}

function withNamedMonth(text: string): Day | undefined {
  const { name, day, year } = (DAY_FIRST.exec(text) ?? MONTH_FIRST.exec(text))?.groups ?? {};
  if (!name) return undefined;
  return { month: monthNumber(name.toLowerCase()), day, year };
}

/** With no day, 5-2031 becomes the first of its month. */
function tracesOf({ month, day, year }: Day): string[] {
  const seconds = [day, Number(day ?? 1) === 1 ? year : undefined].filter(
    (one) => one !== undefined,
  );
  return [
    ...(day === undefined || year === undefined ? [] : [traceOf(month, day, year)]),
    ...seconds.flatMap((other) => [traceOf(month, other), `${month}:${traceOf(other)}`]),
  ];
}

/** What is left of a stored id once it is a date. Undefined if no spreadsheet would make it one. */
export function traceAsDate(id: string): string | undefined {
  const [, first, , second, third] = NUMBERS.exec(id) ?? [];
  if (first && second) return third ? traceOf(first, second, third) : traceOf(first, second);
  const { month, day, year } = withNamedMonth(id) ?? {};
  if (!month || !day) return undefined;
  return year ? traceOf(month, day, year) : `${month}:${traceOf(day)}`;
}

type Reading = { isEvident: boolean; traces: string[] };

function inNumbers(text: string): Reading | undefined {
  const [, first = '', separator, second = '', third] = NUMBERS.exec(text) ?? [];
  if (!third) return undefined;
  const [year, a, b] = YEAR.test(first) ? [first, second, third] : [third, first, second];
  const isEvident = YEAR.test(year);
  // 1-2-31 is more often a building, a floor and a room.
  if (!isEvident && (separator === '-' || year.length !== 2)) return undefined;
  const traces = [
    [a, b],
    [b, a],
  ].flatMap(([month, day]) => {
    const isDate =
      Number(month) >= 1 && Number(month) <= 12 && Number(day) >= 1 && Number(day) <= 31;
    return isDate ? tracesOf({ month: Number(month), day, year }) : [];
  });
  return traces.length > 0 ? { isEvident, traces } : undefined;
}

/** For a cell that may be a date: whether it surely is one, and the traces of what it may have been. */
export function readAsDate(cell: string): Reading | undefined {
  const text = cell.replace(MIDNIGHT, '');
  const named = withNamedMonth(text);
  if (named) return { isEvident: PRINTED.test(text), traces: tracesOf(named) };
  const { month, day, year } = CHINESE.exec(text)?.groups ?? {};
  if (month && (day ?? year)) {
    return { isEvident: true, traces: tracesOf({ month: Number(month), day, year }) };
  }
  if (!SERIAL.test(text)) return inNumbers(text);
  const date = new Date(SERIAL_EPOCH_MS + Number(text) * DAY_MS);
  const parts = {
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    year: date.getUTCFullYear(),
  };
  return { isEvident: false, traces: tracesOf(parts) };
}
