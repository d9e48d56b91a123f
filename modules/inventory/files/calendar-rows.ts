import { type DateOrder, type Row, readWholeNumber } from '../../../server/index.ts';
import { MAX_TOTAL } from '../inputs.ts';
import { type NIGHT_COLUMNS, readNights } from './columns.ts';
import { STAGED_NIGHTS } from './nights.ts';
import { type RESTRICTION_COLUMNS, readRestrictions, readWeekdays } from './restriction-cells.ts';
import { STAGED_RESTRICTIONS } from './restriction-import.ts';

type Column = keyof typeof NIGHT_COLUMNS | keyof typeof RESTRICTION_COLUMNS | 'total';

/**
 * Reads the nights and values of one file's rows, and notes which optional ones it met. A row
 * without them is staged with no further field, so its cost and its fingerprint are a plain one's.
 */
export class CalendarRows {
  hasRestrictions = false;
  readonly #isAdding: boolean;
  #hasTotals = true;
  #hasRanges = false;
  #hasWeekdays = false;
  #unreadReasons = 0;
  #unreadWeekdays = 0;

  constructor(isAdding: boolean) {
    this.#isAdding = isAdding;
  }

  onHeader(columns: string[]): void {
    this.#hasTotals = columns.includes('total');
  }

  read(row: Row<Column>, dateOrder: DateOrder | undefined): object {
    const { cells } = row;
    const nights = readNights(row, dateOrder);
    if (nights.first !== nights.last) this.#hasRanges = true;
    const restrictions = readRestrictions(row, !this.#isAdding);
    const keepsTotal = cells.total === '' && !this.#isAdding && (restrictions || !this.#hasTotals);
    const total = keepsTotal ? undefined : readWholeNumber(row, 'total', 0, MAX_TOTAL);
    if (restrictions || keepsTotal) this.hasRestrictions = true;
    if (!restrictions && cells.reason !== '') this.#unreadReasons++;
    let weekdays: number | undefined;
    // Beside a single date, the day of the week is only a label.
    if (cells.weekdays !== '' && cells.date !== '') this.#unreadWeekdays++;
    else if (cells.weekdays !== '') {
      weekdays = readWeekdays(row, nights);
      this.#hasWeekdays = true;
    }
    return { ...nights, total, ...restrictions, weekdays };
  }

  get setsRestrictions(): boolean {
    return this.hasRestrictions && !this.#isAdding;
  }

  /** Once all rows are read: the SQL columns that `read` has filled. */
  get stagedColumns(): string {
    const columns = ['first date, last date, total int'];
    if (this.hasRestrictions) columns.push(STAGED_RESTRICTIONS);
    if (this.#hasWeekdays) columns.push('weekdays int');
    return columns.join(', ');
  }

  /** For a FROM: each staged row once for every night that it means. */
  get nights(): string {
    const nights = this.#hasRanges ? STAGED_NIGHTS : 'staged, lateral (select first) as one(date)';
    if (!this.#hasWeekdays) return nights;
    return `${nights}
      where weekdays is null or weekdays & (1 << (extract(isodow from date)::int - 1)) > 0`;
  }

  get warnings(): string[] {
    const [reasons, days] = [this.#unreadReasons, this.#unreadWeekdays];
    return [
      reasons > 0 && `Reasons that are not read, as their rows have no restriction: ${reasons}.`,
      days > 0 && `Days of the week that are not read, as their rows have one date: ${days}.`,
    ].filter((warning) => warning !== false);
  }
}
