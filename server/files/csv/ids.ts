import type { z } from 'zod';
import { oneLine } from '../../core/input-rules.ts';
import { damageInWords, FORMULA_ERROR, SCIENTIFIC } from '../ids/damage.ts';
import { cellError } from './file-error.ts';
import type { Row } from './rows.ts';

const ONE_LINE = oneLine();
/** Most ids, for which this is several times quicker than the rule. */
const SURELY_ONE_LINE = /^[ -~]{1,64}$/;
/** The date cells that `resolveIds` knows by their text. */
const DAY = /^(19|20)\d\d-\d\d-\d\d$/;

/** Reads a cell as an id or a name, and never as a number. */
export function readId<Column extends string>(
  row: Row<Column>,
  column: Column,
  rule: z.ZodType<string> = ONE_LINE,
): string {
  const text = row.cells[column];
  const damage = FORMULA_ERROR.test(text) ? 'error' : SCIENTIFIC.test(text) && 'scientific';
  if (damage && !row.guarded?.includes(column)) {
    throw cellError(row.line, column, text, damageInWords(damage));
  }
  if (row.kinds?.[column] === 'date') {
    throw cellError(row.line, column, text, damageInWords('date'));
  }
  return readIdAsWritten(row, column, rule);
}

/** Like `readId`, for a column whose damage `resolveIds` will judge beside the stored ids. */
export function readIdAsWritten<Column extends string>(
  { line, cells, kinds }: Row<Column>,
  column: Column,
  rule: z.ZodType<string> = ONE_LINE,
): string {
  const text = cells[column];
  if (kinds?.[column] === 'date' && !DAY.test(text)) {
    throw cellError(line, column, text, damageInWords('date'));
  }
  if (kinds?.[column] === 'formatted') {
    const cause =
      'is a number that its cell may show as something else: format the column as text, and ' +
      'type the ids as they are meant';
    throw cellError(line, column, text, cause);
  }
  if (rule === ONE_LINE && SURELY_ONE_LINE.test(text)) return text;
  const { data, error } = rule.safeParse(text);
  if (error) throw cellError(line, column, text, error.issues[0]?.message ?? 'is not valid');
  return data;
}

/** The cells that were marked as text, or that a workbook holds as text, unless that is pasted damage. */
export function textColumns({ cells, guarded, kinds }: Row<string>): string[] | undefined {
  if (!kinds) return guarded;
  const typed = Object.keys(kinds).filter((column) => {
    const text = cells[column] ?? '';
    return kinds[column] === 'text' && !FORMULA_ERROR.test(text) && !SCIENTIFIC.test(text);
  });
  return typed.length > 0 ? [...(guarded ?? []), ...typed] : guarded;
}
