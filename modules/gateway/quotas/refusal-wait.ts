import { type QuotaPeriod, spanAt } from './periods.ts';
import { type Quota, type Tally, usedShareOf } from './quota.ts';

// A month is too long to wait on a guess: the carrier may have meant its day.
const LEAST_SHARE_OF_MONTH = 0.5;
// The carrier's period may begin a little after ours.
const LATE_RESET_MS: Record<QuotaPeriod, number> = {
  MINUTE: 5000,
  HOUR: 120_000,
  DAY: 600_000,
  MONTH: 600_000,
};
const LEAST_WAIT_MS = 5000;

export interface RefusalWait {
  period: QuotaPeriod;
  until: number;
  /** The refusal may still be about the period before, so it is no news yet. */
  isEarly: boolean;
}

/**
 * How long to wait when a carrier says that its quota is used up. Its words name no period, so it
 * is taken to be that of the group's fullest quota, or else the day.
 */
export function refusalWaitOf(
  quotas: { quota: Quota; tally: Tally }[],
  timeZone: string,
  now: number,
): RefusalWait {
  const [fullest] = quotas
    .map(({ quota, tally }) => ({ period: quota.period, share: usedShareOf(quota, tally) }))
    .filter(({ period, share }) => period !== 'MONTH' || share >= LEAST_SHARE_OF_MONTH)
    .sort((a, b) => b.share - a.share);
  const period = fullest?.period ?? 'DAY';
  const { startsAt, endsAt } = spanAt(period, timeZone, now);
  const isEarly = now - startsAt < LATE_RESET_MS[period];
  // Waiting as long as the period has lasted doubles each pause.
  const until = isEarly ? now + Math.max(now - startsAt, LEAST_WAIT_MS) : endsAt;
  return { period, until, isEarly };
}
