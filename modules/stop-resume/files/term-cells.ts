// The cells of a card list that hold its names at the carrier and its terms.
import {
  cellError,
  FileError,
  normalize,
  type Row,
  readId,
  readIdAsWritten,
  tidyId,
  z,
} from '../../../server/index.ts';
import { allowanceBytes, givenTerms, MAX_LABELS } from '../card-terms.ts';
import { carrierReference, phoneNumber } from '../card-values.ts';
import { type CardColumn, hasNoValue, NO_VALUE } from './card-columns.ts';
import { readSize, type SizeUnit } from './data-sizes.ts';

/** By the card table's columns. Null removes a value, and one that is left out stays as it is. */
export interface ListedTerms {
  phone_number?: string | null;
  carrier_reference?: string | null;
  tenant_id?: string | null;
  labels?: string[];
  allowance_bytes?: number | null;
  /** Its name. */
  pool?: string | null;
}

type CardRow = Row<CardColumn>;

/** Removes a value. An export marks any true text that begins with # as text. */
const NONE = /^#none$/i;
const UNLIMITED = /^(?:unlimited|不限|不限量|无限|无限制)$/i;
/** No more digits than a spreadsheet keeps. */
const IN_THOUSANDS = /^[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3}){1,3}$/;
const LABEL_SEPARATOR = /[;,|；，、]/;
const ALLOWANCE_COLUMNS: [CardColumn, SizeUnit?][] = [
  ['allowance'],
  ['allowance_bytes', 'B'],
  ['allowance_kb', 'KB'],
  ['allowance_mb', 'MB'],
  ['allowance_gb', 'GB'],
];

const tenantId = givenTerms.shape.tenantId.unwrap().unwrap();
// What it is stored as must not be reserved either.
const tenant = tenantId.refine(
  (id) => tenantId.safeParse(tidyId(id) || id).success,
  'is not valid',
);
const anyText = z.string();
const typedNumber = z
  .string()
  // A program that took the column for numbers adds `.0`, and keeps 15 digits.
  .overwrite((text) => normalize(text).replace(/^(\d{1,15})\.0+$/, '$1'))
  .overwrite((text) => (IN_THOUSANDS.test(text) ? text.replaceAll(/\D/g, '') : text))
  .overwrite((text) => text.replace(/^'/, '').replaceAll(/[\s()\p{Dash}\p{Cf}]/gu, ''))
  .pipe(phoneNumber);

function cell<Value>(
  row: CardRow,
  column: CardColumn,
  read: () => Value,
): Value | null | undefined {
  if (hasNoValue(row, column)) return undefined;
  return NONE.test(row.cells[column]) && !row.guarded?.includes(column) ? null : read();
}

function textIn(
  row: CardRow,
  column: CardColumn,
  rule?: z.ZodType<string>,
): string | null | undefined {
  return cell(row, column, () => readId(row, column, rule));
}

/** id-checks.ts judges these beside what is stored. */
function idIn(
  row: CardRow,
  column: CardColumn,
  rule?: z.ZodType<string>,
): string | null | undefined {
  return cell(row, column, () => readIdAsWritten(row, column, rule));
}

function readPhoneNumber(row: CardRow): string | null | undefined {
  const { phone_number: given, card_number: cardNumber, iccid } = row.cells;
  if (given) return textIn(row, 'phone_number', typedNumber);
  // 卡号 may also be the ICCID again, or a number of the reseller's own.
  const isPhoneNumber =
    cardNumber !== iccid && /^(?:\+?\d{10,15}|\d\.\d+E\+1[0-4])$/i.test(cardNumber);
  return isPhoneNumber ? readId(row, 'card_number', typedNumber) : undefined;
}

/** As a JSON array only where a label would otherwise be cut, or be read as none. */
export function writeLabels(labels: string[]): string {
  const isPlain = !labels.some(
    (label) => LABEL_SEPARATOR.test(label) || NO_VALUE.test(label) || /^[['—]/.test(label),
  );
  return isPlain ? labels.join(';') : JSON.stringify(labels);
}

function splitLabels(text: string): unknown {
  try {
    if (/^\[\s*["\]]/.test(text)) return JSON.parse(text);
  } catch {
    // A label may begin as JSON does.
  }
  return text.split(LABEL_SEPARATOR).filter((label) => label.trim() !== '');
}

function readLabels(row: CardRow): string[] | undefined {
  const text = textIn(row, 'labels', anyText);
  if (text == null) return text === null ? [] : undefined;
  const { data, error } = givenTerms.shape.labels.safeParse(splitLabels(text));
  if (!error) return data?.length ? data : undefined;
  const cause = `must be at most ${MAX_LABELS} labels, each one line of up to 64 characters`;
  throw cellError(row.line, 'labels', text, cause);
}

function readAllowance(row: CardRow): number | null | undefined {
  const [first, second] = ALLOWANCE_COLUMNS.filter(([column]) => !hasNoValue(row, column));
  if (!first) return undefined;
  if (second) throw new FileError('the row has two allowances: keep one of them.', row.line);
  const [column, unit] = first;
  const text = row.cells[column];
  if (UNLIMITED.test(text)) return null;
  return cell(row, column, () => {
    const size = readSize(text, unit);
    if ('bytes' in size && allowanceBytes.safeParse(size.bytes).success) return size.bytes;
    const outOfRange = 'must be from 1 byte to 8191 TB: for no allowance, write #none';
    throw cellError(row.line, 'allowance', text, 'problem' in size ? size.problem : outOfRange);
  });
}

/** Undefined for a row that gives none. */
export function readTerms(row: CardRow): ListedTerms | undefined {
  const terms = {
    phone_number: readPhoneNumber(row),
    carrier_reference: idIn(row, 'carrier_reference', carrierReference),
    tenant_id: idIn(row, 'tenant', tenant),
    labels: readLabels(row),
    allowance_bytes: readAllowance(row),
    pool: idIn(row, 'pool'),
  };
  return Object.values(terms).some((value) => value !== undefined) ? terms : undefined;
}
