// Workbooks written part by part, so that a test can have what only some programs write.
import { crc32, deflateRawSync } from 'node:zlib';

/** A text, a number, an empty cell, or a cell's type, number format and content as stored. */
export type TestCell =
  string | number | null | { t?: string; format?: string | number; xml: string };

export interface TestSheet {
  name?: string;
  hidden?: boolean;
  /** An empty one is left out, as spreadsheets do. */
  rows: TestCell[][];
  merges?: string[];
}

type Parts = Record<string, string | Buffer>;

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const TYPES = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

const escaped = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');

export const formatted = (value: number, format: string | number): TestCell => ({
  format,
  xml: `<v>${value}</v>`,
});

/** A date cell in the 1900 system, from a day or a time in UTC. */
export const dateCell = (iso: string): TestCell =>
  formatted(Date.parse(iso) / 86_400_000 + 25_569, 14);

/** `statedSizes` are written in place of those parts' true unpacked sizes. */
export function zip(parts: Parts, statedSizes: Record<string, number> = {}) {
  const [files, directory]: [Buffer[], Buffer[]] = [[], []];
  let offset = 0;
  for (const [path, content] of Object.entries(parts)) {
    const [name, data] = [Buffer.from(path), Buffer.from(content)];
    const packed = deflateRawSync(data);
    const common = Buffer.alloc(26);
    common.writeUInt16LE(20, 0);
    common.writeUInt16LE(8, 4);
    common.writeUInt32LE(crc32(data), 10);
    common.writeUInt32LE(packed.length, 14);
    common.writeUInt32LE(statedSizes[path] ?? data.length, 18);
    common.writeUInt16LE(name.length, 22);
    const place = Buffer.alloc(14);
    place.writeUInt32LE(offset, 10);
    files.push(Buffer.from('PK\x03\x04'), common, name, packed);
    directory.push(Buffer.from('PK\x01\x02\x14\x00'), common, place, name);
    offset += 30 + name.length + packed.length;
  }
  const end = Buffer.alloc(22);
  end.write('PK\x05\x06');
  for (const at of [8, 10]) end.writeUInt16LE(Object.keys(parts).length, at);
  end.writeUInt32LE(Buffer.concat(directory).length, 12);
  end.writeUInt32LE(offset, 16);
  return Buffer.concat([...files, ...directory, end]);
}

function relations(targets: [type: string, target: string][]) {
  const all = targets.map(
    ([type, target], at) =>
      `<Relationship Id="r${at}" Type="${TYPES}/${type}" Target="${target}"/>`,
  );
  return `<Relationships>${all.join('')}</Relationships>`;
}

/** `settings` is XML for the workbook's own part, such as its date system. */
export function workbookParts(sheets: TestSheet[], settings = ''): Parts {
  const strings = new Map<string, number>();
  const formats: (string | number)[] = [0];
  const cellXml = (cell: TestCell, place: string) => {
    if (cell === null) return '';
    if (typeof cell === 'number') return `<c r="${place}"><v>${cell}</v></c>`;
    if (typeof cell === 'string') {
      if (!strings.has(cell)) strings.set(cell, strings.size);
      return `<c r="${place}" t="s"><v>${strings.get(cell)}</v></c>`;
    }
    const { t = 'n', format = 0, xml } = cell;
    if (!formats.includes(format)) formats.push(format);
    return `<c r="${place}" t="${t}" s="${formats.indexOf(format)}">${xml}</c>`;
  };
  const rowXml = (cells: TestCell[], index: number) => {
    const xml = cells.map((cell, at) => cellXml(cell, String.fromCharCode(65 + at) + (index + 1)));
    return cells.length > 0 ? `<row r="${index + 1}">${xml.join('')}</row>` : '';
  };
  const parts: Parts = {};
  for (const [at, { rows, merges }] of sheets.entries()) {
    const ranges = merges?.map((ref) => `<mergeCell ref="${ref}"/>`).join('');
    parts[`xl/worksheets/sheet${at + 1}.xml`] =
      `<worksheet ${MAIN}><sheetData>${rows.map(rowXml).join('')}</sheetData>` +
      `${ranges ? `<mergeCells>${ranges}</mergeCells>` : ''}</worksheet>`;
  }
  const list = sheets.map(
    ({ name, hidden }, at) =>
      `<sheet name="${name ?? `Sheet${at + 1}`}" r:id="r${at}"${hidden ? ' state="hidden"' : ''}/>`,
  );
  const codes = formats.map((code, at) =>
    typeof code === 'string'
      ? `<numFmt numFmtId="${164 + at}" formatCode="${escaped(code)}"/>`
      : '',
  );
  const styles = formats.map(
    (code, at) => `<xf numFmtId="${typeof code === 'string' ? 164 + at : code}"/>`,
  );
  const texts = [...strings.keys()].map((text) => `<si><t>${escaped(text)}</t></si>`);
  return {
    '_rels/.rels': relations([['officeDocument', 'xl/workbook.xml']]),
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${TYPES}">${settings}<sheets>${list.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relations([
      ...sheets.map((_, at): [string, string] => ['worksheet', `worksheets/sheet${at + 1}.xml`]),
      ['styles', 'styles.xml'],
      ['sharedStrings', '/xl/sharedStrings.xml'],
    ]),
    ...parts,
    'xl/styles.xml':
      `<styleSheet ${MAIN}><numFmts>${codes.join('')}</numFmts>` +
      `<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/sharedStrings.xml': `<sst ${MAIN}>${texts.join('')}</sst>`,
  };
}

export const workbook = (sheets: TestSheet[], settings?: string) =>
  zip(workbookParts(sheets, settings));
