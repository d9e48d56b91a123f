// A forwarder is a row of the consumers' table that has a group.
import { query } from '../../../database/query.ts';
import type { EntityManager } from '../../../database/store.ts';
import type { Transaction } from '../../../database/transaction.ts';
import type { FeedPosition } from '../../events/cursor.ts';
import { READ_WINDOW } from '../../events/feed-sql.ts';
import { CONSUMERS, FIRST_WAITING, LAG_SECONDS, READ_FROM } from '../positions-sql.ts';

export const LEASE_MS = 5000;

/** Which stored events it gets. */
export interface Definition {
  name: string;
  topics: string[];
  tenantIds: string[] | null;
  /** Grows with whatever an operator does. */
  revision: number;
}

/** Times are in milliseconds since 1970, by the database's clock. */
export interface State extends Definition, Required<FeedPosition> {
  nowMs: number;
  lagSeconds: number;
  /** An event waits, or may lie further on than one look reaches, or a failure is to be cleared. */
  hasWork: boolean;
  isLeased: boolean;
  absentSeconds: number;
  failureCount: number;
  /** How many events the last request that failed held. */
  failedSize: number;
  problem: string | null;
  retryMs: number | null;
  pausedMs: number | null;
  deliveredMs: number | null;
  failedMs: number | null;
  failingSinceMs: number | null;
  missedUntilMs: number | null;
  failingAlertedMs: number | null;
  behindAlertedMs: number | null;
  missedAlertedMs: number | null;
  missedAlertedUntilMs: number | null;
  givesUpBeforeMs: number | null;
}

export interface Lease extends Definition, Required<FeedPosition> {
  token: string;
  batchCeiling: number | null;
  failureCount: number;
  /** Tells one run of the database server from another. */
  serverStart: string;
}

const SERVER_START = 'extract(epoch from pg_postmaster_start_time())::text';
const IS_FREE = 'coalesce(lease_ends_at <= clock_timestamp(), true)';
const LEASE_END = `clock_timestamp() + interval '${LEASE_MS} ms'`;
const DEFINITION = 'name, topics, tenant_ids as "tenantIds", revision';
const PLACE = `feed.epoch, ${READ_FROM}::float8 as position,
  case when consumer.position < feed.pruned_position then 0 else batch_offset end as "offset"`;

const TIMES = Object.entries({
  nowMs: 'clock_timestamp()',
  retryMs: 'retry_at',
  pausedMs: 'paused_at',
  deliveredMs: 'delivered_at',
  failedMs: 'failed_at',
  failingSinceMs: 'failing_since',
  missedUntilMs: 'missed_until',
  failingAlertedMs: 'failing_alerted_at',
  behindAlertedMs: 'behind_alerted_at',
  missedAlertedMs: 'missed_alerted_at',
  missedAlertedUntilMs: 'missed_alerted_until',
  givesUpBeforeMs: 'gives_up_before',
}).map(([name, time]) => `(extract(epoch from ${time}) * 1000)::float8 as "${name}"`);

const STATES = `
  select ${DEFINITION}, ${PLACE}, ${TIMES.join()}, ${LAG_SECONDS} as "lagSeconds",
    waiting.position is not null or failure_count > 0
      or feed.last_position > ${READ_FROM} + ${READ_WINDOW} as "hasWork",
    not ${IS_FREE} as "isLeased", absent_seconds as "absentSeconds",
    failure_count as "failureCount", failed_size as "failedSize", problem
  from ${CONSUMERS} left join lateral (${FIRST_WAITING}) as waiting on true`;

export const NOT_FAILING = 'failure_count = 0, failing_since = null, retry_at = null';

export function readDefinitions(em: EntityManager, group: string): Promise<Definition[]> {
  const sql = `select ${DEFINITION} from platform_event_consumer where group_name = $1`;
  return query(em, sql, [group]);
}

export function readStates(em: EntityManager, group: string, names?: string[]): Promise<State[]> {
  const sql = `${STATES} where group_name = $1 and ($2::text[] is null or name = any($2)) order by name`;
  return query(em, sql, [group, names ?? null]);
}

export async function lock(
  transaction: Transaction,
  { group, name }: { group: string; name: string },
  locking: 'wait' | 'skip',
): Promise<State | undefined> {
  const [locked] = await transaction.query<object>(
    `select from platform_event_consumer where name = $1
     for no key update ${locking === 'skip' ? 'skip locked' : ''}`,
    [name],
  );
  return locked && (await readStates(transaction.em, group, [name]))[0];
}

/** It starts at the feed's end. A row of this name can only be left from a module that was removed. */
export async function insert(
  transaction: Transaction,
  group: string,
  { name, topics, tenantIds }: Omit<Definition, 'revision'>,
): Promise<void> {
  await transaction.query('delete from platform_event_consumer where name = $1', [name]);
  await transaction.query(
    `insert into platform_event_consumer (name, group_name, topics, tenant_ids, position)
     select $1, $2, $3::text[], $4::text[], last_position from platform_event_feed`,
    [name, group, topics, tenantIds],
  );
}

/** Sets columns of a locked row. Values are numbered from `$2`. */
export async function update(
  transaction: Transaction,
  name: string,
  changes: string,
  values: unknown[] = [],
): Promise<void> {
  const sql = `update platform_event_consumer set ${changes} where name = $1`;
  await transaction.query(sql, [name, ...values]);
}

/** Moves those that nobody is running up to their next event, so that their lag can be seen. */
export async function passOverOthers(em: EntityManager, group: string): Promise<void> {
  const next = `coalesce((select position - 1 from (${FIRST_WAITING}) as waiting),
    least(feed.last_position, ${READ_FROM} + ${READ_WINDOW}))`;
  await query(
    em,
    `update platform_event_consumer as consumer set position = ${next}, batch_offset = 0
     from platform_event_feed as feed
     where ${next} > consumer.position and name = any(array(
       select name from ${CONSUMERS} where group_name = $1 and ${IS_FREE} and ${next} > consumer.position
       for no key update of consumer skip locked))`,
    [group],
  );
}

/** The lease is what lets one instance at a time send. Undefined if it is taken, or nothing is due. */
export async function takeLease(em: EntityManager, name: string): Promise<Lease | undefined> {
  const [lease] = await query<Lease>(
    em,
    `update platform_event_consumer as consumer
     set lease_token = gen_random_uuid(), lease_ends_at = ${LEASE_END}, absent_seconds = 0
     from platform_event_feed as feed
     where name = (
       select name from ${CONSUMERS}
       where name = $1 and paused_at is null and ${IS_FREE}
         and coalesce(retry_at <= clock_timestamp(), consumer.position < feed.last_position)
       for no key update of consumer skip locked)
     returning ${DEFINITION}, ${PLACE}, lease_token as token, failure_count as "failureCount",
       batch_ceiling as "batchCeiling", ${SERVER_START} as "serverStart"`,
    [name],
  );
  return lease;
}

export interface Progress {
  place: FeedPosition;
  batchCeiling: number | null;
  /** Since the last save. */
  hasDelivered: boolean;
  /** Nothing waits, so no failure is left to count. */
  isCaughtUp: boolean;
}

/**
 * Stores how far the holder has come, unless an operator has moved it meanwhile, and renews or ends
 * the lease. Says whether the holder may go on. A new primary may give lost positions to other events
 * before its epoch is renewed, so progress counts only on the server that gave the lease.
 */
export async function save(
  em: EntityManager,
  lease: Lease,
  { place, batchCeiling, hasDelivered, isCaughtUp }: Progress,
  then: 'renew' | 'release',
): Promise<boolean> {
  const isSameFeed = `(feed.epoch = $4 and ${SERVER_START} = $5)`;
  const counts = `(${isSameFeed} and moved_revision <= $3)`;
  const isMended = `(${counts} and ($8 or $9))`;
  const [saved] = await query<{ isCurrent: boolean }>(
    em,
    `update platform_event_consumer as consumer set
       position = case when ${counts} then $6::bigint else consumer.position end,
       batch_offset = case when ${counts} then $7::int else batch_offset end,
       batch_ceiling = case when revision = $3 then $10::float8 else batch_ceiling end,
       delivered_at = case when $8 then clock_timestamp() else delivered_at end,
       failure_count = case when ${isMended} then 0 else failure_count end,
       failing_since = case when ${isMended} then null else failing_since end,
       retry_at = case when ${isMended} then null else retry_at end,
       ${then === 'renew' ? `lease_ends_at = ${LEASE_END}` : 'lease_token = null, lease_ends_at = null'}
     from platform_event_feed as feed where name = $1 and lease_token = $2
     returning ${isSameFeed} and revision = $3 as "isCurrent"`,
    [
      lease.name,
      lease.token,
      lease.revision,
      lease.epoch,
      lease.serverStart,
      place.position,
      place.offset ?? 0,
      hasDelivered,
      isCaughtUp,
      batchCeiling,
    ],
  );
  return saved?.isCurrent ?? false;
}
