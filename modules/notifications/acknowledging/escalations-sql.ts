// A report's pending rows are locked in the order of STEP_ORDER. So whoever holds the first, its
// head, has the whole report: a step is taken for all of its channels, or for none.
import { type EntityManager, query, type Transaction } from '../../../server/index.ts';
import type { PendingEscalation } from './entities.ts';

const STEP_ORDER = 'report_id, after_seconds, channel';
const COLUMNS = `e.report_id as "reportId", e.channel, e.after_seconds as "afterSeconds"`;

const UNDISCARDED = `from notifications_notification as n
  where (n.id = e.report_id or n.report_id = e.report_id) and n.state <> 'DISCARDED'`;

/** One channel of a step. */
export type StepChannel = Omit<PendingEscalation, 'dueAt'>;

/** One channel of a report's next step, with how the report's notifications stand. */
export interface DueChannel extends StepChannel {
  allDiscarded: boolean;
  /** Discarded ones aside. */
  allHeld: boolean;
  /** If silences held them all: how long ago the first was let go. */
  releasedSecondsAgo: number | null;
}

/** Below 0 if it is overdue. Null if no step is pending. */
export async function msUntilNextStep(em: EntityManager): Promise<number | null> {
  const [next] = await query<{ inMs: number | null }>(
    em,
    `select extract(epoch from min(due_at) - clock_timestamp())::float8 * 1000 as "inMs"
     from notifications_escalation`,
  );
  return next?.inMs ?? null;
}

/** The next step of at most `limit` reports. It passes over those that someone else holds. */
export function lockDueSteps(transaction: Transaction, limit: number): Promise<DueChannel[]> {
  return transaction.query(
    `with heads as materialized (
       select report_id, after_seconds from notifications_escalation as head
       where due_at <= statement_timestamp() and channel = (
         select channel from notifications_escalation
         where report_id = head.report_id order by ${STEP_ORDER} limit 1)
       order by due_at limit $1 for update skip locked)
     select ${COLUMNS}, report.*
     from heads join notifications_escalation as e using (report_id, after_seconds), lateral (
       select count(*) = 0 as "allDiscarded", coalesce(bool_and(state = 'HELD'), false) as "allHeld",
              case when bool_and(silence_id is not null) then extract(epoch from
                statement_timestamp() - min(queued_at) filter (where state <> 'HELD'))::float8
              end as "releasedSecondsAgo"
       ${UNDISCARDED}) as report`,
    [limit],
  );
}

/** For steps that the caller has locked. */
export async function deleteSteps(transaction: Transaction, taken: StepChannel[]): Promise<void> {
  if (taken.length === 0) return;
  await transaction.query(
    `delete from notifications_escalation where report_id = any($1::uuid[])
       and (report_id, channel) in (select * from unnest($1::uuid[], $2::text[]))`,
    [taken.map(({ reportId }) => reportId), taken.map(({ channel }) => channel)],
  );
}

/** Lets all steps of locked reports count from `secondsAgo`. */
export async function restartSteps(
  transaction: Transaction,
  reports: { reportId: string; secondsAgo: number }[],
): Promise<void> {
  if (reports.length === 0) return;
  await transaction.query(
    `update notifications_escalation as e
     set due_at = statement_timestamp() + make_interval(secs => after_seconds - start.seconds_ago)
     from unnest($1::uuid[], $2::float8[]) as start (report_id, seconds_ago)
     where e.report_id = any($1::uuid[]) and e.report_id = start.report_id`,
    [reports.map(({ reportId }) => reportId), reports.map(({ secondsAgo }) => secondsAgo)],
  );
}

/** Waits for any step that is being taken, and returns the channels that will now not be told. */
export async function cancelSteps(
  transaction: Transaction,
  reportIds: string[],
): Promise<StepChannel[]> {
  const pending = await transaction.query<StepChannel>(
    `select ${COLUMNS} from notifications_escalation as e where report_id = any($1::uuid[])
     order by ${STEP_ORDER} for update`,
    [reportIds],
  );
  await deleteSteps(transaction, pending);
  return pending;
}

/** Ends the escalation of Ballast's own alerts whose trouble is over. */
export async function cancelStepsOfAlerts(
  transaction: Transaction,
  isResolved: (key: string) => boolean,
): Promise<void> {
  const escalating = await transaction.query<{ id: string; key: string }>(
    `select id, execution_identity as key from notifications_notification
     where origin = 'ALERT' and id in (select report_id from notifications_escalation)`,
  );
  const ids = escalating.filter(({ key }) => isResolved(key)).map(({ id }) => id);
  if (ids.length > 0) await cancelSteps(transaction, ids);
}

/** Soonest first. The rows of a discarded report stay until they are due, and do not count. */
export async function readPendingSteps(
  em: EntityManager,
  reportIds: string[],
): Promise<PendingEscalation[]> {
  const rows = await query<PendingEscalation>(
    em,
    `select ${COLUMNS}, due_at as "dueAt" from notifications_escalation as e
     where report_id = any($1::uuid[]) and exists (select ${UNDISCARDED}) order by ${STEP_ORDER}`,
    [reportIds],
  );
  return rows.map((row) => ({ ...row, dueAt: new Date(row.dueAt) }));
}

/** How many reports' steps are still to tell this channel. */
export async function countPendingSteps(em: EntityManager, channel: string): Promise<number> {
  const [found] = await query<{ count: number }>(
    em,
    `select count(*)::int as count from notifications_escalation as e
     where channel = $1 and exists (select ${UNDISCARDED})`,
    [channel],
  );
  return found?.count ?? 0;
}
