import {
  type Caller,
  type EntityManager,
  Fault,
  oneLine,
  parse,
  query,
  visibleTenants,
  z,
} from '../../server/index.ts';
import { namedHotels } from './availability.ts';
import { calendarRange } from './inputs.ts';

export const MAX_OCCUPANCY_ROWS = 10_000;
export const MAX_NIGHTS_SUMMED = 500_000;

export const PERIODS = ['DAY', 'WEEK', 'MONTH', 'RANGE'] as const;
export const GROUPS = ['ALL', 'HOTEL', 'ROOM_TYPE'] as const;
export type Period = (typeof PERIODS)[number];
export type Group = (typeof GROUPS)[number];

/** SQL for the first day of a night's period, and for the last day of the one that begins at `start`. */
const BOUNDS: Record<Period, { first: string; last: string }> = {
  DAY: { first: 'date', last: 'start' },
  WEEK: { first: `date_trunc('week', date::timestamp)::date`, last: 'start + 6' },
  MONTH: {
    first: `date_trunc('month', date::timestamp)::date`,
    last: `(start + interval '1 month')::date - 1`,
  },
  RANGE: { first: '$1::text::date', last: '$2::text::date' },
};

const NAMES: Record<Group, string> = {
  ALL: 'null::text as "hotelId", null::text as "roomTypeId"',
  HOTEL: 'hotel_id as "hotelId", null::text as "roomTypeId"',
  ROOM_TYPE: 'hotel_id as "hotelId", room_type_id as "roomTypeId"',
};

const NIGHTS = `from inventory_stock
  where date between $1::text::date and $2::text::date
    and ($3::text[] is null or hotel_id = any($3)) and ($4::text is null or room_type_id = $4)`;

const occupancyQuery = calendarRange.safeExtend({
  period: z.enum(PERIODS).nullish(),
  groupBy: z.enum(GROUPS).nullish(),
  hotelIds: namedHotels,
  roomTypeId: oneLine().nullish(),
});
export type OccupancyQuery = z.output<typeof occupancyQuery>;

/** Its counts are room-nights. */
export interface Occupancy {
  hotelId: string | null;
  roomTypeId: string | null;
  periodStart: string;
  from: string;
  to: string;
  total: number;
  outOfOrder: number;
  sold: number;
  held: number;
  rate: number | null;
}

/** From an index, which is much quicker than the sums. */
async function requireFewNights(em: EntityManager, filter: unknown[]): Promise<void> {
  const beyond = await query(em, `select 1 ${NIGHTS} offset $5 limit 1`, [
    ...filter,
    MAX_NIGHTS_SUMMED,
  ]);
  if (beyond.length === 0) return;
  throw new Fault(
    'LIMIT_EXCEEDED',
    `All room types together have over ${MAX_NIGHTS_SUMMED} nights here: ask for a shorter range, or for fewer hotels.`,
  );
}

export async function readOccupancy(
  em: EntityManager,
  input: OccupancyQuery,
  caller: Caller,
): Promise<Occupancy[]> {
  const { from, to, period, groupBy, hotelIds, roomTypeId } = parse(occupancyQuery, input);
  const filter = [from, to, visibleTenants(caller, hotelIds), roomTypeId ?? null];
  await requireFewNights(em, filter);
  const { first, last } = BOUNDS[period ?? 'DAY'];
  // A total may have been lowered below what is out of order, which must not count against other nights.
  const rows = await query<Occupancy>(
    em,
    `select "hotelId", "roomTypeId", start as "periodStart",
       greatest(start, $1::text::date) as "from", least(${last}, $2::text::date) as "to",
       total, "outOfOrder", sold, held, sold / nullif(total - "outOfOrder", 0) as rate
     from (
       select ${NAMES[groupBy ?? 'HOTEL']}, ${first} as start,
         sum(total)::float8 as total, sum(least(out_of_order, total))::float8 as "outOfOrder",
         sum(used)::float8 as sold, sum(held)::float8 as held
       ${NIGHTS} group by 1, 2, 3 limit $5
     ) as sums
     order by 1, 2, 3`,
    [...filter, MAX_OCCUPANCY_ROWS + 1],
  );
  if (rows.length <= MAX_OCCUPANCY_ROWS) return rows;
  throw new Fault(
    'LIMIT_EXCEEDED',
    `The answer would have over ${MAX_OCCUPANCY_ROWS} rows: ask for longer periods, a shorter range or fewer hotels.`,
  );
}
