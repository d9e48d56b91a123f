import type { Topic, Transaction } from '../../server/index.ts';
import type { NotificationState } from './states.ts';

/** A notification at the moment that its state changed. */
export interface Change {
  id: string;
  tenantId: string;
  state: NotificationState;
  previousState: NotificationState | null;
  channel: string;
  attemptCount: number;
}

export type Changes = Topic<Omit<Change, 'tenantId'>>;

export function publishChanges(
  changes: Changes,
  transaction: Transaction,
  changed: Change[],
): Promise<void> {
  return changes.publish(
    transaction,
    changed.map(({ tenantId, id, state, previousState, channel, attemptCount }) => ({
      tenantId,
      data: { id, state, previousState, channel, attemptCount },
    })),
  );
}
