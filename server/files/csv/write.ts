import { stringify } from 'csv-stringify/sync';
import { guard, guardId } from './formula-guard.ts';

export type Cell = string | number | boolean | Date | null | undefined;

/** Without it, Excel reads UTF-8 in the local encoding. */
export const BYTE_ORDER_MARK = '\uFEFF';

/** `isId` tells by position which columns have ids. */
export function csvLines(rows: Cell[][], isId: boolean[] = []): string {
  return stringify(rows, {
    record_delimiter: 'windows',
    // Where a spreadsheet splits at another separator, what follows it could begin a formula.
    quoted_match: /[;\t|\r\n]|\s$/,
    cast: {
      string: (text, { index }) => (isId[index] ? guardId(text) : guard(text)),
      boolean: String,
      date: (time) => time.toISOString(),
    },
  });
}
