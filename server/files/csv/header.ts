import { CsvError, type Options, parse } from 'csv-parse/sync';
import { normalize } from '../../core/input-rules.ts';
import { FileError } from './file-error.ts';
import { FormulaCells } from './formula-cells.ts';

export const LINE_END: RegExp = /\r\n?|\n/g;
const SEPARATORS = [',', ';', '\t', '|'];
const MAX_HEADER_LINE = 100;

/** The columns that a reader knows. */
export interface Layout<Column extends string> {
  /** Each with its other names, the surest first. */
  columns: Record<Column, readonly string[]>;
  /** A header must name all the columns of one of these lists. */
  needs: readonly (readonly NoInfer<Column>[])[];
  /** A sentence on what else would do, for a header that lacks only this column. */
  advice?: Partial<Record<NoInfer<Column>, string>>;
}

export interface Header<Column extends string> {
  line: number;
  /** Where it begins in the text. */
  offset: number;
  separator: string;
  /** As keywords. */
  names: string[];
  /** -1 for a column that the file lacks. */
  positions: [Column, number][];
  /** The names of the columns that are not read, as the file spells them. */
  ignored: string[];
}

/** A word as files are searched for it: the same for `Order ID`, `order-id` and `order_id`. */
export function keyword(text: string): string {
  return normalize(text)
    .toLowerCase()
    .replaceAll(/[\s_\p{Dash}]/gu, '');
}

/** Quotes stay strict: a relaxed stray one would swallow the rows up to the next. */
export function dialect(separator: string): Options {
  return {
    delimiter: separator,
    record_delimiter: ['\r\n', '\n', '\r'],
    trim: true,
    relax_column_count: true,
  };
}

function firstRow(text: string, separator: string): string[] {
  try {
    const plain = text.replace(/^.*/, (line) =>
      line.includes('="') ? new FormulaCells(separator).unwrap(`${line}\n`).slice(0, -1) : line,
    );
    return parse(plain, { ...dialect(separator), to: 1 })[0] ?? [];
  } catch (error) {
    // A title need not be CSV, nor a header be so under another separator.
    if (error instanceof CsvError) return [];
    throw error;
  }
}

/** Where each column is named. Its surest name outranks the others, which may mean something else. */
function placesOf<Column extends string>(
  names: string[],
  keywords: [Column, string[]][],
): Map<Column, number[]> {
  const present = new Set(names);
  return new Map(
    keywords.map(([column, known]) => {
      const best = known.find((name) => present.has(name));
      return [column, names.flatMap((name, at) => (name === best ? at : []))];
    }),
  );
}

/** The first line of `start` that names all the columns that are needed, under some separator. */
export function findHeader<Column extends string>(
  start: string,
  layout: Layout<Column>,
): Header<Column> {
  let nearest = { line: 0, found: 0, missing: [] as Column[] };
  const keywords = (Object.keys(layout.columns) as Column[]).map((column): [Column, string[]] => [
    column,
    [column, ...layout.columns[column]].map(keyword),
  ]);
  const lineEnds = start.matchAll(LINE_END).take(MAX_HEADER_LINE - 1);
  const lineStarts = [0, ...lineEnds.map((end) => end.index + end[0].length)];
  for (const [index, offset] of lineStarts.entries()) {
    const line = index + 1;
    for (const separator of SEPARATORS) {
      const cells = firstRow(start.slice(offset), separator);
      const names = cells.map(keyword);
      const places = placesOf(names, keywords);
      for (const needed of layout.needs) {
        const missing = needed.filter((column) => places.get(column)?.length === 0);
        if (missing.length === 0) {
          return { line, offset, separator, names, ...layOut(cells, places, line) };
        }
        const found = needed.length - missing.length;
        if (found > nearest.found) nearest = { line, found, missing };
      }
    }
  }
  const lists = layout.needs.map((needed) => needed.join(', ')).join('; or else ');
  const needs = `name the columns ${lists}, separated by commas, semicolons or tabs.`;
  const [lacked, another] = nearest.missing;
  const advice = lacked && !another ? layout.advice?.[lacked] : undefined;
  throw nearest.line === 0
    ? new FileError(
        `There is no header: one of the first ${MAX_HEADER_LINE} lines must ${needs} ` +
          'If one does, the file was read in the wrong encoding.',
      )
    : new FileError(
        `the header lacks ${nearest.missing.join(', ')}. It must ${needs}${advice ? ` ${advice}` : ''}`,
        nearest.line,
      );
}

function layOut<Column extends string>(
  cells: string[],
  places: Map<Column, number[]>,
  line: number,
): Pick<Header<Column>, 'positions' | 'ignored'> {
  const positions = [...places].map(([column, [position = -1, second]]): [Column, number] => {
    if (second === undefined) return [column, position];
    const [one, other] = [position, second].map((at) => JSON.stringify(cells[at]));
    throw new FileError(
      `the header names ${column} twice, as ${one} and ${other}: remove or rename one.`,
      line,
    );
  });
  const read = new Set(positions.map(([, position]) => position));
  return { positions, ignored: cells.filter((cell, at) => cell.trim() !== '' && !read.has(at)) };
}
