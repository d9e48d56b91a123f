import { type Caller, type EntityManager, isUuid, query } from '../../../server/index.ts';
import {
  type Filter,
  type FilterQuery,
  findPage,
  omitNullish,
  type Page,
  type PageRequest,
  raw,
  readPage,
  sortKey,
  timeRange,
} from '../../../server/public/database.ts';
import { BulkSwitch, type SkippedCard } from '../entities.ts';
import type { RequestState, SwitchAction } from '../states.ts';
import { BulkSkip } from './entities.ts';

export type BulkFilter = Filter<{
  requestId: string;
  action: SwitchAction;
  actor: string;
  from: Date;
  to: Date;
}>;

export type SkipCounts = Partial<Record<SkippedCard['reason'], number>>;

export interface BulkProgress {
  id: string;
  requests: Partial<Record<RequestState, number>>;
  /** These two are of a chunked bulk only. */
  skips: SkipCounts;
  pendingCount: number;
}

/** A customer's are those of keys whose tenants are all its own. The reseller's bulks have none. */
export function visibleBulks({ tenantIds }: Caller): FilterQuery<BulkSwitch> {
  return tenantIds ? { [raw('(tenant_ids <@ ?::jsonb)', [JSON.stringify(tenantIds)])]: [] } : {};
}

export async function findBulk(
  em: EntityManager,
  caller: Caller,
  id: string,
): Promise<BulkSwitch | null> {
  return isUuid(id) ? em.findOne(BulkSwitch, { $and: [{ id }, visibleBulks(caller)] }) : null;
}

export function listBulks(
  em: EntityManager,
  caller: Caller,
  { from, to, ...exact }: BulkFilter,
  page: PageRequest,
): Promise<Page<BulkSwitch>> {
  return findPage(em, BulkSwitch, page, {
    where: [omitNullish({ ...exact, createdAt: timeRange(from, to) }), visibleBulks(caller)],
    keys: { createdAt: sortKey.time, id: sortKey.uuid },
    direction: 'desc',
  });
}

/** One statement, so that a card which is reached meanwhile counts exactly once. */
export async function progressByBulk(
  em: EntityManager,
  ids: string[],
): Promise<Map<string, BulkProgress>> {
  const counts = (table: string, column: string): string =>
    `(select coalesce(json_object_agg(${column}, count), '{}') from (
        select ${column}, count(*) from ${table} where bulk_id = bulk.id group by 1) as counted)`;
  const rows = await query<BulkProgress>(
    em,
    `select id, ${counts('stop_resume_request', 'state')} as requests,
       ${counts('stop_resume_bulk_skip', 'reason')} as skips,
       case when id in (select bulk_id from stop_resume_bulk_backlog)
         then (select count(*)::integer from stop_resume_bulk_target where bulk_id = bulk.id)
         else 0 end as "pendingCount"
     from unnest($1::uuid[]) as bulk(id)`,
    [ids],
  );
  return new Map(rows.map((row) => [row.id, row]));
}

export function countSkipped(skipped: SkippedCard[]): SkipCounts {
  const counts: SkipCounts = {};
  for (const { reason } of skipped) counts[reason] = (counts[reason] ?? 0) + 1;
  return counts;
}

export function totalOf(counts: SkipCounts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

export function listSkipped(
  em: EntityManager,
  { id: bulkId, isChunked, skipped }: BulkSwitch,
  page: PageRequest,
): Promise<Page<SkippedCard>> {
  if (isChunked) {
    const keys = { iccid: sortKey.text };
    return findPage(em, BulkSkip, page, { where: [{ bulkId }], keys, direction: 'asc' });
  }
  return readPage<SkippedCard & { index: number }>(
    page,
    { index: sortKey.integer },
    async (limit, after) => {
      const start = after ? Math.max(Number(after[0]) + 1, 0) : 0;
      return skipped
        .slice(start, start + limit)
        .map((card, offset) => ({ ...card, index: start + offset }));
    },
  );
}
