import { sql } from '../support/postgres.ts';

export const RECORDS_PER_CARD = 5;
export const HISTORY_DAYS = 150;

export const iccidOf = (card: number) => `8986${String(card).padStart(16, '0')}`;

// Ids grow with the row's number, as real ones do with time.
const idOf = (number: string) => `lpad(to_hex(${number}), 32, '0')::uuid`;

// Each trait has a prime of its own, so that they mix evenly, and alike at every size.
const CARDS = `
  insert into stop_resume_card (id, iccid, carrier_id, state, status_error, retired_at)
  select ${idOf('i')}, '8986' || lpad(i::text, 16, '0'), ($2::uuid[])[1 + i % cardinality($2::uuid[])],
         case when i % 41 = 0 then 'UNKNOWN' when i % 7 = 0 then 'STOPPED' else 'ACTIVE' end,
         case when i % 37 = 0 then
           '{"category": "TIMEOUT", "code": null, "message": "No answer.", "at": "2026-01-01T00:00:00.000Z"}'::jsonb
         end,
         case when i % 43 = 0 then now() end
  from generate_series(0, $1::int - 1) as i`;

const MONTHS = `
  do $$ declare month timestamptz; begin
    set local timezone = 'UTC';
    for month in select date_trunc('month', now()) - n * interval '1 month'
                 from generate_series(1, ${Math.ceil(HISTORY_DAYS / 28)}) as n loop
      execute format('create table %I partition of stop_resume_record for values from (%L) to (%L)',
        'stop_resume_record_' || to_char(month, 'YYYY_MM'), month, month + interval '1 month');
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

/** Gives a database cards of these carriers, and records of them over the last months. */
export async function fillFleet(url: string, cards: number, carrierIds: string[]) {
  await sql(url, MONTHS);
  await Promise.all([
    fillTable(url, 'stop_resume_card', CARDS, [cards, carrierIds]),
    fillTable(url, 'stop_resume_record', RECORDS, [cards, carrierIds]),
  ]);
  // An old table has been vacuumed and written out. That work must not fall into a round.
  await sql(url, 'vacuum analyze');
  await sql(url, 'checkpoint');
}
