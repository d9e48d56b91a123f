// Quiet hours follow the clock on the wall. A time that a change of the clocks skips is never reached,
// and one that it repeats is quiet both times. Instants are milliseconds since 1970.
import { WEEKDAYS, type Weekday } from '../../../server/index.ts';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
/** Two a day, for the two weeks that a weekly stretch is away if the clocks skip it once. */
const MAX_BOUNDARIES = 40;

/** A stretch of local time that recurs. Unless `to` is later than `from`, it ends on the next day. */
export interface QuietHours {
  /** As HH:MM. */
  from: string;
  to: string;
  /** The days on which a stretch begins. Missing: every day. */
  days?: Weekday[] | null;
  timeZone: string;
}

// Making a format takes far longer than using it. The zones that exist bound this.
const formats = new Map<string, Intl.DateTimeFormat>();

function offsetAt(timeZone: string, at: number): number {
  const key = timeZone.toLowerCase();
  const format =
    formats.get(key) ?? new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  formats.set(key, format);
  const [, sign, time] = /GMT([+-])(\d\d:\d\d)/.exec(format.format(at)) ?? [];
  return time ? msOf(time) * (sign === '-' ? -1 : 1) : 0;
}

function msOf(time: string): number {
  return (Number(time.slice(0, 2)) * 60 + Number(time.slice(3))) * MINUTE_MS;
}

function sinceLast(time: string, wallClock: number): number {
  return (((wallClock - msOf(time)) % DAY_MS) + DAY_MS) % DAY_MS;
}

function isQuietOnWall({ from, to, days }: QuietHours, wallClock: number): boolean {
  const elapsed = sinceLast(from, wallClock);
  if (elapsed >= (sinceLast(from, msOf(to)) || DAY_MS)) return false;
  const firstDay = WEEKDAYS.at(new Date(wallClock - elapsed).getUTCDay() - 1) as Weekday;
  return days?.includes(firstDay) ?? true;
}

export function isQuiet(hours: QuietHours, at: number): boolean {
  return isQuietOnWall(hours, at + offsetAt(hours.timeZone, at));
}

/** When the wall clock next shows `from` or `to`, or is changed. */
function nextBoundary({ from, to, timeZone }: QuietHours, after: number): number {
  const offset = offsetAt(timeZone, after);
  let later =
    after + DAY_MS - Math.max(...[from, to].map((time) => sinceLast(time, after + offset)));
  if (offsetAt(timeZone, later) === offset) return later;
  for (let earlier = after; later - earlier > 1; ) {
    const middle = Math.floor((earlier + later) / 2);
    if (offsetAt(timeZone, middle) === offset) earlier = middle;
    else later = middle;
  }
  return later;
}

/** The end of the stretch that `after` lies in, or else the start of the next. Stretches that touch are one. */
export function nextChange(hours: QuietHours, after: number): number {
  const wasQuiet = isQuiet(hours, after);
  let at = after;
  for (let passed = 0; passed < MAX_BOUNDARIES; passed++) {
    at = nextBoundary(hours, at);
    if (isQuiet(hours, at) !== wasQuiet) break;
  }
  return at;
}
