import { query } from '../../database/query.ts';
import type { EntityManager } from '../../database/store.ts';
import type { Transaction } from '../../database/transaction.ts';
import type { FeedPosition } from '../events/cursor.ts';
import { IS_FOR_CONSUMER, READ_WINDOW } from '../events/feed-sql.ts';

export interface ConsumerState extends Required<FeedPosition> {
  name: string;
  /** Those of a forwarder are joined by commas. */
  topic: string;
  /** Null unless it is a forwarder. */
  groupName: string | null;
  /** Where reading begins: nothing that it needs lies between `position` and here. */
  readFrom: number;
  failureCount: number;
  problem: string | null;
  retryAt: string | null;
  /** The time left until `retryAt`, by the database's clock. */
  retryInMs: number | null;
  /** The feed has gone on, or a retry's time has come. */
  isDue: boolean;
  absentSeconds: number;
  missedUntil: string | null;
}

export interface Status extends ConsumerState {
  /** The age of the oldest event that it has not handled. */
  lagSeconds: number;
}

// More than any setting lets events be kept for.
const REMOVED_ABSENCE_SECONDS = 1_000_000_000;

export const READ_FROM = 'greatest(consumer.position, feed.pruned_position)';

/** Its next event, if one look finds it. Join it as `waiting` for `LAG_SECONDS`. */
export const FIRST_WAITING = `
  select event.position, event.created_at from platform_event as event
  where event.position > ${READ_FROM} and event.position <= ${READ_FROM} + ${READ_WINDOW}
    and ${IS_FOR_CONSUMER}
  order by event.position limit 1`;

export const LAG_SECONDS =
  'greatest(extract(epoch from clock_timestamp() - waiting.created_at), 0)::float8';

const STANDING = `
  consumer.name, array_to_string(topics, ', ') as topic, group_name as "groupName",
  feed.epoch, consumer.position::float8, batch_offset as "offset",
  ${READ_FROM}::float8 as "readFrom", failure_count as "failureCount", problem, retry_at as "retryAt",
  coalesce(retry_at <= clock_timestamp(), consumer.position < feed.last_position) as "isDue",
  ceil(extract(epoch from retry_at - clock_timestamp()) * 1000)::float8 as "retryInMs",
  absent_seconds as "absentSeconds", missed_until as "missedUntil"`;

export const CONSUMERS =
  'platform_event_consumer as consumer cross join platform_event_feed as feed';

/**
 * Stores a consumer that is new, at the feed's end or else before the first event from `since` on.
 * Gives the topic that is stored for it.
 */
export async function register(
  em: EntityManager,
  { name, topic }: { name: string; topic: string },
  since?: Date,
): Promise<string | undefined> {
  await query(
    em,
    `insert into platform_event_consumer (name, topics, position)
     select $1, array[$2::text], coalesce(
       (select min(position) - 1 from platform_event
        where $3::text is not null and created_at >= $3::text::timestamptz), last_position)
     from platform_event_feed where not exists (select from platform_event_consumer where name = $1)
     on conflict do nothing`,
    [name, topic, since?.toISOString() ?? null],
  );
  const sql = 'select topics[1] as topic from platform_event_consumer where name = $1';
  const [stored] = await query<{ topic: string }>(em, sql, [name]);
  return stored?.topic;
}

/** Of these consumers, or of all that are stored. */
export function readStatuses(em: EntityManager, names?: string[]): Promise<Status[]> {
  return query<Status>(
    em,
    `select ${STANDING}, ${LAG_SECONDS} as "lagSeconds"
     from ${CONSUMERS} left join lateral (${FIRST_WAITING}) as waiting on true
     where ($1::text[] is null or name = any($1)) and absent_seconds < ${REMOVED_ABSENCE_SECONDS}
     order by name`,
    [names ?? null],
  );
}

/** This lock is what lets one instance at a time handle a consumer's events. */
export async function lock(
  transaction: Transaction,
  name: string,
  locking: 'wait' | 'skip',
): Promise<ConsumerState | undefined> {
  const [state] = await transaction.query<ConsumerState>(
    `select ${STANDING} from ${CONSUMERS} where name = $1
     for no key update of consumer ${locking === 'skip' ? 'skip locked' : ''}`,
    [name],
  );
  return state;
}

/** Moves a locked consumer, and forgets what held it up. */
export async function moveTo(
  transaction: Transaction,
  name: string,
  place: FeedPosition,
): Promise<void> {
  await transaction.query(
    `update platform_event_consumer set position = $2, batch_offset = $3, failure_count = 0,
       problem = null, retry_at = null, missed_until = null, absent_seconds = 0
     where name = $1`,
    [name, place.position, place.offset ?? 0],
  );
}

export async function recordFailure(
  transaction: Transaction,
  name: string,
  { problem, pauseSeconds }: { problem: string; pauseSeconds: number },
): Promise<void> {
  await transaction.query(
    `update platform_event_consumer set failure_count = failure_count + 1, problem = $2,
       retry_at = clock_timestamp() + make_interval(secs => $3), absent_seconds = 0
     where name = $1`,
    [name, problem, pauseSeconds],
  );
}

export async function retryNow(transaction: Transaction, name: string): Promise<void> {
  await transaction.query(
    'update platform_event_consumer set retry_at = clock_timestamp() where name = $1',
    [name],
  );
}

export async function remove(transaction: Transaction, name: string): Promise<void> {
  await transaction.query('delete from platform_event_consumer where name = $1', [name]);
}

/** No event is kept for it. Its row stays, so that its module, if that comes back, sees the loss. */
export async function abandon(transaction: Transaction, name: string): Promise<void> {
  await transaction.query(
    `update platform_event_consumer set absent_seconds = ${REMOVED_ABSENCE_SECONDS} where name = $1`,
    [name],
  );
}

export async function markPresent(em: EntityManager, names: string[]): Promise<void> {
  await query(
    em,
    `update platform_event_consumer set absent_seconds = 0 where name in (
       select name from platform_event_consumer where name = any($1) for no key update skip locked)`,
    [names],
  );
}

/** Adds to the absence of every consumer. Those that run set theirs back within seconds. */
export function addAbsence(
  transaction: Transaction,
  seconds: number,
): Promise<{ name: string; absentSeconds: number }[]> {
  return transaction.query(
    `update platform_event_consumer set absent_seconds = absent_seconds + $1 where name in (
       select name from platform_event_consumer for no key update skip locked)
     returning name, absent_seconds as "absentSeconds"`,
    [seconds],
  );
}
