import { audit, type Caller, type Transaction } from '../../../server/index.ts';
import { type FilterQuery, omitNullish } from '../../../server/public/database.ts';
import { MAX_BULK_CARDS } from '../bulks/selection.ts';
import { SwitchRequest } from '../entities.ts';
import { IS_LAST_WISH } from './last-wish.ts';
import type { Requests } from './requests.ts';

export interface Retried {
  count: number;
  stopCount: number;
  skippedCount: number;
  remaining: number;
}

export interface RetryOrder {
  where: FilterQuery<SwitchRequest>[];
  /** As the caller gave it, for the audit log. */
  filter: object;
  dryRun: boolean;
}

type Chosen = Pick<SwitchRequest, 'id' | 'cardId' | 'bulkId' | 'action'>;

/** Those that can still be retried once nothing else can change them. */
async function lock(transaction: Transaction, chosen: Chosen[]): Promise<Chosen[]> {
  // Bulks before cards, as a cancellation takes them.
  await transaction.query(
    'select from stop_resume_bulk where id = any($1::uuid[]) order by id for share',
    [[...new Set(chosen.flatMap(({ bulkId }) => bulkId ?? []))]],
  );
  await transaction.query(
    'select from stop_resume_card where id = any($1::uuid[]) order by id for no key update',
    [chosen.map(({ cardId }) => cardId)],
  );
  const still = await transaction.query<{ id: string }>(
    `select id from stop_resume_request as request
     where id = any($1::uuid[]) and state = 'FAILED' and ${IS_LAST_WISH}`,
    [chosen.map(({ id }) => id)],
  );
  const ids = new Set(still.map(({ id }) => id));
  return chosen.filter(({ id }) => ids.has(id));
}

/** Queues again the failed requests that match, where they are still their card's last wish. */
export async function retryFailed(
  requests: Requests,
  transaction: Transaction,
  caller: Caller,
  { where, filter, dryRun }: RetryOrder,
): Promise<Retried> {
  const failed = () =>
    transaction.em
      .createQueryBuilder(SwitchRequest, 'request')
      .where({ $and: [...where, { state: 'FAILED' }] } as object);
  const failedCount = await failed().getCount();
  const wishedCount = await failed().andWhere(IS_LAST_WISH).getCount();
  const found = await failed()
    .andWhere(IS_LAST_WISH)
    .select(['id', 'cardId', 'bulkId', 'action'])
    .orderBy({ rank: 'asc' })
    .limit(MAX_BULK_CARDS)
    .execute<Chosen[]>();
  const chosen = dryRun ? found : await lock(transaction, found);
  const retried = {
    count: chosen.length,
    stopCount: chosen.filter(({ action }) => action === 'STOP').length,
    skippedCount: Math.max(failedCount - wishedCount, 0),
    remaining: Math.max(wishedCount - MAX_BULK_CARDS, 0),
  };
  if (dryRun) return retried;
  await requests.retry(
    transaction,
    chosen.map(({ id }) => id),
  );
  await audit(transaction, caller, {
    action: 'switchRequestBulkRetry',
    target: 'switches',
    before: null,
    after: {
      ...omitNullish(filter),
      retriedCount: retried.count,
      skippedCount: retried.skippedCount,
    },
  });
  return retried;
}
