import { parse } from 'csv-parse';
import { FileError } from './file-error.ts';
import { unguard } from './formula-guard.ts';
import { dialect, findHeader, type Header, keyword, type Layout, LINE_END } from './header.ts';

const HEADER_SEARCH_LENGTH = 64 * 1024;
const MAX_ROW_LENGTH = 1024 * 1024;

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
    const text = unguard(cell);
    row.cells[column] = text ?? cell.trim();
    if (text !== undefined) (row.guarded ??= []).push(column);
  }
  return row;
}

/** The records of each piece of text. Those before a mistake are given before it is thrown. */
async function* parseRecords(
  text: AsyncIterable<string>,
  header: Header<string>,
): AsyncGenerator<{ line: number; cells: string[] }[]> {
  // Counted here, as the parser takes a quoted CRLF for two lines.
  let line = header.line;
  let unfinished = 0;
  const records: { line: number; cells: string[] }[] = [];
  const parser = parse({
    ...dialect(header.separator),
    on_record(cells) {
      records.push({ line, cells });
      for (const cell of cells) line += cell.match(LINE_END)?.length ?? 0;
      line++;
      unfinished = 0;
      return null;
    },
  }).on('error', () => {});
  async function* feed(piece?: string): AsyncGenerator<typeof records> {
    unfinished += piece?.length ?? 0;
    const error = await new Promise((done) =>
      piece ? parser.write(piece, done) : parser.end(done),
    );
    yield records.splice(0);
    if (error) {
      const advice = 'put quotes around the whole value, and double those inside it';
      throw new FileError(`a quote is out of place or never closed: ${advice}.`, line);
    }
    // The parser's own limit does not count separators.
    if (unfinished > MAX_ROW_LENGTH) {
      throw new FileError('the row is longer than 1 MiB, or a quote is never closed.', line);
    }
  }
  for await (const piece of text) if (piece) yield* feed(piece);
  yield* feed();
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
    for await (const records of parseRecords(prepend(start.slice(header.offset), chunks), header)) {
      for (const { cells, line } of records) {
        const row = toRow(cells, line, header);
        if (!(row instanceof FileError)) {
          if (row) yield row;
        } else if (listeners.onBadRow) listeners.onBadRow(row);
        else throw row;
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
