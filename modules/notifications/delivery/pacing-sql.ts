// A channel's `next_send_at` keeps it to its vendor's rate, and away from a receiver that throttles.
import { type EntityManager, query, type Transaction } from '../../../server/index.ts';

const LATER = `clock_timestamp() + $2::float8 * interval '1 millisecond'`;
const IS_FREE = 'coalesce(next_send_at <= clock_timestamp(), true)';

/** The right to start sending. It lapses when the channel's revision moves on. */
export interface Turn {
  channel: string;
  revision: number;
  intervalMs: number | undefined;
}

/** Undefined if the channel has changed since it was read, or must wait. */
export async function takeTurn(transaction: Transaction, wanted: Turn): Promise<Turn | undefined> {
  const { channel, revision, intervalMs } = wanted;
  const [row] = await transaction.query<{ revision: number }>(
    intervalMs
      ? `update notifications_channel set revision = revision + 1, next_send_at = ${LATER}
         where name = $1 and revision = $3 and ${IS_FREE} and exists (
           select from notifications_notification
           where channel = $1 and due_at <= statement_timestamp())
         returning revision`
      : `select revision from notifications_channel where name = $1 and revision = $2 and ${IS_FREE}`,
    intervalMs ? [channel, intervalMs, revision] : [channel, revision],
  );
  return row && { ...wanted, ...row };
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

/** Also takes away any turn that has been given and not used. */
export async function holdBack(
  transaction: Transaction,
  channel: string,
  ms: number,
): Promise<void> {
  await transaction.query(
    `update notifications_channel
     set next_send_at = greatest(next_send_at, ${LATER}), revision = revision + 1 where name = $1`,
    [channel, ms],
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
