import { isCalendarDate } from '../../core/input-rules.ts';
import type { DateOrder } from './date-spellings.ts';
import { FileDates } from './file-dates.ts';
import type { Row } from './rows.ts';

export { DATE_ORDERS, type DateOrder } from './date-spellings.ts';

/**
 * A cell as YYYY-MM-DD. One that can mean two days follows `order`, or else the file's other dates,
 * or is refused.
 */
export function readDate<Column extends string>(
  { line, cells, guarded, dates = new FileDates() }: Row<Column>,
  column: Column,
  order?: DateOrder,
): string {
  const text = cells[column];
  // This is how an export gives a stored date of an unlikely year.
  if (guarded?.includes(column) && isCalendarDate(text)) return text;
  return dates.read({ line, column, text }, order);
}
