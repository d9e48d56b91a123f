import { PLAUSIBLE_YEAR } from './years.ts';

// An apostrophe before a cell tells a spreadsheet that it is text. It is set and removed by one
// rule, so that every text comes back as it was, and a name such as 't Zand keeps its own.
const NEEDS_GUARD = /^'*[=+\-@＝＋－＠#\s]|^'+\d+$|^'*[\d.,]+E\+?\d+$|\s$/i;
/** A date whose year the reader would take for a slip. */
const UNLIKELY_DATE = new RegExp(String.raw`^'*(?!${PLAUSIBLE_YEAR})\d{4}-\d\d-\d\d$`);
/** How other programs keep a long number from being rounded. */
const NUMBER_AS_TEXT = /^(?:'(\d+)|="(\w+)")$/;

const needsGuard = (text: string): boolean => NEEDS_GUARD.test(text) || UNLIKELY_DATE.test(text);

/** Keeps a text from being run as a formula, taken for a rounded number or an error, or trimmed. */
export function guard(text: string): string {
  return needsGuard(text) ? `'${text}` : text;
}

/** The text of a guarded cell; undefined for any other. */
export function unguard(cell: string): string | undefined {
  if (cell.startsWith("'") && needsGuard(cell.slice(1))) return cell.slice(1);
  const [, afterApostrophe, inFormula] = NUMBER_AS_TEXT.exec(cell) ?? [];
  return afterApostrophe ?? inFormula;
}
