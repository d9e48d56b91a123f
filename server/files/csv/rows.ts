import { FileError } from './file-error.ts';
import { unguard } from './formula-guard.ts';
import { findHeader, type Header, keyword, type Layout } from './header.ts';
import { parseRecords } from './records.ts';

const HEADER_SEARCH_LENGTH = 64 * 1024;
// They count as no rows, and a file has room for a billion. A spreadsheet has about a million.
const MAX_SKIPPED_LINES = 2_000_000;

/** One row of a CSV file, with its cells by column. */
export interface Row<Column extends string> {
  /** Where it begins, as an editor counts. */
  line: number;
  /** Trimmed, and empty where the row ends early or the file lacks the column. */
  cells: Record<Column, string>;
  /** The cells that were marked as text, and so are no spreadsheet's doing. */
  guarded?: string[];
}

export interface Listeners<Column extends string> {
  onHeader?(header: Header<Column>): void;
  /** Without it, a row that has too many cells ends the reading. */
  onBadRow?(error: FileError): void;
}

/** Undefined for a row without data: an empty one, or the header, which joined files repeat. */
function toRow<Column extends string>(
  record: string[],
  line: number,
  { names, positions, separator }: Header<Column>,
): Row<Column> | FileError | undefined {
  const filled = record.findLastIndex((cell) => cell.trim() !== '') + 1;
  if (filled === 0) return undefined;
  if (filled > names.length) {
    return new FileError(
      `the row has ${filled} cells and the header ${names.length}: ` +
        `put quotes around a value that contains ${JSON.stringify(separator)}.`,
      line,
    );
  }
  if (positions.every(([, at]) => at < 0 || keyword(record[at] ?? '') === names[at])) {
    return undefined;
  }
  const row: Row<Column> = { line, cells: {} as Record<Column, string> };
  for (const [column, at] of positions) {
    const cell = at < 0 ? '' : (record[at] ?? '');
    const text = cell === '' ? undefined : unguard(cell);
    row.cells[column] = text ?? cell.trim();
    if (text !== undefined) (row.guarded ??= []).push(column);
  }
  return row;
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
  text: AsyncIterable<string>,
  layout: Layout<Column>,
  listeners: Listeners<Column> = {},
): AsyncGenerator<Row<Column>> {
  const chunks = text[Symbol.asyncIterator]();
  try {
    let start = '';
    while (start.length < HEADER_SEARCH_LENGTH) {
      const chunk = await chunks.next();
      if (chunk.done) break;
      start += chunk.value;
    }
    const header = findHeader(start, layout);
    listeners.onHeader?.(header);
    let skipped = 0;
    for await (const records of parseRecords(prepend(start.slice(header.offset), chunks), header)) {
      for (const { cells, line } of records) {
        const row = toRow(cells, line, header);
        if (row instanceof FileError) {
          if (!listeners.onBadRow) throw row;
          listeners.onBadRow(row);
        } else if (row) yield row;
        else if (++skipped > MAX_SKIPPED_LINES) throw tooManySkipped(line);
      }
    }
  } finally {
    await chunks.return?.();
  }
}

async function* prepend(first: string, rest: AsyncIterator<string>): AsyncGenerator<string> {
  yield first;
  yield* { [Symbol.asyncIterator]: () => rest };
}
