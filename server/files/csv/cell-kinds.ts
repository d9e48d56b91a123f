// A workbook's sheet is read as CSV text, so that one reader serves both. What only a workbook
// knows of a cell travels before its text, behind a code point that Unicode keeps for such use.
import { cellError } from './file-error.ts';

const MARK = '\uFFFF';
const KINDS = ['text', 'date', 'fraction', 'formatted', 'error', 'uncalculated'] as const;

/**
 * - `fraction`: a number that is not whole, so that 1.125 cannot mean 1125.
 * - `formatted`: a number that is shown as something else, such as 7 as H007.
 * - `uncalculated`: a formula that was saved without its value.
 */
export type CellKind = (typeof KINDS)[number];

/** The result has no line end, so that a line of the text is a row of the sheet. */
export function withKind(text: string, kind: CellKind): string {
  return `${MARK}${KINDS.indexOf(kind)}${text.replaceAll(/\r\n?|\n/g, MARK)}`;
}

/** Restores the cells' texts in place, and gives their kinds by position, if any has one. */
export function takeKinds(cells: string[]): CellKind[] | undefined {
  let kinds: CellKind[] | undefined;
  for (let at = 0; at < cells.length; at++) {
    const cell = cells[at] ?? '';
    const kind = cell[0] === MARK ? KINDS[Number.parseInt(cell.charAt(1), 10)] : undefined;
    if (!kind) continue;
    (kinds ??= [])[at] = kind;
    cells[at] = cell.slice(2).replaceAll(MARK, '\n');
  }
  return kinds;
}

const UNREADABLE: Partial<Record<CellKind, string>> = {
  error: "is a spreadsheet's error: mend the cell, and save again",
  uncalculated:
    'is a formula that was saved without its value: open the workbook in a spreadsheet, recalculate it, and save it again',
};

/** Not even a column of free text may take an error, or a formula in place of its value. */
export function refuseUnreadable(row: {
  line: number;
  cells: Record<string, string>;
  kinds?: Partial<Record<string, CellKind>>;
}): void {
  for (const column in row.kinds) {
    const cause = UNREADABLE[row.kinds[column] ?? 'text'];
    if (cause) throw cellError(row.line, column, row.cells[column] ?? '', cause);
  }
}
