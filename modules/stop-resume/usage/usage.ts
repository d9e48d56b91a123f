import type { Transaction } from '../../../server/index.ts';
import { databaseNow } from '../../../server/public/database.ts';
import { type Billing, billingPeriodAt, dateAt } from '../../gateway/index.ts';
import type { Allowances } from '../allowances/allowances.ts';
import type { Card } from '../entities.ts';
import type { BillingCycles } from './billing.ts';
import { read } from './counter.ts';
import { cycleAt, isInCycle } from './cycles.ts';
import { NO_TENANT } from './entities.ts';
import { addUsed, openCycles, takeBack, type Used } from './store.ts';

/** A value of the carrier's counter. */
export interface CardReading {
  cardId: string;
  usedBytes: number;
  measuredAt: Date;
  isPolled: boolean;
}

export interface Counted {
  countedBytes: number;
  /** False if the card has a later reading, or this very one. */
  isLatest: boolean;
  /** Whether the card's counter or usage is another than before. */
  isChanged: boolean;
}

/** A counter that was stored before usage was kept by day is the card's first reading. */
function uncounted(card: Card): CardReading[] {
  const { id: cardId, counter, usedBytes, usageCheckedAt, createdAt } = card;
  if (counter || usedBytes == null) return [];
  return [{ cardId, usedBytes, measuredAt: usageCheckedAt ?? createdAt, isPolled: true }];
}

/** What readings add to days, and what they take from them. */
interface Postings {
  added: Used[];
  takenBack: { card: Card; used: Used }[];
}

function usedBy(card: Card, billing: Billing, at: number, bytes: number): Used {
  const { id: cardId, carrierId } = card;
  const day = dateAt(at, billing.timeZone);
  const tenantId = card.tenantId ?? NO_TENANT;
  return { ...cycleAt(billing, new Date(at)), cardId, day, tenantId, carrierId, bytes };
}

function take(card: Card, billing: Billing, reading: CardReading, postings: Postings): Counted {
  const { usedBytes, measuredAt, isPolled } = reading;
  const at = measuredAt.getTime();
  const { counter, countedBytes, takenBack, isLatest } = read(
    { counter: card.counter ?? null, readAt: card.usageMeasuredAt?.getTime() ?? -Infinity },
    { carrierId: card.carrierId, bytes: usedBytes, at, isPolled },
    (time) => billingPeriodAt(time, billing).startsAt,
  );
  const isChanged = countedBytes > 0 || (isLatest && card.usedBytes !== usedBytes);
  Object.assign(card, { counter }, isLatest && { usedBytes, usageMeasuredAt: measuredAt });
  if (countedBytes > 0) {
    const used = usedBy(card, billing, at, countedBytes);
    postings.added.push(used);
    if (isInCycle(card, used)) card.cycleBytes += countedBytes;
  }
  if (takenBack?.bytes)
    postings.takenBack.push({ card, used: usedBy(card, billing, takenBack.at, takenBack.bytes) });
  return { countedBytes, isLatest, isChanged };
}

/** Whether the end of its cycle changes anything for it. */
function awaitsCycleEnd({ poolId, cycleBytes, usageMeasuredAt, cycleStartsAt }: Card): boolean {
  if (poolId != null || cycleBytes > 0) return true;
  return usageMeasuredAt != null && cycleStartsAt != null && usageMeasuredAt >= cycleStartsAt;
}

function nextReviewOf(card: Card, now: Date): Card['reviewAt'] {
  const { keptOnUntil, cycleEndsAt } = card;
  if (!awaitsCycleEnd(card)) return null;
  // A manual resume holds to the end of the cycle that the card had then, which may come sooner.
  const endsSooner = keptOnUntil && cycleEndsAt && keptOnUntil > now && keptOnUntil < cycleEndsAt;
  return endsSooner ? keptOnUntil : cycleEndsAt;
}

function hasCycle({ cycleStartsAt, usedBytes, allowanceBytes, poolId }: Card): boolean {
  return (cycleStartsAt ?? usedBytes ?? allowanceBytes ?? poolId) != null;
}

/** Keeps the usage of cards by day and by cycle. The caller has locked the cards. */
export class Usage {
  readonly #cycles: BillingCycles;
  readonly #allowances: Allowances;

  constructor(cycles: BillingCycles, allowances: Allowances) {
    this.#cycles = cycles;
    this.#allowances = allowances;
  }

  /**
   * Brings the cards into their present cycles, counts a reading for each that has one, and flushes.
   * The answers are by card id. Publish what changed, and then call `check`.
   */
  async count(
    { em }: Transaction,
    cards: Card[],
    readings: CardReading[],
  ): Promise<Map<string, Counted>> {
    const answers = new Map<string, Counted>();
    if (cards.length === 0) return answers;
    const now = await databaseNow(em);
    const billings = await this.#cycles.billings(em, cards);
    const moved = cards
      .map((card) => ({ card, cycle: cycleAt(billings(card), now) }))
      .filter(({ card, cycle }) => !isInCycle(card, cycle));
    const totals = await openCycles(
      em,
      moved
        .filter(({ card }) => card.counter)
        .map(({ card, cycle }) => ({
          ...cycle,
          cardId: card.id,
          tenantId: card.tenantId ?? NO_TENANT,
        })),
    );
    for (const { card, cycle } of moved) {
      card.cycleStartsAt = cycle.startsAt;
      card.cycleEndsAt = cycle.endsAt;
      card.cycleBytes = totals.get(card.id) ?? 0;
    }

    const postings: Postings = { added: [], takenBack: [] };
    const byCard = new Map(readings.map((reading) => [reading.cardId, reading]));
    for (const card of cards) {
      for (const first of uncounted(card)) take(card, billings(card), first, postings);
      const reading = byCard.get(card.id);
      if (reading) answers.set(card.id, take(card, billings(card), reading, postings));
      card.reviewAt = nextReviewOf(card, now);
    }
    await addUsed(em, postings.added);
    for (const { card, used } of postings.takenBack) {
      if ((await takeBack(em, used)) && isInCycle(card, used)) card.cycleBytes -= used.bytes;
    }
    await em.flush();
    return answers;
  }

  /** Stops and resumes cards that `count` has brought up to date. It writes past their entities. */
  async check(transaction: Transaction, cards: Card[]): Promise<void> {
    if (cards.length > 0) await this.#allowances.check(transaction, cards);
  }

  /** For cards whose cycle has ended, or whose terms have changed. */
  async review(transaction: Transaction, cards: Card[]): Promise<void> {
    const due = cards.filter((card) => card.reviewAt != null || hasCycle(card));
    await this.count(transaction, due, []);
    await this.check(transaction, due);
  }

  /** As `review`, and the entity then shows what came of it. */
  async reviewOne(transaction: Transaction, card: Card): Promise<void> {
    if (!hasCycle(card)) return;
    await this.review(transaction, [card]);
    await transaction.em.refresh(card);
  }
}
