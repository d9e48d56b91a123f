// Finds the room types that can take a stay. stay-rules.ts has the same rules for a place.
import {
  type Caller,
  calendarDate,
  type EntityManager,
  oneLine,
  parse,
  query,
  visibleTenants,
  wholeNumber,
  z,
} from '../../server/index.ts';
import { type Page, type PageRequest, readPage, sortKey } from '../../server/public/database.ts';
import { consecutiveDays, daysBetween } from './dates.ts';
import { ifPartsAreValid, isStayLength, STAY_LENGTH } from './inputs.ts';
import { REMAIN } from './night-sql.ts';

export const MAX_NAMED_HOTELS = 1000;
/** A page is first sought among this many room types for each offer that it needs. */
const ROOM_TYPES_PER_OFFER = 10;

export const namedHotels = z
  .array(oneLine())
  .max(MAX_NAMED_HOTELS, `must be at most ${MAX_NAMED_HOTELS}`)
  .nullish();

const stockSearch = z
  .object({
    checkIn: calendarDate,
    checkOut: calendarDate,
    qty: wholeNumber(1),
    hotelIds: namedHotels,
  })
  .refine(isStayLength, {
    ...ifPartsAreValid,
    path: ['checkOut'],
    message: `${STAY_LENGTH} checkIn`,
  });
type StockSearch = z.output<typeof stockSearch>;

export interface StockOffer {
  hotelId: string;
  roomTypeId: string;
  remain: number;
}

/** A hotel and a room type. */
type Position = readonly string[];

/** A stretch of the list. An end that is left out is open. */
interface Stretch {
  after?: Position;
  upTo?: Position;
}

interface Found {
  offers: StockOffer[];
  /** What was read to find them. */
  stretch: Stretch;
  /** Of the whole stretch, however few of its offers were asked for. */
  count: number;
}

// The planner estimates a comparison of one column better than one of two, so each end has both.
const IS_IN_STRETCH = `
  ($1::text[] is null or hotel_id = any($1))
  and ($2::text is null or hotel_id >= $2 and (hotel_id, room_type_id) > ($2, $3::text))
  and ($4::text is null or hotel_id <= $4 and (hotel_id, room_type_id) <= ($4, $5::text))`;

// PostgreSQL would parse a bare cast again for each row, which slows a wide search by 40%.
const CHECK_IN = '(select $7::text::date)';
const CHECK_OUT = '(select $8::text::date)';

// It keeps the nights that can be sold, and the day of departure only if that forbids the stay.
// The dates are a list, as a range would keep the index from jumping to a hotel within each.
const FROM_OFFERS = `
  from (
    select hotel_id, room_type_id, min(${REMAIN}) as remain from inventory_stock
    where date = any($6::text[]::date[]) and ${IS_IN_STRETCH}
      and case date
        when ${CHECK_OUT} then closed_to_departure
        when ${CHECK_IN} then ${REMAIN} >= $10 and not closed_to_arrival and min_nights <= $9::int
        else ${REMAIN} >= $10 end
    group by hotel_id, room_type_id
    having count(*) = $9::int and max(date) < ${CHECK_OUT}
  ) as offer
  where hotel_id not in (select hotel_id from inventory_cutover where state = 'LOADING')`;

function parametersOf({ hotelIds }: StockSearch, { after, upTo }: Stretch): unknown[] {
  return [hotelIds, after?.[0], after?.[1], upTo?.[0], upTo?.[1]].map((value) => value ?? null);
}

function stayOf({ checkIn, checkOut, qty }: StockSearch): unknown[] {
  const nights = daysBetween(checkIn, checkOut);
  return [consecutiveDays(checkIn, nights + 1), checkIn, checkOut, nights, qty];
}

async function offersIn(
  em: EntityManager,
  search: StockSearch,
  stretch: Stretch,
  limit: number,
): Promise<Found> {
  const offers = await query<StockOffer & { count: number }>(
    em,
    `select hotel_id as "hotelId", room_type_id as "roomTypeId", remain, count(*) over ()::int as count
     ${FROM_OFFERS} order by hotel_id, room_type_id limit $11`,
    [...parametersOf(search, stretch), ...stayOf(search), limit],
  );
  return { offers, stretch, count: offers[0]?.count ?? 0 };
}

async function countIn(em: EntityManager, search: StockSearch, stretch: Stretch): Promise<number> {
  const [row] = await query<{ count: number }>(em, `select count(*)::int as count ${FROM_OFFERS}`, [
    ...parametersOf(search, stretch),
    ...stayOf(search),
  ]);
  return row?.count ?? 0;
}

/** The room type that is `steps` further on, of those with stock on the first night, if there is one. */
async function positionAhead(
  em: EntityManager,
  search: StockSearch,
  after: Position | undefined,
  steps: number,
): Promise<Position | undefined> {
  const [row] = await query<StockOffer>(
    em,
    `select hotel_id as "hotelId", room_type_id as "roomTypeId" from inventory_stock
     where date = $6::text::date and ${IS_IN_STRETCH}
     order by hotel_id, room_type_id offset $7 limit 1`,
    [...parametersOf(search, { after }), search.checkIn, steps],
  );
  return row && [row.hotelId, row.roomTypeId];
}

/** Reads all the rest only if the nearest room types do not fill the page. */
async function offersAfter(
  em: EntityManager,
  search: StockSearch,
  after: Position | undefined,
  limit: number,
): Promise<Found> {
  const upTo = await positionAhead(em, search, after, limit * ROOM_TYPES_PER_OFFER);
  const near = await offersIn(em, search, { after, upTo }, limit);
  if (!upTo || near.count >= limit) return near;
  const far = await offersIn(em, search, { after: upTo }, limit - near.count);
  return {
    offers: [...near.offers, ...far.offers],
    stretch: { after },
    count: near.count + far.count,
  };
}

export function searchStock(
  em: EntityManager,
  input: StockSearch & PageRequest,
  caller: Caller,
): Promise<Page<StockOffer>> {
  const asked = parse(stockSearch, input);
  const search = { ...asked, hotelIds: visibleTenants(caller, asked.hotelIds) };
  let page: Found | undefined;

  async function read(limit: number, after: Position | undefined): Promise<StockOffer[]> {
    const found = await offersAfter(em, search, after, limit);
    page ??= found;
    return found.offers;
  }
  // What the page has counted is not read again.
  async function count(): Promise<number> {
    if (!page) return countIn(em, search, {});
    const { after, upTo } = page.stretch;
    const before = after ? await countIn(em, search, { upTo: after }) : 0;
    const beyond = upTo ? await countIn(em, search, { after: upTo }) : 0;
    return before + page.count + beyond;
  }

  const keys = { hotelId: sortKey.text, roomTypeId: sortKey.text };
  return readPage<StockOffer>(input, keys, read, { count });
}
