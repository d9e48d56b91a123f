// Writes a sheet as CSV, a line for each row, so that all that reads a file reads a workbook too.
import { withKind } from '../csv/cell-kinds.ts';
import type { Header } from '../csv/layout.ts';
import { MIB, tooLarge } from './archive.ts';
import { HalfReadDates } from './half-read-dates.ts';
import { MergeFiller, type Merges } from './merged-cells.ts';
import type { Cell } from './numbers.ts';
import { type SheetRow, sheetRows } from './sheet-rows.ts';
import type { Sheet, Workbook } from './workbook.ts';

const PIECE_LENGTH = 16 * 1024;
const MAX_TEXT_LENGTH = 1024 * MIB;
/** A note beside the table is then in a column without a name, as in a saved CSV file. */
const UNNAMED_COLUMNS = ','.repeat(256);

function quote(text: string): string {
  return /[",;|\t]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const labelText = ({ text }: Cell): string => text.replaceAll(/[\r\n]+/g, ' ');

function dataText(cell: Cell): string {
  const { text, kind } = cell;
  // Most texts could be taken for nothing else.
  if (kind === 'text' && !/[\d\r\n]/.test(text)) return text;
  return kind ? withKind(text, kind) : labelText(cell);
}

function lineOf({ cells }: SheetRow, textOf: (cell: Cell) => string): string {
  const fields: string[] = [];
  for (const [column, cell] of cells) fields[column] = quote(textOf(cell));
  return fields.join();
}

/** Without `header`, every row is written as a header would be, for the search for it. */
export async function* sheetText(
  book: Workbook,
  sheet: Sheet,
  merges: Merges,
  header?: Header<string>,
): AsyncGenerator<string> {
  const headerRow = header?.line ?? Infinity;
  const filler = new MergeFiller(merges, headerRow);
  const dates = header && new HalfReadDates(header);
  let [text, lines, length] = ['', 0, 0];
  for await (const rows of sheetRows(book, sheet)) {
    for (const row of rows) {
      const { number } = row;
      dates?.note(row);
      filler.fill(row);
      text += '\n'.repeat(number - lines - 1);
      text += lineOf(row, number > headerRow ? dataText : labelText);
      text += number === headerRow ? `${UNNAMED_COLUMNS}\n` : '\n';
      lines = number;
      if (text.length < PIECE_LENGTH) continue;
      length += text.length;
      if (length > MAX_TEXT_LENGTH) throw tooLarge('1 GiB when unpacked');
      yield text;
      text = '';
    }
  }
  yield text;
  dates?.check();
}
