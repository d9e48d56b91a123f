import type { Transaction } from '../../../server/index.ts';
import type { Counted } from './tally.ts';

const MAX_INTEGER = 2 ** 31 - 1;

const ADD = `
  insert into error_classification_unmatched as kept
    (id, message, code, operation, carrier_id, http_status, fallback, count, weight,
     had_rule, first_seen_at, last_seen_at)
  select seen.*, $2::boolean, statement_timestamp(), statement_timestamp()
  from json_to_recordset($1::text::json) as seen
    (id text, message text, code text, operation text, "carrierId" text, "httpStatus" int,
     fallback text, count int, weight int)
  on conflict (id) do update set
    message = excluded.message,
    http_status = excluded.http_status,
    count = least(kept.count::bigint + excluded.count, ${MAX_INTEGER}),
    weight = least(kept.weight::bigint + excluded.weight, ${MAX_INTEGER}),
    last_seen_at = excluded.last_seen_at`;

// What `tally` does in memory.
const TRIM = `
  with gone as (
    delete from error_classification_unmatched where id in (
      select id from error_classification_unmatched where had_rule = $2::boolean
      order by weight desc, count desc, last_seen_at desc, id offset $1::int
    ) returning id, weight
  )
  update error_classification_unmatched set weight = weight - (select max(weight) from gone)
  where had_rule = $2::boolean and (select max(weight) from gone) > 0
    and id not in (select id from gone)`;

/** Adds a batch to the table, and leaves at most `room` rows of its kind there. */
export async function writeBatch(
  transaction: Transaction,
  batch: Counted[],
  hadRule: boolean,
  room: number,
): Promise<void> {
  // Two instances at once could deadlock, or each leave the table full of its own.
  await transaction.query(
    `select pg_advisory_xact_lock(hashtext('error_classification_unmatched'))`,
  );
  await transaction.query(ADD, [JSON.stringify(batch), hadRule]);
  await transaction.query(TRIM, [room, hadRule]);
}
