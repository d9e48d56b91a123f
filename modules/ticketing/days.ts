const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
// No zone is further than this from UTC.
const WIDEST_OFFSET_MINUTES = 16 * 60;

/** Searched for, as a day need not begin at midnight, nor last 24 hours. */
function startOfDay(utcMidnightMs: number, weekdays: Intl.DateTimeFormat): Date {
  const dayBefore = new Date(utcMidnightMs - DAY_MS).toUTCString().slice(0, 3);
  let [before, within] = [-WIDEST_OFFSET_MINUTES, WIDEST_OFFSET_MINUTES];
  const twoBefore = new Date(utcMidnightMs - 2 * DAY_MS).toUTCString().slice(0, 3);
  while (within - before > 1) {
    const middle = (before + within) >> 1;
    const weekday = weekdays.format(utcMidnightMs + middle * MINUTE_MS);
    if (weekday === dayBefore || weekday === twoBefore) before = middle;
    else within = middle;
  }
  return new Date(utcMidnightMs + within * MINUTE_MS);
}

/** The first instant of a calendar day in a zone, and that of the next. */
export function boundsOfDay(date: string, timeZone: string): [Date, Date] {
  const weekdays = new Intl.DateTimeFormat('en', { timeZone, weekday: 'short' });
  const midnight = Date.parse(date);
  return [startOfDay(midnight, weekdays), startOfDay(midnight + DAY_MS, weekdays)];
}
