// Sets the file's bookings against the table `hold`. It reads temporary tables only.
import type { ImportRun } from '../../../server/index.ts';
import { LISTS, type Scope } from './findings.ts';
import { isWithin } from './holds-sql.ts';

const STAY_PARTS = ['room_type_id', 'check_in', 'check_out', 'qty'];
const KINDS = Object.keys(LISTS)
  .map((kind) => `'${kind}'`)
  .join();

// Without a `qty` in the file, the comparison is null, and so no difference.
const FIELDS = `nullif(concat_ws(' ', ${STAY_PARTS.map(
  (part) => `case when ending is null and booking.${part} <> hold.${part} then '${part}' end`,
).join()}), '')`;

function bothStays(column: (side: string, part: string) => string): string {
  return ['booking', 'hold'].flatMap((side) => STAY_PARTS.map((part) => column(side, part))).join();
}

/** A key without what typing and spreadsheets change: case, width, spaces, zeros, a final point. */
const LOOSE_KEY = `regexp_replace(replace(lower(normalize(key, nfkc)), ' ', ''), '^0+|[.。]0*$', '', 'g')`;

/** Null for a hold that has ended and has no booking, which is as it should be. */
function kindOf(scope: Scope): string {
  const hasChanged = `changed_at > timestamptz '${scope.asOf.toISOString()}'`;
  const holdCounts = `${isWithin('hold', scope)} and (ending is null or ${hasChanged})`;
  return `case
    when (${isWithin('booking', scope)} or ${holdCounts}) is not true
      then case when line is not null then 'OUTSIDE_WINDOW' end
    when ${hasChanged} then 'PASSED_OVER'
    when line is null and expires_at is null then 'HOLD_WITHOUT_BOOKING'
    when line is null then 'UNCONFIRMED'
    when hold_id is null or ending is not null then 'BOOKING_WITHOUT_HOLD'
    when versions > 1 or ${FIELDS} is not null then 'DIFFERENT'
    when expires_at is not null then 'UNCONFIRMED'
    else 'MATCHED' end`;
}

const REASON = `case
  when line is null then case when is_cancelled then 'CANCELLED' else 'NOT_LISTED' end
  when hold_id is null then 'NEVER_PLACED'
  when ending is not null then ending
  when versions > 1 then 'REPEATED'
  when ${FIELDS} is not null then 'STAY'
  else 'BOOKED' end`;

/** Makes the tables `pair`, with all that was compared, and `finding`, with what is listed. */
export async function compareTables(run: ImportRun, scope: Scope): Promise<void> {
  await run.derive(
    'booking',
    `select *, count(*) over (partition by hotel_id, key) as versions from (
       select hotel_id, key, room_type_id, check_in, coalesce(check_out, check_in + nights) as check_out,
         qty, min(line) as line
       from staged where is_live group by 1, 2, 3, 4, 5, 6
     ) as version`,
    'line',
  );
  await run.derive(
    'pair',
    `select ${kindOf(scope)} as kind, ${REASON} as reason, hotel_id, key, ${FIELDS} as fields,
       line, ${bothStays((side, part) => `${side}.${part} as ${side}_${part}`)},
       hold_id, round, expires_at, ended_at
     from booking full join hold using (hotel_id, key)
     left join (select distinct hotel_id, key, true as is_cancelled from staged where not is_live)
       as cancelled using (hotel_id, key)`,
    'hotel_id, key, line',
  );
  await run.derive(
    'finding',
    `select kind, reason, hotel_id, key, fields, line, ${bothStays((side, part) => `${side}_${part}`)},
       hold_id, round, expires_at, ended_at,
       case reason when 'NEVER_PLACED' then min(key) filter (where reason = 'NOT_LISTED') over alike
                   when 'NOT_LISTED' then min(key) filter (where reason = 'NEVER_PLACED') over alike
       end as similar_key
     from pair where kind in (${KINDS})
     window alike as (partition by hotel_id, ${LOOSE_KEY})`,
    // Among unconfirmed holds, those that are booked come first: they need a person.
    `array_position(array[${KINDS}], kind), reason <> 'BOOKED', hotel_id, key, line`,
  );
}
