// What a reconciliation answers, as JSON and as CSV. Both are read from the table `finding`.
import type { Comparison, ImportRun } from '../../../server/index.ts';

const MAX_LISTED = 200;
const PAGE_ROWS = 2000;

/** The last is no difference: a hold with a time limit is a cart, which ends by itself. */
export const LISTS = {
  HOLD_WITHOUT_BOOKING: 'holdsWithoutBooking',
  BOOKING_WITHOUT_HOLD: 'bookingsWithoutHold',
  DIFFERENT: 'different',
  UNCONFIRMED: 'unconfirmed',
} as const;

export type FindingKind = keyof typeof LISTS;

export const REASONS = [
  'NOT_LISTED',
  'CANCELLED',
  'NEVER_PLACED',
  'REFUSED',
  'RELEASED',
  'EXPIRED',
  'STAY',
  'REPEATED',
  'BOOKED',
] as const;

export type Reason = (typeof REASONS)[number];

/** A booking, its hold, or both. The parts of the side that is missing are null. */
export interface Finding {
  kind: FindingKind;
  reason: Reason;
  hotelId: string;
  key: string;
  /** The columns that differ, with spaces between. */
  fields: string | null;
  /** A key in the opposite list that may be this one, as a spreadsheet or a typist changed it. */
  similarKey: string | null;
  line: number | null;
  bookingRoomTypeId: string | null;
  bookingCheckIn: string | null;
  bookingCheckOut: string | null;
  bookingQty: number | null;
  holdRoomTypeId: string | null;
  holdCheckIn: string | null;
  holdCheckOut: string | null;
  holdQty: number | null;
  holdId: string | null;
  round: number | null;
  expiresAt: Date | null;
  endedAt: Date | null;
}

/** The file's names are also the table's. */
const COLUMNS = {
  kind: 'kind',
  reason: 'reason',
  hotel_id: 'hotelId',
  key: 'key',
  fields: 'fields',
  similar_key: 'similarKey',
  line: 'line',
  booking_room_type_id: 'bookingRoomTypeId',
  booking_check_in: 'bookingCheckIn',
  booking_check_out: 'bookingCheckOut',
  booking_qty: 'bookingQty',
  hold_room_type_id: 'holdRoomTypeId',
  hold_check_in: 'holdCheckIn',
  hold_check_out: 'holdCheckOut',
  hold_qty: 'holdQty',
  hold_id: 'holdId',
  round: 'round',
  expires_at: 'expiresAt',
  ended_at: 'endedAt',
} satisfies Record<string, keyof Finding>;

const AS_FINDING = Object.entries(COLUMNS)
  .map(([column, property]) => `${column} as "${property}"`)
  .join(', ');

async function read(run: ImportRun, rest: string, parameters: unknown[]): Promise<Finding[]> {
  const sql = `select ${AS_FINDING} from finding ${rest}`;
  const findings = await run.transaction.query<Finding>(sql, parameters);
  // Times arrive as text.
  return findings.map(({ expiresAt, endedAt, ...finding }) => ({
    ...finding,
    expiresAt: expiresAt && new Date(expiresAt),
    endedAt: endedAt && new Date(endedAt),
  }));
}

async function* pagesOf(run: ImportRun, total: number): AsyncGenerator<Finding[]> {
  for (let done = 0; done < total; done += PAGE_ROWS) {
    await run.advance({ step: 'checking', done, total });
    yield read(run, `where position > $1 order by position limit ${PAGE_ROWS}`, [done]);
  }
}

/** What was compared: the stays with a night from `firstDate` to `lastDate`, as they were at `asOf`. */
export interface Scope {
  asOf: Date;
  firstDate: string;
  lastDate: string | null;
}

export interface Findings {
  /** Each list has at most this many. Its count says how many there are. */
  listLimit: number;
  lists: Record<(typeof LISTS)[FindingKind], Finding[]>;
}

export async function readFindings(run: ImportRun): Promise<Comparison<Findings, Finding>> {
  const counts: Record<string, number> = {};
  const lists = {} as Findings['lists'];
  for (const [kind, name] of Object.entries(LISTS)) {
    counts[name] = await run.count('finding where kind = $1', [kind]);
    lists[name] = await read(run, `where kind = $1 order by position limit ${MAX_LISTED}`, [kind]);
  }
  const total = Object.values(counts).reduce((sum, count) => sum + count);
  return {
    differences: total - (counts.unconfirmed ?? 0),
    counts,
    details: { listLimit: MAX_LISTED, lists },
    table: { columns: COLUMNS, pages: pagesOf(run, total) },
  };
}
