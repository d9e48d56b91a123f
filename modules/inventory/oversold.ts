import { calendarDate, type EntityManager, query, ValidationError } from '../../server/index.ts';
import {
  type Filter,
  type Page,
  type PageRequest,
  readPage,
  sortKey,
} from '../../server/public/database.ts';
import type { Night } from './book.ts';
import { AS_NIGHT, IS_OVERSOLD } from './night-sql.ts';

const FIRST_DATE = '0001-01-01';
const LAST_DATE = '9999-12-31';

export type OversoldFilter = Filter<{
  hotelIds: string[];
  roomTypeId: string;
  firstDate: string;
  lastDate: string;
}>;

/** The nearest night first, as that is the most urgent. */
export function listOversold(
  em: EntityManager,
  { hotelIds, roomTypeId, firstDate, lastDate }: OversoldFilter,
  page: PageRequest,
): Promise<Page<Night>> {
  const [first, last] = [firstDate ?? FIRST_DATE, lastDate ?? LAST_DATE];
  if (last < first) throw ValidationError.at('lastDate', 'must not be before firstDate');
  const keys = { date: calendarDate, hotelId: sortKey.text, roomTypeId: sortKey.text };
  return readPage<Night>(page, keys, (limit, after = [FIRST_DATE, '', '']) =>
    query(
      em,
      `select ${AS_NIGHT} from inventory_stock
       where ${IS_OVERSOLD} and date between $1::text::date and $2::text::date
         and (date, hotel_id, room_type_id) > ($3::text::date, $4::text, $5::text)
         and ($6::text is null or hotel_id in (select json_array_elements_text($6::text::json)))
         and ($7::text is null or room_type_id = $7::text)
       order by date, hotel_id, room_type_id limit $8`,
      [
        first,
        last,
        ...after,
        hotelIds ? JSON.stringify(hotelIds) : null,
        roomTypeId ?? null,
        limit,
      ],
    ),
  );
}
