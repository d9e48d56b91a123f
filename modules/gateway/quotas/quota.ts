import { wholeNumber, z } from '../../../server/index.ts';
import { QUOTA_PERIODS, type QuotaPeriod, spanAt } from './periods.ts';

export const DEFAULT_TIME_ZONE = 'Asia/Shanghai';
const MAX_CALLS = 1_000_000_000;
// The rest is for switches that may yet come. It also keeps polling alone from raising an alert.
const POLLING_SHARE = 0.75;

/** As a group stores it. */
export interface Quota {
  period: QuotaPeriod;
  maxCalls: number;
  reservedCalls: number;
}

/** With what its group adds. */
export interface QuotaInForce extends Quota {
  groupId: string;
  timeZone: string;
}

export type CallKind = 'high' | 'normal' | 'poll';

/** The calls of one period. */
export interface Tally {
  used: number;
  /** The part of `used` that was not of high priority. */
  normal: number;
  /** The part of `normal` that was made in the background. */
  polled: number;
}

/** A quota's row. Times are milliseconds since 1970. */
export interface Count extends Tally {
  /** When its first call was counted, which tells the counts of two periods apart. */
  firstAt: number;
  lastAt: number;
}

export const NO_CALLS: Tally = { used: 0, normal: 0, polled: 0 };

const quota = z
  .object({
    period: z.enum(QUOTA_PERIODS),
    maxCalls: wholeNumber(1, MAX_CALLS),
    reservedCalls: wholeNumber(0, MAX_CALLS)
      .nullish()
      .transform((calls) => calls ?? 0),
  })
  .refine(({ reservedCalls, maxCalls }) => reservedCalls < maxCalls, {
    path: ['reservedCalls'],
    message: 'must be less than maxCalls',
  });

export type QuotaInput = z.input<typeof quota>;

/** It gives the shortest period first. */
export const quotaList = z
  .array(quota)
  .refine(
    (quotas) => new Set(quotas.map(({ period }) => period)).size === quotas.length,
    'must have each period at most once',
  )
  .transform((quotas): Quota[] =>
    QUOTA_PERIODS.flatMap((period) => quotas.filter((one) => one.period === period)),
  );

export function keyOf({ groupId, period }: Pick<QuotaInForce, 'groupId' | 'period'>): string {
  return `${groupId} ${period}`;
}

export function resetOf({ period, timeZone }: QuotaInForce, now: number): number {
  return spanAt(period, timeZone, now).endsAt;
}

/** A count stands while its last call lies in this period, so a change of zone forgets no call. */
export function isCurrent({ period, timeZone }: QuotaInForce, count: Count, now: number): boolean {
  return count.lastAt >= spanAt(period, timeZone, now).startsAt;
}

export function tallyOf(quota: QuotaInForce, count: Count | undefined, now: number): Tally {
  return count && isCurrent(quota, count, now) ? count : NO_CALLS;
}

/** How many more calls of a kind a quota allows. */
export function roomOf({ maxCalls, reservedCalls }: Quota, tally: Tally, kind: CallKind): number {
  const left = Math.max(maxCalls - tally.used, 0);
  if (kind === 'high') return left;
  const normal = Math.max(Math.min(left, maxCalls - reservedCalls - tally.normal), 0);
  if (kind === 'normal') return normal;
  return Math.max(Math.floor((normal + tally.polled) * POLLING_SHARE) - tally.polled, 0);
}

/** From 0 to 1: of the whole or of the part that is not reserved, whichever is used more. */
export function usedShareOf({ maxCalls, reservedCalls }: Quota, { used, normal }: Tally): number {
  return Math.min(Math.max(used / maxCalls, normal / (maxCalls - reservedCalls)), 1);
}

/** Counts a call, or with -1 takes it back. */
export function add(tally: Tally, kind: CallKind, calls: 1 | -1): void {
  tally.used += calls;
  if (kind !== 'high') tally.normal += calls;
  if (kind === 'poll') tally.polled += calls;
}
