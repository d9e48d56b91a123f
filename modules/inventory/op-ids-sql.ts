// One unique index, on (op_id, op_scope), settles the races for an opId. Its first use has the scope
// '', so two that both find it unused collide there. Other hotels' uses follow under a scope for
// each hotel, and lock the first: that keeps it from being unloaded, and puts rivals in order.
import { type Transaction, together } from '../../server/index.ts';
import { WriteConflictError } from '../../server/public/database.ts';
import type { Book, Entry } from './book.ts';
import { type HotelScope, ONE_HOTEL } from './hotel-scope.ts';
import type { StockOp } from './inputs.ts';

/** One request's operations. */
export interface SentOps {
  ops: StockOp[];
  reach: HotelScope;
}

/** No hotel's id has a line break, so this is never the scope of a hold's entry. */
export function followingScope(hotelId: string): string {
  return `chr(10) || ${hotelId}`;
}

/** True for the entries of callers' operations. */
export const IS_OPERATION = `(op_scope = '' or starts_with(op_scope, chr(10)))`;

// Asked in a batch's first statement, which spares a round trip. Its lock on the table also keeps
// a cut-over from beginning until the batch has committed.
export const LOADING_HOTELS = `from inventory_cutover where state = 'LOADING' and hotel_id`;

const USES = `
  select hotel_id as "hotelId", op_id as "opId", kind, outcome, room_type_id as "roomTypeId",
         date, qty, changed, remain, cause, op_scope <> '' as follows, reach_id as "reachId"
  from inventory_entry where op_id = wanted.op_id`;

// One column of JSON, as the driver's work grows with the columns even when no row comes.
// OFFSET keeps each subquery from being planned as a join.
function readUsesOf(wanted: string, scope: string): string {
  return `
    select to_json(entry)::text as json from ${wanted}
    cross join lateral (${USES} and ${scope} offset 0) as entry
    union all select json_build_object('hotelId', hotel_id)::text
    ${LOADING_HOTELS} = any(array(select json_array_elements_text($2::text::json)))`;
}

const USES_IN_ALL_HOTELS = readUsesOf(
  'json_array_elements_text($1::text::json) as wanted(op_id)',
  IS_OPERATION,
);
// A caller of one hotel reads two rows at most, however many hotels count up the same ids.
const USES_IN_OWN_HOTEL = readUsesOf(
  'json_to_recordset($1::text::json) as wanted(op_id text, hotel text)',
  `op_scope in ('', ${followingScope('wanted.hotel')})`,
);

/** Reads what these operations could repeat, or conflict with. */
export async function readUses(
  transaction: Transaction,
  book: Book,
  requests: SentOps[],
): Promise<void> {
  const inAllHotels: string[] = [];
  const inOwnHotel: { op_id: string; hotel: string }[] = [];
  const hotels = new Set<string>();
  for (const { ops, reach } of requests) {
    for (const { opId, hotelId } of ops) {
      hotels.add(hotelId);
      if (reach === ONE_HOTEL) inOwnHotel.push({ op_id: opId, hotel: hotelId });
      else inAllHotels.push(opId);
    }
  }
  const read = async (sql: string, wanted: unknown[]): Promise<void> => {
    if (wanted.length === 0) return;
    const lists = [wanted, [...hotels]].map((list) => JSON.stringify(list));
    for (const { json } of await transaction.query<{ json: string }>(sql, lists)) {
      const row = JSON.parse(json) as Entry | { opId: undefined; hotelId: string };
      if (row.opId === undefined) book.loadingHotels.add(row.hotelId);
      else book.addUse(row);
    }
  };
  await together(read(USES_IN_ALL_HOTELS, inAllHotels), read(USES_IN_OWN_HOTEL, inOwnHotel));
}

/** Returns the opIds whose first use it has locked. */
async function lockFirstUses(
  transaction: Transaction,
  requests: SentOps[],
  mode: 'key share' | 'no key update',
): Promise<string[]> {
  const opIds = new Set(requests.flatMap(({ ops }) => ops.map(({ opId }) => opId)));
  if (opIds.size === 0) return [];
  const rows = await transaction.query<{ op_id: string }>(
    `select first.op_id from json_array_elements_text($1::text::json) as wanted(op_id)
     cross join lateral (
       select op_id from inventory_entry where op_id = wanted.op_id and op_scope = '' for ${mode}
     ) as first`,
    [JSON.stringify([...opIds].sort())],
  );
  return rows.map(({ op_id }) => op_id);
}

async function readReaches(transaction: Transaction, book: Book, uses: Entry[]): Promise<void> {
  const ids = new Set(uses.flatMap(({ reachId }) => reachId || []));
  if (ids.size === 0) return;
  const rows = await transaction.query<{ id: string; hotelIds: string }>(
    'select id, hotel_ids::text as "hotelIds" from inventory_reach where id = any($1::text[])',
    [[...ids]],
  );
  for (const { id, hotelIds } of rows) {
    book.reaches.set(id, { id, hotelIds: new Set(JSON.parse(hotelIds) as string[]) });
  }
}

/** Prepares the operations whose opId only other hotels have used. Most batches have none. */
export async function readSharedUses(
  transaction: Transaction,
  book: Book,
  requests: SentOps[],
): Promise<void> {
  if (book.uses.size === 0) return;
  const isShared = (op: StockOp): boolean => book.uses.has(op.opId) && !book.ownUse(op);
  const shared = requests
    .map(({ ops, reach }) => ({ ops: ops.filter(isShared), reach }))
    .filter(({ ops }) => ops.length > 0);
  if (shared.length === 0) return;
  const alone = shared.filter(({ reach }) => reach === ONE_HOTEL);
  const rivals = shared.filter(({ reach }) => reach !== ONE_HOTEL);
  const locked = new Set<string>();
  const lock = async (...args: [SentOps[], 'key share' | 'no key update']): Promise<void> => {
    for (const opId of await lockFirstUses(transaction, ...args)) locked.add(opId);
  };
  // What was committed before the locks were given is read again.
  await together(
    lock(rivals, 'no key update'),
    lock(alone, 'key share'),
    readUses(transaction, book, shared),
  );
  for (const { opId } of shared.flatMap(({ ops }) => ops)) {
    if (book.hasFirstUse(opId) === locked.has(opId)) continue;
    throw new WriteConflictError('the first use of an opId came or went after it was read');
  }
  const others = rivals.flatMap(({ ops }) => ops.flatMap(({ opId }) => book.usesOf(opId)));
  await readReaches(transaction, book, others);
}

/** Keeps the hotels of callers that have several, for their entries to name. */
export async function saveReaches(transaction: Transaction, reaches: HotelScope[]): Promise<void> {
  const lists = new Map(reaches.flatMap(({ id, hotelIds }) => (id ? [[id, hotelIds]] : [])));
  if (lists.size === 0) return;
  await transaction.query(
    `insert into inventory_reach (id, hotel_ids)
     select * from json_to_recordset($1::text::json) as reach(id text, hotels jsonb) order by id
     on conflict do nothing`,
    [JSON.stringify([...lists].map(([id, hotels]) => ({ id, hotels: [...(hotels ?? [])] })))],
  );
}
