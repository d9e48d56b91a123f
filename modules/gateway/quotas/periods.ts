// Periods follow the clock on the wall, so a day has 23 or 25 hours when the clocks change.

export const QUOTA_PERIODS = ['MINUTE', 'HOUR', 'DAY', 'MONTH'] as const;
export type QuotaPeriod = (typeof QUOTA_PERIODS)[number];

/** In milliseconds since 1970. `endsAt` is the next one's `startsAt`. */
export interface Span {
  startsAt: number;
  endsAt: number;
}

const MINUTE_MS = 60_000;

/** What the clock shows all through one period, and more minutes than it can last. */
const FACES: Record<Exclude<QuotaPeriod, 'MINUTE'>, [Intl.DateTimeFormatOptions, number]> = {
  // With its offset, an hour that is repeated is a period of its own.
  HOUR: [{ hour: 'numeric', timeZoneName: 'longOffset' }, 2 * 60],
  DAY: [{ day: 'numeric' }, 2 * 24 * 60],
  MONTH: [{ month: 'numeric' }, 33 * 24 * 60],
};

// Finding one takes some thirty look-ups. The zones that exist bound this.
const latest = new Map<string, Span>();

/** The last minute on the way from `inside` to `outside` that is still inside. */
function edge(inside: number, outside: number, isInside: (minute: number) => boolean): number {
  let [near, far] = [inside, outside];
  while (Math.abs(far - near) > 1) {
    const middle = Math.floor((near + far) / 2);
    if (isInside(middle)) near = middle;
    else far = middle;
  }
  return near;
}

/** The period that a moment lies in. */
export function spanAt(period: QuotaPeriod, timeZone: string, at: number): Span {
  const minute = Math.floor(at / MINUTE_MS);
  if (period === 'MINUTE')
    return { startsAt: minute * MINUTE_MS, endsAt: (minute + 1) * MINUTE_MS };
  const key = `${period} ${timeZone.toLowerCase()}`;
  const known = latest.get(key);
  if (known && known.startsAt <= at && at < known.endsAt) return known;
  const [face, reach] = FACES[period];
  const format = new Intl.DateTimeFormat('en', { timeZone, ...face });
  const shown = format.format(minute * MINUTE_MS);
  const isInside = (other: number): boolean => format.format(other * MINUTE_MS) === shown;
  const span = {
    startsAt: edge(minute, minute - reach, isInside) * MINUTE_MS,
    endsAt: (edge(minute, minute + reach, isInside) + 1) * MINUTE_MS,
  };
  latest.set(key, span);
  return span;
}

/** For people, as `2027-01-01 00:00 (Asia/Shanghai)`. */
export function wallTime(at: number, timeZone: string): string {
  const text = new Date(at).toLocaleString('sv', {
    timeZone,
    dateStyle: 'short',
    timeStyle: 'short',
  });
  return `${text} (${timeZone})`;
}
