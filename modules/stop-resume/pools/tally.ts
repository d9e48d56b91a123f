// A pool's usage is kept as a running sum, so that no reading has to read the pool's other cards.

/** In ISO form. */
export interface CycleSpan {
  startsAt: string;
  endsAt: string;
}

/** What a card has added to a pool. */
export interface PoolShare extends CycleSpan {
  poolId: string;
  bytes: number;
  /** A retired card's usage counts until the cycle ends, but the card does not. */
  isInService: boolean;
}

/** MOVING: its cards are on their way to another cycle, so the sum may be too low to lift a stop. */
export type Verdict = 'OPEN' | 'USED_UP' | 'MOVING';

/** The sum of the shares in one cycle. */
export interface PoolTotal extends CycleSpan {
  bytes: number;
  cardCount: number;
  verdict: Verdict;
  /** The allowance whose warning level people were told of. */
  warnedOf?: number;
}

export interface Judgement {
  totals: PoolTotal[];
  /** Whether what the pool's cards were last told no longer holds. */
  needsReview: boolean;
  news: 'WARNING' | 'USED_UP' | null;
}

export function isSameCycle(one: CycleSpan, other: CycleSpan): boolean {
  return one.startsAt === other.startsAt && one.endsAt === other.endsAt;
}

function isCurrent({ endsAt }: CycleSpan, now: Date): boolean {
  return Date.parse(endsAt) > now.getTime();
}

export function reachesWarning(bytes: number, allowanceBytes: number, percent: number): boolean {
  return bytes * 100 >= allowanceBytes * percent;
}

export function usedBytesOf(totals: PoolTotal[], now: Date): number {
  return totals.reduce((sum, total) => sum + (isCurrent(total, now) ? total.bytes : 0), 0);
}

export function cardCountOf(totals: PoolTotal[]): number {
  return totals.reduce((sum, { cardCount }) => sum + cardCount, 0);
}

/** Adds a share, or takes it back. */
export function withShare(totals: PoolTotal[], share: PoolShare, sign: 1 | -1): PoolTotal[] {
  const { startsAt, endsAt } = share;
  const known = totals.find((total) => isSameCycle(total, share));
  // The total of a cycle that has ended is dropped once only retired cards are left in it.
  if (!known && sign < 0) return totals;
  const total: PoolTotal = known ?? { startsAt, endsAt, bytes: 0, cardCount: 0, verdict: 'OPEN' };
  const bytes = Math.max(total.bytes + sign * share.bytes, 0);
  const cardCount = total.cardCount + (share.isInService ? sign : 0);
  return [...totals.filter((one) => one !== known), { ...total, bytes, cardCount }];
}

/** Compares a pool's totals with its allowance. Judging the result again changes nothing. */
export function judge(
  { totals, allowanceBytes }: { totals: PoolTotal[]; allowanceBytes?: number | null },
  warningPercent: number,
  now: Date,
): Judgement {
  const inUse = totals.filter((total) => isCurrent(total, now) && total.cardCount > 0);
  const judgement: Judgement = { totals: [], needsReview: false, news: null };
  for (const before of totals) {
    const total = { ...before };
    if (!isCurrent(total, now)) {
      if (total.cardCount > 0) judgement.totals.push(total);
      continue;
    }
    judgement.totals.push(total);
    if (allowanceBytes == null) total.verdict = 'OPEN';
    else if (total.bytes >= allowanceBytes) total.verdict = 'USED_UP';
    else total.verdict = inUse.length > 1 ? 'MOVING' : 'OPEN';
    if (total.verdict !== before.verdict && total.verdict !== 'MOVING')
      judgement.needsReview = true;

    if (allowanceBytes == null || total.cardCount === 0) continue;
    if (!reachesWarning(total.bytes, allowanceBytes, warningPercent)) continue;
    if (allowanceBytes > (total.warnedOf ?? 0)) {
      total.warnedOf = allowanceBytes;
      judgement.news ??= 'WARNING';
    }
    // Its cards are being stopped, which is news each time.
    if (total.verdict === 'USED_UP' && before.verdict !== 'USED_UP') judgement.news = 'USED_UP';
  }
  return judgement;
}
