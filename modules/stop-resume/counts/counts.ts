// Exact counts of the cards that are not retired: the folded totals plus the deltas since.
import { type EntityManager, isUuid, query } from '../../../server/index.ts';
import type { Filter } from '../../../server/public/database.ts';
import type { CardState } from '../states.ts';

export type CardCounts = Record<CardState, number>;

interface Row {
  carrierId: string;
  state: CardState;
  count: number;
}

// One statement, so that it sees a delta either before or after it was folded.
const COUNTS = `
  select carrier_id as "carrierId", state, sum(count)::int as count from (
    select carrier_id, state, count from stop_resume_count
    where tenant_id = any(coalesce($2::text[], array['']))
    union all
    select carrier_id, state, count from stop_resume_count_delta
    where $2::text[] is null or tenant_id = any($2::text[])
  ) as counted
  where $1::uuid[] is null or carrier_id = any($1::uuid[])
  group by carrier_id, state`;

function sumOf(rows: Row[]): CardCounts {
  const counts = { ACTIVE: 0, STOPPED: 0, UNKNOWN: 0 };
  for (const { state, count } of rows) counts[state] += count;
  return counts;
}

export function totalOf({ ACTIVE, STOPPED, UNKNOWN }: CardCounts): number {
  return ACTIVE + STOPPED + UNKNOWN;
}

export async function countCards(
  em: EntityManager,
  { carrierId, tenantIds }: Filter<{ carrierId: string; tenantIds: string[] }>,
): Promise<CardCounts> {
  const carrierIds = carrierId == null ? null : [carrierId].filter(isUuid);
  // No tenant is empty, and that key holds the totals of all.
  const tenants = tenantIds?.filter((id) => id !== '') ?? null;
  return sumOf(await query<Row>(em, COUNTS, [carrierIds, tenants]));
}

export async function countsByCarrier(
  em: EntityManager,
  ids: string[],
): Promise<Map<string, CardCounts>> {
  const rows = Map.groupBy(await query<Row>(em, COUNTS, [ids, null]), (row) => row.carrierId);
  return new Map(ids.map((id) => [id, sumOf(rows.get(id) ?? [])]));
}
