import {
  type Caller,
  quotedId,
  similarIdKey,
  type Transaction,
  ValidationError,
} from '../../server/index.ts';
import { HAS_NO_STOCK, lockNewIds, storedHotels, storedRoomTypes } from './stored-ids.ts';

interface Room {
  hotelId: string;
  roomTypeId: string;
}

/** With the index of the first range that has it. */
type NewRoom = Room & { index: number };

function findNewRooms(transaction: Transaction, ranges: Room[]): Promise<NewRoom[]> {
  return transaction.query<NewRoom>(
    `select hotel_id as "hotelId", room_type_id as "roomTypeId", index from (
       select value ->> 0 as hotel_id, value ->> 1 as room_type_id, min(ordinality)::int - 1 as index
       from json_array_elements($1::text::json) with ordinality group by 1, 2 offset 0
     ) as room where ${HAS_NO_STOCK} order by index`,
    [JSON.stringify(ranges.map(({ hotelId, roomTypeId }) => [hotelId, roomTypeId]))],
  );
}

function issuesAmong(
  stored: string[],
  rooms: NewRoom[],
  field: keyof Room,
): ValidationError['issues'] {
  const seen = new Set(stored);
  const firstAlike = new Map(stored.toReversed().map((id) => [similarIdKey(id), id]));
  return rooms.flatMap(({ index, [field]: id }) => {
    if (seen.has(id)) return [];
    seen.add(id);
    const other = firstAlike.get(similarIdKey(id));
    if (other === undefined) {
      firstAlike.set(similarIdKey(id), id);
      return [];
    }
    const message =
      `must not differ from ${quotedId(other)} only in case, spacing or invisible characters: ` +
      'use that id or, if they are two, give allowSimilarIds';
    return { path: ['ranges', String(index), field], message };
  });
}

/** Refuses a new hotel or room type that is similar to a stored one, or to another of these ranges. */
export async function admitRanges(
  transaction: Transaction,
  caller: Caller,
  ranges: Room[],
  allowSimilarIds: boolean,
): Promise<void> {
  const rooms = await findNewRooms(transaction, ranges);
  if (rooms.length === 0) return;
  const byHotel = Map.groupBy(rooms, ({ hotelId }) => hotelId);
  const hotelIds = [...byHotel.keys()];
  await lockNewIds(transaction, hotelIds);
  if (allowSimilarIds) return;
  const stored = Map.groupBy(await storedRoomTypes(transaction, hotelIds), ({ scope }) => scope);
  const hasNewHotel = hotelIds.some((id) => !stored.has(id));
  const issues = [
    ...(hasNewHotel ? issuesAmong(await storedHotels(transaction, caller), rooms, 'hotelId') : []),
    ...[...byHotel].flatMap(([hotelId, own]) =>
      issuesAmong(stored.get(hotelId)?.map(({ id }) => id) ?? [], own, 'roomTypeId'),
    ),
  ];
  if (issues.length > 0) throw new ValidationError(issues);
}
