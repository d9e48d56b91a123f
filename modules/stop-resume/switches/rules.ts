import type { Outcome } from '../../gateway/index.ts';
import type { SwitchRequest } from '../entities.ts';
import type { Settings } from '../settings.ts';
import {
  type CardState,
  type RequestState,
  type SwitchAction,
  type SwitchOutcome,
  type SwitchSource,
  WANTED_STATE,
} from '../states.ts';

const LONGEST_RETRY_SECONDS = 300;
const LONGEST_CONFIRM_PAUSE_SECONDS = 900;

type OtherRequest = Pick<SwitchRequest, 'state' | 'doubtSince'>;

export function secondsUntil(since: Date | null | undefined, seconds: number, now: Date): number {
  return since ? Math.max(seconds - (now.getTime() - since.getTime()) / 1000, 0) : 0;
}

/** How long one of these doubtful switches may still land. */
export function doubtSeconds(others: OtherRequest[], settleSeconds: number, now: Date): number {
  const doubtful = others.filter(({ state }) => state === 'UNCONFIRMED');
  return Math.max(
    0,
    ...doubtful.map(({ doubtSince }) => secondsUntil(doubtSince, settleSeconds, now)),
  );
}

/** How long a queued request must wait: 0 to go now, and Infinity behind a running switch. */
export function waitSeconds(
  source: SwitchSource,
  card: { others: OtherRequest[]; lastSwitchAt?: Date | null },
  policy: { settleSeconds: number; leastIntervalSeconds: number },
  now: Date,
): number {
  if (card.others.some(({ state }) => state === 'RUNNING')) return Infinity;
  if (source === 'MANUAL') return 0;
  // Behind a doubtful one of the same direction too: sending it would be a repeat on a guess.
  return Math.max(
    doubtSeconds(card.others, policy.settleSeconds, now),
    secondsUntil(card.lastSwitchAt, policy.leastIntervalSeconds, now),
  );
}

export interface Ending {
  outcome: SwitchOutcome;
  /** QUEUED: it did nothing at the carrier, and is tried again. */
  state: Extract<RequestState, 'SUCCEEDED' | 'FAILED' | 'UNCONFIRMED' | 'QUEUED'>;
}

export function endingOf(result: Outcome): Ending {
  if ('data' in result) {
    const isPending = (result.data as { pending?: unknown } | null)?.pending === true;
    return isPending
      ? { outcome: 'ACCEPTED', state: 'UNCONFIRMED' }
      : { outcome: 'SUCCEEDED', state: 'SUCCEEDED' };
  }
  if (result.isInDoubt && result.mayHaveArrived)
    return { outcome: 'UNKNOWN', state: 'UNCONFIRMED' };
  switch (result.category) {
    case 'ALREADY_IN_TARGET_STATE':
      return { outcome: 'ALREADY_DONE', state: 'SUCCEEDED' };
    case 'QUOTA_EXHAUSTED':
    case 'UPSTREAM_THROTTLED':
    case 'RATE_LIMITED':
    case 'ACCOUNT_CONFIGURATION':
      return { outcome: 'FAILED', state: 'QUEUED' };
    case 'TIMEOUT':
    case 'NETWORK':
    case 'UPSTREAM_FAULT':
      return result.mayHaveArrived
        ? { outcome: 'UNKNOWN', state: 'UNCONFIRMED' }
        : { outcome: 'FAILED', state: 'QUEUED' };
    case 'CARD_NOT_FOUND':
    case 'BAD_REQUEST':
    case 'BUSINESS':
      return { outcome: 'FAILED', state: 'FAILED' };
  }
}

/** Undefined if the call says nothing of the card's state. */
export function cardStateAfter(
  action: SwitchAction,
  outcome: SwitchOutcome,
): CardState | undefined {
  if (outcome === 'FAILED') return undefined;
  return outcome === 'SUCCEEDED' || outcome === 'ALREADY_DONE' ? WANTED_STATE[action] : 'UNKNOWN';
}

export function retrySeconds(attemptCount: number, baseSeconds: number): number {
  return Math.min(baseSeconds * 2 ** Math.max(attemptCount - 1, 0), LONGEST_RETRY_SECONDS);
}

/** Until the status is asked for again. Waiting as long as it has lasted doubles each pause. */
export function pauseSeconds(
  ageSeconds: number,
  policy: Pick<Settings, 'confirmDelaySeconds'>,
): number {
  return Math.max(Math.min(ageSeconds, LONGEST_CONFIRM_PAUSE_SECONDS), policy.confirmDelaySeconds);
}

export type Settlement =
  | { state: 'SUCCEEDED' | 'FAILED'; isOverdue: boolean }
  | { state: 'UNCONFIRMED'; isOverdue: boolean; askAgainSeconds: number };

/**
 * What a status says of a doubtful switch. `ageSeconds` is the doubt's age when the status was
 * asked for. Overdue: it should have been settled by now, and the carrier will not say. The time in
 * which it could not be asked, `heldSeconds`, does not count towards giving up.
 */
export function settlementOf(
  wanted: CardState,
  found: CardState | undefined,
  ageSeconds: number,
  policy: Pick<Settings, 'confirmDelaySeconds' | 'settleSeconds' | 'giveUpSeconds'>,
  heldSeconds = 0,
): Settlement {
  if (found === wanted) return { state: 'SUCCEEDED', isOverdue: false };
  const remaining = policy.settleSeconds - ageSeconds;
  const isOverdue = remaining <= 0 && !found;
  if (remaining <= 0 && (found || -remaining - heldSeconds >= policy.giveUpSeconds)) {
    return { state: 'FAILED', isOverdue };
  }
  const pause = pauseSeconds(ageSeconds, policy);
  const askAgainSeconds = remaining > 0 ? Math.min(pause, remaining) : pause;
  return { state: 'UNCONFIRMED', isOverdue, askAgainSeconds };
}
