// The calendar's optional columns.
import {
  asOneLine,
  cellError,
  type Row,
  readWholeNumber,
  trimmedLine,
  WEEKDAYS,
  type Weekday,
} from '../../../server/index.ts';
import { MAX_STAY_NIGHTS, MAX_TOTAL } from '../inputs.ts';
import { hasWeekday } from '../restrict-inputs.ts';
import { type Restrictions, UNRESTRICTED } from '../restrictions.ts';

// Names such as "status" and "remark" are left out: ordinary files have them, and mean other things.
export const RESTRICTION_COLUMNS = {
  closed: [
    'is_closed',
    'stop_sell',
    'stop_sale',
    'stop_sales',
    '关房',
    '是否关房',
    '停售',
    '是否停售',
  ],
  out_of_order: [
    'out_of_order_rooms',
    'rooms_out_of_order',
    'ooo',
    '维修房',
    '维修房数',
    '停用房',
    '停用房数',
  ],
  overbooking: ['overbooking_limit', 'overbook', '允许超售', '超售上限', '可超售', '超售', '超订'],
  min_nights: [
    'minimum_nights',
    'min_stay',
    'minimum_stay',
    'min_los',
    'mlos',
    '最少连住晚数',
    '最少连住',
    '最少晚数',
    '最少入住晚数',
    '最少入住天数',
  ],
  closed_to_arrival: ['cta', 'no_arrival', '禁止入住', '不可入住', '禁止抵店'],
  closed_to_departure: ['ctd', 'no_departure', '禁止离店', '不可离店'],
  reason: ['restriction_reason', '限制原因', '维修原因', '停用原因', '关房原因', '原因'],
  weekdays: ['days_of_week', 'days_of_the_week', '适用星期', '星期'],
};
type Column = keyof typeof RESTRICTION_COLUMNS;

/** The columns that restrict a night, each with its name in the API. */
export const RULES = {
  closed: 'closed',
  out_of_order: 'outOfOrder',
  overbooking: 'overbooking',
  min_nights: 'minNights',
  closed_to_arrival: 'closedToArrival',
  closed_to_departure: 'closedToDeparture',
} as const satisfies Partial<Record<Column, keyof Restrictions>>;
export type Rule = keyof typeof RULES;
export const RULE_COLUMNS = Object.keys(RULES) as Rule[];

const MAX_REASON_LENGTH = 256;
const REASON = trimmedLine(MAX_REASON_LENGTH);

// An x is neither: it is a tick in some countries, and "no" in others.
const YES = /^(y|yes|t|true|1(\.0+)?|closed?|[✓✔√]|是|真|关|关闭|关房|停售|禁止)$/;
const NO = /^(n|no|f|false|0(\.0+)?|open|否|假|开|开放|开房|可售|允许)$/;

const DAY_NAMES = [
  /^(mo|mon|monday|一)$/,
  /^(tu|tues?|tuesday|二)$/,
  /^(we|wed|wednesday|三)$/,
  /^(th|thu|thurs?|thursday|四)$/,
  /^(fr|fri|friday|五)$/,
  /^(sa|sat|saturday|六)$/,
  /^(su|sun|sunday|日|天)$/,
];
const EVERY_DAY = /^(all|daily|every ?day|每天|每日|全部)$/;
const MAX_WEEKDAYS_LENGTH = 100;

function plain(text: string): string {
  return text.normalize('NFKC').toLowerCase();
}

function readRule(row: Row<Column>, column: Rule): boolean | number {
  if (column === 'min_nights') return Math.max(readWholeNumber(row, column, 0, MAX_STAY_NIGHTS), 1);
  if (column === 'out_of_order' || column === 'overbooking')
    return readWholeNumber(row, column, 0, MAX_TOTAL);
  const text = plain(row.cells[column]);
  if (YES.test(text) || NO.test(text)) return YES.test(text);
  throw cellError(row.line, column, row.cells[column], 'must be yes or no, or closed or open');
}

function readReason({ line, cells }: Row<Column>): string {
  // A cell may have several lines. One that is too long is left so, to be refused.
  const text = /[\r\n]/.test(cells.reason)
    ? asOneLine(cells.reason, MAX_REASON_LENGTH + 1)
    : cells.reason;
  const { data, error } = REASON.safeParse(text);
  if (error) throw cellError(line, 'reason', cells.reason, error.issues[0]?.message ?? '');
  return data;
}

/** By column. Undefined for a row that has none, whose reason is then no restriction's. */
export function readRestrictions(row: Row<Column>, mayRestrict: boolean): object | undefined {
  let values: Partial<Record<Column, boolean | number | string>> | undefined;
  for (const column of RULE_COLUMNS) {
    if (row.cells[column] === '') continue;
    const value = readRule(row, column);
    if (!mayRestrict && value !== UNRESTRICTED[RULES[column]]) {
      const cause = 'cannot be added: import restrictions with the mode SET';
      throw cellError(row.line, column, row.cells[column], cause);
    }
    (values ??= {})[column] = value;
  }
  if (values && row.cells.reason !== '') values.reason = readReason(row);
  return values;
}

/**
 * The days that a text such as "Fri Sat", "Mon-Thu" or "周五、周六" names. Digits are not read, as
 * some weeks begin on Sunday, and nor is "weekend", as a hotel's may be Friday and Saturday.
 */
export function weekdaysIn(text: string): Weekday[] | undefined {
  if (text.length > MAX_WEEKDAYS_LENGTH) return undefined;
  if (EVERY_DAY.test(plain(text))) return [...WEEKDAYS];
  const parts = plain(text)
    .replaceAll(/星期|礼拜|周|\./g, ' ')
    .replaceAll(/[一二三四五六日天]/g, ' $& ')
    .replaceAll(/\s*(\p{Dash}|~|至|到|\bto\b)\s*/gu, '-')
    .split(/[\s,;/|、&+和]+/)
    .filter((part) => part !== '' && part !== 'and');
  const days = new Set<number>();
  for (const part of parts) {
    const ends = part.split('-').map((name) => DAY_NAMES.findIndex((day) => day.test(name)));
    const [first = -1, last = first] = ends;
    if (first < 0 || last < 0 || ends.length > 2) return undefined;
    for (let step = 0; step <= (last - first + 7) % 7; step++) days.add((first + step) % 7);
  }
  return days.size > 0 ? WEEKDAYS.filter((_, index) => days.has(index)) : undefined;
}

/** A bit for each day, with Monday the lowest. */
export function readWeekdays(
  { line, cells }: Row<Column>,
  { first, last }: { first: string; last: string },
): number {
  const days = weekdaysIn(cells.weekdays);
  if (days && hasWeekday({ from: first, to: last }, days))
    return days.reduce((bits, day) => bits | (1 << WEEKDAYS.indexOf(day)), 0);
  const cause = days
    ? 'must have a day on which one of these nights falls'
    : 'must name days of the week, such as Fri Sat, Mon-Thu or 周五、周六';
  throw cellError(line, 'weekdays', cells.weekdays, cause);
}
