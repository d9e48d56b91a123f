import { type EntityManager, query } from '../../server/index.ts';
import type { NightName } from './book.ts';
import { MOVED } from './night-sql.ts';

export const MAX_LISTED_MISMATCHES = 1000;

export interface Mismatch extends NightName {
  /** Null when entries took rooms on a night that has no row. */
  used: number | null;
  held: number | null;
  expectedUsed: number;
  expectedHeld: number;
}

export interface LedgerCheck {
  nightsChecked: number;
  mismatchCount: number;
  mismatches: Mismatch[];
}

// One statement, and so one snapshot: operations that commit meanwhile cannot look like mismatches.
const CHECK = `
  with stock as (
    select * from inventory_stock where $1::text[] is null or hotel_id = any($1)
  ), ledger as (
    select hotel_id, room_type_id, date, sum(moved) filter (where not loaded) as used,
           sum(moved) filter (where hold_id is not null) as held
    from inventory_entry, lateral (select ${MOVED}) as m(moved)
    where changed <> 0 and (not loaded or hold_id is not null)
      and ($1::text[] is null or hotel_id = any($1))
    group by hotel_id, room_type_id, date
  ), compared as (
    select hotel_id as "hotelId", room_type_id as "roomTypeId", date, stock.used, stock.held,
           coalesce(ledger.used, 0) as "expectedUsed", coalesce(ledger.held, 0) as "expectedHeld"
    from stock full join ledger using (hotel_id, room_type_id, date)
  ), mismatch as (
    select * from compared
    where coalesce(used, 0) <> "expectedUsed" or coalesce(held, 0) <> "expectedHeld"
  )
  select (select count(*)::int from compared) as "nightsChecked",
         (select count(*)::int from mismatch) as "mismatchCount",
         (select coalesce(json_agg(listed), '[]')
          from (select * from mismatch order by 1, 2, 3 limit ${MAX_LISTED_MISMATCHES}) as listed) as mismatches`;

/** Recomputes the counts of these hotels, or of all, from their entries. It may take minutes. */
export async function checkLedger(
  em: EntityManager,
  hotelIds: string[] | null,
): Promise<LedgerCheck> {
  const [result] = await query<LedgerCheck>(em, CHECK, [hotelIds]);
  return result as LedgerCheck;
}
