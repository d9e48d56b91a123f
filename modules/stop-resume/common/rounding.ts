// A floating-point number has room for 15 to 17 digits, and an ICCID has 18 to 22. What comes out of
// one still looks like an ICCID, and a true one may look so too: only their number in a list tells.

const ZEROS = /^\d{15}0+$/;
const NUMBER = /^[1-9]\d{17,21}$/;
/** The ways to print one floating-point number that `looksRounded` knows. */
const SPELLINGS = 4;
// Of consecutive 18-digit ICCIDs, the shortest, one in a thousand truly ends in zeros.
const MAX_SHARE = 0.01;
const MAX_EXTRA_REPEATS = 4;
const CHANCE_TO_REFUSE = 1e-5;
const CHANCE_TO_WARN = 1e-2;

/** What a spreadsheet leaves of a number. */
export function endsInZeros(iccid: string): boolean {
  return ZEROS.test(iccid);
}

/** Whether a floating-point number prints so: exactly, in 16 or 17 digits, or in as few as will do. */
export function looksRounded(iccid: string): boolean {
  if (endsInZeros(iccid)) return true;
  if (!NUMBER.test(iccid)) return false;
  const number = Number(iccid);
  if (BigInt(number) === BigInt(iccid)) return true;
  if (!iccid.endsWith('0')) return false;
  return [number.toExponential(), number.toExponential(15), number.toExponential(16)].some(
    (printed) => printed.replaceAll(/\.|e.*/g, '').padEnd(iccid.length, '0') === iccid,
  );
}

/** At most how likely a true ICCID of this size is to look rounded. */
export function chanceOfLookingRounded(iccid: string): number {
  if (!NUMBER.test(iccid)) return 0;
  const gap = 2 ** (Math.floor(Math.log2(Number(iccid))) - 52);
  return SPELLINGS / gap;
}

/** Of a list: its rows and its different ICCIDs. */
export interface Tally {
  rows: number;
  cards: number;
}

export interface Evidence {
  all: Tally;
  suspects: Tally;
  /** The sum of `chanceOfLookingRounded` over the rows. */
  expectedRows: number;
}

export function verdictOn({ all, suspects, expectedRows }: Evidence): 'TRUE' | 'ODD' | 'ROUNDED' {
  // A list may have every card several times, and those rows are no new evidence.
  const otherCards = all.cards - suspects.cards;
  const rowsPerCard = otherCards > 0 ? (all.rows - suspects.rows) / otherCards : 1;
  const [found, expected] = [suspects.rows / rowsPerCard, expectedRows / rowsPerCard];
  if (found <= expected) return 'TRUE';
  // Chernoff's bound on the chance of so many in a true list.
  const chance = Math.exp(found - expected - found * Math.log(found / expected));
  // Batches of true ICCIDs begin at round numbers, so chance alone refuses no list.
  const isWide = suspects.rows > MAX_SHARE * all.rows;
  const hasCollapsed = found - suspects.cards > MAX_EXTRA_REPEATS;
  if (found > 1 && chance < CHANCE_TO_REFUSE && (isWide || hasCollapsed)) return 'ROUNDED';
  return chance < CHANCE_TO_WARN ? 'ODD' : 'TRUE';
}

/** For those that end in zeros, which need less proof, as spreadsheets are everywhere. */
export function hasTooManyZeros(zeros: number, rows: number): boolean {
  return zeros > Math.max(1, MAX_SHARE * rows);
}
