import type { z } from 'zod';
import { oneLine } from '../../core/input-rules.ts';
import { damageInWords, FORMULA_ERROR, SCIENTIFIC } from '../ids/damage.ts';
import { cellError } from './file-error.ts';
import type { Row } from './rows.ts';

const ONE_LINE = oneLine();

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
  return readIdAsWritten(row, column, rule);
}

/** Like `readId`, for a column whose damage `resolveIds` will judge beside the stored ids. */
export function readIdAsWritten<Column extends string>(
  { line, cells }: Row<Column>,
  column: Column,
  rule: z.ZodType<string> = ONE_LINE,
): string {
  const text = cells[column];
  const { data, error } = rule.safeParse(text);
  if (error) throw cellError(line, column, text, error.issues[0]?.message ?? 'is not valid');
  return data;
}
