import { pipeline } from 'node:stream';
import { CsvError, parse } from 'csv-parse';
import { FileError } from './file-error.ts';
import { dialect, findHeader, type Header, keyword, LINE_END } from './header.ts';

const HEADER_SEARCH_LENGTH = 64 * 1024;

export interface Row<Column extends string> {
  /** Where it begins, as an editor counts. */
  line: number;
  /** Trimmed, and empty where the row ends early. */
  cells: Record<Column, string>;
}

/** Undefined for a row without data: an empty one, or the header, which joined files repeat. */
function toRow<Column extends string>(
  record: string[],
  line: number,
  { width, positions, separator }: Header<Column>,
): Row<Column> | undefined {
  const filled = record.findLastIndex((cell) => cell.trim() !== '') + 1;
  if (filled === 0) return undefined;
  if (filled > width) {
    throw new FileError(
      `the row has ${filled} cells and the header ${width}: ` +
        `put quotes around a value that contains ${JSON.stringify(separator)}.`,
      line,
    );
  }
  const cells = positions.map(([column, at]) => [column, record[at]?.trim() ?? ''] as const);
  if (cells.every(([column, cell]) => keyword(cell) === keyword(column))) return undefined;
  return { line, cells: Object.fromEntries(cells) as Record<Column, string> };
}

async function* parseRows<Column extends string>(
  fromHeader: AsyncIterable<string>,
  header: Header<Column>,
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
      if (row) yield row;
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
  columns: readonly Column[],
): AsyncGenerator<Row<Column>> {
  const chunks = text[Symbol.asyncIterator]();
  try {
    let start = '';
    while (start.length < HEADER_SEARCH_LENGTH) {
      const chunk = await chunks.next();
      if (chunk.done) break;
      start += chunk.value;
    }
    const header = findHeader(start, columns);
    yield* parseRows(prepend(start.slice(header.offset), chunks), header);
  } finally {
    await chunks.return?.();
  }
}

async function* prepend(first: string, rest: AsyncIterator<string>): AsyncGenerator<string> {
  yield first;
  yield* { [Symbol.asyncIterator]: () => rest };
}
