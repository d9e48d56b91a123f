import type { Card } from '../entities.ts';
import type { RequestState, SwitchAction, SwitchOrigin, SwitchSource } from '../states.ts';
import type { StoppedFrom, StopReason } from './reason.ts';

/** What these rules read of a card. */
export type Standing = Pick<Card, 'state' | 'carrierState' | 'stoppedFrom' | 'stopReasons'> & {
  /** The newest of its requests that is queued, running or in doubt. */
  live: { action: SwitchAction; state: RequestState } | null;
};

/** A caller's switch. */
export interface Wish extends Pick<StopReason, 'origin' | 'actor' | 'note' | 'at'> {
  action: SwitchAction;
  source: SwitchSource;
}

export type Refusal = 'STOPPED_BY_HAND' | 'STOPPED_BY_ANOTHER';

export interface Effect {
  reasons: StopReason[];
  /** Lifted, or replaced by a newer one. */
  removed: StopReason[];
  /** False for a resume of a card that still has a reason. */
  isSent: boolean;
}

function lifts({ origin, source }: Wish, reason: StopReason): boolean {
  if (source !== 'MANUAL') return reason.kind === 'REQUEST' && reason.origin === origin;
  return origin === 'RESELLER' || reason.origin === origin;
}

/** What a caller's switch does to a card's reasons, or why it is refused. */
export function effectOf(
  card: Standing,
  wish: Wish,
  switchRequestId: string | null,
): Effect | Refusal {
  const { action, source, origin, actor, note, at } = wish;
  if (action === 'STOP') {
    const kind = source === 'MANUAL' ? 'MANUAL' : 'REQUEST';
    const removed = card.stopReasons.filter((one) => one.kind === kind && one.origin === origin);
    const kept = card.stopReasons.filter((one) => !removed.includes(one));
    const reason: StopReason = { kind, origin, actor, note, at, switchRequestId };
    return { reasons: [...kept, reason], removed, isSent: true };
  }
  const removed = card.stopReasons.filter((reason) => lifts(wish, reason));
  const reasons = card.stopReasons.filter((reason) => !removed.includes(reason));
  if (reasons.some(({ kind }) => kind === 'MANUAL')) return 'STOPPED_BY_HAND';
  const isSent = reasons.length === 0 && mayBeResumed(card, origin);
  if (!isSent && origin === 'CUSTOMER' && removed.length === 0) return 'STOPPED_BY_ANOTHER';
  return { reasons, removed, isSent };
}

/** The carrier's own word for a state that is neither, such as "never activated", is not a doubt. */
function isOnOrUnheard({ state, carrierState }: Pick<Card, 'state' | 'carrierState'>): boolean {
  return state === 'ACTIVE' || (state === 'UNKNOWN' && !carrierState);
}

/** For a card, as it was before the call, that a stop has reached or may have. */
export function stoppedFromAfterStop(card: Omit<Standing, 'live'>): StoppedFrom | null {
  if (card.state === 'ACTIVE') return 'ACTIVE';
  return card.stoppedFrom ?? (isOnOrUnheard(card) ? 'UNKNOWN' : null);
}

/**
 * Only the reseller may switch on what a carrier has stopped, or what was never activated. While a
 * stop is under way the answer is a forecast, so a resume is judged again when its turn comes.
 */
export function mayBeResumed(card: Standing, origin: SwitchOrigin): boolean {
  if (origin === 'RESELLER') return true;
  const from = card.live?.action === 'STOP' ? stoppedFromAfterStop(card) : card.stoppedFrom;
  if (origin === 'BALLAST') return from === 'ACTIVE';
  return from != null || card.state === 'ACTIVE';
}

/** Whether an allowance's or a pool's reason must be followed by a call. */
export function needsStop(card: Standing): boolean {
  const { live, state, stoppedFrom } = card;
  if (live?.action === 'STOP') return false;
  // A resume that still waits is withheld when its turn comes.
  if (live && live.state !== 'QUEUED') return true;
  // After a stop that stayed in doubt, another would be a repeat on a guess.
  return state === 'ACTIVE' || (isOnOrUnheard(card) && !stoppedFrom);
}
