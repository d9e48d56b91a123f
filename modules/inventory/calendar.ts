import { type EntityManager, Fault, parse, query } from '../../server/index.ts';
import { type Page, type PageRequest, readPage, sortKey } from '../../server/public/database.ts';
import type { Night } from './book.ts';
import { calendarRange, type DateRange, MAX_CALENDAR_NIGHTS, nightsIn } from './inputs.ts';
import { AS_NIGHT } from './night-sql.ts';

const MAX_HOTEL_CALENDAR_NIGHTS = 40_000;
// How many a hotel has is not known before its calendar is read.
const ASSUMED_ROOM_TYPES = 100;

export interface RoomTypeCalendar {
  roomTypeId: string;
  nights: Night[];
}

export interface StockHotel {
  hotelId: string;
}

export interface StockRoomType {
  hotelId: string;
  roomTypeId: string;
  firstDate: string;
  lastDate: string;
}

export function calendarRows(range: DateRange): number {
  return Math.min(nightsIn(range), MAX_CALENDAR_NIGHTS);
}

export function hotelCalendarRows(range: DateRange): number {
  return Math.min(nightsIn(range) * ASSUMED_ROOM_TYPES, MAX_HOTEL_CALENDAR_NIGHTS);
}

export function readCalendar(
  em: EntityManager,
  where: { hotelId: string; roomTypeId: string } & DateRange,
): Promise<Night[]> {
  const { from, to } = parse(calendarRange, where);
  return query<Night>(
    em,
    `select ${AS_NIGHT} from inventory_stock
     where hotel_id = $1 and room_type_id = $2 and date between $3::text::date and $4::text::date
     order by date`,
    [where.hotelId, where.roomTypeId, from, to],
  );
}

export async function readHotelCalendar(
  em: EntityManager,
  where: { hotelId: string } & DateRange,
): Promise<RoomTypeCalendar[]> {
  const { from, to } = parse(calendarRange, where);
  // Plain rows: making entities of this many would block the event loop for a second.
  const nights = await query<Night>(
    em,
    `select ${AS_NIGHT}
     from inventory_stock where hotel_id = $1 and date between $2::text::date and $3::text::date
     order by room_type_id, date limit $4`,
    [where.hotelId, from, to, MAX_HOTEL_CALENDAR_NIGHTS + 1],
  );
  if (nights.length > MAX_HOTEL_CALENDAR_NIGHTS) {
    throw new Fault(
      'LIMIT_EXCEEDED',
      `All room types together have over ${MAX_HOTEL_CALENDAR_NIGHTS} nights here: ask for a shorter range.`,
    );
  }
  const byRoomType = Map.groupBy(nights, ({ roomTypeId }) => roomTypeId);
  return [...byRoomType].map(([roomTypeId, own]) => ({ roomTypeId, nights: own }));
}

/** The values of a column after `$1`. It jumps through the index, where DISTINCT would read it all. */
export function distinctValues(name: string, condition: string, table = 'inventory_stock'): string {
  const next = (after: string): string =>
    `(select min(${name}) from ${table} where ${condition} and ${name} > ${after})`;
  return `
    with recursive jumps(value) as (
      select ${next('$1')}
      union all select ${next('jumps.value')} from jumps where value is not null
    )
    select value from jumps where value is not null limit $2`;
}

export function listHotels(
  em: EntityManager,
  hotelIds: string[] | null,
  page: PageRequest,
): Promise<Page<StockHotel>> {
  return readPage<StockHotel>(page, { hotelId: sortKey.text }, (limit, [after] = ['']) =>
    hotelIds
      ? query(
          em,
          `select id as "hotelId" from json_array_elements_text($3::text::json) as own(id)
           cross join lateral (select from inventory_stock where hotel_id = id limit 1) as stocked
           where id collate "C" > $1 order by id collate "C" limit $2`,
          [after, limit, JSON.stringify(hotelIds)],
        )
      : query(
          em,
          `select value as "hotelId" from (${distinctValues('hotel_id', 'true')}) as hotel`,
          [after, limit],
        ),
  );
}

export function listRoomTypes(
  em: EntityManager,
  hotelId: string,
  page: PageRequest,
): Promise<Page<StockRoomType>> {
  return readPage<StockRoomType>(page, { roomTypeId: sortKey.text }, (limit, [after] = ['']) =>
    query(
      em,
      `select $3 as "hotelId", value as "roomTypeId", span.*
       from (${distinctValues('room_type_id', 'hotel_id = $3::text')}) as room_type
       cross join lateral (
         select min(date) as "firstDate", max(date) as "lastDate" from inventory_stock
         where hotel_id = $3::text and room_type_id = value
       ) as span
       order by value`,
      [after, limit, hotelId],
    ),
  );
}
