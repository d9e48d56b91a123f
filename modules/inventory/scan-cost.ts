// What searches and sums over the calendar cost. How much stock there is, is not known before it is read.
import { daysBetween } from './dates.ts';
import { MAX_CALENDAR_NIGHTS, nightsIn } from './inputs.ts';
import {
  MAX_NIGHTS_SUMMED,
  MAX_OCCUPANCY_ROWS,
  type OccupancyQuery,
  type Period,
} from './occupancy.ts';

const ASSUMED_HOTELS = 1000;
const ASSUMED_ROOM_TYPES_OF_ONE = 100;
const ASSUMED_ROOM_TYPES_OF_ALL = 10_000;
/** The database reads about this many in the time that one value of a reply takes. */
const NIGHTS_PER_UNIT = 4;
const LEAST_COST = 1000;
/** The longest stay may still be searched for, but only once in a request. */
const MOST_COST = 200_000;

const SHORTEST: Record<Period, number> = { DAY: 1, WEEK: 7, MONTH: 28, RANGE: MAX_CALENDAR_NIGHTS };

type Rooms = Pick<OccupancyQuery, 'hotelIds' | 'roomTypeId'>;

function hotelsOf({ hotelIds }: Rooms): number {
  return hotelIds?.length ?? ASSUMED_HOTELS;
}

function roomTypesOf(rooms: Rooms): number {
  const each = rooms.roomTypeId == null ? ASSUMED_ROOM_TYPES_OF_ONE : 1;
  return Math.min(hotelsOf(rooms) * each, ASSUMED_ROOM_TYPES_OF_ALL);
}

function costOfReading(nights: number): number {
  return Math.min(LEAST_COST + Math.max(nights, 0) / NIGHTS_PER_UNIT, MOST_COST);
}

export function searchCost(search: Rooms & { checkIn: string; checkOut: string }): number {
  return costOfReading((daysBetween(search.checkIn, search.checkOut) + 1) * roomTypesOf(search));
}

export function occupancyCost(asked: OccupancyQuery): number {
  return costOfReading(Math.min(nightsIn(asked) * roomTypesOf(asked), MAX_NIGHTS_SUMMED));
}

export function occupancyRows(asked: OccupancyQuery): number {
  const groups = { ALL: 1, HOTEL: hotelsOf(asked), ROOM_TYPE: roomTypesOf(asked) };
  const periods = Math.ceil((nightsIn(asked) - 1) / SHORTEST[asked.period ?? 'DAY']) + 1;
  return Math.min(periods * groups[asked.groupBy ?? 'HOTEL'], MAX_OCCUPANCY_ROWS);
}
