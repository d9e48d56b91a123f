// A spreadsheet that expects the month first makes 5 January of 01/05/2031, and leaves 13/05/2031 as
// text. Each cell then looks sound, and only the dates together show what has happened.
import { FileError, quoted } from '../csv/file-error.ts';
import type { Header } from '../csv/layout.ts';
import type { Cell } from './numbers.ts';
import type { SheetRow } from './sheet-rows.ts';

const MONTHS = 12;
const DATE_CELL = /^\d{4}-(\d\d)-(\d\d)/;
const DATE_TEXT = /^\s*(\d\d?)[-/.](\d\d?)[-/.]\d{4}\b/;

interface Evidence {
  /** A date that would be another with its day and month swapped. */
  swappable?: { text: string; line: number };
  /** A text that is a date in one order only. */
  leftOver?: string;
  isRuledOut?: boolean;
}

export class HalfReadDates {
  readonly #header: Header<string>;
  readonly #ofHeader: Evidence = {};
  /** The dates of all the blocks of a wide sheet, whose later headers may stand in any row. */
  readonly #ofBlocks: Evidence = {};
  readonly #ofColumns: Map<number, Evidence>;
  /** One column may have only the swapped dates, and another only those that were left. */
  readonly #ofAllColumns: Evidence = {};

  constructor(header: Header<string>) {
    this.#header = header;
    this.#ofColumns = new Map(header.positions.map(([, at]) => [at, {}]));
  }

  note({ number, cells }: SheetRow): void {
    const { line, dated } = this.#header;
    if (number === line) for (const at of dated) add(this.#ofHeader, cells.get(at), number);
    const [firstDated] = dated;
    if (number >= line && firstDated !== undefined) {
      for (const [at, cell] of cells) if (at >= firstDated) add(this.#ofBlocks, cell, number);
    }
    if (number <= line) return;
    for (const [at, evidence] of this.#ofColumns) {
      add(evidence, cells.get(at), number);
      add(this.#ofAllColumns, cells.get(at), number);
    }
  }

  check(): void {
    for (const { swappable, leftOver, isRuledOut } of [
      this.#ofHeader,
      this.#ofBlocks,
      ...this.#ofColumns.values(),
      this.#ofAllColumns,
    ]) {
      if (isRuledOut || !swappable || !leftOver) continue;
      throw new FileError(
        `the date ${swappable.text} may have its day and month swapped, as a spreadsheet has left ` +
          `${quoted(leftOver)} as text: import the original CSV file, or write all dates as YYYY-MM-DD.`,
        swappable.line,
      );
    }
  }
}

function add(evidence: Evidence, cell: Cell | undefined, line: number): void {
  if (evidence.isRuledOut || !cell) return;
  const isDate = cell.kind === 'date';
  const [text, first, second] = (isDate ? DATE_CELL : DATE_TEXT).exec(cell.text) ?? [];
  if (!text) return;
  const fitsBothOrders = Math.max(Number(first), Number(second)) <= MONTHS;
  // Such a spreadsheet converts all the dates that fit both orders, and no others.
  if (fitsBothOrders !== isDate) evidence.isRuledOut = true;
  else if (!isDate) evidence.leftOver ??= text;
  else if (first !== second) evidence.swappable ??= { text, line };
}
