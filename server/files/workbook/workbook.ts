// What a workbook's cells depend on: its list of sheets, its formats and its shared texts.
import { posix } from 'node:path';
import { FileError } from '../csv/file-error.ts';
import { type Archive, damaged, MIB, tooLarge } from './archive.ts';
import { type NumberFormat, numberFormat } from './numbers.ts';
import { SharedStrings } from './shared-strings.ts';
import { parsePart, type XmlListener } from './xml.ts';

const MAX_SHEETS = 250;
const MAX_INDEX_BYTES = 32 * MIB;

export interface Sheet {
  name: string;
  path: string;
  isHidden: boolean;
}

export interface Workbook {
  archive: Archive;
  sheets: Sheet[];
  /** By a cell's style. */
  formats: NumberFormat[];
  strings: SharedStrings;
  is1904: boolean;
  /** The program that wrote it asks for its formulas to be calculated, as it could not. */
  needsCalculation: boolean;
}

/** `type` is the last word of the relationship's, which is the same in both editions of the format. */
type Relations = Map<string | undefined, { type: string; path: string }>;

const isOn = (flag: string | undefined): boolean => flag === '1' || flag === 'true';

function parseIndex(archive: Archive, path: string, listener: XmlListener): Promise<void> {
  if ((archive.sizeOf(path) ?? 0) > MAX_INDEX_BYTES) throw tooLarge('32 MiB of styles or names');
  return parsePart(archive, path, listener);
}

async function relationsOf(archive: Archive, part: string): Promise<Relations> {
  const { dir, base } = posix.parse(part);
  const path = posix.join(dir, '_rels', `${base}.rels`);
  const relations: Relations = new Map();
  if (archive.sizeOf(path) === undefined) return relations;
  await parseIndex(archive, path, {
    open(name, { Id, Type = '', Target = '' }) {
      if (name !== 'Relationship') return;
      const target = posix.resolve('/', dir, Target).slice(1);
      relations.set(Id, { type: posix.basename(Type), path: target });
    },
  });
  return relations;
}

function partOfType(relations: Relations, wanted: string): string | undefined {
  return relations.values().find(({ type }) => type === wanted)?.path;
}

async function readFormats(archive: Archive, path: string): Promise<NumberFormat[]> {
  const byId = new Map<number, NumberFormat>();
  const formats: NumberFormat[] = [];
  let list: string | undefined;
  await parseIndex(archive, path, {
    open(name, { numFmtId = '0', formatCode }) {
      const id = Number(numFmtId);
      if (name === 'numFmts' || name === 'cellXfs') list = name;
      if (list === 'numFmts' && name === 'numFmt') byId.set(id, numberFormat(id, formatCode));
      if (list !== 'cellXfs' || name !== 'xf') return;
      const format = byId.get(id) ?? numberFormat(id);
      byId.set(id, format);
      formats.push(format);
    },
    close(name) {
      if (name === list) list = undefined;
    },
  });
  return formats;
}

function notAWorkbook(archive: Archive): FileError {
  const isOtherFormat = ['content.xml', 'xl/workbook.bin', 'Index/Document.iwa'].some(
    (path) => archive.sizeOf(path) !== undefined,
  );
  return new FileError(
    isOtherFormat
      ? 'The file is in a format such as .ods, .xlsb or .numbers: save it as .xlsx or "CSV UTF-8".'
      : 'The file is a zip archive or a document, and no workbook: send the .xlsx or CSV file itself.',
  );
}

export async function openWorkbook(archive: Archive): Promise<Workbook> {
  const main = partOfType(await relationsOf(archive, ''), 'officeDocument');
  if (!main?.endsWith('.xml')) throw notAWorkbook(archive);
  const relations = await relationsOf(archive, main);
  if (!relations.values().some(({ type }) => type === 'worksheet')) throw notAWorkbook(archive);
  const book: Workbook = {
    archive,
    sheets: [],
    formats: [],
    strings: new SharedStrings(),
    is1904: false,
    needsCalculation: false,
  };
  await parseIndex(archive, main, {
    open(element, attributes) {
      if (element === 'workbookPr') book.is1904 ||= isOn(attributes.date1904);
      if (element === 'calcPr') book.needsCalculation = isOn(attributes.fullCalcOnLoad);
      if (element !== 'sheet') return;
      const { name = '', state = 'visible' } = attributes;
      const [, id] = Object.entries(attributes).find(([key]) => key.endsWith(':id')) ?? [];
      const { type, path } = relations.get(id) ?? {};
      // Sheets that shared a part would have it unpacked once for each.
      const isTaken = book.sheets.some((sheet) => sheet.path.toLowerCase() === path?.toLowerCase());
      if (!path || isTaken) throw damaged();
      if (type === 'worksheet') book.sheets.push({ name, path, isHidden: state !== 'visible' });
      if (book.sheets.length > MAX_SHEETS) throw tooLarge('250 sheets');
    },
  });
  const styles = partOfType(relations, 'styles');
  if (styles) book.formats = await readFormats(archive, styles);
  const strings = partOfType(relations, 'sharedStrings');
  // Some programs name that part, and leave it out when it would be empty.
  if (strings && archive.sizeOf(strings)) await book.strings.load(archive, strings);
  return book;
}
