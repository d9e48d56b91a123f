import { pipeline } from 'node:stream';
import { CsvError, parse } from 'csv-parse';
import { FileError } from './file-error.ts';
import { unguard } from './formula-guard.ts';
import { dialect, findHeader, type Header, keyword, type Layout, LINE_END } from './header.ts';

const HEADER_SEARCH_LENGTH = 64 * 1024;

export interface Row<Column extends string> {
  /** Where it begins, as an editor counts. */
  line: number;
  /** Trimmed, and empty where the row ends early or the file lacks the column. */
  cells: Record<Column, string>;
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
  const cells = {} as Record<Column, string>;
  for (const [column, at] of positions) {
    const cell = at < 0 ? '' : (record[at] ?? '');
    cells[column] = unguard(cell) ?? cell.trim();
  }
  return { line, cells };
}

async function* parseRows<Column extends string>(
  fromHeader: AsyncIterable<string>,
  header: Header<Column>,
  listeners: Listeners<Column>,
): AsyncGenerator<Row<Column>> {
  // Counted here, as the parser takes a quoted CRLF for two lines.
  let line = header.line;
  const lines: number[] = [];
  const parser = parse({
    ...dialect(header.separator),
    on_record(record) {
      lines.push(line);
      for (const cell of record) line += cell.match(LINE_END)?.length ?? 0;
      line++;
      return record;
    },
  });
  try {
    // A failure of the source destroys the parser, and so surfaces in this loop.
    for await (const record of pipeline(fromHeader, parser, () => {})) {
      const row = toRow(record, lines.shift() ?? line, header);
      if (!(row instanceof FileError)) {
        if (row) yield row;
      } else if (listeners.onBadRow) listeners.onBadRow(row);
      else throw row;
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new FileError(
      'a quote is out of place or never closed: put quotes around the whole value, ' +
        'and double those inside it.',
      line,
    );
  }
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
    yield* parseRows(prepend(start.slice(header.offset), chunks), header, listeners);
  } finally {
    await chunks.return?.();
  }
}

async function* prepend(first: string, rest: AsyncIterator<string>): AsyncGenerator<string> {
  yield first;
  yield* { [Symbol.asyncIterator]: () => rest };
}
