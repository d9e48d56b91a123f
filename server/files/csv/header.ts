import { CsvError, type Options, parse } from 'csv-parse/sync';
import { type Heading, headingOf, keyword, rankOf } from './column-names.ts';
import { looksLikeDate } from './date-spellings.ts';
import { FileError, quoted } from './file-error.ts';
import { FormulaCells } from './formula-cells.ts';
import type { Header, Layout } from './layout.ts';
import { isSumColumn } from './totals.ts';

export const LINE_END: RegExp = /\r\n?|\n/g;
const SEPARATORS = [',', ';', '\t', '|'];
const MAX_HEADER_LINE = 100;
/** What a spreadsheet has room for. */
const MAX_COLUMNS = 16_384;

type Place = Pick<Header<string>, 'line' | 'offset' | 'separator'>;

/** How near a line comes to being the header. */
interface Shortfall<Column extends string> {
  found: number;
  missing: Column[];
  /** A cell that names a missing column, but with an addition that is not known. */
  unclear?: string | undefined;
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

function namesOf<Column extends string>({ columns }: Layout<Column>, column: Column): string[] {
  return [column, ...columns[column]].map(keyword);
}

/** Where a column is named. Its surest name outranks the others, which may mean something else. */
function placesOf(headings: Heading[], names: string[]): number[] {
  const ranks = headings.map((heading) => rankOf(heading, names));
  const best = Math.min(...ranks);
  const places = ranks.flatMap((rank, at) => (rank === best && rank < Infinity ? at : []));
  // A name stands in for an id only where the file has none, not where its heading is unclear.
  const isName = /(?:name|名称?|名稱)$/.test(names[Math.floor(best)] ?? '');
  const surer = isName ? names.slice(0, Math.floor(best)) : [];
  const hasId = headings.some(
    ({ parts: [first = ''] }, at) => surer.includes(first) && !places.includes(at),
  );
  return hasId ? [] : places;
}

/** What a wide file needs beside its dates. */
function wideNeeds<Column extends string>({ needs, wide }: Layout<Column>): Column[][] {
  if (!wide) return [];
  return needs
    .filter((needed) => needed.includes(wide.date) && needed.includes(wide.value))
    .map((needed) => needed.filter((column) => column !== wide.date && column !== wide.value));
}

/** Reads the cells of one line as a header. */
export function matchHeader<Column extends string>(
  cells: string[],
  place: Place,
  layout: Layout<Column>,
): Header<Column> | Shortfall<Column> {
  let nearest: Shortfall<Column> = { found: 0, missing: [] };
  if (cells.length > MAX_COLUMNS) return nearest;
  const headings = cells.map(headingOf);
  const columns = Object.keys(layout.columns) as Column[];
  const places = new Map(columns.map((one) => [one, placesOf(headings, namesOf(layout, one))]));
  const lacks = (column: Column): boolean => places.get(column)?.length === 0;
  if (columns.every(lacks)) return nearest;
  // Not for a column whose heading is only unclear: its values would be passed over.
  const hasStandIn = (column: Column): boolean =>
    !(layout.standIns?.[column] ?? []).every(lacks) &&
    !headings.some(({ parts: [first = ''] }) => namesOf(layout, column).includes(first));

  const { wide } = layout;
  const named = new Set([...places.values()].flat());
  const isDate = (cell: string, at: number): boolean =>
    !named.has(at) && looksLikeDate(cell) && !isSumColumn(cell);
  const dates =
    wide && lacks(wide.date) ? cells.flatMap((cell, at) => (isDate(cell, at) ? at : [])) : [];
  const forms = [
    ...layout.needs.map((needs) => ({ needs, dated: [] })),
    ...(dates.length > 0 ? wideNeeds(layout) : []).map((needs) => ({ needs, dated: dates })),
  ];
  for (const { needs, dated } of forms) {
    const missing = needs.filter((column) => lacks(column) && !hasStandIn(column));
    if (missing.length === 0) {
      // A wide file's rows are its filled cells, so a line without one would lose any other value.
      for (const column of dated.length > 0 ? columns : []) {
        if (!needs.includes(column)) places.set(column, []);
      }
      const needed = needs.flatMap((column) => places.get(column) ?? []).sort((a, b) => a - b);
      const names = headings.map(({ whole }) => whole);
      return { ...place, cells, names, needed, dated, ...layOut(cells, places, dated, place.line) };
    }
    const found = needs.length - missing.length + (dated.length > 0 ? 2 : 0);
    if (found <= nearest.found) continue;
    const wanted = new Set(missing.flatMap((column) => namesOf(layout, column)));
    const at = headings.findIndex(({ parts }) => parts.length > 1 && wanted.has(parts[0] ?? ''));
    nearest = { found, missing, unclear: cells[at] };
  }
  return nearest;
}

/** The first line of `start` that names all the columns that are needed, under some separator. */
export function findHeader<Column extends string>(
  start: string,
  layout: Layout<Column>,
): Header<Column> {
  let nearest: Shortfall<Column> & { line?: number } = { found: 0, missing: [] };
  const lineEnds = start.matchAll(LINE_END).take(MAX_HEADER_LINE - 1);
  const lineStarts = [0, ...lineEnds.map((end) => end.index + end[0].length)];
  for (const [index, offset] of lineStarts.entries()) {
    const line = index + 1;
    for (const separator of SEPARATORS) {
      const cells = firstRow(start.slice(offset), separator);
      const match = matchHeader(cells, { line, offset, separator }, layout);
      if (!('missing' in match)) return match;
      if (match.found > nearest.found) nearest = { ...match, line };
    }
  }
  throw headerError(nearest, nearest.line, layout);
}

/** `line` is undefined if no line names any column that is needed. */
export function headerError<Column extends string>(
  { missing, unclear }: Shortfall<Column>,
  line: number | undefined,
  layout: Layout<Column>,
): FileError {
  if (unclear !== undefined) {
    return new FileError(
      `the header has ${quoted(unclear)}, whose unit or note may change what the values mean: ` +
        'convert them if it does, and keep only the name in that cell.',
      line,
    );
  }
  const lists = [
    ...layout.needs.map((needed) => needed.join(', ')),
    ...wideNeeds(layout).map((needed) => `${needed.join(', ')}, and one for each day`),
  ].join('; or else ');
  const needs = `name the columns ${lists}, separated by commas, semicolons or tabs.`;
  const [lacked, another] = missing;
  const advice = lacked && !another ? layout.advice?.[lacked] : undefined;
  return line === undefined
    ? new FileError(
        `There is no header: one of the first ${MAX_HEADER_LINE} lines must ${needs} ` +
          'If one does, the file was read in the wrong encoding.',
      )
    : new FileError(
        `the header lacks ${missing.join(', ')}. It must ${needs}${advice ? ` ${advice}` : ''}`,
        line,
      );
}

function layOut<Column extends string>(
  cells: string[],
  places: Map<Column, number[]>,
  dated: number[],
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
  const read = new Set([...positions.map(([, position]) => position), ...dated]);
  return { positions, ignored: cells.filter((cell, at) => cell.trim() !== '' && !read.has(at)) };
}
