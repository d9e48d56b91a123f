// The ways into and out of HELD that silences take themselves. None waits for a notification's lock, so
// none can deadlock with a worker. A summary's members have no `due_at` or `held_until`, and are left alone.
import { type EntityManager, query, type Transaction } from '../../../server/index.ts';
import type { Change } from '../changes.ts';
import type { Holding } from '../delivery/leases-sql.ts';
import type { ReportFacts } from '../matcher.ts';
import type { HoldRule } from './active.ts';
import type { Silence } from './entities.ts';

export type Candidate = ReportFacts & Pick<Change, 'id' | 'state' | 'channel'>;

/** What one silence holds on one channel. It leaves together. */
export interface HeldGroup {
  silenceId: string;
  channel: string;
}

const CANDIDATE = 'id, state, channel, tenant_id as "tenantId", severity, reason, origin';
const NOW = `date_trunc('milliseconds', statement_timestamp())`;

// One probe of the index for each group, however many it holds.
const firstHeld = (condition: string): string => `(
  select silence_id, channel, held_until from notifications_notification
  where held_until is not null and ${condition} order by silence_id, channel, held_until limit 1)`;

/**
 * How soon each group is due. The silence's end counts as well as `held_until`: a report that raced
 * with an early end commits after it, and with the end that it had read.
 */
export function surveyHeld(em: EntityManager): Promise<(HeldGroup & { inMs: number })[]> {
  return query(
    em,
    `with recursive held as (
       ${firstHeld('true')}
       union all select next.* from held,
         lateral ${firstHeld('(silence_id, channel) > (held.silence_id, held.channel)')} as next
     )
     select silence_id as "silenceId", channel,
            extract(epoch from least(held_until, ends_at) - clock_timestamp())::float8 * 1000 as "inMs"
     from held left join notifications_silence on id = silence_id order by 3`,
  );
}

/** Locks what is due of a group. Nothing while another instance releases for that silence. */
export async function lockDue(
  transaction: Transaction,
  { silenceId, channel }: HeldGroup,
  limit: number,
): Promise<Candidate[]> {
  // Two that each took a part would make two summaries.
  const [silence] = await transaction.query<{ hasEnded: boolean | null }>(
    `select ends_at <= statement_timestamp() as "hasEnded" from notifications_silence
     where id = $1 for no key update skip locked`,
    [silenceId],
  );
  if (!silence) return [];
  return transaction.query(
    `select ${CANDIDATE} from notifications_notification
     where silence_id = $1 and channel = $2
       and held_until ${silence.hasEnded ? 'is not null' : '<= statement_timestamp()'}
     order by held_until limit $3 for no key update skip locked`,
    [silenceId, channel, limit],
  );
}

/** Queues locked HELD ones. Delivery makes one summary of those with one `gather_id`. */
export function release(transaction: Transaction, ids: string[]): Promise<Change[]> {
  return transaction.query(
    `update notifications_notification
     set state = 'READY', held_until = null, gather_id = silence_id,
         due_at = ${NOW}, queued_at = ${NOW}, updated_at = ${NOW}
     where id = any($1::uuid[])
     returning id, tenant_id as "tenantId", state, 'HELD' as "previousState", channel,
               attempt_count as "attemptCount"`,
    [ids],
  );
}

/** Locks what waits for its send among a silence's tenants and channels. */
export function lockWaiting(
  transaction: Transaction,
  { tenantIds, channels }: Pick<Silence, 'tenantIds' | 'channels'>,
  limit: number,
): Promise<Candidate[]> {
  return transaction.query(
    `select ${CANDIDATE} from notifications_notification
     where due_at is not null and ($1::text[] is null or tenant_id = any($1))
       and ($2::text[] is null or channel = any($2))
     limit $3 for no key update skip locked`,
    [tenantIds ?? null, channels ?? null, limit],
  );
}

/** Those that the rule holds, each with its hold. */
export function holdingsOf(rows: Candidate[], holdOf: HoldRule): Holding[] {
  return rows.flatMap((row) => {
    const hold = holdOf(row);
    return hold ? [{ id: row.id, state: row.state, ...hold }] : [];
  });
}
