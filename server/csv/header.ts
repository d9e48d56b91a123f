import { CsvError, type Options, parse } from 'csv-parse/sync';
import { FileError } from './file-error.ts';

export const LINE_END: RegExp = /\r\n?|\n/g;
const SEPARATORS = [',', ';', '\t', '|'];
const MAX_HEADER_LINE = 100;
const MAX_ROW_BYTES = 1024 * 1024;

export interface Header<Column extends string> {
  line: number;
  /** Where it begins in the text. */
  offset: number;
  separator: string;
  width: number;
  positions: [Column, number][];
}

/** The same for `Hotel ID`, `hotel-id` and `hotel_id`. */
export function keyword(text: string): string {
  return text
    .normalize('NFKC')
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
    max_record_size: MAX_ROW_BYTES,
  };
}

function firstRow(text: string, separator: string): string[] {
  try {
    return parse(text, { ...dialect(separator), to: 1 })[0] ?? [];
  } catch (error) {
    // A title need not be CSV, nor a header be so under another separator.
    if (error instanceof CsvError) return [];
    throw error;
  }
}

/** The first line of `start` that names every column under some separator. */
export function findHeader<Column extends string>(
  start: string,
  columns: readonly Column[],
): Header<Column> {
  let nearest = { line: 0, missing: columns };
  const lineStarts = [0, ...start.matchAll(LINE_END).map((end) => end.index + end[0].length)];
  for (const [index, offset] of lineStarts.slice(0, MAX_HEADER_LINE).entries()) {
    const line = index + 1;
    for (const separator of SEPARATORS) {
      const names = firstRow(start.slice(offset), separator).map(keyword);
      const missing = columns.filter((column) => !names.includes(keyword(column)));
      if (missing.length === 0) return { line, offset, separator, ...layOut(names, columns, line) };
      if (missing.length < nearest.missing.length) nearest = { line, missing };
    }
  }
  const needs = `name the columns ${columns.join(', ')}, separated by commas, semicolons or tabs.`;
  throw nearest.line === 0
    ? new FileError(`There is no header: one of the first ${MAX_HEADER_LINE} lines must ${needs}`)
    : new FileError(
        `the header lacks ${nearest.missing.join(', ')}. It must ${needs}`,
        nearest.line,
      );
}

function layOut<Column extends string>(
  names: string[],
  columns: readonly Column[],
  line: number,
): Pick<Header<Column>, 'width' | 'positions'> {
  const positions = columns.map((column): [Column, number] => {
    const position = names.indexOf(keyword(column));
    if (position !== names.lastIndexOf(keyword(column))) {
      throw new FileError(`the header names ${column} twice: remove or rename one.`, line);
    }
    return [column, position];
  });
  return { width: names.length, positions };
}
