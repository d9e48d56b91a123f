import type { Transaction } from '../../../server/index.ts';
import type { Gateway } from '../../gateway/index.ts';
import type { BulkSwitch, SkippedCard } from '../entities.ts';
import type { StopReasons } from '../reasons/reasons.ts';
import { type Judged, judge, originOfBulk, skippedOf, type Terms } from './verdicts.ts';

export type BulkOrder = Terms & Pick<BulkSwitch, 'id' | 'scene' | 'actor'>;

/** Locks cards in the order in which everybody does, so that nobody deadlocks. */
export async function lockCards(transaction: Transaction, cardIds: string[]): Promise<void> {
  await transaction.query(
    'select from stop_resume_card where id = any($1::uuid[]) order by id for no key update',
    [cardIds],
  );
}

/** Gives locked cards their requests and reasons, and returns those that are left out. */
export async function applyBulk(
  { gateway, reasons }: { gateway: Gateway; reasons: StopReasons },
  transaction: Transaction,
  bulk: BulkOrder,
  cardIds: string[],
): Promise<SkippedCard[]> {
  const judged = await judge(transaction.em, gateway, bulk, cardIds);
  const having = (...verdicts: Judged['verdict'][]): string[] =>
    judged.flatMap(({ card, verdict }) => (verdicts.includes(verdict) ? card.id : []));
  const { id: bulkId, action, scene, actor } = bulk;
  const origin = originOfBulk(bulk);
  const order = { bulkId, action, scene, actor, origin, source: 'AUTOMATIC' } as const;
  await reasons.take(transaction, having('SENT', 'WITHHELD'), order);
  // Without its reason, the end of another one would switch such a card on.
  await reasons.takeWithoutRequest(transaction, having('ALREADY_IN_STATE'), order);
  return skippedOf(judged);
}
