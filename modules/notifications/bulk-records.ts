import {
  auditAll,
  type Caller,
  type EntityManager,
  type Transaction,
  timeOrderedId,
} from '../../server/index.ts';
import type { FilterQuery, LockMode } from '../../server/public/database.ts';
import { type BulkKind, Notification } from './entities.ts';
import type { NotificationFilter } from './lookups.ts';

export const MAX_BULK = 10_000;

export interface BulkRequest {
  filter: NotificationFilter;
  dryRun: boolean;
}

export type Chosen = Pick<Notification, 'id' | 'tenantId' | 'reportId' | 'state' | 'createdAt'>;

export interface BulkResult {
  /** Null if nothing was changed. */
  bulkId: string | null;
  /** As they were before, oldest first. */
  chosen: Chosen[];
  remaining: number;
}

interface BulkFacts {
  kind: BulkKind;
  /** The name of the mutation. */
  action: string;
  filter: NotificationFilter;
  after: object;
}

/** As many as one bulk action takes. */
export function findOldest(
  em: EntityManager,
  where: FilterQuery<Notification>,
  lockMode?: LockMode.PESSIMISTIC_WRITE | LockMode.PESSIMISTIC_PARTIAL_WRITE,
): Promise<Chosen[]> {
  return em.find(Notification, where, {
    fields: ['tenantId', 'reportId', 'state', 'createdAt'],
    orderBy: { createdAt: 'asc', id: 'asc' },
    limit: MAX_BULK,
    lockMode,
    disableIdentityMap: true,
  });
}

/** Each tenant gets an audit event with its own count, and each notification a link to that. */
export async function recordBulk(
  transaction: Transaction,
  caller: Caller,
  chosen: Chosen[],
  { kind, action, filter, after }: BulkFacts,
): Promise<string> {
  const bulkId = timeOrderedId();
  await transaction.query(
    `insert into notifications_bulk_action (notification_id, bulk_id, kind, created_at)
     select unnest($1::uuid[]), $2::uuid, $3::text, statement_timestamp()`,
    [chosen.map(({ id }) => id), bulkId, kind],
  );
  const events = [...Map.groupBy(chosen, ({ tenantId }) => tenantId)].map(([tenantId, own]) => ({
    action,
    target: bulkId,
    tenantId,
    before: { filter },
    after: { count: own.length, ...after },
  }));
  await auditAll(transaction, caller, events);
  return bulkId;
}
