import { MAX_ID_LENGTH } from '../ids/spelling.ts';
import type { CellKind } from './cell-kinds.ts';
import { hasKeyword } from './column-names.ts';
import { isWeekdayRow, readDateColumns, undatedCell } from './date-columns.ts';
import { FileDates } from './file-dates.ts';
import { FileError } from './file-error.ts';
import { unguard } from './formula-guard.ts';
import { findHeader, headerError, matchHeader } from './header.ts';
import type { Header, Layout } from './layout.ts';
import { type CsvRecord, parseRecords, prepend } from './records.ts';
import { totalsLabel } from './totals.ts';

export const HEADER_SEARCH_LENGTH: number = 64 * 1024;
// They count as no rows, and a file has room for a billion. A spreadsheet has about a million.
const MAX_SKIPPED_LINES = 2_000_000;
// What a line of a wide file has beside its dates is read again for each of them.
const MAX_SHARED_LENGTH = 4096;

/** One row of a CSV file, with its cells by column. */
export interface Row<Column extends string> {
  /** Where it begins, as an editor counts. */
  line: number;
  /** Trimmed, and empty where the row ends early or the file lacks the column. */
  cells: Record<Column, string>;
  /** The cells that were marked as text, and so are no spreadsheet's doing. */
  guarded?: string[];
  /** The cells that had space around them, with it. A stored id may have it too. */
  padded?: Record<string, string>;
  /** In a workbook, what a cell is where its text does not tell. */
  kinds?: Partial<Record<string, CellKind>>;
  /** In a wide file, the date above this row's value, as the header spells it. */
  heading?: string;
  /** What `readDate` knows of the file's other dates. */
  dates?: FileDates;
}

export interface Listeners<Column extends string> {
  /** Called again for each header of a wide file that begins a block with other dates. */
  onHeader?(header: Header<Column>): void;
  /** Without it, a row that has too many cells ends the reading. */
  onBadRow?(error: FileError): void;
  onTotalsRow?(line: number, label: string): void;
}

function setCell<Column extends string>(row: Row<Column>, column: Column, cell: string): void {
  const text = cell === '' ? undefined : unguard(cell);
  row.cells[column] = text ?? cell.trim();
  if (text !== undefined) row.guarded = [...(row.guarded ?? []), column];
}

function setKind(row: Row<string>, column: string, kind: CellKind | undefined): void {
  if (kind) row.kinds = { ...row.kinds, [column]: kind };
}

/** Turns the records of one file into rows. */
class Table<Column extends string> {
  readonly #layout: Layout<Column>;
  readonly #listeners: Listeners<Column>;
  readonly #dates: FileDates;
  #header: Header<Column>;
  #dateColumns = new Map<number, string>();
  #skipped = 0;
  /** Copying this is far quicker than giving a row its cells one by one. */
  readonly #emptyCells: Record<Column, string>;

  constructor(
    header: Header<Column>,
    layout: Layout<Column>,
    listeners: Listeners<Column>,
    dates: FileDates,
  ) {
    this.#layout = layout;
    this.#listeners = listeners;
    this.#dates = dates;
    this.#header = header;
    const empty = header.positions.map(([column]) => [column, '']);
    this.#emptyCells = Object.fromEntries(empty) as Record<Column, string>;
    this.#begin(header);
  }

  *rowsIn(records: CsvRecord[]): Generator<Row<Column>> {
    for (const record of records) {
      const rows = this.#rowsOf(record);
      if (rows.length === 0 && ++this.#skipped > MAX_SKIPPED_LINES)
        throw tooManySkipped(record.line);
      for (const row of rows) yield row;
    }
  }

  /** None for a record without data: an empty one, totals, or the header, which joined files repeat. */
  #rowsOf({ cells: record, line, untrimmed = record, kinds = [] }: CsvRecord): Row<Column>[] {
    const filled = record.findLastIndex((cell) => cell.trim() !== '') + 1;
    if (filled === 0 || this.#takeHeader(record, line)) return [];
    const header = this.#header;
    const label = totalsLabel(record, header, this.#layout);
    if (label !== undefined) {
      this.#listeners.onTotalsRow?.(line, label);
      return [];
    }
    if (filled > header.names.length) {
      return this.#refuse(
        new FileError(
          `the row has ${filled} cells and the header ${header.names.length}: ` +
            `put quotes around a value that contains ${JSON.stringify(header.separator)}.`,
          line,
        ),
      );
    }
    const row: Row<Column> = { line, cells: { ...this.#emptyCells } };
    for (const [column, at] of header.positions) {
      if (at < 0) continue;
      setCell(row, column, record[at] ?? '');
      const [text, written = text] = [row.cells[column], untrimmed[at]];
      // A longer one is no stored id, and a wide file would copy it for each date.
      if (text && written !== text && written.length <= MAX_ID_LENGTH && written.trim() === text)
        (row.padded ??= {})[column] = written;
      setKind(row, column, kinds[at]);
    }
    return header.dated.length > 0 ? this.#unfold(row, record, kinds) : [row];
  }

  #unfold(shared: Row<Column>, record: string[], kinds: CellKind[]): Row<Column>[] {
    const { wide } = this.#layout;
    if (!wide || isWeekdayRow(record, this.#header, this.#dateColumns)) return [];
    const undated = undatedCell(record, shared.line, this.#header);
    if (undated) return this.#refuse(undated);
    if (Object.values(shared.cells).join('').length > MAX_SHARED_LENGTH) {
      const cause = `the cells beside the dates have more than ${MAX_SHARED_LENGTH} characters: shorten them.`;
      return this.#refuse(new FileError(cause, shared.line));
    }
    return record.flatMap((cell, at) => {
      const date = this.#dateColumns.get(at);
      if (date === undefined || cell.trim() === '') return [];
      const cells = { ...shared.cells, [wide.date]: date };
      const row = { ...shared, cells, heading: this.#header.cells[at] ?? date };
      setCell(row, wide.value, cell);
      setKind(row, wide.value, kinds[at]);
      return row;
    });
  }

  /** A wide file may have a block for each month, whose values must not go to the first one's dates. */
  #takeHeader(record: string[], line: number): boolean {
    const { names, positions, needed, dated, offset, separator } = this.#header;
    const repeats = (at: number): boolean => at < 0 || hasKeyword(record[at] ?? '', names[at]);
    if (dated.length === 0) return positions.every(([, at]) => repeats(at));
    if (record.length === names.length && record.every((_, at) => repeats(at))) return true;
    if (needed.length === 0 || !needed.every(repeats)) return false;
    const match = matchHeader(record, { line, offset, separator }, this.#layout);
    if ('missing' in match) throw headerError(match, line, this.#layout);
    this.#begin(match);
    return true;
  }

  #begin(header: Header<Column>): void {
    const { line, cells, positions } = header;
    const { wide } = this.#layout;
    this.#header = header;
    for (const [column, at] of positions) {
      this.#dates.noteName({ line, column, text: cells[at] ?? '' });
    }
    if (wide) this.#dateColumns = readDateColumns(header, wide.date, this.#dates);
    this.#listeners.onHeader?.(header);
  }

  #refuse(error: FileError): [] {
    if (!this.#listeners.onBadRow) throw error;
    this.#listeners.onBadRow(error);
    return [];
  }
}

function tooManySkipped(line: number): FileError {
  const limit = MAX_SKIPPED_LINES.toLocaleString('en');
  return new FileError(
    `the file has more than ${limit} empty lines and repeated headers: remove them.`,
    line,
  );
}

/** Streams these columns of a table as people save it, whatever their order and spelling. */
export async function* readRows<Column extends string>(
  ...terms: Parameters<typeof readBatches<Column>>
): AsyncGenerator<Row<Column>> {
  for await (const rows of readBatches(...terms)) yield* rows;
}

/** Like `readRows`, with the rows of each small piece of text together. They are made as they are taken. */
export async function* readBatches<Column extends string>(
  text: AsyncIterable<string>,
  layout: Layout<Column>,
  listeners: Listeners<Column> = {},
  dates: FileDates = new FileDates(),
): AsyncGenerator<Iterable<Row<Column>>> {
  const chunks = text[Symbol.asyncIterator]();
  try {
    let start = '';
    while (start.length < HEADER_SEARCH_LENGTH) {
      const chunk = await chunks.next();
      if (chunk.done) break;
      start += chunk.value;
    }
    const header = findHeader(start, layout);
    const table = new Table(header, layout, listeners, dates);
    for await (const records of parseRecords(prepend(start.slice(header.offset), chunks), header)) {
      yield table.rowsIn(records);
    }
  } finally {
    await chunks.return?.();
  }
}
