// The sums that people add below and beside a table.
import { normalize } from '../../core/input-rules.ts';
import { withoutUnits } from './column-names.ts';
import type { Header, Layout } from './layout.ts';

const MAX_LABEL_LENGTH = 300;
const ENGLISH = '(?:grand|sub)?[ _-]?totals?|sum|summe|gesamt';
const CHINESE = '[合总總小共累][计計]|汇总|匯總|总和|总数|总合计';
const WORD = new RegExp(`^(?:${ENGLISH}|${CHINESE}) ?:?$`, 'i');
/** Also "h1 Total", which a spreadsheet's subtotals write, and "合计：25张". */
const LABEL = new RegExp(
  String.raw`^(?:${ENGLISH})\b|\b(?:${ENGLISH}) ?:?$|${CHINESE}|^共 ?\d+ ?[条张行个间]`,
  'i',
);
const SUM_COLUMN = new RegExp(`(?<![a-z])(?:${ENGLISH})(?![a-z])|${CHINESE}|[总總]`, 'i');
const BLANK = /^[\s\p{Dash}]*$/u;
const FIGURE = /^[-+]?\d[\d.,'’\s]*(?:E\+?\d+|[间张个条])?$|^=/i;

function says(pattern: RegExp, cell = ''): boolean {
  return cell.length <= MAX_LABEL_LENGTH && pattern.test(normalize(cell).trim());
}

/** Beside a column for each date, such a column may be their sum, whatever else it could be. */
export function isSumColumn(name: string): boolean {
  return says(SUM_COLUMN, name);
}

/** Such as Subtotal, "Total rooms", 合计(间), or "h1 Total" beside the cell h1. */
function isSubtotal(cell: string, group: string): boolean {
  if (!isSumColumn(cell)) return false;
  const prefixes = ['', ...withoutUnits(group)];
  return withoutUnits(cell).some((text) =>
    prefixes.some((prefix) => text.startsWith(prefix) && WORD.test(text.slice(prefix.length))),
  );
}

/** The label of a totals row. Undefined for any other, such as the full row whose id is Total. */
export function totalsLabel<Column extends string>(
  record: string[],
  { needed, positions, dated }: Header<Column>,
  { digitsOnly, needs, standIns }: Layout<Column>,
): string | undefined {
  const isBlank = (at: number): boolean => BLANK.test(record[at] ?? '');
  const placeOf = (column: Column): number =>
    positions.find(([name]) => name === column)?.[1] ?? -1;
  const digits = digitsOnly && record[placeOf(digitsOnly)];
  if (digits && !/^\d/.test(digits) && says(LABEL, digits)) return digits;
  // A wide file's subtotal has no date to leave empty: it is "h1, Subtotal", and then figures.
  const inner = dated.length > 0 && needed.length > 1 ? record[needed.at(-1) ?? -1] : undefined;
  if (inner && isSubtotal(inner, record[needed.at(-2) ?? -1] ?? '')) return inner;
  if (!needed.some(isBlank)) return undefined;

  const first = record.findIndex((_, at) => !isBlank(at));
  const at = [first, ...needed].find((place) => says(LABEL, record[place]));
  if (at === undefined) return undefined;
  // A header may have the columns of several forms, and a row need fill only those of one.
  const isGiven = (column: Column): boolean =>
    [column, ...(standIns?.[column] ?? [])].some((one) => !isBlank(placeOf(one)));
  if (needs.some((columns) => columns.every(isGiven))) return undefined;
  const after = needed.filter((place) => place > at);
  const filled = after.filter((place) => !isBlank(place));
  // What stands before the label names the group of a subtotal.
  if (at !== first && filled.length === after.length) return undefined;
  // A figure straight after the label may be an id, in a row that lacks another cell.
  const isIndented = needed.some((place) => place < at && isBlank(place));
  const isSparse = isIndented || filled[0] !== after[0] || filled.length * 2 <= after.length;
  return isSparse && filled.every((place) => says(FIGURE, record[place])) ? record[at] : undefined;
}
