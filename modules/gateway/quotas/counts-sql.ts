import { type EntityManager, query, type Transaction } from '../../../server/index.ts';
import type { QuotaPeriod } from './periods.ts';
import { type Count, keyOf, type QuotaInForce } from './quota.ts';

export interface CountRow extends Count {
  groupId: string;
  period: QuotaPeriod;
  lowAlertAt: number | null;
  usedUpAlertAt: number | null;
}

export type CountRows = Map<string, CountRow>;

const ms = (time: string): string => `floor(extract(epoch from ${time}) * 1000)::float8`;

const COLUMNS = `group_id as "groupId", period, used, normal, polled,
  ${ms('first_at')} as "firstAt", ${ms('last_at')} as "lastAt",
  ${ms('low_alert_at')} as "lowAlertAt", ${ms('used_up_alert_at')} as "usedUpAlertAt"`;

// In one order, so that two batches never wait for each other. The time is read after the lock.
const LOCK = `
  insert into gateway_quota_count as held (group_id, period, used, normal, polled, first_at, last_at)
  select group_id, period, 0, 0, 0, 'epoch', 'epoch'
  from unnest($1::uuid[], $2::text[]) as wanted (group_id, period) order by 1, 2
  on conflict (group_id, period) do update set used = held.used
  returning ${COLUMNS}, ${ms('clock_timestamp()')} as now`;

// A call leaves on this commit's word, so it is flushed even where others are not.
const WRITE = `
  update gateway_quota_count as held
  set used = new.used, normal = new.normal, polled = new.polled,
    first_at = to_timestamp(new."firstAt" / 1000), last_at = to_timestamp(new."lastAt" / 1000)
  from jsonb_to_recordset($1::text::jsonb) as new (
    "groupId" uuid, period text, used int, normal int, polled int, "firstAt" float8, "lastAt" float8)
  where held.group_id = new."groupId" and held.period = new.period
    and case current_setting('synchronous_commit')
      when 'off' then set_config('synchronous_commit', 'on', true) = 'on' else true end`;

function byKey(rows: CountRow[]): CountRows {
  return new Map(rows.map((row) => [keyOf(row), row]));
}

export async function readCounts(em: EntityManager, groupIds: string[]): Promise<CountRows> {
  const sql = `select ${COLUMNS} from gateway_quota_count where group_id = any($1::uuid[])`;
  return byKey(await query<CountRow>(em, sql, [groupIds]));
}

/** It makes the rows that are missing. */
export async function lockCounts(
  transaction: Transaction,
  quotas: QuotaInForce[],
): Promise<{ counts: CountRows; now: number }> {
  const distinct = [...new Map(quotas.map((quota) => [keyOf(quota), quota])).values()];
  const rows = await transaction.query<CountRow & { now: number }>(LOCK, [
    distinct.map(({ groupId }) => groupId),
    distinct.map(({ period }) => period),
  ]);
  return { counts: byKey(rows), now: Math.max(...rows.map(({ now }) => now)) };
}

export async function writeCounts(transaction: Transaction, counts: CountRows): Promise<void> {
  await transaction.query(WRITE, [JSON.stringify([...counts.values()])]);
}

/** True for the one instance that is to raise the alert. */
export async function claimAlert(
  transaction: Transaction,
  { groupId, period }: QuotaInForce,
  column: 'low_alert_at' | 'used_up_alert_at',
  { since, now }: { since: number; now: number },
): Promise<boolean> {
  const claimed = await transaction.query(
    `update gateway_quota_count set ${column} = to_timestamp($4::float8 / 1000)
     where group_id = $1::uuid and period = $2
       and (${column} is null or ${column} < to_timestamp($3::float8 / 1000))
     returning 1`,
    [groupId, period, since, now],
  );
  return claimed.length > 0;
}
