import { isCalendarDate } from '../../core/input-rules.ts';
import { type DateOrder, lacksYear, readingsOf } from './date-spellings.ts';
import { cellError, FileError, quoted } from './file-error.ts';
import { yearProblem } from './years.ts';

export interface DateCell {
  line: number;
  column: string;
  text: string;
}

/** A cell that can be read in one order only, such as 25/04/2031. */
interface Witness extends DateCell {
  order: DateOrder;
}

/** A quick test, as every cell of a file goes through it. */
const YEAR_LAST = /\p{Nd}\P{Nd}{1,6}\p{Nd}{1,2}\P{Nd}{1,6}\p{Nd}{4}(?!\p{Nd})/u;
const SHORTEST_DATE = '1/2/2031'.length;
const FORMATS: Record<DateOrder, RegExp> = {
  DMY: /\bdd?[-/. ]mm?[-/. ]yy|日\/月\/年/i,
  MDY: /\bmm?[-/. ]dd?[-/. ]yy|月\/日\/年/i,
};

/** The days that a cell can mean: at least one. */
function daysOf({ line, column, text }: DateCell, order: DateOrder | undefined): string[] {
  const refusal = (cause: string): FileError => cellError(line, column, text, cause);
  const readings = readingsOf(text).filter((one) => !order || !one.order || one.order === order);
  if (!readings[0]) {
    // Spreadsheets count days from 1900 or from 1904, and a CSV file does not say which.
    if (/^\d{5}(?:[.,]\d+)?$/.test(text)) {
      throw refusal("is a spreadsheet's number for a day: format it as a date, and save again");
    }
    if (lacksYear(text)) throw refusal('has no year: write dates as YYYY-MM-DD');
    throw refusal(
      `is not a day that exists${order ? ` in the order ${order}` : ''}, ` +
        'with a four-digit year and no time zone: write dates as YYYY-MM-DD',
    );
  }
  const wrongYear = yearProblem(readings[0].date);
  if (wrongYear) throw refusal(wrongYear);
  const days = readings.filter((one) => one.fitsWeekday).map((one) => one.date);
  if (days.length > 0) return [...new Set(days)];
  throw refusal('names another day of the week than its date has: correct one of them');
}

function ambiguity(cell: DateCell): FileError {
  const cause =
    `is ambiguous, as it may mean ${daysOf(cell, undefined).join(' or ')}, and no other date ` +
    'settles it: give the date order (--date-order or dateOrder) as DMY or MDY, or write dates as YYYY-MM-DD';
  return cellError(cell.line, cell.column, cell.text, cause);
}

/** The dates of one file, which share one order of day and month. */
export class FileDates {
  readonly #given: DateOrder | undefined;
  /** The first of each order in each column. The very first settles the order. */
  readonly #witnesses = new Map<string, Witness>();
  readonly #dateColumns = new Set<string>();
  #settling: Witness | undefined;
  /** The first date that only the settled order made clear. */
  #dependent: DateCell | undefined;

  constructor(given?: DateOrder) {
    this.#given = given;
  }

  get hasOrder(): boolean {
    return Boolean(this.#given ?? this.#settling);
  }

  /** Learns from any cell, before it is read. True if it is a date that needs the file's order. */
  note(line: number, column: string, text: string): boolean {
    if (this.#given || text.length < SHORTEST_DATE || !YEAR_LAST.test(text)) return false;
    const [one, other] = readingsOf(text).filter((reading) => reading.fitsWeekday);
    if (one?.order && !other) this.#witness({ line, column, text, order: one.order });
    return other !== undefined && other.date !== one?.date;
  }

  /** Learns from a column's name, such as `date (DD/MM/YYYY)`. */
  noteName(cell: DateCell): void {
    if (this.#given) return;
    if (FORMATS.DMY.test(cell.text)) this.#witness({ ...cell, order: 'DMY' });
    else if (FORMATS.MDY.test(cell.text)) this.#witness({ ...cell, order: 'MDY' });
  }

  read(cell: DateCell, order: DateOrder | undefined = this.#given): string {
    this.#dateColumns.add(cell.column);
    if (isCalendarDate(cell.text) && !yearProblem(cell.text)) return cell.text;
    const [day = '', other] = daysOf(cell, order);
    if (!other) return day;
    if (!this.#settling) throw ambiguity(cell);
    this.#dependent ??= cell;
    return daysOf(cell, this.#settling.order)[0] ?? day;
  }

  /**
   * After the last row, throws unless the settled order held throughout. Gives a warning for dates
   * in both orders of which none was in doubt.
   */
  confirm(): string | undefined {
    const [settling, dependent] = [this.#settling, this.#dependent];
    // Only now is it known which columns have dates: an id may look like one.
    const witnesses = [...this.#witnesses.values()].filter(({ column }) =>
      this.#dateColumns.has(column),
    );
    const [first] = witnesses;
    if (dependent && !witnesses.some(({ order }) => order === settling?.order)) {
      throw ambiguity(dependent);
    }
    const contrary = witnesses.find(({ order }) => order !== first?.order);
    if (!first || !contrary) return undefined;
    const [one, other] = [quoted(contrary.text), quoted(first.text)];
    if (!dependent) {
      return `Line ${contrary.line}: ${one} has day and month in another order than ${other} on line ${first.line}.`;
    }
    throw new FileError(
      `${one} contradicts ${other} on line ${first.line} in the order of day and month, so ` +
        `${quoted(dependent.text)} on line ${dependent.line} is ambiguous: write dates as YYYY-MM-DD.`,
      contrary.line,
    );
  }

  #witness(witness: Witness): void {
    const key = `${witness.order} ${witness.column}`;
    if (!this.#witnesses.has(key)) this.#witnesses.set(key, witness);
    this.#settling ??= witness;
  }
}
