import { setImmediate as nextTurn } from 'node:timers/promises';
import { parse } from 'csv-parse';
import { type CellKind, takeKinds } from './cell-kinds.ts';
import { FileError } from './file-error.ts';
import { FormulaCells } from './formula-cells.ts';
import { dialect, LINE_END } from './header.ts';
import type { Header } from './layout.ts';

const MAX_ROW_BYTES = 1024 * 1024;
// What is parsed, and then read, in one turn of the event loop. Each byte may be a line.
const TURN_BYTES = 2048;

export interface CsvRecord {
  line: number;
  cells: string[];
  /** By position, for some cells of a workbook. */
  kinds?: CellKind[] | undefined;
  /** The cells with the space that the parser took from around those without quotes, if it took any. */
  untrimmed?: string[];
}

function untrim(cells: string[], raw: string, separator: string): string[] | undefined {
  const text = raw.replace(/^\n/, '').replace(/\r?\n?$/, '');
  const length = cells.reduce((sum, cell) => sum + cell.length + 1, -1);
  if (text.length === length || !/\s/.test(text)) return undefined;
  const pieces = text.split(separator);
  let at = 0;
  return cells.map((cell) => {
    const piece = pieces[at] ?? cell;
    at += cell.split(separator).length;
    return piece.includes('"') ? cell : piece;
  });
}

/** The records of each small piece of text. Those before a mistake are given before it is thrown. */
export async function* parseRecords(
  text: AsyncIterable<string>,
  header: Header<string>,
): AsyncGenerator<CsvRecord[]> {
  // Counted here, as the parser takes a quoted CRLF for two lines.
  let line = header.line;
  let unfinished = 0;
  const records: CsvRecord[] = [];
  const parser = parse({
    ...dialect(header.separator),
    raw: true,
    on_record(found) {
      // The library's types do not follow the option `raw`.
      const { record: cells, raw } = found as unknown as { record: string[]; raw: string };
      const first = line;
      for (const cell of cells) line += cell.match(LINE_END)?.length ?? 0;
      line++;
      const kinds = takeKinds(cells);
      records.push({ line: first, cells, kinds, untrimmed: untrim(cells, raw, header.separator) });
      unfinished = 0;
      // The parser builds an error for each record that is not as long as its first, even if told
      // to allow that, and the error costs ten times the parsing. So each is counted as the first.
      Object.assign(parser.info, { records: 0 });
      return null;
    },
  }).on('error', () => {});
  async function* feed(piece?: Buffer): AsyncGenerator<CsvRecord[]> {
    unfinished += piece?.length ?? 0;
    const error = await new Promise((done) =>
      piece ? parser.write(piece, done) : parser.end(done),
    );
    yield records.splice(0);
    if (error) {
      throw new FileError(
        'a quote is out of place or never closed: put quotes around the whole value, and double those inside it.',
        line,
      );
    }
    // The parser's own limit does not count separators.
    if (unfinished > MAX_ROW_BYTES) {
      throw new FileError('the row is longer than 1 MiB, or a quote is never closed.', line);
    }
  }
  const formulas = new FormulaCells(header.separator);
  for await (const piece of text) {
    const bytes = Buffer.from(formulas.unwrap(piece));
    for (let at = 0; at < bytes.length; at += TURN_BYTES) {
      if (at > 0) await nextTurn();
      yield* feed(bytes.subarray(at, at + TURN_BYTES));
    }
  }
  if (formulas.end()) yield* feed(Buffer.from(formulas.end()));
  yield* feed();
}
