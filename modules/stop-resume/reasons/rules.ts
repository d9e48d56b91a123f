import type { Card } from '../entities.ts';
import type {
  RequestState,
  SwitchAction,
  SwitchOrigin,
  SwitchOutcome,
  SwitchSource,
} from '../states.ts';
import type { StoppedFrom, StopReason } from './reason.ts';

/** What these rules read of a card. */
export type Standing = Pick<
  Card,
  'state' | 'carrierState' | 'stoppedFrom' | 'stopReasons' | 'tenantId'
> & {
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

export function isUsageReason({ origin }: StopReason): boolean {
  return origin === 'BALLAST';
}

/** When the last of these that an allowance or a pool has set would end by itself. */
export function endOfCycles(reasons: StopReason[]): Date | undefined {
  const ends = reasons.flatMap(({ endsAt }) => (endsAt ? Date.parse(endsAt) : []));
  return ends.length > 0 ? new Date(Math.max(...ends)) : undefined;
}

/** A card's reasons. Those of a customer that it no longer belongs to count as the reseller's. */
export function reasonsOf(card: Pick<Card, 'stopReasons' | 'tenantId'>): StopReason[] {
  return card.stopReasons.flatMap((reason) => {
    const { tenantId, ...rest } = reason;
    if (!tenantId || tenantId === card.tenantId) return reason;
    const isTaken = card.stopReasons.some(
      ({ kind, origin }) => kind === reason.kind && origin === 'RESELLER',
    );
    return isTaken ? [] : { ...rest, origin: 'RESELLER' };
  });
}

export function reasonFor(
  { tenantId }: Pick<Card, 'tenantId'>,
  { source, origin, actor, note, at }: Omit<Wish, 'action'>,
  switchRequestId: string | null,
): StopReason {
  const kind = source === 'MANUAL' ? 'MANUAL' : 'REQUEST';
  const whose = origin === 'CUSTOMER' && tenantId ? { tenantId } : {};
  return { kind, origin, ...whose, actor, note, at, switchRequestId };
}

export function lifts(
  { origin, source }: Pick<Wish, 'origin' | 'source'>,
  reason: StopReason,
): boolean {
  if (source !== 'MANUAL') return reason.kind === 'REQUEST' && reason.origin === origin;
  return origin === 'RESELLER' || reason.origin === origin;
}

/** What a caller's switch does to a card's reasons, or why it is refused. */
export function effectOf(
  card: Standing,
  wish: Wish,
  switchRequestId: string | null,
): Effect | Refusal {
  const { action, origin } = wish;
  if (action === 'STOP') {
    const reason = reasonFor(card, wish, switchRequestId);
    const { kind } = reason;
    const removed = card.stopReasons.filter((one) => one.kind === kind && one.origin === origin);
    const kept = card.stopReasons.filter((one) => !removed.includes(one));
    return { reasons: [...kept, reason], removed, isSent: true };
  }
  const removed = card.stopReasons.filter((reason) => lifts(wish, reason));
  const reasons = card.stopReasons.filter((reason) => !removed.includes(reason));
  if (reasons.some(({ kind }) => kind === 'MANUAL')) return 'STOPPED_BY_HAND';
  const isSent = reasons.length === 0 && mayBeResumed(card, origin);
  if (origin === 'CUSTOMER' && removed.length === 0) {
    // It undoes no stop of its own, and a card whose state was not known may never have been on.
    const isMeantOn = mayBeResumed(card, 'BALLAST') || card.live?.action === 'RESUME';
    if (!isSent || !(isMeantOn || card.state === 'ACTIVE')) return 'STOPPED_BY_ANOTHER';
  }
  return { reasons, removed, isSent };
}

/** The carrier's own word for a state that is neither, such as "never activated", is not a doubt. */
function isOnOrUnheard({ state, carrierState }: Pick<Card, 'state' | 'carrierState'>): boolean {
  return state === 'ACTIVE' || (state === 'UNKNOWN' && !carrierState);
}

/** For a card, as it was before the call, that a stop has reached or may have. */
export function stoppedFromAfterStop(card: Omit<Standing, 'live'>): StoppedFrom {
  if (card.state === 'ACTIVE') return 'ACTIVE';
  return card.stoppedFrom ?? (isOnOrUnheard(card) ? 'UNKNOWN' : 'STOPPED');
}

/** For a card as it was before a call. */
export function stoppedFromAfter(
  card: Omit<Standing, 'live'>,
  action: SwitchAction,
  outcome: SwitchOutcome,
): StoppedFrom | null {
  const earlier = card.stoppedFrom ?? null;
  if (outcome === 'FAILED') return earlier;
  if (action === 'RESUME')
    return outcome === 'SUCCEEDED' || outcome === 'ALREADY_DONE' ? null : earlier;
  // Either an earlier stop of Ballast's has landed, or the carrier has stopped it.
  return outcome === 'ALREADY_DONE' ? earlier : stoppedFromAfterStop(card);
}

/** What the card was, or will have been once the stop that is under way has landed. */
export function forecastStoppedFrom(card: Standing): StoppedFrom | null {
  return card.live?.action === 'STOP' ? stoppedFromAfterStop(card) : (card.stoppedFrom ?? null);
}

/**
 * Only the reseller may switch on what a carrier has stopped, or what was never activated. While a
 * stop is under way the answer is a forecast, so a resume is judged again when its turn comes.
 */
export function mayBeResumed(card: Standing, origin: SwitchOrigin): boolean {
  if (origin === 'RESELLER') return true;
  const from = forecastStoppedFrom(card);
  if (origin === 'BALLAST') return from === 'ACTIVE';
  return from === 'ACTIVE' || from === 'UNKNOWN' || card.state === 'ACTIVE';
}

/** Whether an allowance's or a pool's reason must be followed by a call. stoppable.ts has it in SQL. */
export function needsStop(card: Standing): boolean {
  const { live, state, stoppedFrom } = card;
  if (live?.action === 'STOP') return false;
  // A resume that still waits is withheld when its turn comes.
  if (live && live.state !== 'QUEUED') return true;
  // After a stop that stayed in doubt, another would be a repeat on a guess.
  return state === 'ACTIVE' || (isOnOrUnheard(card) && !stoppedFrom);
}
