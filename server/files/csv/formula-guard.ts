import { damageOf } from '../ids/damage.ts';
import { idKey } from '../ids/spelling.ts';
import { PLAUSIBLE_YEAR } from './years.ts';

// An apostrophe before a cell tells a spreadsheet that it is text. It is set and removed by one
// rule, so that every text comes back as it was, and a name such as 't Zand keeps its own.
const NEEDS_GUARD = /^'*[=+\-@＝＋－＠#\s]|^'+\d+$|^'*[\d.,]+E\+?\d+$|\s$/i;
/** A date whose year the reader would take for a slip. */
const UNLIKELY_DATE = new RegExp(String.raw`^'*(?!${PLAUSIBLE_YEAR})\d{4}-\d\d-\d\d$`);
/** How other programs keep a long number from being rounded. */
const NUMBER_AS_TEXT = /^(?:'(\d+)|="(\w+)")$/;

/** Such as 2-Jan or 10,023, which is refused as a new id unless it is marked as text. */
function looksDamaged(text: string): boolean {
  const damage = damageOf(idKey(text));
  return damage !== undefined && damage.certainty !== 'possible' && damage.kind !== 'lost';
}

// The reader does not know the columns of ids, so '2-Jan needs its guard in any column.
const needsGuard = (text: string): boolean =>
  NEEDS_GUARD.test(text) ||
  UNLIKELY_DATE.test(text) ||
  (text.startsWith("'") && looksDamaged(text));
const idNeedsGuard = (text: string): boolean => needsGuard(text) || looksDamaged(text);

/** Keeps a text from being run as a formula, taken for a rounded number or an error, or trimmed. */
export function guard(text: string): string {
  return needsGuard(text) ? `'${text}` : text;
}

/** Like `guard`, for a column of ids, where what looks like a date or a grouped number is none. */
export function guardId(text: string): string {
  return idNeedsGuard(text) ? `'${text}` : text;
}

/** The text of a guarded cell; undefined for any other. */
export function unguard(cell: string): string | undefined {
  if (cell[0] !== "'" && cell[0] !== '=') return undefined;
  if (cell.startsWith("'") && idNeedsGuard(cell.slice(1))) return cell.slice(1);
  const [, afterApostrophe, inFormula] = NUMBER_AS_TEXT.exec(cell) ?? [];
  return afterApostrophe ?? inFormula;
}
