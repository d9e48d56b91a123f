// The SQL that gives a benchmark's cards their usage, pool and history. Its carriers are in UTC.

export const USAGE_DAYS = 30;
export const ENTRIES_PER_CARD = 5;
export const HISTORY_DAYS = 150;

// Ids grow with the row's number, as real ones do with time.
export const idOf = (number: string) => `lpad(to_hex(${number}), 32, '0')::uuid`;

const TODAY = `(now() at time zone 'UTC')::date`;
const DAYS_IN_CYCLE = `least(extract(day from ${TODAY}), ${USAGE_DAYS})::float8`;
const MONTH = `date_trunc('month', now() at time zone 'UTC')`;
export const CYCLE_START = `(${MONTH} at time zone 'UTC')`;
export const CYCLE_END = `((${MONTH} + interval '1 month') at time zone 'UTC')`;

export const iso = (time: string) =>
  `to_char(${time} at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

/** A card uses the same each day, up to 10 MB, in no order of the ICCIDs. */
export const cycleBytesOf = (number: string) =>
  `(1 + ${number}::bigint * 7919 % 10000019) * ${DAYS_IN_CYCLE}`;

// In the order of the primary key, which is then only appended to.
export const DAYS = `
  insert into stop_resume_usage_day (card_id, day, tenant_id, carrier_id, bytes)
  select id, ${TODAY} - ago, coalesce(tenant_id, ''), carrier_id, cycle_bytes / ${DAYS_IN_CYCLE}
  from (select *, generate_series(${USAGE_DAYS - 1}, 0, -1) as ago from (
    select id, tenant_id, carrier_id, cycle_bytes from stop_resume_card order by id) as card) as days`;

export const CYCLES = `
  insert into stop_resume_usage_cycle (card_id, first_day, last_day, starts_at, ends_at, tenant_id, bytes)
  select id, ${MONTH}::date, (${MONTH} + interval '1 month')::date - 1, cycle_starts_at, cycle_ends_at,
    coalesce(tenant_id, ''), cycle_bytes
  from stop_resume_card order by id`;

export const POOL_TOTAL = `
  update stop_resume_pool set totals = (
    select jsonb_build_array(jsonb_build_object(
      'startsAt', ${iso(CYCLE_START)}, 'endsAt', ${iso(CYCLE_END)}, 'verdict', 'OPEN',
      'bytes', sum(cycle_bytes), 'cardCount', count(*) filter (where retired_at is null)))
    from stop_resume_card where pool_id = stop_resume_pool.id)`;

// A card's entries lie far apart in the table, as they do after months.
export const HISTORY = `
  insert into stop_resume_history (card_id, cause, state_before, state, used_bytes, cycle_bytes, created_at)
  select ${idOf('i % $1')}, 'POLL', (array['ACTIVE', 'STOPPED'])[1 + i / $1 % 2],
    (array['STOPPED', 'ACTIVE'])[1 + i / $1 % 2], i, i,
    now() - (1 - i::float8 / ($1::int * ${ENTRIES_PER_CARD})) * interval '${HISTORY_DAYS} days'
  from generate_series(0, $1::int * ${ENTRIES_PER_CARD} - 1) as i`;
