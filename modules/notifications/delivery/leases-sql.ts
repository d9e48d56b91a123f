// Claim, start and result, each for many rows at a time. Every statement that changes a leased row
// names its token. `id = any(…)` beside a join on JSON keeps any plan from scanning the table.
import type { Transaction } from '../../../server/index.ts';
import type { Change } from '../changes.ts';
import type { Message } from '../kinds/kind.ts';
import type { Hold } from '../silences/active.ts';
import type { AttemptOutcome, History, Step } from '../states.ts';
import { type Choice, inTurns } from './choosing-sql.ts';

export interface Changed extends Change {
  isSummary: boolean;
}

/** A notification or summary that a worker holds. */
export interface Leased extends Changed, History {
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
}

const CHANGE = `n.id, n.tenant_id as "tenantId", n.state, n.channel, n.attempt_count as "attemptCount",
  n.origin = 'SUMMARY' as "isSummary"`;
const LEASED = `${CHANGE}, n.lease_token as token, n.failure_count as "failureCount",
  n.in_doubt as "inDoubt", extract(epoch from clock_timestamp() - n.queued_at)::float8 * 1000 as "ageMs"`;

export type Claimed = Leased &
  Message & { receiverVersion: number | null; traceparent: string | null };

const CLAIMED = `${LEASED}, due.state as "previousState", origin, severity, content,
  tenant_name as "tenantName", subject, stage, reason, record_id as "recordId",
  created_at as "createdAt", coalesce(occurred_at, created_at) as "occurredAt",
  receiver_version as "receiverVersion", traceparent, member_count as "memberCount", turn`;

const NEW_LEASE = `due_at = null, lease_token = gen_random_uuid(), updated_at = clock_timestamp(),
  lease_expires_at = clock_timestamp() + make_interval(secs => $4)`;

/** Follows a query named `started`, and gives its rows. */
const WITH_ATTEMPTS = `attempts as (
    insert into notifications_attempt (notification_id, number, channel, late, started_at)
    select id, "attemptCount", channel, false, clock_timestamp() from started
  )
  select * from started`;

type ClaimedRow = Claimed & { turn: number };

function inOrderOfTurns(rows: ClaimedRow[]): Claimed[] {
  for (const row of rows) {
    row.createdAt = new Date(row.createdAt);
    row.occurredAt &&= new Date(row.occurredAt);
  }
  return rows.sort((a, b) => a.turn - b.turn);
}

/** In the order of their tenants' turns. */
export async function claim(
  transaction: Transaction,
  channel: string,
  choice: Choice,
  { limit, leaseSeconds }: { limit: number; leaseSeconds: number },
): Promise<Claimed[]> {
  const rows = await transaction.query<ClaimedRow>(
    `with recursive ${choice.sql}
     update notifications_notification as n set state = 'CLAIMED', ${NEW_LEASE}
     from due where n.id = due.id returning ${CLAIMED}`,
    [channel, limit, choice.parameter, leaseSeconds],
  );
  return inOrderOfTurns(rows);
}

/**
 * `claim` and `start` in one write, for the tenants in turn. It takes none if one of them needs a
 * review between the two. Finding rows by `ctid` keeps a kept plan from scanning an index; one that
 * changed after the statement began is left for the next.
 */
export async function claimAndStart(
  transaction: Transaction,
  { channel, lastTenantId, limit }: Portion,
  { leaseSeconds, receiverVersion }: Start,
): Promise<Claimed[]> {
  const choice = inTurns(lastTenantId);
  const rows = await transaction.query<ClaimedRow>(
    `with recursive ${choice.sql}, started as (
       update notifications_notification as n
       set state = 'SENDING', attempt_count = attempt_count + 1, receiver_version = $5, ${NEW_LEASE}
       from due
       where n.ctid = any(array(select place from due)) and n.id = due.id
         and not exists (select from due where needs_review)
       returning ${CLAIMED}
     ), ${WITH_ATTEMPTS}`,
    [channel, limit, choice.parameter, leaseSeconds, receiverVersion],
  );
  return inOrderOfTurns(rows);
}

export type Holding = Pick<Change, 'id' | 'state'> & Hold;

/** For rows that this transaction has locked or claimed. */
export function hold(transaction: Transaction, holdings: Holding[]): Promise<Changed[]> {
  return transaction.query<Changed>(
    `update notifications_notification as n
     set state = 'HELD', silence_id = hold."silenceId", held_until = hold."heldUntil", due_at = null,
         lease_token = null, lease_expires_at = null, updated_at = clock_timestamp()
     from json_to_recordset($2::text::json)
       as hold(id uuid, state text, "silenceId" uuid, "heldUntil" timestamptz)
     where n.id = any($1::uuid[]) and n.id = hold.id
     returning ${CHANGE}, hold.state as "previousState"`,
    [holdings.map(({ id }) => id), JSON.stringify(holdings)],
  );
}

/** Up to `limit` of a channel's due rows, from the tenant after `lastTenantId`. */
export interface Portion {
  channel: string;
  lastTenantId: string;
  limit: number;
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
     ), ${WITH_ATTEMPTS}`,
    [claimed.map(({ id }) => id), claimed.map(({ token }) => token), leaseSeconds, receiverVersion],
  );
}

// It does not ask the database's clock, which may just have been set forward.
const END_LEASES = `
  update notifications_notification as n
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
  returning ${CHANGE}, move."previousState"`;

function parametersOf(moves: Move[]): [ids: string[], json: string] {
  const rows = moves.map(({ from, state, failureCount, inDoubt, delayMs, problem }) => {
    const { id, token, state: previousState } = from;
    return { id, token, previousState, state, failureCount, inDoubt, delayMs, problem };
  });
  return [rows.map(({ id }) => id), JSON.stringify(rows)];
}

/** Ends leases that the caller holds, or has locked as expired. */
export function endLeases(transaction: Transaction, moves: Move[]): Promise<Changed[]> {
  return transaction.query<Changed>(END_LEASES, parametersOf(moves));
}

/**
 * Like `endLeases`, and writes the attempts' results, each once. One whose lease did not end here is
 * late. `finished` is false for the guess that stands in for a missing result.
 */
export function endSends(
  transaction: Transaction,
  moves: Move[],
  results: AttemptResult[],
  finished: boolean,
): Promise<Changed[]> {
  return transaction.query<Changed>(
    `with ended as (${END_LEASES}), attempts as (
       update notifications_attempt as attempt
       set outcome = result.outcome, problem = result.problem, http_status = result."httpStatus",
           vendor_code = result."vendorCode",
           late = (result.id, result.number) not in (select id, "attemptCount" from ended),
           finished_at = case when $5::boolean then clock_timestamp() end
       from json_to_recordset($4::text::json) as result(
         id uuid, number int, outcome text, problem text, "httpStatus" int, "vendorCode" text)
       where attempt.notification_id = any($3::uuid[]) and attempt.finished_at is null
         and (attempt.notification_id, attempt.number) = (result.id, result.number)
     )
     select * from ended`,
    [...parametersOf(moves), results.map(({ id }) => id), JSON.stringify(results), finished],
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
