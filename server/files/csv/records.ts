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
  /** The cells with the space that was taken from around those without quotes. Unset: none was. */
  untrimmed?: string[];
}

type Start = Pick<Header<string>, 'line' | 'separator'>;

function untrim(cells: string[], raw: string, separator: string): string[] | undefined {
  const text = raw.replace(/\r?\n?$/, '');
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

/** For any text, from the start of the line `line`. */
async function* parseQuoted(
  text: AsyncIterable<string>,
  { line, separator }: Start,
): AsyncGenerator<CsvRecord[]> {
  let unparsed = Buffer.alloc(0);
  let parsedBytes = 0;
  const records: CsvRecord[] = [];
  const parser = parse({
    ...dialect(separator),
    on_record(cells, { bytes }) {
      // The option `raw` would damage a wide space before a cell.
      const raw = unparsed.toString('utf8', 0, bytes - parsedBytes);
      [unparsed, parsedBytes] = [unparsed.subarray(bytes - parsedBytes), bytes];
      // Counted here, as the parser takes a quoted CRLF for two lines.
      const first = line;
      for (const cell of cells) line += cell.match(LINE_END)?.length ?? 0;
      line++;
      const kinds = takeKinds(cells);
      records.push({ line: first, cells, kinds, untrimmed: untrim(cells, raw, separator) });
      // The parser builds an error for each record that is not as long as its first, even if told
      // to allow that, and the error costs ten times the parsing. So each is counted as the first.
      Object.assign(parser.info, { records: 0 });
      return null;
    },
  }).on('error', () => {});
  async function* feed(piece?: Buffer): AsyncGenerator<CsvRecord[]> {
    if (piece) unparsed = Buffer.concat([unparsed, piece]);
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
    if (unparsed.length > MAX_ROW_BYTES) {
      throw new FileError('the row is longer than 1 MiB, or a quote is never closed.', line);
    }
  }
  const formulas = new FormulaCells(separator);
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

/** A line without quotes, as the parser would give it. */
function plainRecord(text: string, line: number, separator: string): CsvRecord {
  const untrimmed = text.split(separator);
  const cells = untrimmed.map((cell) => cell.trim());
  return { line, cells, kinds: takeKinds(cells), untrimmed };
}

export async function* prepend(first: string, rest: AsyncIterator<string>): AsyncGenerator<string> {
  yield first;
  yield* { [Symbol.asyncIterator]: () => rest };
}

/**
 * The records of each small piece of text. Those before a mistake are given before it is thrown.
 * Lines are only split, which is several times quicker, until a quote or a long one needs the parser.
 */
export async function* parseRecords(
  text: AsyncIterable<string>,
  { line, separator }: Start,
): AsyncGenerator<CsvRecord[]> {
  const pieces = text[Symbol.asyncIterator]();
  let rest = '';
  for (;;) {
    const part = rest.slice(0, TURN_BYTES);
    // A last CR may be half of a line end.
    const end = Math.max(part.lastIndexOf('\n'), part.slice(0, -1).lastIndexOf('\r')) + 1;
    if (part.includes('"') || (end === 0 && part.length === TURN_BYTES)) break;
    if (end > 0) {
      const lines = part.slice(0, end).split(LINE_END).slice(0, -1);
      yield lines.map((one) => plainRecord(one, line++, separator));
      rest = rest.slice(end);
      await nextTurn();
    } else {
      const piece = await pieces.next();
      if (piece.done) break;
      rest += piece.value;
    }
  }
  yield* parseQuoted(prepend(rest, pieces), { line, separator });
}
