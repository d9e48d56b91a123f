// One unique index, on (op_id, op_scope), settles the races for an opId. Its first use has the scope
// '', so two that both find it unused collide there. Other hotels' uses follow under a scope for
// each hotel, and lock the first: that keeps it from being unloaded, and puts rivals in order.
import { type Transaction, together } from '../../server/index.ts';
import { WriteConflictError } from '../../server/public/database.ts';
import { arrayOf, arrayRows } from './array-rows.ts';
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
  from inventory_entry where op_id = wanted."opId"`;

// One column of JSON, as the driver's work grows with the columns even when no row comes.
// OFFSET keeps each subquery from being planned as a join.
function readUsesOf(wanted: string, scope: string): string {
  return `
    select to_json(entry)::text as json from ${wanted} as wanted
    cross join lateral (${USES} and ${scope} offset 0) as entry
    union all select json_build_object('hotelId', hotel_id)::text
    ${LOADING_HOTELS} = any($1::text[])`;
}

const OWN_USES = arrayRows({ opId: 'text', hotelId: 'text' }, 2);

const USES_IN_ALL_HOTELS = readUsesOf('(select unnest($2::text[]) as "opId")', IS_OPERATION);
// A caller of one hotel reads two rows at most, however many hotels count up the same ids.
const USES_IN_OWN_HOTEL = readUsesOf(
  OWN_USES.sql,
  `op_scope in ('', ${followingScope('wanted."hotelId"')})`,
);

/** Reads what these operations could repeat, or conflict with. */
export async function readUses(
  transaction: Transaction,
  book: Book,
  requests: SentOps[],
): Promise<void> {
  const inAllHotels: string[] = [];
  const inOwnHotel: StockOp[] = [];
  const hotels = new Set<string>();
  for (const { ops, reach } of requests) {
    for (const op of ops) {
      hotels.add(op.hotelId);
      if (reach === ONE_HOTEL) inOwnHotel.push(op);
      else inAllHotels.push(op.opId);
    }
  }
  const read = async (sql: string, wanted: string[]): Promise<void> => {
    const rows = await transaction.query<{ json: string }>(sql, [arrayOf([...hotels]), ...wanted]);
    for (const { json } of rows) {
      const row = JSON.parse(json) as Entry | { opId: undefined; hotelId: string };
      if (row.opId === undefined) book.loadingHotels.add(row.hotelId);
      else book.addUse(row);
    }
  };
  const reads = [];
  if (inAllHotels.length > 0) reads.push(read(USES_IN_ALL_HOTELS, [arrayOf(inAllHotels)]));
  if (inOwnHotel.length > 0) reads.push(read(USES_IN_OWN_HOTEL, OWN_USES.parameters(inOwnHotel)));
  await together(...reads);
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
  await transaction.write(
    `insert into inventory_reach (id, hotel_ids)
     select * from json_to_recordset($1::text::json) as reach(id text, hotels jsonb) order by id
     on conflict do nothing`,
    [JSON.stringify([...lists].map(([id, hotels]) => ({ id, hotels: [...(hotels ?? [])] })))],
  );
}
