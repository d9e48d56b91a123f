// What a night may sell, in its plainest form. It shares no code with the module.
import type { Weekday } from '../generated/graphql.ts';
import type { Note } from './model-cases.ts';

export interface Limits {
  closed: boolean;
  outOfOrder: number;
  overbooking: number;
  minNights: number;
  closedToArrival: boolean;
  closedToDeparture: boolean;
}

/** `day` is a day of May 2031. */
export interface Stay {
  room: string;
  day: number;
  nights: number;
  qty: number;
}

export interface Restriction {
  room: string;
  day: number;
  nights: number;
  weekdays?: Weekday[];
  limits: Partial<Limits>;
}

export interface Refusal {
  cause: string;
  date: number;
  remain: number;
}

type Night = Limits & { room: string; day: number; total: number; plain: number; held: number };

export const CONFLICT = { __typename: 'ConflictError' };

export const NO_LIMITS: Limits = {
  closed: false,
  outOfOrder: 0,
  overbooking: 0,
  minNights: 1,
  closedToArrival: false,
  closedToDeparture: false,
};

export function weekdayOf(day: number) {
  const format = { weekday: 'long', timeZone: 'UTC' } as const;
  return new Date(Date.UTC(2031, 4, day)).toLocaleDateString('en', format).toUpperCase() as Weekday;
}

export function daysOf({ day, nights }: Pick<Stay, 'day' | 'nights'>) {
  return Array.from({ length: nights }, (_, index) => day + index);
}

/** The rooms that these stays have on one night. */
export function roomsOf(stays: Stay[], room: string, day: number) {
  const there = stays.filter((stay) => stay.room === room && daysOf(stay).includes(day));
  return there.reduce((sum, { qty }) => sum + qty, 0);
}

const usedOf = (night: Night) => night.plain + night.held;
const sellableOf = (night: Night) =>
  Math.max(night.total + night.overbooking - night.outOfOrder, 0);
const remainOf = (night: Night) =>
  night.closed ? 0 : Math.max(sellableOf(night) - usedOf(night), 0);
const oversoldOf = (night: Night) => Math.max(usedOf(night) - sellableOf(night), 0);

export class Calendar {
  readonly #nights = new Map<string, Night>();
  readonly #note: Note;

  constructor(note: Note) {
    this.#note = note;
  }

  /** A night with no row is like one with no rooms. */
  night(room: string, day: number): Night {
    const empty = { ...NO_LIMITS, room, day, total: 0, plain: 0, held: 0 };
    return this.#nights.get(`${room} ${day}`) ?? empty;
  }

  remain(room: string, day: number) {
    return remainOf(this.night(room, day));
  }

  rows(room: string) {
    const nights = [...this.#nights.values()].filter((night) => night.room === room);
    return nights
      .sort((one, other) => one.day - other.day)
      .map((night) => {
        const { room: _room, day: date, plain: _plain, ...shown } = night;
        return {
          ...shown,
          date,
          used: usedOf(night),
          remain: remainOf(night),
          oversold: oversoldOf(night),
        };
      });
  }

  set(room: string, day: number, total: number) {
    const night = this.night(room, day);
    const falls = total < night.total;
    if (falls && total + night.overbooking < usedOf(night)) {
      this.#note('a total below what even overbooking allows', night.overbooking > 0);
      return CONFLICT;
    }
    this.#note(
      'a total below what is used, within the overbooking',
      falls && total < usedOf(night),
    );
    this.#nights.set(`${room} ${day}`, { ...night, total });
    return { nights: 1 };
  }

  restrict({ room, weekdays, limits, ...range }: Restriction) {
    const days = daysOf(range).filter((day) => weekdays?.includes(weekdayOf(day)) ?? true);
    const before = days.map((day) => this.night(room, day));
    const { outOfOrder = 0 } = limits;
    const lacksRooms = (night: Night) =>
      night.total > 0 && outOfOrder > night.total && outOfOrder > night.outOfOrder;
    if (before.some(lacksRooms)) return CONFLICT;
    const restricts = Object.entries(limits).some(
      ([name, value]) => name !== 'overbooking' && value !== NO_LIMITS[name as keyof Limits],
    );
    const after = before.map((night) => {
      const changed = { ...night, ...limits };
      const most = night.total > 0 ? Infinity : night.overbooking;
      return { ...changed, overbooking: Math.min(changed.overbooking, most) };
    });
    for (const night of after) {
      const name = `${room} ${night.day}`;
      if (restricts || this.#nights.has(name)) this.#nights.set(name, night);
    }
    const oversoldCount = after.filter((night) => oversoldOf(night) > 0).length;
    this.#note('a restriction passes over a weekday', restricts && days.length < range.nights);
    this.#note('rooms go out of order on a full night', outOfOrder > 0 && oversoldCount > 0);
    return { nights: days.length, oversoldCount };
  }

  /** Takes rooms, or frees them if `qty` is negative. */
  book(room: string, day: number, by: 'plain' | 'held', qty: number) {
    const night = this.night(room, day);
    night[by] += qty;
    this.#note('a sale within the overbooking', qty > 0 && usedOf(night) > night.total);
    this.#note('rooms are freed on a closed night', qty < 0 && night.closed);
  }

  /** Why the night cannot sell this many more rooms, if it cannot. */
  refusal(room: string, day: number, more: number): Refusal | undefined {
    const night = this.night(room, day);
    const remain = remainOf(night);
    if (more <= remain) return undefined;
    if (night.closed) return { cause: 'CLOSED', date: day, remain };
    const fitsIfRepaired = more <= remainOf({ ...night, outOfOrder: 0 });
    return { cause: fitsIfRepaired ? 'OUT_OF_ORDER' : 'TOO_FEW_ROOMS', date: day, remain };
  }

  /** `earlier` are the stays before it in its request, and `given` what a move gives back. */
  shortNight(stay: Stay, earlier: Stay[], given: Stay[]) {
    for (const day of daysOf(stay)) {
      const wanted = roomsOf(earlier, stay.room, day);
      const more = stay.qty + wanted - roomsOf(given, stay.room, day);
      const refusal = this.refusal(stay.room, day, more);
      if (refusal) return { ...refusal, remain: refusal.remain - wanted };
    }
    return undefined;
  }

  /** A move may keep an arrival, a departure or a length that would now be refused, for no more rooms. */
  brokenRule({ room, day, nights, qty }: Stay, old?: Stay): Refusal | undefined {
    const kept = old?.room === room && old.qty >= qty ? old : undefined;
    const [arrival, departure] = [this.night(room, day), this.night(room, day + nights)];
    const rules = [
      ['CLOSED_TO_ARRIVAL', arrival, arrival.closedToArrival && kept?.day !== day],
      [
        'MIN_NIGHTS',
        arrival,
        nights < arrival.minNights && !(kept?.day === day && nights >= kept.nights),
      ],
      [
        'CLOSED_TO_DEPARTURE',
        departure,
        departure.closedToDeparture && !(kept && kept.day + kept.nights === day + nights),
      ],
    ] as const;
    const [cause, night] = rules.find(([, , isBroken]) => isBroken) ?? [];
    return cause && night && { cause, date: night.day, remain: remainOf(night) };
  }
}
