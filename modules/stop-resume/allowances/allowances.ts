import { isDeepStrictEqual } from 'node:util';
import type { Transaction } from '../../../server/index.ts';
import type { Job } from '../../../server/public/work.ts';
import type { Card } from '../entities.ts';
import { PoolLedger } from '../pools/ledger.ts';
import { isSameCycle } from '../pools/tally.ts';
import type { UsageReasonKind } from '../reasons/reason.ts';
import type { Excess, StopReasons } from '../reasons/reasons.ts';
import type { Context } from '../settings.ts';
import { AllowanceAlerts } from './alerts.ts';
import { reasonOf, shareOf, standingOf } from './rules.ts';
import { type Marks, postponeWhilePoolFills, readMetered, saveMarks } from './store.ts';

export type CheckedCard = Pick<
  Card,
  'id' | 'allowanceBytes' | 'poolId' | 'poolShare' | 'stopReasons'
>;

function isConcerned({ allowanceBytes, poolId, poolShare, stopReasons }: CheckedCard): boolean {
  if (allowanceBytes != null || poolId != null || poolShare != null) return true;
  return stopReasons.some(({ kind }) => kind === 'ALLOWANCE' || kind === 'POOL');
}

/** Stops the cards that have used up their allowance or their pool's, and lifts that again. */
export class Allowances {
  readonly ledger: PoolLedger;
  readonly #context: Context;
  readonly #reasons: StopReasons;
  readonly #alerts: AllowanceAlerts;

  /** `onDue` is called once cards have been marked for review. */
  constructor(context: Context, reasons: StopReasons, onDue: () => void) {
    this.#context = context;
    this.#reasons = reasons;
    this.#alerts = new AllowanceAlerts(context);
    this.ledger = new PoolLedger(context, this.#alerts, onDue);
  }

  jobs(): Job[] {
    return [this.#alerts.job, this.ledger.job];
  }

  /**
   * Brings the reasons of locked cards, whose cycles are current, in line with their usage. A second
   * call changes nothing. It locks their pools, so lock no further card in the transaction.
   */
  async check(transaction: Transaction, given: CheckedCard[]): Promise<void> {
    const ids = given.filter(isConcerned).map(({ id }) => id);
    if (ids.length === 0) return;
    const { cards, now } = await readMetered(transaction, ids);
    const excesses: Record<UsageReasonKind, Excess[]> = { ALLOWANCE: [], POOL: [] };
    const lifted: Record<UsageReasonKind, string[]> = { ALLOWANCE: [], POOL: [] };
    const crossed = { WARNING: [] as string[], USED_UP: [] as string[] };
    const changed: Marks[] = [];

    const shares = cards.map((card) => ({ card, before: card.poolShare, after: shareOf(card) }));
    const pools = await this.ledger.post(transaction, shares, now);
    for (const { card, before, after: poolShare } of shares) {
      const follow = (kind: UsageReasonKind, note: string | null): void => {
        const known = reasonOf(card, kind);
        if (note && card.endsAt) {
          excesses[kind].push({ cardId: card.id, note, cycleEndsAt: new Date(card.endsAt) });
        } else if (known && card.isInService) lifted[kind].push(card.id);
      };
      const own = standingOf(card, this.#context.settings.warningPercent);
      follow('ALLOWANCE', own.isUsedUp ? `Its ${card.allowanceBytes} bytes are used up.` : null);
      if (own.news) crossed[own.news].push(card.iccid);

      const pool = poolShare && card.isCurrent ? pools.get(poolShare.poolId) : undefined;
      const total = poolShare && pool?.totals.find((one) => isSameCycle(one, poolShare));
      // Customers see the note, so it does not name the pool.
      const note = total?.verdict === 'USED_UP' ? "Its pool's allowance is used up." : null;
      if (total?.verdict !== 'MOVING') follow('POOL', note);

      if (own.warning !== card.allowanceWarning || !isDeepStrictEqual(before, poolShare))
        changed.push({ id: card.id, allowanceWarning: own.warning, poolShare });
    }

    await saveMarks(transaction, changed);
    // In this order, a card that goes from one reason to the other is not resumed in between.
    await this.#reasons.impose(transaction, 'ALLOWANCE', excesses.ALLOWANCE);
    await this.#reasons.impose(transaction, 'POOL', excesses.POOL);
    // Nor is one that a pool would stop again, once all its new cards are counted.
    const postponed = await postponeWhilePoolFills(transaction, Object.values(lifted).flat());
    for (const kind of ['ALLOWANCE', 'POOL'] as const) {
      const due = lifted[kind].filter((id) => !postponed.has(id));
      await this.#reasons.lift(transaction, kind, due);
    }
    await this.#alerts.note(transaction, 'CARD_WARNING', crossed.WARNING);
    await this.#alerts.note(transaction, 'CARD_USED_UP', crossed.USED_UP);
  }
}
