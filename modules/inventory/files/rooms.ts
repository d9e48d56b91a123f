// A misspelt id would get stock of its own, and leave that of the one that was meant as it was.
import { type IdColumn, type IdRules, type ImportRun, resolveIds } from '../../../server/index.ts';
import {
  HAS_NO_STOCK,
  lockNewIds,
  MAX_LOCKED_HOTELS,
  storedHotels,
  storedRoomTypes,
} from '../stored-ids.ts';

export interface NewRooms {
  hotels: { hotelId: string }[];
  roomTypes: { hotelId: string; roomTypeId: string }[];
}

/** A limited key's cells are compared with its own hotels alone, and `roomReader` found each there. */
function hotelColumn({ transaction, caller }: ImportRun): IdColumn {
  return {
    name: 'hotel_id',
    noun: 'hotel',
    rowsWith: (id) =>
      `inventory_stock where hotel_id = ${id} and (${id} = any($1::text[])) is not false`,
    parameters: [caller.tenantIds],
    stored: async () => (await storedHotels(transaction, caller)).map((id) => ({ scope: '', id })),
    async expected() {
      if (caller.tenantIds) return caller.tenantIds;
      const begun = await transaction.query<{ id: string }>(
        `select hotel_id as id from inventory_cutover where state <> 'CANCELLED'`,
      );
      return begun.map(({ id }) => id);
    },
  };
}

function roomTypeColumn({ transaction }: ImportRun): IdColumn {
  return {
    name: 'room_type_id',
    noun: 'room type',
    scope: 'hotel_id',
    rowsWith: (id, scope) => `inventory_stock where hotel_id = ${scope} and room_type_id = ${id}`,
    stored: (hotelIds) => storedRoomTypes(transaction, hotelIds),
  };
}

/**
 * Rewrites `hotel_id` and `room_type_id` of `staged` to the stored ids, and refuses damaged ones.
 * Every importer that reads with `roomReader` must call it first. It gives those that have no stock.
 */
export async function resolveRooms(run: ImportRun, rules: IdRules = {}): Promise<NewRooms> {
  const hotels = await resolveIds(run, hotelColumn(run), rules);
  const roomTypes = await resolveIds(run, roomTypeColumn(run), rules);
  return {
    hotels: hotels.map(({ id }) => ({ hotelId: id })),
    roomTypes: roomTypes.map(({ scope, id }) => ({ hotelId: scope, roomTypeId: id })),
  };
}

/** Like `resolveRooms`, but refuses similar ids, and lists what is new in the import's result. */
export async function listRooms(
  run: ImportRun,
  rules: Pick<IdRules, 'allowSimilarIds'>,
): Promise<void> {
  const { hotels, roomTypes } = await resolveRooms(run, { ...rules, refusesSimilar: true });
  run.listNew('hotels', hotels);
  run.listNew('roomTypes', roomTypes);
}

/** Like `listRooms`, for a file that adds stock: it first locks the ids that are new. */
export async function admitRooms(run: ImportRun, allowSimilarIds: boolean): Promise<void> {
  if (!run.dryRun) {
    const hotels = await run.transaction.query<{ id: string }>(
      `select distinct hotel_id as id
       from (select distinct hotel_id, room_type_id from staged offset 0) as room
       where ${HAS_NO_STOCK} limit ${MAX_LOCKED_HOTELS + 1}`,
    );
    const ids = hotels.map(({ id }) => id);
    if (ids.length > 0) await run.waitingLong(() => lockNewIds(run.transaction, ids));
  }
  await listRooms(run, { allowSimilarIds });
}
