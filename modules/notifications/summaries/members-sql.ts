// A summary's own row is leased and sent. Its members follow it in the same transaction.
import { type EntityManager, query, type Transaction } from '../../../server/index.ts';
import type { Change } from '../changes.ts';
import { IS_DUE, MAY_JOIN_SUMMARY } from '../delivery/choosing-sql.ts';
import type { Member } from './content.ts';

export type Candidate = Member & Pick<Change, 'id' | 'state' | 'channel'>;

const CANDIDATE = `id, state, channel, tenant_id as "tenantId", tenant_name as "tenantName", origin,
  severity, subject, reason, record_id as "recordId", silence_id as "silenceId",
  escalated_after_seconds as "escalatedAfterSeconds", coalesce(occurred_at, created_at) as "occurredAt"`;

function withDates(rows: Candidate[]): Candidate[] {
  return rows.map((row) => ({ ...row, occurredAt: new Date(row.occurredAt) }));
}

/** Whether more than `count` are due that a summary could take. */
export async function hasMoreThan(
  transaction: Transaction,
  channel: string,
  count: number,
): Promise<boolean> {
  const beyond = await transaction.query(
    `select from notifications_notification where ${IS_DUE} and ${MAY_JOIN_SUMMARY} offset $2 limit 1`,
    [channel, count],
  );
  return beyond.length > 0;
}

/** Locks what is due, tenant by tenant, from the one after `lastTenantId`. */
export async function lockBacklog(
  transaction: Transaction,
  channel: string,
  lastTenantId: string,
  limit: number,
): Promise<Candidate[]> {
  const part = (tenants: string): string =>
    `select ${CANDIDATE} from notifications_notification
     where ${IS_DUE} and ${MAY_JOIN_SUMMARY} and ${tenants}
     order by tenant_id, due_at limit $3 for no key update skip locked`;
  return withDates(
    await transaction.query(
      `with later as (${part('tenant_id > $2')}), earlier as (${part('tenant_id <= $2')})
       select * from later union all select * from earlier limit $3`,
      [channel, lastTenantId, limit],
    ),
  );
}

/** Once the first that a route has gathered is due, so are those that it has waited for. */
export async function endGathering(transaction: Transaction, channel: string): Promise<void> {
  await transaction.query(
    `update notifications_notification set due_at = date_trunc('milliseconds', statement_timestamp())
     where id = any(array(
       select id from notifications_notification
       where channel = $1 and due_at > statement_timestamp() and state = 'READY' and gather_id in (
         select gather_id from notifications_notification
         where ${IS_DUE} and gather_id is not null and state = 'READY')
       for no key update skip locked))`,
    [channel],
  );
}

/** If a route or a silence has gathered the one that has been due longest, locks all of that group. */
export async function lockGathered(
  transaction: Transaction,
  channel: string,
  limit: number,
): Promise<Candidate[]> {
  const due = `from notifications_notification where ${IS_DUE} and ${MAY_JOIN_SUMMARY}`;
  return withDates(
    await transaction.query(
      `select ${CANDIDATE} ${due} and gather_id = (select gather_id ${due} order by due_at limit 1)
       order by due_at limit $2 for no key update skip locked`,
      [channel, limit],
    ),
  );
}

export interface NewSummary {
  id: string;
  tenantId: string;
  channel: string;
  severity: string;
  subject: string;
  content: string;
}

/** Queues a summary in the place of its members, which the caller has locked. */
export async function insertSummary(
  transaction: Transaction,
  { id, tenantId, channel, severity, subject, content }: NewSummary,
  memberIds: string[],
): Promise<void> {
  await transaction.query(
    `with members as (
       update notifications_notification set summary_id = $1, due_at = null, gather_id = null
       where id = any($7::uuid[])
     )
     insert into notifications_notification (
       id, tenant_id, channel, severity, subject, content, member_count, origin, state,
       attempt_count, failure_count, in_doubt, due_at, queued_at, updated_at, created_at)
     select $1, $2, $3, $4, $5, $6, cardinality($7::uuid[]), 'SUMMARY', 'READY',
            0, 0, false, now, now, now, now
     from (select date_trunc('milliseconds', statement_timestamp()) as now) as clock`,
    [id, tenantId, channel, severity, subject, content, memberIds],
  );
}

/** `tenantIds`: only theirs. */
export async function readMembers(
  em: EntityManager,
  summaryId: string,
  tenantIds: readonly string[] | null = null,
): Promise<Candidate[]> {
  return withDates(
    await query(
      em,
      `select ${CANDIDATE} from notifications_notification
       where summary_id = $1 and ($2::text[] is null or tenant_id = any($2))
       order by tenant_id, created_at, id`,
      [summaryId, tenantIds],
    ),
  );
}

/** Gives the members of these summaries the state that those have just taken. */
export function followSummaries(transaction: Transaction, ids: string[]): Promise<Change[]> {
  return transaction.query<Change>(
    `update notifications_notification as n
     set state = summary.state, problem = summary.problem, in_doubt = summary.in_doubt,
         attempt_count = n.attempt_count + (summary.state = 'SENDING')::int,
         updated_at = summary.updated_at
     from notifications_notification as summary, notifications_notification as before
     where summary.id = any($1::uuid[]) and n.summary_id = summary.id and before.id = n.id
     returning n.id, n.tenant_id as "tenantId", n.state, before.state as "previousState", n.channel,
               n.attempt_count as "attemptCount"`,
    [ids],
  );
}

/** Gives each member a copy of its summary's attempt. Its own attempts from before keep their numbers. */
export async function copyAttempts(
  transaction: Transaction,
  summaries: Pick<Change, 'id' | 'attemptCount'>[],
): Promise<void> {
  if (summaries.length === 0) return;
  await transaction.query(
    `insert into notifications_attempt (
       notification_id, number, channel, outcome, problem, http_status, vendor_code, late,
       started_at, finished_at)
     select member.id, member.attempt_count - summary.attempt_count + a.number, a.channel, a.outcome,
            a.problem, a.http_status, a.vendor_code, a.late, a.started_at, a.finished_at
     from notifications_attempt as a
       join notifications_notification as summary on summary.id = a.notification_id
       join notifications_notification as member on member.summary_id = summary.id
     where a.notification_id = any($1::uuid[])
       and (a.notification_id, a.number) in (select * from unnest($1::uuid[], $2::int[]))
     on conflict (notification_id, number) do update
     set outcome = excluded.outcome, problem = excluded.problem, http_status = excluded.http_status,
         vendor_code = excluded.vendor_code, late = excluded.late, finished_at = excluded.finished_at`,
    [summaries.map(({ id }) => id), summaries.map(({ attemptCount }) => attemptCount)],
  );
}
