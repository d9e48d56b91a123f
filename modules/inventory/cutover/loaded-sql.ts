// What a cut-over has loaded: how it is summed, taken into the counts, and removed.

import { ConflictError, type Topic, type Transaction } from '../../../server/index.ts';
import type { Night } from '../book.ts';
import { AS_ROUND, withDates } from '../book-sql.ts';
import { type HoldEvent, holdEvent, publishHoldEvents } from '../hold-events.ts';
import { AS_NIGHT, MOVED, NIGHT_ORDER, REMAIN, usedAtChangeSql } from '../night-sql.ts';
import type { Round } from '../rounds.ts';

const HOLDS_PER_DELETE = 5000;

const NIGHTS_OF_HOLDS = `
  select hotel_id, room_type_id, check_in + index as date, qty, hold_id,
         concat('deduct-', key, '-', round, case when check_out - check_in > 1 then '-d' || index end) as op_id
  from inventory_hold_round, generate_series(0, check_out - check_in - 1) as index
  where hotel_id = $1 and uncounted`;

const HELD_BY_NIGHT = `(
  select ${NIGHT_ORDER}, sum(qty)::float8 as rooms from (${NIGHTS_OF_HOLDS}) as night group by ${NIGHT_ORDER}
) as loaded`;

/** SQL for the rooms that the OPENING entries among `entries` give each night, as `opened`. */
export function openingByNight(entries: string, condition = 'true'): string {
  return `select ${NIGHT_ORDER}, sum(${MOVED})::int as opened from ${entries}
          where outcome = 'OPENING' and ${condition} group by ${NIGHT_ORDER}`;
}

/** Marks the part of the opening counts that is the holds'. It waits until both are final. */
export async function countHolds(transaction: Transaction, hotelId: string): Promise<Night[]> {
  const opening = openingByNight('inventory_entry', 'hotel_id = $1');
  const [short] = await transaction.query<Night & { rooms: number }>(
    `select room_type_id as "roomTypeId", date, rooms, coalesce(opened, 0) as used
     from ${HELD_BY_NIGHT} left join (${opening}) as opening using (${NIGHT_ORDER})
     where rooms > coalesce(opened, 0) order by ${NIGHT_ORDER} limit 1`,
    [hotelId],
  );
  if (short) {
    throw new ConflictError(
      `The holds of hotel ${hotelId} have ${short.rooms} of room type ${short.roomTypeId} on ${short.date}, ` +
        `and its opening count is ${short.used}. Opening counts include the holds: load them again.`,
    );
  }
  return transaction.query<Night>(
    `with entries as (
       insert into inventory_entry
         (op_id, op_scope, kind, outcome, ${NIGHT_ORDER}, qty, changed, remain, hold_id, loaded)
       select op_id, hotel_id, 'DEDUCT', 'APPLIED', ${NIGHT_ORDER}, qty, qty, ${REMAIN}, hold_id, true
       from (${NIGHTS_OF_HOLDS}) as night join inventory_stock using (${NIGHT_ORDER})
     ), rounds as (
       update inventory_hold_round set uncounted = false where hotel_id = $1 and uncounted
     )
     update inventory_stock set held = held + rooms
     from (select room_type_id as type, date as day, rooms from ${HELD_BY_NIGHT}) as night
     where (${NIGHT_ORDER}) = ($1, type, day) returning ${AS_NIGHT}`,
    [hotelId],
  );
}

/** Runs a statement that inserts or deletes loaded holds, and publishes each. Gives those rounds. */
export async function writeHolds(
  { transaction, holdEvents }: { transaction: Transaction; holdEvents: Topic<HoldEvent> },
  kind: 'IMPORTED' | 'REMOVED',
  sql: string,
  parameters?: unknown[],
): Promise<Round[]> {
  const rounds = await transaction.query<Round>(
    `with written as (${sql} returning *) select ${AS_ROUND} from written order by hotel_id, key`,
    parameters,
  );
  const events = rounds.map((round) => holdEvent(kind, withDates(round)));
  await publishHoldEvents(holdEvents, transaction, events);
  return rounds;
}

export async function unloadHolds(
  step: { transaction: Transaction; holdEvents: Topic<HoldEvent> },
  hotelId: string,
): Promise<void> {
  const sql = `delete from inventory_hold_round where hotel_id = $1 and uncounted and key = any(array(
    select key from inventory_hold_round where hotel_id = $1 and key > $2 and uncounted
    order by key limit ${HOLDS_PER_DELETE}))`;
  let after: string | undefined = '';
  while (after !== undefined) {
    const removed: Round[] = await writeHolds(step, 'REMOVED', sql, [hotelId, after]);
    after = removed.at(-1)?.key;
  }
}

/** Totals stay. No operation has seen what it removes. */
export function unload(transaction: Transaction, hotelId: string): Promise<Night[]> {
  return transaction.query<Night>(
    `with entries as (
       delete from inventory_entry where hotel_id = $1 and (loaded or outcome = 'OPENING') returning *
     )
     update inventory_stock as stored
     set used = used - opened, used_at_change = ${usedAtChangeSql('stored', 'used - opened')}
     from (select room_type_id as type, date as day, opened
           from (${openingByNight('entries')}) as opening) as night
     where (${NIGHT_ORDER}) = ($1, type, day) returning ${AS_NIGHT}`,
    [hotelId],
  );
}
