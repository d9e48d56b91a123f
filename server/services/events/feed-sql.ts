import { query } from '../../database/query.ts';
import type { EntityManager } from '../../database/store.ts';
import type { Transaction } from '../../database/transaction.ts';

export const NOTICE_CHANNEL = 'ballast_feed';
const SEQUENCE_LIMIT = 5000;
export const READ_LIMIT = 500;
// Bounds the work of one read for a subscriber that wants few of the events.
export const READ_WINDOW = 50_000;
const PRUNE_LIMIT = 10_000;

export interface EventRow {
  position: number;
  topic: string;
  tenantId: string | null;
  data: string;
  createdAt: string;
}

export interface FeedState {
  epoch: string;
  lastPosition: number;
  prunedPosition: number;
  hasPending: boolean;
}

export interface EventFilter {
  topic: string;
  /** Null: every tenant, and events that have none. */
  tenantIds: ReadonlySet<string> | null;
}

/** Like `EventFilter`, for one topic or several. */
export type RowFilter = Pick<EventFilter, 'tenantIds'> & { topic: string | readonly string[] };

/** All the wanted events after some position, as far as `upTo`. */
export interface EventRange<Event> {
  events: Event[];
  upTo: number;
}

export async function insertPending(
  transaction: Transaction,
  topic: string,
  events: { tenantId: string | null; data: string }[],
): Promise<void> {
  await transaction.write(
    `insert into platform_pending_event (topic, tenant_id, data)
     select $1, * from json_to_recordset($2::text::json) as event("tenantId" text, data text)`,
    [topic, JSON.stringify(events)],
  );
}

// One statement, so that a process that stalls cannot hold the feed's lock. After waiting for that
// lock it reads the newest position, and passes over the rows that the run before it has taken.
const SEQUENCE = `
  with feed as (
    select last_position from platform_event_feed
    where exists (select from platform_pending_event) for update
  ), taken as (
    delete from platform_pending_event
    where exists (select from feed)
      and id = any(array(select id from platform_pending_event order by id limit $1))
    returning *
  ), numbered as (
    insert into platform_event (position, topic, tenant_id, data, created_at)
    select last_position + row_number() over (order by id), topic, tenant_id, data, created_at
    from taken, feed
    returning position
  )
  update platform_event_feed set last_position = (select max(position) from numbered)
  where exists (select from numbered)
  returning pg_notify('${NOTICE_CHANNEL}', '')`;

/** Gives positions to committed events that lack one. Run it outside any transaction. */
export async function sequence(em: EntityManager): Promise<void> {
  await query(em, SEQUENCE, [SEQUENCE_LIMIT]);
}

/** Ends every cursor that has been given out. */
export async function renewEpoch(em: EntityManager): Promise<void> {
  await query(em, 'update platform_event_feed set epoch = right(gen_random_uuid()::text, 12)');
}

const FEED_STATE = `
  select epoch, last_position::float8 as "lastPosition", pruned_position::float8 as "prunedPosition",
         exists (select from platform_pending_event) as "hasPending"
  from platform_event_feed`;

export async function readFeed(em: EntityManager): Promise<FeedState> {
  const [feed] = await query<FeedState>(em, FEED_STATE);
  return feed as FeedState;
}

/** With the feed's state in the same snapshot, which tells whether any of them was pruned. */
export async function readEvents(
  em: EntityManager,
  after: number,
  interest?: RowFilter,
  limit: number = READ_LIMIT,
): Promise<EventRange<EventRow> & { feed: FeedState }> {
  const rows = await query<FeedState & EventRow>(
    em,
    `select feed.*, event.* from (${FEED_STATE}) as feed left join (
       select position::float8, topic, tenant_id as "tenantId", data, created_at as "createdAt"
       from platform_event as stored
       where stored.position > $1::bigint and stored.position <= $1::bigint + ${READ_WINDOW}
         and ($2::text[] is null or topic = any($2))
         and ($3::text[] is null or tenant_id = any($3))
       order by stored.position limit ${limit}
     ) as event on true order by event.position`,
    [
      after,
      interest ? [interest.topic].flat() : null,
      interest?.tenantIds ? [...interest.tenantIds] : null,
    ],
  );
  const feed = rows[0] as FeedState;
  const events = rows.filter(({ position }) => position !== null);
  const upTo = events[limit - 1]?.position ?? Math.min(feed.lastPosition, after + READ_WINDOW);
  return { feed, events, upTo };
}

export const IS_FOR_CONSUMER = `event.topic = any(consumer.topics)
  and (consumer.tenant_ids is null or event.tenant_id = any(consumer.tenant_ids))`;
const IS_UNHANDLED = `${IS_FOR_CONSUMER} and consumer.position < event.position`;

/**
 * Deletes some of the oldest events that are past the retention, and that no consumer waits for.
 * One that has been absent or behind for too long loses its events, and is marked. Says whether it
 * found any.
 */
export async function prune(
  em: EntityManager,
  retentionSeconds: number,
  absentConsumerSeconds: number,
): Promise<boolean> {
  // Times are not quite in the order of positions, so it stops before the first that must stay.
  const pruned = await query(
    em,
    `with oldest as (
       select position, created_at > now() - make_interval(secs => $1) or exists (
         select from platform_event_consumer as consumer
         where ${IS_UNHANDLED} and absent_seconds < $2
           and coalesce(event.created_at >= gives_up_before, true)) as stays
       from platform_event as event order by position limit ${PRUNE_LIMIT}
     ), deleted as (
       delete from platform_event where position <= (
         select coalesce(min(position) filter (where stays) - 1, max(position)) from oldest)
       returning position, topic, tenant_id, created_at
     ), missed as (
       update platform_event_consumer as consumer
       set missed_until = (select max(created_at) from deleted as event where ${IS_UNHANDLED})
       where exists (select from deleted as event where ${IS_UNHANDLED})
     )
     update platform_event_feed
     set pruned_position = greatest(pruned_position, (select max(position) from deleted)),
         pruned_until = greatest(pruned_until, (select max(created_at) from deleted))
     where exists (select from deleted) returning 1`,
    [retentionSeconds, absentConsumerSeconds],
  );
  return pruned.length > 0;
}
