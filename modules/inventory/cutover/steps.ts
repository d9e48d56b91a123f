import { LockMode } from '@mikro-orm/core';
import { z } from 'zod';
import {
  auditAll,
  type Caller,
  ConflictError,
  databaseNow,
  NotFoundError,
  oneLine,
  parse,
  type Transaction,
  withShortLocks,
} from '../../../server/index.ts';
import type { Night } from '../book.ts';
import { publishChanges, type StockChanges } from '../changes.ts';
import { Cutover } from '../entities.ts';
import { AS_NIGHT, NIGHT_ORDER } from '../files/nights.ts';
import { MOVED } from '../ledger-check.ts';

export const MAX_HOTELS = 1000;

const hotelList = z
  .array(oneLine())
  .min(1, 'must name a hotel')
  .max(MAX_HOTELS, `must be at most ${MAX_HOTELS}`)
  .transform((ids) => [...new Set(ids)]);

const BY_HOTEL = { orderBy: { hotelId: 'asc' }, refresh: true } as const;

export interface Step {
  transaction: Transaction;
  caller: Caller;
  changes: StockChanges;
  hotelIds: string[];
}

async function lock({ transaction, hotelIds }: Step): Promise<Cutover[]> {
  const wanted = parse(hotelList, hotelIds, ['hotelIds']);
  await transaction.query(`set local statement_timeout = '10min'`);
  const cutovers = await transaction.em.find(
    Cutover,
    { hotelId: wanted },
    { ...BY_HOTEL, lockMode: LockMode.PESSIMISTIC_WRITE },
  );
  const [missing] = new Set(wanted).difference(new Set(cutovers.map(({ hotelId }) => hotelId)));
  if (missing !== undefined) throw new NotFoundError(`Hotel ${missing} has no cut-over.`);
  return cutovers;
}

function record({ transaction, caller }: Step, action: string, cutovers: Cutover[]): Promise<void> {
  const changes = cutovers.map(({ hotelId, state, openingRooms, operations, holds }) => {
    const after = { state, openingRooms, operations, holds };
    return { action, target: hotelId, tenantId: hotelId, before: null, after };
  });
  return auditAll(transaction, caller, changes);
}

/** A completed cut-over stays so: running a script again must not stop a live hotel. */
export async function begin(step: Step): Promise<Cutover[]> {
  const { transaction } = step;
  const hotelIds = parse(hotelList, step.hotelIds, ['hotelIds']);
  const kept = await transaction.em.count(Cutover, {
    hotelId: hotelIds,
    state: { $ne: 'CANCELLED' },
  });
  if (kept === hotelIds.length)
    return transaction.em.find(Cutover, { hotelId: hotelIds }, BY_HOTEL);
  const begun = await withShortLocks(transaction, async () => {
    // Every batch of operations reads this table first, so this waits for those under way.
    await transaction.query('lock table inventory_cutover in access exclusive mode');
    return transaction.query<{ id: string }>(
      `insert into inventory_cutover (hotel_id, state, opening_rooms, operations, holds)
       select json_array_elements_text($1::text::json), 'LOADING', 0, 0, 0
       on conflict (hotel_id) do update set state = 'LOADING', began_at = now(), ended_at = null
         where inventory_cutover.state = 'CANCELLED'
       returning hotel_id as id`,
      [JSON.stringify(hotelIds)],
    );
  });
  const cutovers = await lock(step);
  const isNew = new Set(begun.map(({ id }) => id));
  await record(
    step,
    'cutoverBegin',
    cutovers.filter(({ hotelId }) => isNew.has(hotelId)),
  );
  return cutovers;
}

const NIGHTS_OF_HOLDS = `
  select hotel_id, room_type_id, check_in + index as date, qty, hold_id,
         concat('deduct-', key, '-', round, case when check_out - check_in > 1 then '-d' || index end) as op_id
  from inventory_hold_round, generate_series(0, check_out - check_in - 1) as index
  where hotel_id = $1 and uncounted`;

const HELD_BY_NIGHT = `(
  select ${NIGHT_ORDER}, sum(qty)::float8 as rooms from (${NIGHTS_OF_HOLDS}) as night group by ${NIGHT_ORDER}
) as loaded`;

const OPENING_BY_NIGHT = `
  select ${NIGHT_ORDER}, sum(${MOVED})::int as opened from inventory_entry
  where hotel_id = $1 and outcome = 'OPENING' group by ${NIGHT_ORDER}`;

/** Marks the part of the opening counts that is the holds'. It waits until both are final. */
async function countHolds({ transaction, changes }: Step, hotelId: string): Promise<void> {
  const [short] = await transaction.query<Night & { rooms: number }>(
    `select room_type_id as "roomTypeId", date, rooms, coalesce(opened, 0) as used
     from ${HELD_BY_NIGHT} left join (${OPENING_BY_NIGHT}) as opening using (${NIGHT_ORDER})
     where rooms > coalesce(opened, 0) order by ${NIGHT_ORDER} limit 1`,
    [hotelId],
  );
  if (short) {
    throw new ConflictError(
      `The holds of hotel ${hotelId} have ${short.rooms} of room type ${short.roomTypeId} on ${short.date}, ` +
        `and its opening count is ${short.used}. Opening counts include the holds: load them again.`,
    );
  }
  const nights = await transaction.query<Night>(
    `with entries as (
       insert into inventory_entry
         (op_id, op_scope, kind, outcome, ${NIGHT_ORDER}, qty, changed, remain, hold_id, loaded)
       select op_id, hotel_id, 'DEDUCT', 'APPLIED', ${NIGHT_ORDER}, qty, qty, total - used, hold_id, true
       from (${NIGHTS_OF_HOLDS}) as night join inventory_stock using (${NIGHT_ORDER})
     ), rounds as (
       update inventory_hold_round set uncounted = false where hotel_id = $1 and uncounted
     )
     update inventory_stock set held = held + rooms
     from (select room_type_id as type, date as day, rooms from ${HELD_BY_NIGHT}) as night
     where (${NIGHT_ORDER}) = ($1, type, day) returning ${AS_NIGHT}`,
    [hotelId],
  );
  await publishChanges(changes, transaction, nights);
}

/** Totals stay. No operation has seen what it removes. */
async function unload({ transaction, changes }: Step, cutover: Cutover): Promise<void> {
  const { hotelId } = Object.assign(cutover, { openingRooms: 0, operations: 0, holds: 0 });
  const nights = await transaction.query<Night>(
    `with rounds as (
       delete from inventory_hold_round where hotel_id = $1 and uncounted
     ), entries as (
       delete from inventory_entry where hotel_id = $1 and (loaded or outcome = 'OPENING') returning *
     )
     update inventory_stock set used = used - rooms
     from (select room_type_id as type, date as day, sum(${MOVED}) as rooms from entries
           where outcome = 'OPENING' group by 1, 2) as night
     where (${NIGHT_ORDER}) = ($1, type, day) returning ${AS_NIGHT}`,
    [hotelId],
  );
  await publishChanges(changes, transaction, nights);
}

/** Takes the hotels from LOADING to `state`. Those that ended in it before are left as they are. */
async function advance(
  step: Step,
  action: string,
  state: Cutover['state'],
  work: (cutover: Cutover) => Promise<void>,
): Promise<Cutover[]> {
  const cutovers = await lock(step);
  const other = cutovers.find((one) => one.state !== 'LOADING' && one.state !== state);
  if (other) throw new ConflictError(`The cut-over of hotel ${other.hotelId} is ${other.state}.`);
  const loading = cutovers.filter((one) => one.state === 'LOADING');
  const endedAt = state === 'LOADING' ? null : await databaseNow(step.transaction.em);
  for (const cutover of loading) {
    await work(cutover);
    Object.assign(cutover, { state, endedAt });
  }
  await record(step, action, loading);
  return cutovers;
}

export function complete(step: Step): Promise<Cutover[]> {
  return advance(step, 'cutoverComplete', 'COMPLETE', ({ hotelId }) => countHolds(step, hotelId));
}

export function restart(step: Step): Promise<Cutover[]> {
  return advance(step, 'cutoverRestart', 'LOADING', (cutover) => unload(step, cutover));
}

export function cancel(step: Step): Promise<Cutover[]> {
  return advance(step, 'cutoverCancel', 'CANCELLED', (cutover) => unload(step, cutover));
}
