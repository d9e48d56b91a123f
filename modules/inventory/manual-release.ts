import { auditAll, type Caller, type Transaction } from '../../server/index.ts';
import type { Hold } from './rounds.ts';

/** Records a person's release, in the transaction that makes it. */
export function auditRelease(
  transaction: Transaction,
  caller: Caller,
  holds: Hold[],
  note: string,
): Promise<void> {
  const changes = holds.map(({ holdId, hotelId, key, round, state }) => ({
    action: 'holdRelease',
    target: holdId,
    tenantId: hotelId,
    before: null,
    after: { key, round, state, note },
  }));
  return auditAll(transaction, caller, changes);
}
