import { type EntityManager, query } from '../../server/index.ts';
import type { NightName } from './book.ts';
import type { RoundName } from './inputs.ts';
import { CAPACITY, MOVED, NIGHT_ORDER } from './night-sql.ts';

export const MAX_LISTED_MISMATCHES = 1000;

export const HOLD_MISMATCH_KINDS = {
  PARTIAL_GROUP:
    'Its group has another number of holds than were placed together, or only some were refused.',
  WRONG_EXPIRY: 'It is live, and its rooms would not be freed at the time that it shows.',
};

export interface Mismatch extends NightName {
  /** Null when entries or holds took rooms on a night that has no row. */
  used: number | null;
  held: number | null;
  expectedUsed: number;
  expectedHeld: number;
  heldByRounds: number;
  soldBeyondLimit: number;
}

/** A group is listed once, by its first key. */
export interface HoldMismatch extends RoundName {
  kind: keyof typeof HOLD_MISMATCH_KINDS;
  holdId: string;
  groupId: string | null;
}

export interface LedgerCheck {
  nightsChecked: number;
  /** Of nights, groups and rounds together, so that 0 means that nothing is wrong. */
  mismatchCount: number;
  holdMismatchCount: number;
  mismatches: Mismatch[];
  holdMismatches: HoldMismatch[];
}

const IN_HOTELS = '($1::text[] is null or hotel_id = any($1))';
const IS_LIVE = `state in ('HELD', 'RELEASE_PENDING')`;

// What was used when its limits last changed may stay until it is released, however low they were set.
const STOCK = `
  select ${NIGHT_ORDER}, used, held,
         used - greatest(used_at_change, case when closed then 0 else ${CAPACITY} end) as beyond
  from inventory_stock where ${IN_HOTELS}`;

const BY_ENTRIES = `
  select ${NIGHT_ORDER}, sum(moved) filter (where not loaded) as used,
         sum(moved) filter (where hold_id is not null) as held
  from inventory_entry, lateral (select ${MOVED}) as m(moved)
  where changed <> 0 and (not loaded or hold_id is not null) and ${IN_HOTELS}
  group by ${NIGHT_ORDER}`;

// Equal stays are summed before they are spread over their nights. A cut-over's rounds count from
// its completion.
const BY_ROUNDS = `
  select hotel_id, room_type_id, check_in + index as date, sum(qty) as held
  from (select hotel_id, room_type_id, check_in, check_out, sum(qty) as qty from inventory_hold_round
        where ${IS_LIVE} and took_rooms and not uncounted and ${IN_HOTELS} group by 1, 2, 3, 4) as stay,
       generate_series(0, check_out - check_in - 1) as index
  group by 1, 2, 3`;

// A move adds a round to the group, but no key, and is never stored as REFUSED.
const PARTIAL_GROUPS = `
  select hotel_id, min(key) as key, (array_agg(round order by key, round))[1] as round,
         (array_agg(hold_id order by key, round))[1] as hold_id, group_id
  from inventory_hold_round where group_id is not null and ${IN_HOTELS}
  group by hotel_id, group_id
  having count(distinct key) <> min(group_size) or min(group_size) <> max(group_size)
    or count(group_size) < count(*) or count(distinct state = 'REFUSED') > 1`;

// The compensation job goes by `pending_from`, and callers by `expires_at`. Only a release sets them apart.
const WRONG_EXPIRIES = `
  select hotel_id, key, round, hold_id, group_id from inventory_hold_round
  where ${IS_LIVE} and ${IN_HOTELS} and (
    state = 'RELEASE_PENDING' and pending_from is null
    or release_answer is null
       and pending_from is distinct from case when not confirmed then expires_at end)`;

function listed(table: string): string {
  return `select coalesce(json_agg(listed), '[]')
          from (select * from ${table} order by 1, 2, 3, 4 limit ${MAX_LISTED_MISMATCHES}) as listed`;
}

// One statement, and so one snapshot: operations that commit meanwhile cannot look like mismatches.
const CHECK = `
  with compared as (
    select hotel_id as "hotelId", room_type_id as "roomTypeId", date, stock.used, stock.held,
           coalesce(ledger.used, 0) as "expectedUsed", coalesce(ledger.held, 0) as "expectedHeld",
           coalesce(rounds.held, 0) as "heldByRounds", greatest(beyond, 0) as "soldBeyondLimit"
    from (${STOCK}) as stock
    full join (${BY_ENTRIES}) as ledger using (${NIGHT_ORDER})
    full join (${BY_ROUNDS}) as rounds using (${NIGHT_ORDER})
  ), wrong_night as (
    select * from compared
    where coalesce(used, 0) <> "expectedUsed" or coalesce(held, 0) <> "expectedHeld"
      or coalesce(held, 0) <> "heldByRounds" or "soldBeyondLimit" > 0
  ), wrong_hold("hotelId", key, round, "holdId", "groupId", kind) as (
    select *, 'PARTIAL_GROUP' from (${PARTIAL_GROUPS}) as groups
    union all select *, 'WRONG_EXPIRY' from (${WRONG_EXPIRIES}) as rounds
  )
  select (select count(*)::int from compared) as "nightsChecked",
         (select count(*)::int from wrong_night) + holds as "mismatchCount",
         holds as "holdMismatchCount",
         (${listed('wrong_night')}) as mismatches, (${listed('wrong_hold')}) as "holdMismatches"
  from (select count(*)::int from wrong_hold) as wrong(holds)`;

/** Checks the counts and the holds of these hotels, or of all. It may take minutes. */
export async function checkLedger(
  em: EntityManager,
  hotelIds: string[] | null,
): Promise<LedgerCheck> {
  const [result] = await query<LedgerCheck>(em, CHECK, [hotelIds]);
  return result as LedgerCheck;
}
