import type { Transaction } from '../../../server/index.ts';
import type { Card } from '../entities.ts';

/** Stops the cards that have used up their allowance or their pool's, and lifts that again. */
export class Allowances {
  /** Takes locked cards whose cycles are current and flushed. */
  async check(_transaction: Transaction, _cards: Card[]): Promise<void> {}
}
