// How sends change a channel's health, and which changes people are told of.
import type { AttemptOutcome } from './states.ts';

export type HealthState = 'UNTRIED' | 'HEALTHY' | 'THROTTLED' | 'FAILING';

/** For a channel that is new, or has a new URL or credential. One that was broken still is. */
export const UNTRIED = {
  healthState: 'UNTRIED',
  healthProblem: null,
  healthSince: null,
  failuresInARow: 0,
} as const;

const FAILURES_THAT_BREAK = 3;
// Three of DingTalk's blocks.
const THROTTLE_THAT_BREAKS_MS = 30 * 60_000;
/** From this break on, a channel counts as flapping. */
const FLAPPING_BREAKS = 4;

/** The columns of a channel that hold its health. */
export interface Health {
  healthState: HealthState;
  healthProblem?: string | null;
  healthSince?: Date | null;
  lastSuccessAt?: Date | null;
  lastFailureAt?: Date | null;
  lastFailureProblem?: string | null;
  failuresInARow: number;
  isBroken: boolean;
  lastBreakAt?: Date | null;
  recentBreaks: number;
  breakAlertedAt?: Date | null;
}

/** What one send, or the attempt to begin one, showed. */
export interface Observation {
  outcome: AttemptOutcome;
  problem: string | null;
  /** Whether the channel was broken when the send began. */
  wasBroken: boolean;
  httpStatus?: number;
  isContentRefused?: boolean;
  /** How long the receiver wants to be left alone. */
  waitMs?: number;
  /** Set if the message has used up its attempts or its time: how long ago it was queued. */
  givenUpAfterMs?: number;
}

export type News = 'BROKEN' | 'FLAPPING' | 'RECOVERED';

function msSince(at: Date | null | undefined, now: Date): number {
  return at ? now.getTime() - at.getTime() : Infinity;
}

function inState(health: Health, state: HealthState, problem: string | null, now: Date): Health {
  const healthSince = state === health.healthState ? health.healthSince : now;
  return { ...health, healthState: state, healthProblem: problem, healthSince };
}

function breaks(health: Health, seen: Observation, now: Date): boolean {
  const { outcome, httpStatus, givenUpAfterMs, waitMs = 0 } = seen;
  if (health.failuresInARow >= FAILURES_THAT_BREAK) return true;
  if (seen.isContentRefused) return false;
  // A RELAY's refusal is UNKNOWN for its message, yet these statuses leave no doubt of its token.
  const isDenied = outcome === 'UNKNOWN' && (httpStatus === 401 || httpStatus === 403);
  if (outcome === 'REFUSED' || isDenied) return true;
  if (givenUpAfterMs !== undefined && msSince(health.lastSuccessAt, now) > givenUpAfterMs)
    return true;
  const throttledMs = outcome === 'THROTTLED' ? msSince(health.healthSince, now) : 0;
  return throttledMs + waitMs >= THROTTLE_THAT_BREAKS_MS;
}

export function healthAfter(before: Health, seen: Observation, now: Date): Health {
  const { outcome, problem } = seen;
  const noted =
    outcome === 'ACCEPTED'
      ? { ...before, lastSuccessAt: now }
      : { ...before, lastFailureAt: now, lastFailureProblem: problem };
  // A send that was under way at a break or a recovery is older news than that.
  if (seen.wasBroken !== before.isBroken) return noted;
  if (outcome === 'ACCEPTED')
    return { ...inState(noted, 'HEALTHY', null, now), failuresInARow: 0, isBroken: false };
  const isThrottled = outcome === 'THROTTLED';
  const failuresInARow = Math.min(
    before.failuresInARow + (isThrottled ? 0 : 1),
    FAILURES_THAT_BREAK,
  );
  const counted = { ...noted, failuresInARow };
  const failing = inState(counted, isThrottled ? 'THROTTLED' : 'FAILING', problem, now);
  if (breaks(failing, seen, now)) return { ...failing, isBroken: true };
  return seen.isContentRefused ? counted : failing;
}

/**
 * What to tell of a change. A flapping channel is left as broken in people's minds: they hear of
 * it at most once a quiet period, and of its recovery once it has not broken for that long.
 */
export function newsOf(
  before: Health,
  after: Health,
  now: Date,
  quietMs: number,
): { health: Health; news?: News } {
  const isRecent = (at: Date | null | undefined): boolean => msSince(at, now) < quietMs;
  if (after.isBroken && !before.isBroken) {
    const recentBreaks = isRecent(after.lastBreakAt) ? after.recentBreaks + 1 : 1;
    const health = { ...after, recentBreaks, lastBreakAt: now };
    if (recentBreaks > FLAPPING_BREAKS && isRecent(after.breakAlertedAt)) return { health };
    const news = recentBreaks < FLAPPING_BREAKS ? 'BROKEN' : 'FLAPPING';
    return { health: { ...health, breakAlertedAt: now }, news };
  }
  const isFlapping = after.recentBreaks >= FLAPPING_BREAKS && isRecent(after.lastBreakAt);
  const isWorking = after.healthState === 'HEALTHY' && !isFlapping;
  if (!after.breakAlertedAt || !isWorking) return { health: after };
  return { health: { ...after, breakAlertedAt: null }, news: 'RECOVERED' };
}
