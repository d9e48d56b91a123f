// Claim, start and result, each for many rows at a time. Every statement that changes a leased row
// names its token. `id = any(…)` beside a join on JSON keeps any plan from scanning the table.
import type { Transaction } from '../../../server/index.ts';
import type { Change } from '../changes.ts';
import type { Message } from '../kinds/kind.ts';
import type { AttemptOutcome, History, NotificationState, Step } from '../states.ts';

/** A notification that a worker holds. */
export interface Leased extends Change, History {
  token: string;
}

export interface Move extends Step {
  from: Leased;
  problem: string | null;
}

export interface AttemptResult {
  id: string;
  number: number;
  outcome: AttemptOutcome;
  problem: string | null;
  httpStatus?: number;
  vendorCode?: string;
  late: boolean;
}

const CHANGE = `n.id, n.tenant_id as "tenantId", n.state, n.channel, n.attempt_count as "attemptCount"`;
const LEASED = `${CHANGE}, n.lease_token as token, n.failure_count as "failureCount",
  n.in_doubt as "inDoubt", extract(epoch from clock_timestamp() - n.queued_at)::float8 * 1000 as "ageMs"`;

export type Claimed = Leased &
  Message & { receiverVersion: number | null; traceparent: string | null };

export interface Wanted {
  channel: string;
  limit: number;
  evenIfNotDue?: boolean;
  /** Only the notification with this id. */
  only?: string;
}

export async function claim(
  transaction: Transaction,
  which: Wanted & { leaseSeconds: number },
): Promise<Claimed[]> {
  const rows = await transaction.query<Claimed>(
    `with due as (
       select id, state from notifications_notification
       where channel = $1 and due_at <= ${which.evenIfNotDue ? `'infinity'` : 'statement_timestamp()'}
         and ($4::uuid is null or id = $4)
       order by due_at limit $2 for no key update skip locked
     )
     update notifications_notification as n
     set state = 'CLAIMED', due_at = null, lease_token = gen_random_uuid(),
         lease_expires_at = clock_timestamp() + make_interval(secs => $3),
         updated_at = clock_timestamp()
     from due where n.id = due.id
     returning ${LEASED}, due.state as "previousState", origin, severity, content, tenant_name as "tenantName",
               subject, stage, reason, record_id as "recordId", created_at as "createdAt",
               receiver_version as "receiverVersion", traceparent`,
    [which.channel, which.limit, which.leaseSeconds, which.only ?? null],
  );
  return rows.map((row) => ({ ...row, createdAt: new Date(row.createdAt) }));
}

export interface Start {
  leaseSeconds: number;
  /** That of the channel as it was read, with the URL that the requests go to. */
  receiverVersion: number;
}

/** Renews the lease, so that it outlasts the send. Returns those that nobody has taken over. */
export function start(
  transaction: Transaction,
  claimed: Leased[],
  { leaseSeconds, receiverVersion }: Start,
): Promise<Leased[]> {
  return transaction.query<Leased>(
    `with started as (
       update notifications_notification as n
       set state = 'SENDING', attempt_count = attempt_count + 1, updated_at = clock_timestamp(),
           lease_expires_at = clock_timestamp() + make_interval(secs => $3), receiver_version = $4
       where id = any($1::uuid[]) and lease_token = any($2::uuid[]) and state = 'CLAIMED'
       returning ${LEASED}, 'CLAIMED' as "previousState"
     ), attempts as (
       insert into notifications_attempt (notification_id, number, channel, late, started_at)
       select id, "attemptCount", channel, false, clock_timestamp() from started
     )
     select * from started`,
    [claimed.map(({ id }) => id), claimed.map(({ token }) => token), leaseSeconds, receiverVersion],
  );
}

/**
 * Ends leases that the caller holds, or has locked as expired. It does not ask the database's clock,
 * which may just have been set forward.
 */
export function endLeases(transaction: Transaction, moves: Move[]): Promise<Change[]> {
  const rows = moves.map(({ from: { id, token, state }, ...step }) => {
    return { ...step, id, token, previousState: state satisfies NotificationState };
  });
  return transaction.query<Change>(
    `update notifications_notification as n
     set state = move.state, failure_count = move."failureCount", in_doubt = move."inDoubt",
         problem = move.problem, lease_token = null, lease_expires_at = null,
         updated_at = clock_timestamp(),
         due_at = case when move.state = 'READY' then n.queued_at
                       else clock_timestamp() + move."delayMs" * interval '1 millisecond' end
     from json_to_recordset($2::text::json) as move(
       id uuid, token uuid, "previousState" text, state text, "failureCount" int, "inDoubt" boolean,
       "delayMs" float8, problem text)
     where n.id = any($1::uuid[]) and n.id = move.id and n.lease_token = move.token
       and n.state = move."previousState"
     returning ${CHANGE}, move."previousState"`,
    [rows.map(({ id }) => id), JSON.stringify(rows)],
  );
}

/** A result is written once. `finished` is false for the guess that stands in for a missing one. */
export async function recordAttempts(
  transaction: Transaction,
  results: AttemptResult[],
  finished: boolean,
): Promise<void> {
  await transaction.query(
    `update notifications_attempt as attempt
     set outcome = result.outcome, problem = result.problem, http_status = result."httpStatus",
         vendor_code = result."vendorCode", late = result.late,
         finished_at = case when $3::boolean then clock_timestamp() end
     from json_to_recordset($2::text::json) as result(
       id uuid, number int, outcome text, problem text, "httpStatus" int, "vendorCode" text,
       late boolean)
     where attempt.notification_id = any($1::uuid[]) and attempt.finished_at is null
       and (attempt.notification_id, attempt.number) = (result.id, result.number)`,
    [results.map(({ id }) => id), JSON.stringify(results), finished],
  );
}

export function lockExpired(
  transaction: Transaction,
  limit: number,
): Promise<(Leased & { dropsDuplicates: boolean })[]> {
  return transaction.query(
    `select ${LEASED}, coalesce(drops_duplicates, false) as "dropsDuplicates"
     from notifications_notification as n left join notifications_channel on name = n.channel
     where n.lease_expires_at <= statement_timestamp()
     order by n.lease_expires_at limit $1 for no key update of n skip locked`,
    [limit],
  );
}
