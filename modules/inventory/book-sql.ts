// The hot path: each statement reads or writes the rows of a whole batch. Rows are reached by
// LATERAL or ON CONFLICT, which always use the index; a join on parameters may be planned as a full scan.
// They come back as one JSON text, which is read several times as fast as the driver reads rows.
import type { Transaction } from '../../server/index.ts';
import type { LockWaitPolicy } from '../../server/public/database.ts';
import { arrayOf, arrayRows } from './array-rows.ts';
import { type Book, type Night, type NightName, nightKey, nightKeys } from './book.ts';
import type { RoundName } from './inputs.ts';
import { AS_COUNTS, AS_NIGHT } from './night-sql.ts';
import { LOADING_HOTELS } from './op-ids-sql.ts';
import { type Restrictions, restrictionsOf } from './restrictions.ts';
import type { Round } from './rounds.ts';

const NIGHTS = arrayRows({ hotelId: 'text', roomTypeId: 'text', date: 'date' });
const NIGHT_NAMES = `${NIGHTS.sql} as wanted`;
const AS_NAME = 'wanted."hotelId", wanted."roomTypeId", wanted.date';
const IS_WANTED = `(hotel_id, room_type_id, date) = (wanted."hotelId", wanted."roomTypeId", wanted.date)`;

/** Everything locks nights in this one order, so that nothing deadlocks. Of repeats the last stays. */
export function inLockOrder<Named extends NightName>(nights: Named[]): Named[] {
  const byKey = new Map<string, Named>();
  for (const [index, key] of nightKeys(nights).entries()) byKey.set(key, nights[index] as Named);
  return [...byKey].sort(([a], [b]) => compare(a, b)).map(([, night]) => night);
}

// SKIP LOCKED cannot tell a locked row from none, so a plain read looks for what it did not get.
function lockSql(policy: '' | 'skip locked'): string {
  return `
    select json_build_array(array_agg(place), array_agg(ctid::text), array_agg(total), array_agg(used),
                            array_agg(held), json_agg(restrictions))::text as json
    from ${NIGHT_NAMES} left join lateral (
      select ctid, ${AS_COUNTS} from inventory_stock where ${IS_WANTED} for no key update ${policy}
    ) as locked on true
    where total is not null or exists (select from inventory_stock where ${IS_WANTED} offset 0)`;
}

const LOCK_NIGHTS: Record<LockWaitPolicy, string> = {
  skip: lockSql('skip locked'),
  wait: lockSql(''),
};

type LockedColumns = [
  places: number[] | null,
  addresses: (string | null)[],
  totals: number[],
  used: number[],
  held: number[],
  restrictions: (Restrictions | null)[],
];

export async function lockNights(
  transaction: Transaction,
  book: Book,
  nights: NightName[],
  locking: LockWaitPolicy,
): Promise<void> {
  if (nights.length === 0) return;
  const wanted = inLockOrder(nights);
  const [found] = await transaction.query<{ json: string }>(
    LOCK_NIGHTS[locking],
    NIGHTS.parameters(wanted),
  );
  const [places, addresses, totals, used, held, restrictions] = JSON.parse(
    found?.json ?? '[]',
  ) as LockedColumns;
  for (const [index, place] of (places ?? []).entries()) {
    const { hotelId, roomTypeId, date } = wanted[place - 1] as NightName;
    const night = {
      hotelId,
      roomTypeId,
      date,
      total: totals[index],
      used: used[index],
      held: held[index],
      restrictions: restrictions[index],
    } as Night;
    const address = addresses[index];
    if (address) book.addNight(night, address);
    else book.skippedNights.add(nightKey(night));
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
    NIGHTS.parameters(departures),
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
    `select ${AS_NAME} from ${NIGHT_NAMES}
     cross join lateral (select from inventory_stock where ${IS_WANTED} limit 1) as present`,
    NIGHTS.parameters(nights),
  );
}

/** Gives every night a row and locks it. A new one has no rooms. */
export async function createNights(
  transaction: Transaction,
  nights: NightName[],
): Promise<NightName[]> {
  return transaction.query<NightName>(
    `insert into inventory_stock (hotel_id, room_type_id, date, total, used, held)
     select ${AS_NAME}, 0, 0, 0 from ${NIGHT_NAMES}
     on conflict (hotel_id, room_type_id, date) do update set total = 0 where false
     returning hotel_id as "hotelId", room_type_id as "roomTypeId", date`,
    NIGHTS.parameters(nights),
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

export function roundColumns(
  format: (property: string, column: string, type: string) => string,
): string {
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

const ROUND_NAMES = arrayRows({ hotelId: 'text', key: 'text', round: 'int' });
const ROUNDS_OF_HOLD = `
  select ${AS_ROUND}
  from inventory_hold_round where hotel_id = wanted."hotelId" and key = wanted.key`;

// Both ask for the key's order. Until a young table is analysed, a plain `round =` may take the index of
// stays, and read all of the hotel's holds. It begins with SELECT, or it would wait for the answer to BEGIN.
const READ_ROUNDS = `
  select json_build_object(
    'now', statement_timestamp()::timestamptz(3),
    'loading', array(select hotel_id ${LOADING_HOTELS} = any($${ROUND_NAMES.next}::text[])),
    'rounds', array(
      select json_strip_nulls(to_json(found)) from ${ROUND_NAMES.sql} as wanted cross join lateral (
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
  const rows = await transaction.query<{ json: string }>(READ_ROUNDS, [
    ...ROUND_NAMES.parameters(names),
    arrayOf([...new Set(names.map(({ hotelId }) => hotelId))]),
  ]);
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

export function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
