// What a cancellation does to a card's reasons.
import type { Card, SwitchRequest } from '../entities.ts';
import type { StopReason } from './reason.ts';
import { endOfCycles, isUsageReason, reasonsOf } from './rules.ts';

export type PastRequest = Pick<
  SwitchRequest,
  'id' | 'action' | 'source' | 'origin' | 'state' | 'scene' | 'actor' | 'removedReasons'
> & { isOfCancelledBulk?: boolean };

export interface Undone {
  stopReasons: StopReason[];
  keptOnUntil: Date | null;
  /** A stop that was replaced before it left, and whose reason stands: it is queued anew. */
  owedStop: PastRequest | undefined;
  isLetGo: boolean;
}

function without(reasons: StopReason[], { id, action, removedReasons }: PastRequest): StopReason[] {
  const kept = reasons.filter(({ switchRequestId }) => switchRequestId !== id);
  // Whatever has lifted a stop's reason would have lifted the one that it replaced.
  if (action === 'STOP' && kept.length === reasons.length) return reasons;
  const isMissing = ({ kind, origin }: StopReason): boolean =>
    !kept.some((one) => one.kind === kind && one.origin === origin);
  return [...(removedReasons ?? []).filter(isMissing), ...kept];
}

/** A stop does not fall with the request that replaced it, unless that could have lifted it. */
function fallsWith(cancelled: PastRequest, replaced: PastRequest): boolean {
  if (replaced.action === 'RESUME') return true;
  const mayLift = cancelled.source === 'MANUAL' || replaced.source !== 'MANUAL';
  return mayLift && replaced.origin === cancelled.origin;
}

/** `earlier` has the requests before it, newest first, back to the last that may have left. */
export function undo(
  card: Pick<Card, 'stopReasons' | 'keptOnUntil' | 'tenantId' | 'isLetGo'>,
  cancelled: PastRequest,
  earlier: PastRequest[],
): Undone {
  const unsent = earlier.filter(({ state }) => state === 'SUPERSEDED');
  // What lies behind an earlier cancellation has been judged by that one.
  const end = earlier.findIndex(({ state }) => state === 'CANCELLED');
  const replaced = new Set(end < 0 ? earlier : earlier.slice(0, end));
  const falls = (one: PastRequest): boolean =>
    (one.action === 'STOP' && one.isOfCancelledBulk) ||
    (replaced.has(one) && fallsWith(cancelled, one));
  const fallen = [cancelled, ...unsent.filter(falls)];
  const isUnsent = ({ switchRequestId }: StopReason): boolean =>
    unsent.some(({ id }) => id === switchRequestId);
  let stopReasons = reasonsOf({ ...card, stopReasons: fallen.reduce(without, card.stopReasons) });
  let keptOnUntil = stopReasons.some(isUsageReason) ? null : (card.keptOnUntil ?? null);
  const isStop = cancelled.action === 'STOP';
  if (isStop && cancelled.origin === 'BALLAST') {
    // Or the next reading would queue it again.
    keptOnUntil = endOfCycles(card.stopReasons) ?? keptOnUntil;
    stopReasons = stopReasons.filter((reason) => !isUsageReason(reason));
  }
  stopReasons = stopReasons.map((reason) =>
    isUsageReason(reason) && isUnsent(reason) ? { ...reason, switchRequestId: null } : reason,
  );
  // The reason says whose it is now, as the card may have gone to another tenant.
  const [owedStop] = unsent.flatMap((stop) =>
    stopReasons.flatMap(({ switchRequestId, origin }) =>
      switchRequestId === stop.id ? { ...stop, origin } : [],
    ),
  );
  const isLetGo = card.isLetGo && (isStop || cancelled.origin !== 'BALLAST');
  return { stopReasons, keptOnUntil, owedStop, isLetGo };
}
