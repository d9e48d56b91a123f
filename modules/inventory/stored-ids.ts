// The hotels and room types that have stock. No read here grows with the nights that are kept.
import { type Caller, looseIdKey, type ScopedId, type Transaction } from '../../server/index.ts';
import { distinctValues } from './calendar.ts';

const PAGE_SIZE = 2000;
/** A database has room for few locks. */
export const MAX_LOCKED_HOTELS = 256;

/** SQL: the row `room` names a room type that has no stock. */
export const HAS_NO_STOCK = `(select true from inventory_stock
  where (hotel_id, room_type_id) = (room.hotel_id, room.room_type_id) limit 1) is null`;

/** Only those that the caller may use, as it may not learn of others. */
export async function storedHotels(
  transaction: Transaction,
  { tenantIds }: Caller,
): Promise<string[]> {
  if (tenantIds) {
    const own = await transaction.query<{ id: string }>(
      `select id from json_array_elements_text($1::text::json) as own(id)
       cross join lateral (select from inventory_stock where hotel_id = id limit 1) as stocked`,
      [JSON.stringify(tenantIds)],
    );
    return own.map(({ id }) => id);
  }
  const ids: string[] = [];
  for (;;) {
    const page = await transaction.query<{ value: string }>(distinctValues('hotel_id', 'true'), [
      ids.at(-1) ?? '',
      PAGE_SIZE,
    ]);
    ids.push(...page.map(({ value }) => value));
    if (page.length < PAGE_SIZE) return ids;
  }
}

/** The scope of each is its hotel. */
export async function storedRoomTypes(
  transaction: Transaction,
  hotelIds: string[],
): Promise<ScopedId[]> {
  const pages: ScopedId[][] = [];
  for (let start = 0; start < hotelIds.length; start += PAGE_SIZE) {
    pages.push(
      await transaction.query<ScopedId>(
        `select scope, value as id from json_array_elements_text($3::text::json) as hotel(scope)
         cross join lateral (${distinctValues('room_type_id', 'hotel_id = scope')}) as room_type`,
        ['', null, JSON.stringify(hotelIds.slice(start, start + PAGE_SIZE))],
      ),
    );
  }
  return pages.flat();
}

/**
 * Until the commit, nobody else adds these hotels, similar ones, or room types to either. So of two
 * requests with similar ids, the second sees those of the first. Take it before any night's lock.
 */
export async function lockNewIds(transaction: Transaction, hotelIds: string[]): Promise<void> {
  const isAll = hotelIds.length > MAX_LOCKED_HOTELS;
  await transaction.query(
    `select pg_advisory_xact_lock${isAll ? '' : '_shared'}(hashtext('inventory_new_ids'), 0)`,
  );
  if (isAll) return;
  await transaction.query(
    `select pg_advisory_xact_lock(hashtext('inventory_new_id'), lock) from (
       select distinct hashtext(key) as lock from json_array_elements_text($1::text::json) as key order by 1
     ) as locks`,
    [JSON.stringify(hotelIds.map(looseIdKey))],
  );
}
