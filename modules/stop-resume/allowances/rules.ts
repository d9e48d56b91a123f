import type { Card } from '../entities.ts';
import { type PoolShare, reachesWarning } from '../pools/tally.ts';
import type { StopReason, UsageReasonKind } from '../reasons/reason.ts';

type Warning = NonNullable<Card['allowanceWarning']>;

/** What these rules read of a card. Times are in ISO form. */
export interface Metered extends Pick<Card, 'id' | 'iccid' | 'cycleBytes' | 'stopReasons'> {
  allowanceBytes: number | null;
  allowanceWarning: Warning | null;
  poolId: string | null;
  poolShare: PoolShare | null;
  startsAt: string | null;
  endsAt: string | null;
  /** False once the cycle that `cycleBytes` belongs to has ended. */
  isCurrent: boolean;
  isInService: boolean;
  isKeptOn: boolean;
}

export interface Standing {
  isUsedUp: boolean;
  news: 'WARNING' | 'USED_UP' | null;
  warning: Warning | null;
}

export function reasonOf(card: Metered, kind: UsageReasonKind): StopReason | undefined {
  return card.stopReasons.find((reason) => reason.kind === kind);
}

export function shareOf(card: Metered): PoolShare | null {
  const { poolId, startsAt, endsAt, isInService } = card;
  if (!poolId || !startsAt || !endsAt) return null;
  // Whole numbers add up, and cancel, exactly.
  return { poolId, startsAt, endsAt, bytes: Math.round(card.cycleBytes), isInService };
}

/** Where a card stands with its own allowance, and what of that nobody has been told yet. */
export function standingOf(card: Metered, warningPercent: number): Standing {
  const { allowanceBytes, allowanceWarning: earlier, cycleBytes, endsAt } = card;
  const quiet = { isUsedUp: false, news: null, warning: earlier };
  if (allowanceBytes === null || !endsAt || !card.isCurrent) return quiet;
  const isUsedUp = cycleBytes >= allowanceBytes;
  if (!card.isInService) return { ...quiet, isUsedUp };
  if (!reachesWarning(cycleBytes, allowanceBytes, warningPercent)) return quiet;
  const isWarned = earlier?.endsAt === endsAt && earlier.allowanceBytes >= allowanceBytes;
  const warning = isWarned ? earlier : { allowanceBytes, endsAt };
  const isNewlyStopped =
    isUsedUp && !card.isKeptOn && reasonOf(card, 'ALLOWANCE')?.endsAt !== endsAt;
  if (isNewlyStopped) return { isUsedUp, news: 'USED_UP', warning };
  return { isUsedUp, news: isWarned ? null : 'WARNING', warning };
}
