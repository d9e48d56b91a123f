import { type Caller, type EntityManager, isUuid, query } from '../../../server/index.ts';
import type { BatchLoader } from '../../../server/public/database.ts';
import { Notification } from '../entities.ts';

/** Some of a summary's members: how many, and when the first and the last happened. */
export interface Part {
  count: number;
  from: Date;
  to: Date;
}

export type VisibleSummary = Notification & { part: Part };

interface StoredSummary {
  row: Notification;
  parts: (Part & { tenantId: string })[];
}

export const summariesById: BatchLoader<StoredSummary | null> = async (em, ids) => {
  const rows = await em.find(
    Notification,
    { id: ids.filter(isUuid), origin: 'SUMMARY' },
    { refresh: true },
  );
  const parts = Map.groupBy(
    await readParts(
      em,
      rows.map(({ id }) => id),
    ),
    ({ id }) => id,
  );
  const stored = new Map(rows.map((row) => [row.id, { row, parts: parts.get(row.id) ?? [] }]));
  return new Map(ids.map((id) => [id, stored.get(id.toLowerCase()) ?? null]));
};

function readParts(
  em: EntityManager,
  ids: string[],
): Promise<(StoredSummary['parts'][0] & { id: string })[]> {
  return query(
    em,
    `select summary_id as id, tenant_id as "tenantId", count(*)::int as count,
            min(coalesce(occurred_at, created_at)) as "from", max(coalesce(occurred_at, created_at)) as "to"
     from notifications_notification where summary_id = any($1::uuid[]) group by 1, 2`,
    [ids],
  );
}

/** Null if the caller may see none of its members. */
export function visibleTo(
  { tenantIds }: Caller,
  stored: StoredSummary | null,
): VisibleSummary | null {
  const own = stored?.parts.filter(({ tenantId }) => tenantIds?.includes(tenantId) ?? true) ?? [];
  if (!stored || own.length === 0) return null;
  const times = own.flatMap(({ from, to }) => [from, to].map((at) => new Date(at).getTime()));
  const count = own.reduce((sum, part) => sum + part.count, 0);
  const part = { count, from: new Date(Math.min(...times)), to: new Date(Math.max(...times)) };
  return { ...stored.row, part };
}
