// The replay's own count. It shares no arithmetic with the module that it checks.
import type { Booking } from './bookings.ts';

const DAY_MS = 86_400_000;
const MAX_STAY_NIGHTS = 365;
const MAX_CALENDAR_NIGHTS = 731;
const LAST_DAY = dayOf('9999-12-31');

export interface Stay extends Booking {
  checkOut: string;
}

/** Consecutive nights of one room type, few enough for one calendar read. */
export interface Span {
  roomType: string;
  from: string;
  to: string;
  /** Enough for all its stays at once, and no more: a request that ran twice may be refused. */
  total: number;
  /** The rooms used in the end, for each of its nights. */
  expected: Map<string, number>;
}

export interface Plan {
  hotel: string;
  stays: Stay[];
  withoutNight: number;
  /** A sentence for each stay that no hold can take. */
  unholdable: string[];
  spans: Span[];
}

function dayOf(date: string): number {
  return Date.parse(date) / DAY_MS;
}

function dateOf(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}

function roomsByDay(stays: Stay[]): Map<number, number> {
  const rooms = new Map<number, number>();
  for (const { checkIn, nights } of stays) {
    const first = dayOf(checkIn);
    for (let day = first; day < first + nights; day++) rooms.set(day, (rooms.get(day) ?? 0) + 1);
  }
  return rooms;
}

function spansOf(roomType: string, stays: Stay[]): Span[] {
  const asked = roomsByDay(stays);
  const kept = roomsByDay(stays.filter((stay) => stay.checkedOut));
  const origin = asked.keys().reduce((a, b) => Math.min(a, b));
  const groups = Map.groupBy(asked.keys(), (day) =>
    Math.floor((day - origin) / MAX_CALENDAR_NIGHTS),
  );
  return Array.from(groups.values(), (days) => {
    const [first, last] = [Math.min(...days), Math.max(...days)];
    const expected = new Map<string, number>();
    for (let day = first; day <= last; day++) expected.set(dateOf(day), kept.get(day) ?? 0);
    const total = Math.max(...days.map((day) => asked.get(day) ?? 0));
    return { roomType, from: dateOf(first), to: dateOf(last), total, expected };
  });
}

export function nameOf({ id, line }: Booking): string {
  return `Booking ${id} (line ${line})`;
}

export function planHotel(hotel: string, bookings: Booking[]): Plan {
  const stays: Stay[] = [];
  const unholdable: string[] = [];
  let withoutNight = 0;
  for (const booking of bookings) {
    const end = dayOf(booking.checkIn) + booking.nights;
    if (booking.nights === 0) {
      withoutNight++;
    } else if (booking.nights > MAX_STAY_NIGHTS) {
      const cause = `has ${booking.nights} nights, and a hold takes at most ${MAX_STAY_NIGHTS}`;
      unholdable.push(`${nameOf(booking)} ${cause}.`);
    } else if (end > LAST_DAY) {
      unholdable.push(`${nameOf(booking)} ends after ${dateOf(LAST_DAY)}.`);
    } else {
      stays.push({ ...booking, checkOut: dateOf(end) });
    }
  }
  const roomTypes = [...Map.groupBy(stays, (stay) => stay.roomType)];
  const spans = roomTypes.flatMap(([roomType, itsStays]) => spansOf(roomType, itsStays));
  return { hotel, stays, withoutNight, unholdable, spans };
}
