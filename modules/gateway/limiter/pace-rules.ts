// A throttle halves the pace, and quiet time brings it back. Times are on the store's clock.

const RAISE_SHARE = 0.1;
// Calls that left this soon after a lowering met a carrier that still counted the old pace.
const SAME_BURST_MS = 1000;
/** A closure that is longer by less than this is not stored: the limiter's own block covers it. */
export const CLOSURE_SLACK_MS = 250;

/** What is stored of a carrier's window that was throttled or closed. A time of 0 means never. */
export interface PaceRecord {
  /** The limit that it was lowered from. Under another, it counts for nothing. */
  maxQps: number;
  /** The pace at `risesFrom`. */
  qps: number;
  loweredAt: number;
  risesFrom: number;
  closedUntil: number;
}

/** A reply by which a carrier asks for fewer calls. */
export interface Setback {
  isThrottle: boolean;
  sentAt: number;
  answeredAt: number;
  retryAfterMs: number | undefined;
}

export function freshRecord(maxQps: number): PaceRecord {
  return { maxQps, qps: maxQps, loweredAt: 0, risesFrom: 0, closedUntil: 0 };
}

/** The pace in force, and when it next rises. */
export function paceAt(
  { maxQps, qps: lowest, risesFrom }: PaceRecord,
  now: number,
  raiseMs: number,
): { qps: number; risesAt: number } {
  let [qps, risesAt] = [lowest, risesFrom + raiseMs];
  for (; qps < maxQps && risesAt <= now; risesAt += raiseMs) qps += Math.ceil(qps * RAISE_SHARE);
  return qps < maxQps ? { qps, risesAt } : { qps: maxQps, risesAt: Infinity };
}

/** The record to store, or none if the setback tells nothing new. */
export function afterSetback(
  stored: PaceRecord,
  { isThrottle, sentAt, answeredAt, retryAfterMs }: Setback,
  maxQps: number,
  raiseMs: number,
): PaceRecord | undefined {
  const old =
    stored.maxQps === maxQps ? stored : { ...freshRecord(maxQps), closedUntil: stored.closedUntil };
  const until = retryAfterMs ? answeredAt + retryAfterMs : 0;
  const lowers = isThrottle && sentAt > old.loweredAt + SAME_BURST_MS;
  if (!lowers && until <= old.closedUntil + CLOSURE_SLACK_MS) return undefined;
  const { qps } = paceAt(old, answeredAt, raiseMs);
  const closedUntil = Math.max(old.closedUntil, until);
  return {
    maxQps,
    qps: lowers ? Math.ceil(qps / 2) : qps,
    loweredAt: lowers ? answeredAt : old.loweredAt,
    // Time without calls says nothing of what the carrier allows.
    risesFrom: Math.max(answeredAt, closedUntil),
    closedUntil,
  };
}

/** The reserve shrinks with the pace. It keeps one slot, unless that is the only one. */
export function reservedAt(qps: number, maxQps: number, reservedQps: number): number {
  return Math.min(Math.ceil((reservedQps * qps) / maxQps), qps - 1);
}
