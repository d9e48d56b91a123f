// Finding a place on the feed by its time.
import { query } from '../../database/query.ts';
import type { EntityManager } from '../../database/store.ts';
import type { Transaction } from '../../database/transaction.ts';
import { readFeed } from './feed-sql.ts';

const PRUNING_LOCK = `hashtext('platform_event_pruning')`;
// An event gets its time when it is written and its position after its commit, so times are out of
// order by as long as a transaction lasts. None lasts this long.
const DISORDER_MS = 3_600_000;

/** No event is deleted until this transaction ends. Call it before locking a consumer. */
export async function holdPruning(transaction: Transaction): Promise<void> {
  await transaction.query(`select pg_advisory_xact_lock_shared(${PRUNING_LOCK})`);
}

/** False while a transaction holds pruning back. */
export async function mayPrune(transaction: Transaction): Promise<boolean> {
  const sql = `select 1 where pg_try_advisory_xact_lock(${PRUNING_LOCK})`;
  return (await transaction.query(sql)).length > 0;
}

/** The latest time of a deleted event. Null if none has been deleted. */
export async function readPrunedUntil(em: EntityManager): Promise<Date | null> {
  // Earlier releases did not note it.
  const [feed] = await query<{ until: string }>(
    em,
    `select coalesce(pruned_until,
       (select created_at from platform_event order by position limit 1), now()) as until
     from platform_event_feed where pruned_position > 0`,
  );
  return feed ? new Date(feed.until) : null;
}

/** The position before the first event from a time on, or else the feed's end. */
export async function positionBefore(em: EntityManager, time: Date): Promise<number> {
  const { prunedPosition, lastPosition } = await readFeed(em);
  // Times have no index, and positions have no gaps: so it bisects, and scans only the last hour.
  let [low, high] = [prunedPosition, lastPosition];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    const sql = 'select created_at as at from platform_event where position = $1';
    const [event] = await query<{ at: string }>(em, sql, [middle]);
    if (event && new Date(event.at).getTime() < time.getTime() - DISORDER_MS) low = middle;
    else high = middle - 1;
  }
  const [first] = await query<{ before: number }>(
    em,
    `select (position - 1)::float8 as before from platform_event
     where position > $1 and created_at >= to_timestamp($2::float8 / 1000) order by position limit 1`,
    [low, time.getTime()],
  );
  return first?.before ?? lastPosition;
}
