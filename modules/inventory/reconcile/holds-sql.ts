import type { ImportRun } from '../../../server/index.ts';
import { MAX_STAY_NIGHTS } from '../inputs.ts';
import type { Scope } from './findings.ts';

/** SQL for a stay of `table` in the scope. Its dates were checked, so they may stand in the text. */
export function isWithin(table: string, { firstDate, lastDate }: Scope): string {
  const end = lastDate ? `and ${table}.check_in <= date '${lastDate}'` : '';
  return `(${table}.check_out > date '${firstDate}' ${end})`;
}

/**
 * Makes the table `hold`: the latest round of each key that the file names, as written or cleaned, or
 * that has a stay in the scope. It is one statement, and so one snapshot.
 * Nothing later reads a hold again.
 */
export async function readHolds(run: ImportRun, scope: Scope): Promise<void> {
  // The index has only the departure, which is at most the longest stay after the arrival.
  const indexEnd = scope.lastDate
    ? `and check_out <= date '${scope.lastDate}' + ${MAX_STAY_NIGHTS}`
    : '';
  await run.derive(
    'hold',
    `select hotel_id, wanted.key, round, hold_id, room_type_id, check_in, check_out, qty, ended_at,
       case when ended_at is null then pending_from end as expires_at,
       case when ended_at is null then null
            when state = 'REFUSED' then 'REFUSED'
            when not confirmed and latest.expires_at = ended_at then 'EXPIRED'
            else 'RELEASED' end as ending,
       greatest(created_at, confirmed_at, extended_at, ended_at) as changed_at
     from (
       select hotel_id, form collate "C" as key
       from staged, lateral (values (key), (tidy_key), (bare_key), (marks -> 'padded' ->> 'key')) as forms(form)
       where form is not null
       union
       select hotel_id, key from hotel cross join lateral (
         select key from inventory_hold_round as stay
         where hotel_id = hotel.hotel_id and ${isWithin('stay', scope)} ${indexEnd} offset 0
       ) as stay
     ) as wanted
     cross join lateral (
       select round, hold_id, state, room_type_id, check_in, check_out, qty, confirmed, created_at,
         confirmed_at, extended_at, expires_at, pending_from
       from inventory_hold_round where (hotel_id, key) = (wanted.hotel_id, wanted.key)
       order by round desc limit 1
     ) as latest
     cross join lateral (
       select case
         when state = 'REFUSED' or check_in is null then created_at
         when state = 'DONE' then least(
           case when not confirmed then expires_at end,
           (select coalesce(max(entry.created_at), latest.created_at) from (
              select created_at from inventory_entry
              where hold_id = latest.hold_id and kind = 'RELEASE' offset 0) as entry))
         when state = 'RELEASE_PENDING' or pending_from <= statement_timestamp() then pending_from
       end as ended_at offset 0
     ) as ended`,
    'hotel_id, key',
  );
}
