// The hot path: each statement reads or writes the rows of a whole batch. Rows are reached by
// LATERAL or ON CONFLICT, which always use the index; a join on JSON may be planned as a full scan.
// They come back as one JSON text, which is read several times as fast as the driver reads rows.
import { type Transaction, together } from '../../server/index.ts';
import {
  isUniqueViolation,
  type LockWaitPolicy,
  WriteConflictError,
} from '../../server/public/database.ts';
import { type Book, type Night, type NightName, nightKey, nightKeys } from './book.ts';
import type { RoundName } from './inputs.ts';
import { AS_COUNTS, AS_NIGHT, usedAtChangeSql } from './night-sql.ts';
import { followingScope, LOADING_HOTELS } from './op-ids-sql.ts';
import { restrictionsOf } from './restrictions.ts';
import type { Round } from './rounds.ts';

const NIGHT_NAMES = `json_to_recordset($1::text::json) as wanted("hotelId" text, "roomTypeId" text, date date)`;
const IS_WANTED = `(hotel_id, room_type_id, date) = (wanted."hotelId", wanted."roomTypeId", wanted.date)`;

/** Everything locks nights in this one order, so that nothing deadlocks. Of repeats the last stays. */
export function inLockOrder<Named extends NightName>(nights: Named[]): Named[] {
  const byKey = new Map<string, Named>();
  for (const [index, key] of nightKeys(nights).entries()) byKey.set(key, nights[index] as Named);
  return [...byKey].sort(([a], [b]) => compare(a, b)).map(([, night]) => night);
}

export async function lockNights(
  transaction: Transaction,
  book: Book,
  nights: NightName[],
  locking: LockWaitPolicy,
): Promise<void> {
  if (nights.length === 0) return;
  // SKIP LOCKED cannot tell a locked row from none, so a plain read looks for it as well.
  const [found] = await transaction.query<{ json: string | null }>(
    `select json_agg(night)::text as json from (select wanted.*, locked.* from ${NIGHT_NAMES}
     cross join lateral (select from inventory_stock where ${IS_WANTED} limit 1) as present
     left join lateral (
       select ${AS_COUNTS} from inventory_stock where ${IS_WANTED}
       for no key update ${locking === 'skip' ? 'skip locked' : ''}
     ) as locked on true) as night`,
    [JSON.stringify(inLockOrder(nights))],
  );
  const rows = JSON.parse(found?.json ?? '[]') as (Night | (NightName & { total: null }))[];
  for (const row of rows) {
    if (row.total === null) book.skippedNights.add(nightKey(row));
    else book.nights.set(nightKey(row), row);
  }
}

/** A lock here would make a stay wait for those of the next night, to no purpose. */
export async function readDepartures(
  transaction: Transaction,
  book: Book,
  departures: NightName[],
): Promise<void> {
  if (departures.length === 0) return;
  const rows = await transaction.query<{ json: string }>(
    `select to_json(night)::text as json from ${NIGHT_NAMES} cross join lateral (
       select ${AS_NIGHT} from inventory_stock where ${IS_WANTED} and closed_to_departure limit 1
     ) as night`,
    [JSON.stringify(departures)],
  );
  for (const night of rows.map(({ json }) => JSON.parse(json) as Night))
    book.closedDepartures.set(nightKey(night), night);
}

/** Those of the nights that have a row. It locks none. */
export function existingNights(
  transaction: Transaction,
  nights: NightName[],
): Promise<NightName[]> {
  return transaction.query<NightName>(
    `select wanted.* from ${NIGHT_NAMES}
     cross join lateral (select from inventory_stock where ${IS_WANTED} limit 1) as present`,
    [JSON.stringify(nights)],
  );
}

/** Gives every night a row and locks it. A new one has no rooms. */
export async function createNights(
  transaction: Transaction,
  nights: NightName[],
): Promise<NightName[]> {
  return transaction.query<NightName>(
    `insert into inventory_stock (hotel_id, room_type_id, date, total, used, held)
     select wanted.*, 0, 0, 0 from ${NIGHT_NAMES}
     on conflict (hotel_id, room_type_id, date) do update set total = 0 where false
     returning hotel_id as "hotelId", room_type_id as "roomTypeId", date`,
    [JSON.stringify(nights)],
  );
}

/** Writes the totals and restrictions of nights that are locked. */
export async function saveLimits(transaction: Transaction, nights: Night[]): Promise<void> {
  if (nights.length === 0) return;
  const rows = nights.map((night) => ({ ...night, ...restrictionsOf(night), restrictions: null }));
  await transaction.query(
    `insert into inventory_stock as stored (hotel_id, room_type_id, date, total, closed, out_of_order,
       overbooking, min_nights, closed_to_arrival, closed_to_departure, reason, used, held)
     select *, 0, 0 from json_to_recordset($1::text::json) as night(
       "hotelId" text, "roomTypeId" text, date date, total int, closed boolean, "outOfOrder" int,
       overbooking int, "minNights" int, "closedToArrival" boolean, "closedToDeparture" boolean, reason text)
     on conflict (hotel_id, room_type_id, date) do update
       set total = excluded.total, closed = excluded.closed, out_of_order = excluded.out_of_order,
           overbooking = excluded.overbooking, min_nights = excluded.min_nights,
           closed_to_arrival = excluded.closed_to_arrival,
           closed_to_departure = excluded.closed_to_departure,
           reason = excluded.reason, used_at_change = stored.used`,
    [JSON.stringify(rows)],
  );
}

const ROUND_COLUMNS = {
  hotelId: ['hotel_id', 'text'],
  key: ['key', 'text'],
  round: ['round', 'int'],
  holdId: ['hold_id', 'uuid'],
  version: ['version', 'int'],
  state: ['state', 'text'],
  roomTypeId: ['room_type_id', 'text'],
  checkIn: ['check_in', 'date'],
  checkOut: ['check_out', 'date'],
  qty: ['qty', 'int'],
  tookRooms: ['took_rooms', 'boolean'],
  refusedDate: ['refused_date', 'date'],
  refusedRemain: ['refused_remain', 'int'],
  refusedCause: ['refused_cause', 'text'],
  refusedMinNights: ['refused_min_nights', 'int'],
  refusedKey: ['refused_key', 'text'],
  refusedRoomTypeId: ['refused_room_type_id', 'text'],
  groupId: ['group_id', 'uuid'],
  groupSize: ['group_size', 'int'],
  expiresAt: ['expires_at', 'timestamptz'],
  extendedAt: ['extended_at', 'timestamptz'],
  confirmed: ['confirmed', 'boolean'],
  confirmedAt: ['confirmed_at', 'timestamptz'],
  inheritedConfirmation: ['inherited_confirmation', 'boolean'],
  caller: ['caller', 'text'],
  moved: ['moved', 'boolean'],
  pendingFrom: ['pending_from', 'timestamptz'],
  releaseAnswer: ['release_answer', 'text'],
  createdAt: ['created_at', 'timestamptz'],
} satisfies Record<keyof Round, [column: string, type: string]>;

function roundColumns(format: (property: string, column: string, type: string) => string): string {
  return Object.entries(ROUND_COLUMNS)
    .map(([property, [column, type]]) => format(property, column, type))
    .join(', ');
}

/** A select list whose rows `withDates` turns into rounds. */
export const AS_ROUND: string = roundColumns((property, column) => `${column} as "${property}"`);

/** Times arrive as text. */
export function withDates(round: Round): Round {
  for (const time of [
    'expiresAt',
    'extendedAt',
    'confirmedAt',
    'pendingFrom',
    'createdAt',
  ] as const) {
    if (round[time]) round[time] = new Date(round[time]);
  }
  return round;
}

const ROUNDS_OF_HOLD = `
  select ${AS_ROUND}
  from inventory_hold_round where hotel_id = wanted."hotelId" and key = wanted.key`;

// Both ask for the key's order. Until a young table is analysed, a plain `round =` may take the index of
// stays, and read all of the hotel's holds.
const READ_ROUNDS = `
  with wanted as (
    select * from json_to_recordset($1::text::json) as wanted("hotelId" text, key text, round int)
  )
  select json_build_object(
    'now', statement_timestamp()::timestamptz(3),
    'loading', array(select hotel_id ${LOADING_HOTELS} = any(array(select "hotelId" from wanted))),
    'rounds', array(
      select json_strip_nulls(to_json(found)) from wanted cross join lateral (
        (${ROUNDS_OF_HOLD} and round >= wanted.round order by round limit 1)
        union all (${ROUNDS_OF_HOLD} order by round desc limit 1)
      ) as found)
  )::text as json`;

/** Reads each named round and its hold's latest. They take no lock: their versions guard writes. */
export async function readRounds(
  transaction: Transaction,
  book: Book,
  names: RoundName[],
): Promise<void> {
  if (names.length === 0) return;
  const rows = await transaction.query<{ json: string }>(READ_ROUNDS, [JSON.stringify(names)]);
  for (const { json } of rows) {
    const { now, loading, rounds } = JSON.parse(json) as {
      now: string;
      loading: string[];
      rounds: Round[];
    };
    book.now = new Date(now);
    for (const hotelId of loading) book.loadingHotels.add(hotelId);
    for (const round of rounds) book.addRound(withDates(round));
  }
}

const SAVE_ROUNDS = `
  insert into inventory_hold_round as stored (${roundColumns((_, column) => column)})
  select * from json_to_recordset($1::text::json)
    as changed(${roundColumns((property, _, type) => `"${property}" ${type}`)})
  on conflict (hotel_id, key, round) do update
    set version = excluded.version, state = excluded.state, confirmed = excluded.confirmed,
        moved = excluded.moved, pending_from = excluded.pending_from,
        release_answer = excluded.release_answer, expires_at = excluded.expires_at,
        extended_at = excluded.extended_at, confirmed_at = excluded.confirmed_at,
        inherited_confirmation = excluded.inherited_confirmation
    where stored.version = excluded.version - 1
  returning 1`;

// The nights are locked, so none is inserted. The proposed row must still pass the table's check.
const SAVE_NIGHTS_AND_ENTRIES = `
  with nights as (
    insert into inventory_stock as stored (hotel_id, room_type_id, date, used, held, total)
    select *, used from json_to_recordset($1::text::json)
      as night("hotelId" text, "roomTypeId" text, date date, used int, held int)
    on conflict (hotel_id, room_type_id, date) do update set used = excluded.used, held = excluded.held,
      used_at_change = ${usedAtChangeSql('stored', 'excluded.used')}
  )
  insert into inventory_entry (op_id, kind, outcome, hotel_id, room_type_id, date, qty, changed, remain,
    cause, caller, hold_id, reach_id, op_scope)
  select "opId", kind, outcome, "hotelId", "roomTypeId", date, qty, changed, remain,
    cause, caller, "holdId", "reachId",
    case when "holdId" is not null then "hotelId" when follows then ${followingScope('"hotelId"')} else '' end
  from json_to_recordset($2::text::json) as entry(
    "opId" text, kind text, outcome text, "hotelId" text, "roomTypeId" text, date date,
    qty int, changed int, remain int, cause text, caller text, "holdId" uuid, "reachId" text, follows boolean)`;

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

async function saveRounds(transaction: Transaction, book: Book): Promise<void> {
  const rounds = [...book.changedRounds].map((round) => ({ ...round, version: round.version + 1 }));
  if (rounds.length === 0) return;
  // In one order, as crossed confirms of the same holds lock no night first.
  rounds.sort(
    (a, b) => compare(a.hotelId, b.hotelId) || compare(a.key, b.key) || a.round - b.round,
  );
  const saved = await transaction.query(SAVE_ROUNDS, [JSON.stringify(rounds)]);
  if (saved.length < rounds.length)
    throw new WriteConflictError('a hold changed after it was read');
}

async function saveNightsAndEntries(transaction: Transaction, book: Book): Promise<void> {
  if (book.newEntries.length === 0 && book.changedNights.size === 0) return;
  try {
    const rows = [[...book.changedNights], book.newEntries];
    await transaction.query(
      SAVE_NIGHTS_AND_ENTRIES,
      rows.map((list) => JSON.stringify(list)),
    );
  } catch (error) {
    throw isUniqueViolation(error)
      ? new WriteConflictError('an opId was used after it was read')
      : error;
  }
}

/** Throws `WriteConflictError` if another transaction has changed a round, or used an opId, since the read. */
export function saveBook(transaction: Transaction, book: Book): Promise<void> {
  return together(saveRounds(transaction, book), saveNightsAndEntries(transaction, book));
}
