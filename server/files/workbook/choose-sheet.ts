import { FileError, quoted } from '../csv/file-error.ts';
import { findHeader } from '../csv/header.ts';
import type { Header, Layout } from '../csv/layout.ts';
import { HEADER_SEARCH_LENGTH } from '../csv/rows.ts';
import { type Merges, readMerges } from './merged-cells.ts';
import { sheetText } from './sheet-text.ts';
import type { Sheet, Workbook } from './workbook.ts';

const MAX_NAMED_SHEETS = 20;

/** What the start of a sheet shows. */
interface Survey extends Sheet {
  isEmpty: boolean;
  /** Or why there is none. */
  header: Header<string> | FileError;
  hasRows: boolean;
}

export interface Choice {
  sheet: Sheet;
  header: Header<string>;
  merges: Merges;
  warning?: string;
}

function namesOf(sheets: Sheet[]): string {
  const names = sheets.slice(0, MAX_NAMED_SHEETS).map(({ name }) => quoted(name));
  return names.join(', ') + (sheets.length > MAX_NAMED_SHEETS ? ', …' : '');
}

async function survey(
  book: Workbook,
  sheet: Sheet,
  layout: Layout<string>,
  merges: Merges = new Map(),
): Promise<Survey> {
  let start = '';
  for await (const text of sheetText(book, sheet, merges)) {
    start += text;
    if (start.length >= HEADER_SEARCH_LENGTH) break;
  }
  const isEmpty = start === '';
  try {
    const header = findHeader(start, layout);
    const hasRows = start.slice(header.offset).trimEnd().includes('\n');
    return { ...sheet, isEmpty, header, hasRows };
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    return { ...sheet, isEmpty, header: error, hasRows: false };
  }
}

function lacksColumns({ header }: Survey): boolean {
  return header instanceof FileError && header.line !== undefined;
}

/** A header of two rows is whole only with its merged cells, which take a pass over the sheet. */
async function surveyAll(book: Workbook, layout: Layout<string>): Promise<Survey[]> {
  const surveys: Survey[] = [];
  for (const sheet of book.sheets) {
    const first = await survey(book, sheet, layout);
    const mayBeMerged = lacksColumns(first) && !sheet.isHidden;
    const merges = mayBeMerged && (await readMerges(book.archive, sheet.path));
    surveys.push(merges ? await survey(book, sheet, layout, merges) : first);
  }
  return surveys;
}

function named(sheets: Sheet[], wanted: string): Sheet {
  const plain = (name: string): string => name.trim().toLowerCase();
  const sheet =
    sheets.find(({ name }) => name === wanted) ??
    sheets.find(({ name }) => plain(name) === plain(wanted));
  if (sheet) return sheet;
  throw new FileError(`The workbook has no sheet ${quoted(wanted)}, only ${namesOf(sheets)}.`);
}

/** The one visible sheet with rows below a header. Failing that, the one whose refusal says most. */
function likeliest(surveys: Survey[]): Survey {
  const visible = surveys.filter(({ isHidden, isEmpty }) => !isHidden && !isEmpty);
  const tables = visible.filter(({ hasRows }) => hasRows);
  if (tables.length > 1) {
    throw new FileError(
      `The sheets ${namesOf(tables)} each have rows to import: name one with --sheet, and import each in turn.`,
    );
  }
  const near =
    tables[0] ??
    visible.find(lacksColumns) ??
    visible.find(({ header }) => !(header instanceof FileError));
  const hidden = surveys.filter(({ hasRows }) => hasRows);
  if (!near && hidden.length > 0) {
    throw new FileError(
      `The only rows to import are hidden, in ${namesOf(hidden)}: unhide the sheet, or name it with --sheet.`,
    );
  }
  const sheet = near ?? visible[0];
  if (!sheet) throw new FileError('The workbook is empty.');
  return sheet;
}

/** The sheet that is `wanted`, or else the one that has the header. */
export async function chooseSheet(
  book: Workbook,
  layout: Layout<string>,
  wanted: string | undefined,
): Promise<Choice> {
  const surveys = wanted === undefined ? await surveyAll(book, layout) : [];
  const sheet = wanted === undefined ? likeliest(surveys) : named(book.sheets, wanted);
  const merges = await readMerges(book.archive, sheet.path);
  const { header } = await survey(book, sheet, layout, merges);
  if (header instanceof FileError) {
    const lines = [`The sheet ${quoted(sheet.name)} cannot be read.`, header.message];
    throw new FileError(lines.join('\n'));
  }
  const others = surveys.filter((other) => other !== sheet && !other.isEmpty);
  const warning = `Only the sheet ${quoted(sheet.name)} is read, and not ${namesOf(others)}.`;
  return { sheet, header, merges, ...(others.length > 0 && { warning }) };
}
