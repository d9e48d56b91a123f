import { setImmediate as nextTurn } from 'node:timers/promises';
import { parse } from 'csv-parse';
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
    on_record(cells) {
      records.push({ line, cells });
      for (const cell of cells) line += cell.match(LINE_END)?.length ?? 0;
      line++;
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
