// A channel's `next_send_at` keeps it to its vendor's rate, and away from a receiver that throttles.
import { type EntityManager, query, type Transaction } from '../../../server/index.ts';
import { IS_IN_FORCE } from '../silences/active.ts';
import { IS_DUE, IS_URGENT } from './choosing-sql.ts';

const LATER = `clock_timestamp() + $2::float8 * interval '1 millisecond'`;

/** The right to start sending. It lapses when the channel's revision moves on. */
export interface Turn {
  channel: string;
  revision: number;
  intervalMs: number | undefined;
}

/** What decides which of a channel's messages go next. */
export interface Situation {
  hasUrgent: boolean;
  hasSilences: boolean;
  lastTenantId: string | null;
  isInStorm: boolean;
  isSummaryDue: boolean;
}

/**
 * Undefined if the channel has changed since it was read, must wait, or has nothing due. A channel
 * with a rate stays locked, so that one instance chooses for it.
 */
export async function readSituation(
  transaction: Transaction,
  { channel, revision, intervalMs }: Turn,
): Promise<Situation | undefined> {
  const due = `from notifications_notification where ${IS_DUE}`;
  // The order leads a kept plan to the index that holds no finished row.
  const firstUrgent = `select 1 ${due} and ${IS_URGENT} order by tenant_id, due_at limit 1`;
  const [situation] = await transaction.query<Situation>(
    `select (${firstUrgent}) is not null as "hasUrgent",
            exists (select from notifications_silence where ${IS_IN_FORCE}) as "hasSilences",
            last_tenant_id as "lastTenantId",
            coalesce(storm_ends_at > clock_timestamp(), false) as "isInStorm",
            coalesce(next_summary_at <= clock_timestamp(), true) as "isSummaryDue"
     from notifications_channel
     where name = $1 and revision = $2 and coalesce(next_send_at <= clock_timestamp(), true)
       and exists (select ${due}) ${intervalMs ? 'for no key update' : ''}`,
    [channel, revision],
  );
  return situation;
}

/** For a channel with a rate: nobody else gets a turn within its interval. */
export async function takeTurn(
  transaction: Transaction,
  turn: Turn,
  lastTenantId: string | undefined,
): Promise<Turn> {
  await transaction.query(
    `update notifications_channel
     set revision = revision + 1, next_send_at = ${LATER}, last_tenant_id = coalesce($3, last_tenant_id)
     where name = $1`,
    [turn.channel, turn.intervalMs, lastTenantId ?? null],
  );
  return { ...turn, revision: turn.revision + 1 };
}

/** The channel summarises for `quietSeconds` more, and gathers for `pauseSeconds` before the next. */
export async function prolongStorm(
  transaction: Transaction,
  channel: string,
  { quietSeconds, pauseSeconds }: { quietSeconds: number; pauseSeconds: number },
): Promise<void> {
  await transaction.query(
    `update notifications_channel
     set storm_ends_at = clock_timestamp() + make_interval(secs => $2),
         next_summary_at = clock_timestamp() + make_interval(secs => $3)
     where name = $1`,
    [channel, quietSeconds, pauseSeconds],
  );
}

/** Says whether the turn still stands, and counts the channel's interval from now. */
export async function useTurn(transaction: Transaction, turn: Turn): Promise<boolean> {
  const { channel, revision, intervalMs } = turn;
  const rows = await transaction.query(
    intervalMs
      ? `update notifications_channel set next_send_at = ${LATER}
         where name = $1 and revision = $3 returning 1`
      : 'select 1 from notifications_channel where name = $1 and revision = $2',
    intervalMs ? [channel, intervalMs, revision] : [channel, revision],
  );
  return rows.length > 0;
}

/** Also takes away any turn that has been given and not used. A former receiver has no say. */
export async function holdBack(
  transaction: Transaction,
  channel: string,
  receiverVersion: number,
  ms: number,
): Promise<void> {
  await transaction.query(
    `update notifications_channel
     set next_send_at = greatest(next_send_at, ${LATER}), revision = revision + 1
     where name = $1 and receiver_version = $3`,
    [channel, ms, receiverVersion],
  );
}

/** When each channel next has something to do and, with no channel, when a lease next expires. */
export function survey(em: EntityManager): Promise<{ channel: string | null; inMs: number }[]> {
  const firstDue = (condition: string): string =>
    `(select channel, due_at from notifications_notification
      where due_at is not null and ${condition} order by channel, due_at limit 1)`;
  return query(
    em,
    `with recursive waiting as (
       ${firstDue('true')}
       union all select later.* from waiting, lateral ${firstDue('channel > waiting.channel')} as later
     ), times as (
       select channel, greatest(due_at, case when enabled then next_send_at end) as at
       from waiting left join notifications_channel on name = channel
       union all select null, min(lease_expires_at) from notifications_notification
     )
     select channel, extract(epoch from at - clock_timestamp())::float8 * 1000 as "inMs"
     from times where at is not null`,
  );
}
