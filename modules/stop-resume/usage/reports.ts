import { parse, type Transaction, ValidationError, z } from '../../../server/index.ts';
import { databaseNow } from '../../../server/public/database.ts';
import { type CardChanges, publishCardChanges } from '../card-changes.ts';
import { lockCard, noSuchCard } from '../cards.ts';
import type { Card } from '../entities.ts';
import { iccid } from '../iccid.ts';
import { monthOf, startOf } from '../records/partitions.ts';
import { refuseFuture } from '../reports/input.ts';
import type { Context } from '../settings.ts';
import type { Counted, Usage } from './usage.ts';

const RANGE = `must be from 0 to ${Number.MAX_SAFE_INTEGER}`;
const report = z.object({
  iccid,
  usedBytes: z.number().min(0, RANGE).max(Number.MAX_SAFE_INTEGER, RANGE),
  measuredAt: z.date(),
});

export interface UsageReported extends Counted {
  card: Card;
}

/** Takes readings that a service got from the carrier by itself. */
export class UsageReports {
  readonly #context: Context;
  readonly #changes: CardChanges;
  readonly #usage: Usage;

  constructor(context: Context, changes: CardChanges, usage: Usage) {
    this.#context = context;
    this.#changes = changes;
    this.#usage = usage;
  }

  async take(transaction: Transaction, input: z.input<typeof report>): Promise<UsageReported> {
    const { iccid, usedBytes, measuredAt } = parse(report, input);
    this.#checkTime(measuredAt, await databaseNow(transaction.em));
    const card = await lockCard(transaction, { iccid });
    if (!card) throw noSuchCard();
    const reading = { cardId: card.id, usedBytes, measuredAt, isPolled: false };
    const answers = await this.#usage.count(transaction, [card], [reading]);
    const counted = answers.get(card.id) as Counted;
    if (counted.isChanged)
      await publishCardChanges(this.#changes, transaction, [{ ...card, changed: ['USAGE'] }]);
    await this.#usage.check(transaction, [card]);
    await transaction.em.refresh(card);
    return { ...counted, card };
  }

  #checkTime(measuredAt: Date, now: Date): void {
    refuseFuture('measuredAt', measuredAt, now);
    const oldestKept = monthOf(now) - this.#context.settings.usageKeptMonths;
    if (monthOf(measuredAt) >= oldestKept) return;
    throw ValidationError.at(
      'measuredAt',
      `must not be before ${startOf(oldestKept)}, as older days are not kept: leave this ` +
        'reading out, or raise stop_resume.usage.kept_months',
    );
  }
}
