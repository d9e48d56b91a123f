import type { z } from 'zod';
import { oneLine } from '../../core/input-rules.ts';
import { cellError } from './file-error.ts';
import type { Row } from './rows.ts';

const ROUNDED = /^\d+([.,]\d+E\+?|E\+)\d+$/i;
const FORMULA_ERROR = /^#(N\/A|[A-Z/0]+[!?]|#{2,})$/;
const ONE_LINE = oneLine();

/** Reads a cell as an id or a name, and never as a number. */
export function readId<Column extends string>(
  { line, cells, guarded }: Row<Column>,
  column: Column,
  rule: z.ZodType<string> = ONE_LINE,
): string {
  const text = cells[column];
  const isMeant = guarded?.includes(column);
  if (!isMeant && FORMULA_ERROR.test(text)) {
    throw cellError(line, column, text, "is a spreadsheet's error: mend the cell, and save again");
  }
  if (!isMeant && ROUNDED.test(text)) {
    const cause =
      'is a number that a spreadsheet has rounded into scientific notation, and its digits are ' +
      'lost: format the column as text, and take the ids from their source again';
    throw cellError(line, column, text, cause);
  }
  const { data, error } = rule.safeParse(text);
  if (error) throw cellError(line, column, text, error.issues[0]?.message ?? 'is not valid');
  return data;
}
