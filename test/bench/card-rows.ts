import { sql } from '../support/postgres.ts';
import {
  CYCLE_END,
  CYCLE_START,
  CYCLES,
  cycleBytesOf,
  DAYS,
  HISTORY,
  HISTORY_DAYS,
  idOf,
  iso,
  POOL_TOTAL,
} from './card-usage-rows.ts';

export const CARRIERS = 5;
export const RECORDS_PER_CARD = 5;
/** This many cards have the tenant `small` and the label `rare`, in a fleet of any size. */
const FEW = 200;
/** All cards of the carrier at this index are in the pool. */
export const POOLED_CARRIER = 2;

export const iccidOf = (card: number) => `8986${String(card).padStart(16, '0')}`;

// Each trait has a prime of its own, so that they mix evenly, and alike at every size.
const CARDS = `
  insert into stop_resume_card (
    id, iccid, carrier_id, state, status_error, retired_at, tenant_id, labels, stop_reasons,
    used_bytes, usage_measured_at, counter, cycle_bytes, cycle_starts_at, cycle_ends_at, review_at,
    pool_id, pool_share)
  select ${idOf('i')}, '8986' || lpad(i::text, 16, '0'), carrier,
         case when i % 41 = 0 then 'UNKNOWN' when i % 7 = 0 then 'STOPPED' else 'ACTIVE' end,
         case when i % 37 = 0 then
           '{"category": "TIMEOUT", "code": null, "message": "No answer.", "at": "2026-01-01T00:00:00.000Z"}'::jsonb
         end,
         case when i % 43 = 0 then now() end,
         case when is_few then 'small' else 'tenant-' || i % 53 end,
         jsonb_build_array(case when is_few then 'rare' else 'label-' || i % 19 end),
         case when i % 7 = 0 then jsonb_build_array(jsonb_build_object(
           'kind', case when i % 3 = 0 then 'MANUAL' else 'REQUEST' end, 'origin', 'RESELLER',
           'actor', 'bench', 'note', null, 'at', ${iso('now()')}, 'switchRequestId', null))
         else '[]' end,
         bytes, now(),
         jsonb_build_object('carrierId', carrier, 'since', extract(epoch from ${CYCLE_START}) * 1000, 'peak', bytes),
         bytes, ${CYCLE_START}, ${CYCLE_END}, ${CYCLE_END}, pool,
         case when pool is not null then jsonb_build_object('poolId', pool, 'bytes', bytes,
           'startsAt', ${iso(CYCLE_START)}, 'endsAt', ${iso(CYCLE_END)}, 'isInService', i % 43 <> 0) end
  from (
    select i, ($2::uuid[])[1 + i % cardinality($2::uuid[])] as carrier, ${cycleBytesOf('i')} as bytes,
      i % ($1::int / ${FEW}) = 1 as is_few,
      case when i % cardinality($2::uuid[]) = ${POOLED_CARRIER} then $3::uuid end as pool
    from generate_series(0, $1::int - 1) as i) as card`;

const monthsOf = (table: string) => `
  do $$ declare month timestamptz; begin
    set local timezone = 'UTC';
    for month in select date_trunc('month', now()) - n * interval '1 month'
                 from generate_series(1, ${Math.ceil(HISTORY_DAYS / 28)}) as n loop
      execute format('create table if not exists %I partition of ${table} for values from (%L) to (%L)',
        '${table}_' || to_char(month, 'YYYY_MM'), month, month + interval '1 month');
    end loop;
  end $$`;

const RECORDS = `
  insert into stop_resume_record (
    id, created_at, card_id, carrier_id, action, source, attempt, outcome, error_category, message,
    duration_ms, actor)
  select ${idOf('i')},
         now() - (1 - i::float8 / ($1::int * ${RECORDS_PER_CARD})) * interval '${HISTORY_DAYS} days',
         ${idOf('i % $1')}, ($2::uuid[])[1 + i % $1 % cardinality($2::uuid[])],
         case when i % 3 = 0 then 'RESUME' else 'STOP' end,
         case when i % 53 = 0 then 'MANUAL' else 'AUTOMATIC' end, 1,
         case when i % 47 = 0 then 'UNKNOWN' else 'SUCCEEDED' end,
         case when i % 47 = 0 then 'TIMEOUT' end, case when i % 47 = 0 then 'No answer.' end,
         i % 200, 'bench'
  from generate_series(0, $1 * ${RECORDS_PER_CARD} - 1) as i`;

/** Building an index afterwards is far quicker than keeping it up row by row. */
async function fillTable(url: string, table: string, statement: string, values: unknown[]) {
  const indexes = await sql(
    url,
    `select indexname as name, replace(indexdef, ' ON ONLY ', ' ON ') as definition from pg_indexes
     where tablename = $1 and indexname like '%\\_index'`,
    [table],
  );
  await sql(url, `drop index ${indexes.map(({ name }) => name).join()}`);
  await sql(url, statement, values);
  for (const { definition } of indexes)
    await sql(url, `set maintenance_work_mem = '256MB'; ${definition}`);
}

/** Gives a database cards of these carriers, with their usage, records and history. */
export async function fillFleet(url: string, cards: number, carrierIds: string[], poolId: string) {
  for (const table of ['stop_resume_record', 'stop_resume_usage_day'])
    await sql(url, monthsOf(table));
  const fillCards = async () => {
    await fillTable(url, 'stop_resume_card', CARDS, [cards, carrierIds, poolId]);
    for (const statement of [POOL_TOTAL, CYCLES, DAYS]) await sql(url, statement);
  };
  const fillPast = async () => {
    await fillTable(url, 'stop_resume_record', RECORDS, [cards, carrierIds]);
    await fillTable(url, 'stop_resume_history', HISTORY, [cards]);
  };
  await Promise.all([fillCards(), fillPast()]);
  // An old table has been vacuumed and written out. That work must not fall into a round.
  await sql(url, 'vacuum analyze');
  await sql(url, 'checkpoint');
}
