import {
  type Caller,
  type EntityManager,
  isUuid,
  query,
  ValidationError,
  visibleTenants,
} from '../../../server/index.ts';
import { findCard } from '../cards.ts';
import { isCustomer } from '../customers/scope.ts';
import { Pool } from '../pools/entity.ts';
import { daysBetween, MAX_DAYS, refuseBackwards } from '../usage/lookups.ts';
import type { CarrierNames } from './carrier-names.ts';

const ROWS_AT_A_TIME = 10_000;
const MOST_CARDS_AT_A_TIME = 1000;

interface Row {
  iccid: string;
  /** Null for a card with no day in the range. */
  day: string | null;
  bytes: number;
  carrierId: string;
  tenantId: string;
}
type ListedDay = Row & { carrier: string };

export const USAGE_COLUMNS: Record<string, keyof ListedDay> = {
  iccid: 'iccid',
  day: 'day',
  bytes: 'bytes',
  carrier: 'carrier',
  tenant: 'tenantId',
};

export interface UsageOptions {
  from?: string;
  to?: string;
  carrierId?: string;
  tenant?: string;
  iccid?: string;
  pool?: string;
}

// The carrier and the tenant are those of the day, so a card that has moved is billed to each for its part.
const PAGE = `
  select iccid, day::text, bytes, carrier_id as "carrierId", tenant_id as "tenantId" from (
    select id, iccid from stop_resume_card
    where iccid > $1 and ($3::text is null or iccid = $3) and ($4::uuid is null or pool_id = $4)
      and ($5::text[] is null or tenant_id = any($5))
    order by iccid limit $2) as card
  left join lateral (
    select * from stop_resume_usage_day
    where card_id = card.id and ($6::text[] is null or tenant_id = any($6))
      and ($7::uuid is null or carrier_id = $7)
      and ($8::date is null or day >= $8) and ($9::date is null or day <= $9)
    offset 0) as used on true
  order by iccid, used.day, tenant_id, carrier_id`;

export async function poolIdOf(em: EntityManager, caller: Caller, name: string): Promise<string> {
  const named = isUuid(name) ? { $or: [{ id: name }, { name }] } : { name };
  const pool = isCustomer(caller) ? null : await em.findOne(Pool, named);
  if (!pool) throw ValidationError.at('pool', "must be a pool's name or id");
  return pool.id;
}

/** Refuses bad options at once, before the reply has begun. */
export async function usagePages(
  { em, caller }: { em: EntityManager; caller: Caller },
  { from, to, carrierId, tenant, iccid, pool }: UsageOptions,
  carriers: CarrierNames,
): Promise<AsyncGenerator<ListedDay[]>> {
  if (from && to) refuseBackwards(from, to);
  const poolId = pool === undefined ? null : await poolIdOf(em, caller, pool);
  const tenantIds = visibleTenants(caller, tenant);
  const stored = iccid && ((await findCard(em, iccid))?.iccid ?? iccid);
  const narrowing = [stored, poolId, caller.tenantIds, tenantIds, carrierId, from, to];
  const days = Math.min(from && to ? daysBetween(from, to) : MAX_DAYS, MAX_DAYS);
  const cardCount = Math.min(Math.floor(ROWS_AT_A_TIME / days), MOST_CARDS_AT_A_TIME);

  async function* pages(): AsyncGenerator<ListedDay[]> {
    let after: string | undefined = '';
    while (after !== undefined) {
      const values: unknown[] = [after, cardCount, ...narrowing.map((value) => value ?? null)];
      const rows = await query<Row>(em, PAGE, values);
      yield rows
        .filter(({ day }) => day !== null)
        .map((row) => ({ ...row, carrier: carriers.codeOf(row.carrierId) }));
      after = rows.at(-1)?.iccid;
    }
  }
  return pages();
}
