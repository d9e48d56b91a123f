import { parseCellRef } from 'hucre';
import { damaged, MIB, tooLarge } from './archive.ts';
import { type Cell, GENERAL, numberCell } from './numbers.ts';
import type { Sheet, Workbook } from './workbook.ts';
import { type Attributes, CellText, parseInPieces, type XmlListener } from './xml.ts';

const MAX_ROWS = 2 ** 20;
const MAX_COLUMNS = 2 ** 14;
const MAX_ROW_LENGTH = MIB;
// Any number of cells may refer to one long text.
const MAX_SHEET_LENGTH = 1024 * MIB;
const MAX_QUOTED_FORMULA = 100;

export interface SheetRow {
  /** As a spreadsheet shows it, from 1. */
  number: number;
  /** Those that are not empty, by column from 0. */
  cells: Map<number, Cell>;
}

/** The row from 1 and the column from 0 of a reference such as B7. */
export function placeOf(reference: string): { row: number; column: number } {
  if (!/^[A-Z]{1,3}[1-9]\d{0,6}$/i.test(reference)) throw damaged();
  const { row, col } = parseCellRef(reference.toUpperCase());
  if (row >= MAX_ROWS || col >= MAX_COLUMNS) throw damaged();
  return { row: row + 1, column: col };
}

class RowCollector implements XmlListener {
  readonly rows: SheetRow[] = [];
  readonly #book: Workbook;
  readonly #text = new CellText();
  #row: SheetRow = { number: 0, cells: new Map() };
  #isInData = false;
  #column = -1;
  #cell: Attributes | undefined;
  #formula: string | undefined;
  #isInFormula = false;
  #hasValue = false;
  #rowLength = 0;
  #sheetLength = 0;

  constructor(book: Workbook) {
    this.#book = book;
  }

  open(name: string, attributes: Attributes): void {
    if (this.#cell) {
      this.#text.open(name);
      this.#isInFormula = name === 'f';
      if (name === 'f') this.#formula = '=';
      if (name === 'v' || name === 'is') this.#hasValue = true;
    } else if (name === 'sheetData') this.#isInData = true;
    else if (this.#isInData && name === 'row') this.#beginRow(attributes);
    else if (this.#isInData && name === 'c') this.#beginCell(attributes);
  }

  text(text: string): void {
    if (this.#isInFormula) this.#formula = `${this.#formula}${text}`.slice(0, MAX_QUOTED_FORMULA);
    else this.#text.text(text);
  }

  close(name: string): void {
    this.#text.close(name);
    this.#isInFormula = false;
    if (name === 'c' && this.#cell) this.#endCell(this.#cell);
    else if (name === 'sheetData') this.#isInData = false;
    else if (name === 'row' && this.#isInData && this.#row.cells.size > 0)
      this.rows.push(this.#row);
  }

  #beginRow({ r }: Attributes): void {
    const number = r ? Number(r) : this.#row.number + 1;
    if (!Number.isInteger(number) || number <= this.#row.number) throw damaged();
    if (number > MAX_ROWS) throw tooLarge('1,048,576 rows in a sheet');
    this.#row = { number, cells: new Map() };
    this.#column = -1;
    this.#rowLength = 0;
  }

  #beginCell(attributes: Attributes): void {
    this.#column = attributes.r ? placeOf(attributes.r).column : this.#column + 1;
    if (this.#column >= MAX_COLUMNS) throw damaged();
    this.#cell = attributes;
    this.#formula = undefined;
    this.#hasValue = false;
  }

  #endCell(attributes: Attributes): void {
    this.#cell = undefined;
    const cell = this.#cellOf(this.#text.take(), attributes);
    this.#rowLength += cell.text.length;
    this.#sheetLength += cell.text.length;
    if (this.#rowLength > MAX_ROW_LENGTH) throw tooLarge('1 MiB in a row');
    if (this.#sheetLength > MAX_SHEET_LENGTH) throw tooLarge('1 GiB when unpacked');
    if (cell.text.trim() !== '') this.#row.cells.set(this.#column, cell);
  }

  #cellOf(stored: string, { t: type = 'n', s: style = '0' }: Attributes): Cell {
    const { strings, formats, is1904, needsCalculation } = this.#book;
    const isText = type === 'str' || type === 'inlineStr';
    // Programs that cannot calculate write no value, or a 0 that would pass for a count.
    const isMissing = isText ? !this.#hasValue : stored === '';
    if (this.#formula && (isMissing || (needsCalculation && stored === '0'))) {
      return { text: this.#formula, kind: 'uncalculated' };
    }
    if (isText || stored.trim() === '') return { text: stored, kind: 'text' };
    if (type === 's') return { text: strings.at(Number(stored)), kind: 'text' };
    if (type === 'e') return { text: stored, kind: 'error' };
    if (type === 'b') return { text: stored === '1' || stored === 'true' ? 'TRUE' : 'FALSE' };
    if (type === 'd') return { text: stored.replace(/T00:00:00(\.0+)?$/, ''), kind: 'date' };
    const number = Number(stored);
    if (!Number.isFinite(number)) return { text: stored };
    return numberCell(number, formats[Number(style)] ?? GENERAL, is1904);
  }
}

/** The rows that have something in them, a few at a time. */
export async function* sheetRows(book: Workbook, sheet: Sheet): AsyncGenerator<SheetRow[]> {
  const collector = new RowCollector(book);
  for await (const _ of parseInPieces(book.archive, sheet.path, collector)) {
    if (collector.rows.length > 0) yield collector.rows.splice(0);
  }
}
