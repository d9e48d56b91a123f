import type { Caller } from '../access/caller.ts';
import type { Transaction } from '../database/transaction.ts';
import { AuditEvent } from './entities.ts';

export interface AuditedChange {
  /** The name of the mutation. */
  action: string;
  /** The id or key of what changed. */
  target: string;
  tenantId?: string;
  /** Any VIEWER can read these two, so leave secrets out. Null: it did not, or does not, exist. */
  before: object | null;
  after: object | null;
}

/** Records a configuration change or manual intervention, in the transaction that makes it. */
export async function audit(
  transaction: Transaction,
  caller: Pick<Caller, 'actor'>,
  change: AuditedChange,
): Promise<void> {
  await transaction.em.insert(AuditEvent, { ...change, actor: caller.actor });
}
