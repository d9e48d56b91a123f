// A billing period lasts a month, from midnight on its billing day.
import { type Span, spanAt } from './quotas/periods.ts';

/** When billing periods start. A month without that day has its last day in its place. */
export interface Billing {
  billingDay: number;
  timeZone: string;
}

const DAY_MS = 86_400_000;

// Every reading of every card asks for these. The zones that exist bound them.
const formats = new Map<string, Intl.DateTimeFormat>();
const latest = new Map<string, Span>();

/** The date on the wall at a moment, such as `2027-01-31`. */
export function dateAt(at: number, timeZone: string): string {
  const key = timeZone.toLowerCase();
  const format = formats.get(key) ?? new Intl.DateTimeFormat('sv', { timeZone });
  formats.set(key, format);
  return format.format(at);
}

function startIn(year: number, month: number, { billingDay, timeZone }: Billing): number {
  const lastDay = new Date(Date.UTC(year, month + 1, 0)).getUTCDate();
  const noon = Date.UTC(year, month, Math.min(billingDay, lastDay), 12);
  // Far to the east, noon in UTC is on the next day already.
  const daysAhead = Math.ceil((Date.parse(dateAt(noon, timeZone)) - noon) / DAY_MS);
  const day = spanAt('DAY', timeZone, noon);
  return (daysAhead > 0 ? spanAt('DAY', timeZone, day.startsAt - 1) : day).startsAt;
}

/** The billing period that a moment lies in, in milliseconds since 1970. */
export function billingPeriodAt(at: number, billing: Billing): Span {
  const key = `${billing.billingDay} ${billing.timeZone.toLowerCase()}`;
  const known = latest.get(key);
  if (known && known.startsAt <= at && at < known.endsAt) return known;
  const today = new Date(dateAt(at, billing.timeZone));
  const start = (ahead: number): number =>
    startIn(today.getUTCFullYear(), today.getUTCMonth() + ahead, billing);
  const edge = start(0);
  const span =
    edge <= at ? { startsAt: edge, endsAt: start(1) } : { startsAt: start(-1), endsAt: edge };
  latest.set(key, span);
  return span;
}
