// Reads ICCIDs from what people paste: a list, or rows of a spreadsheet or a CSV file.
import {
  chanceOfLookingRounded,
  endsInZeros,
  hasTooManyZeros,
  looksRounded,
  verdictOn,
} from '../common/rounding.ts';

// The server takes any 18 to 22 letters and digits. Among other cells, a name must not pass for one.
const ICCID = /^\d{2}[0-9A-Z]{16,20}$/;
/** Meant for an ICCID, if it is none. */
const NEAR_MISS = /^89[0-9A-Z-]{8}/;
const ROUNDED = /^(\d(\.\d+)?E\+?(1[7-9]|2[01])|\d{18,22}\.0+|9223372036854775807)$/;
const GROUPED = /^89[0-9A-Z]{0,6}(-[0-9A-Z]{1,8}){2,10}$/;
/** With it or without, an ICCID is the same. */
const PADDING = /(?<=^.{17,}\d)F{1,2}$/;
const HEADINGS = [/iccid/i, /卡号/];
const MAX_SHOWN_LENGTH = 64;

/** A text, and the line that it is on, from 1. */
export interface Place {
  line: number;
  text: string;
}

export interface Pasted {
  /** Each once. It also has what stands in the place of an ICCID and is none, to be listed as left out. */
  iccids: string[];
  repeats: number;
  header: string | undefined;
  /** The other cells of rows that have an ICCID. */
  unread: string[];
  /** Numbers such as 8.986E+19, whose digits are lost. */
  rounded: Place[];
  /** Rows of a table with more than one ICCID. */
  ambiguous: Place[];
  /** ICCIDs that a floating-point number may have rounded, as to zeros after 15 digits. */
  suspects: Place[];
  /** Those are too many to be true by chance. */
  seemsRounded: boolean;
}

/** A quote holds only within its line, so that a stray one cannot hide the rows below it. */
function cellsOf(line: string): string[] {
  const cell = line.includes('\t')
    ? /(?:^|\t)("(?:[^"]|"")*"(?=\t|$)|[^\t]*)/g
    : /(?:^|[,;、])( *"(?:[^"]|"")*" *(?=[,;、]|$)|[^,;、]*)/g;
  // Some languages write a number's decimals after a comma.
  const numbers = line.replaceAll(/\b(\d),(\d+E\+\d\d)\b/gi, '$1.$2');
  // The space keeps an empty first cell from being a match of no length, which would skip the second.
  return [...` ${numbers}`.replace(/^ "/, '"').matchAll(cell)].map(([, text = '']) => text.trim());
}

/** Without the quotes, apostrophe or `="…"` that keep it text in a spreadsheet, and without spaces. */
function bare(text: string): string {
  const plain = text.replaceAll(/[\s"'`‘’“”=]/g, '').toUpperCase();
  return GROUPED.test(plain) ? plain.replaceAll('-', '') : plain;
}

/** Spaces group the digits of one ICCID, or stand between whole ones. */
function valuesOf(cell: string): string[] {
  const words = cell.split(/[\s,;、]+/);
  const isList = words.some((word) => ICCID.test(bare(word)) || ROUNDED.test(bare(word)));
  return (isList ? words : [cell]).filter(bare);
}

function isMeant(value: string): boolean {
  return [ICCID, NEAR_MISS, ROUNDED].some((pattern) => pattern.test(bare(value)));
}

/** The columns that a row names as those of ICCIDs, if it is a header. */
function namedColumns(cells: string[]): number[] {
  const heading = HEADINGS.find((one) => cells.some((cell) => one.test(cell)));
  if (!heading || cells.flatMap(valuesOf).some(isMeant)) return [];
  return cells.flatMap((cell, index) => (heading.test(cell) ? index : []));
}

/** The values of a row that stand for ICCIDs, and the others. */
function pick(cells: string[], column: number | undefined, isTable: boolean): [string[], string[]] {
  const values = cells.flatMap(valuesOf);
  let meant = (column === undefined ? values : valuesOf(cells[column] ?? '')).filter(isMeant);
  // Another column may hold long numbers too, such as those of identity cards.
  const likely = meant.filter((value) => /^(8\.?9|9E)/.test(bare(value)));
  if (isTable && likely.length > 0) meant = likely;
  const taken = new Set(meant);
  return [meant, values.filter((value) => !taken.has(value))];
}

/** A row with no ICCID in its place. The bars keep another of its cells from passing for one. */
function shown(cells: string[]): string {
  return Array.from(cells.join(' | ').trim()).slice(0, MAX_SHOWN_LENGTH).join('');
}

export function readPasted(text: string): Pasted {
  // A Chinese keyboard gives full-width digits, and web pages add characters that have no width.
  const plain = text.normalize('NFKC').replaceAll(/[\p{Cf}\0]/gu, '');
  const rows = plain
    .split(/\r\n?|\n/)
    .map((row, index) => ({ line: index + 1, text: row.trim(), cells: cellsOf(row) }))
    .filter(({ cells }) => cells.some(bare));
  const named = namedColumns(rows[0]?.cells ?? []);
  const header = named.length > 0 ? rows.shift() : undefined;
  const hasColumns = (header?.cells.length ?? 0) > 1;
  const column = hasColumns && named.length === 1 ? named[0] : undefined;

  const pasted: Omit<Pasted, 'iccids' | 'repeats' | 'seemsRounded'> = {
    header: header?.text,
    unread: [],
    rounded: [],
    ambiguous: [],
    suspects: [],
  };
  const all: string[] = [];
  for (const { line, text: row, cells } of rows) {
    const isTable = hasColumns || (rows.length > 1 && row.includes('\t'));
    const [meant, others] = pick(cells, column, isTable);
    const found = meant.map(bare);
    if (found.length === 0) all.push(shown(cells));
    else for (const other of others) pasted.unread.push(other);
    if (isTable && new Set(found).size > 1) pasted.ambiguous.push({ line, text: row });
    for (const value of found) {
      if (ROUNDED.test(value)) pasted.rounded.push({ line, text: value });
      else if (ICCID.test(value) && looksRounded(value))
        pasted.suspects.push({ line, text: value });
      all.push(value);
    }
  }
  // Both spellings go to the server, as an earlier release may have stored a card in each.
  const iccids = [...new Set(all)];
  const cards = new Set(iccids.map((one) => (ICCID.test(one) ? one.replace(PADDING, '') : one)));
  return { ...pasted, iccids, repeats: all.length - cards.size, ...judge(all, pasted.suspects) };
}

/** A true ICCID may look rounded too, so only their number tells. */
function judge(all: string[], suspects: Place[]): Pick<Pasted, 'suspects' | 'seemsRounded'> {
  const tally = (texts: string[]) => ({ rows: texts.length, cards: new Set(texts).size });
  const verdict = verdictOn({
    all: tally(all),
    suspects: tally(suspects.map(({ text }) => text)),
    expectedRows: all.reduce((sum, text) => sum + chanceOfLookingRounded(text), 0),
  });
  const zeros = suspects.filter(({ text }) => endsInZeros(text));
  return {
    suspects: verdict === 'TRUE' ? zeros : suspects,
    seemsRounded: verdict === 'ROUNDED' || hasTooManyZeros(zeros.length, all.length),
  };
}
