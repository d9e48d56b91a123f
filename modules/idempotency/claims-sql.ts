import { type EntityManager, query } from '../../server/index.ts';
import type { ChunkedDelete } from '../../server/public/database.ts';

const after = (seconds: string): string => `clock_timestamp() + make_interval(secs => ${seconds})`;

// Work that is still running keeps its key, however short its expiry.
const IS_FREE = `(coalesce(lease_ends_at <= clock_timestamp(), true)
  and (expires_at <= clock_timestamp() or (frees_on_loss and lease_ends_at is not null)))`;

export const TIMES = [
  { table: 'idempotency_claim', where: `kind <> 'TOKEN'`, waits: ['lease_ends_at', 'expires_at'] },
  // A token's own expiry is signed and cannot move, and its claim must outlast that.
  { table: 'idempotency_claim', where: `kind = 'TOKEN'`, waits: ['lease_ends_at'] },
];

export interface NewClaim {
  id: string;
  fingerprint: string;
  kind: string;
  operation: string;
  label: string | null;
  actor: string | null;
  token: string;
  freesOnLoss: boolean;
  expirySeconds: number;
}

export interface ClaimStatus {
  state: 'FREE' | 'RUNNING' | 'UNKNOWN' | 'DONE';
  fingerprint: string;
  sealedResult: string | null;
}

// The read comes first: an insert would wait for a holder that has stalled before its commit. As a
// subquery it goes by the key, also in a plan that was made while the table was small.
// An open claim's expiry counts from the end of its lease, or doubt could end as soon as it began.
// The order keeps two batches with the same keys from a deadlock.
const INSERT = `
  insert into idempotency_claim
    (id, fingerprint, kind, operation, label, actor, token, frees_on_loss, expires_at, lease_ends_at)
  select id, fingerprint, kind, operation, label, actor, token, "freesOnLoss",
         ${after('"expirySeconds" + $2::float8')}, ${after('$2')}
  from json_to_recordset($1::text::json) as wanted(id text, fingerprint text, kind text, operation text,
    label text, actor text, token uuid, "freesOnLoss" boolean, "expirySeconds" float8)
  where (select true from idempotency_claim where id = wanted.id) is null
    and (not $3::boolean or set_config('synchronous_commit', 'off', true) = 'off')
  order by id collate "C"
  on conflict (id) do nothing returning token`;

async function tokensOf(rows: Promise<{ token: string }[]>): Promise<Set<string>> {
  return new Set((await rows).map(({ token }) => token));
}

/** Claims the keys that have no row, and gives the tokens that won. */
export function insert(
  em: EntityManager,
  rows: NewClaim[],
  { leaseSeconds, isInTransaction }: { leaseSeconds: number; isInTransaction: boolean },
): Promise<Set<string>> {
  // Such claims need not wait for the disk: losing one frees its key, as losing its lease would, and
  // its work's commit flushes it. Inside a transaction the setting would hold for that commit too.
  const skipsFlush = !isInTransaction && rows.every(({ freesOnLoss }) => freesOnLoss);
  return tokensOf(query(em, INSERT, [JSON.stringify(rows), leaseSeconds, skipsFlush]));
}

// Lost work may have taken effect, so until its key expires only the same request takes it over.
const STATUS = `
  select case when ${IS_FREE} and (fingerprint = $2 or expires_at <= clock_timestamp()) then 'FREE'
              when lease_ends_at is null then 'DONE'
              when lease_ends_at > clock_timestamp() then 'RUNNING' else 'UNKNOWN' end as state,
         fingerprint, sealed_result as "sealedResult"
  from idempotency_claim where id = $1`;

/** What stands in the way of a claim. Undefined if that has gone meanwhile. */
export async function statusOf(
  em: EntityManager,
  { id, fingerprint }: NewClaim,
): Promise<ClaimStatus | undefined> {
  return (await query<ClaimStatus>(em, STATUS, [id, fingerprint]))[0];
}

/** Passes over a claim that is locked: its holder is committing, or another is taking it. */
export async function deleteIfFree(em: EntityManager, id: string): Promise<void> {
  await query(
    em,
    `delete from idempotency_claim where id = (
       select id from idempotency_claim where id = $1 and ${IS_FREE} for update skip locked)`,
    [id],
  );
}

// With `is not null`, the planner may walk the index of open claims, which it takes for empty.
const isOpen = (whileLeased: boolean): string =>
  whileLeased ? 'lease_ends_at > clock_timestamp()' : 'num_nulls(lease_ends_at) = 0';

const isHeld = (whileLeased: boolean): string =>
  `id = $1 and token = $2 and ${isOpen(whileLeased)}`;

export interface Completion extends Pick<NewClaim, 'id' | 'token' | 'expirySeconds'> {
  sealedResult: string | null;
}

/** Gives the tokens of the claims that were still their holders'. */
export function complete(
  em: EntityManager,
  completions: Completion[],
  whileLeased = false,
): Promise<Set<string>> {
  const byToken: Record<string, unknown> = {};
  for (const { token, sealedResult, expirySeconds } of completions)
    byToken[token] = [sealedResult, expirySeconds];
  // A join would leave the planner a choice. The subquery has the JSON parsed only once.
  const own = '((select $2::text::jsonb) -> token::text)';
  return tokensOf(
    query(
      em,
      `update idempotency_claim
       set lease_ends_at = null, sealed_result = ${own} ->> 0, expires_at = ${after(`(${own} -> 1)::float8`)}
       where id = any($1::text[]) and ${own} is not null and ${isOpen(whileLeased)} returning token`,
      [completions.map(({ id }) => id), JSON.stringify(byToken)],
    ),
  );
}

/** Does nothing to a claim that is complete, as after a commit whose answer was lost. */
export async function release(
  em: EntityManager,
  { id, token }: NewClaim,
  whileLeased = false,
): Promise<boolean> {
  const rows = await query(
    em,
    `delete from idempotency_claim where ${isHeld(whileLeased)} returning 1`,
    [id, token],
  );
  return rows.length > 0;
}

/** Also if it is complete. */
export async function remove(em: EntityManager, { id, token }: NewClaim): Promise<void> {
  await query(em, 'delete from idempotency_claim where id = $1 and token = $2', [id, token]);
}

export async function endLease(
  em: EntityManager,
  { id, token }: NewClaim,
  whileLeased: boolean,
): Promise<void> {
  await query(
    em,
    `update idempotency_claim set lease_ends_at = now() - interval '1 millisecond' where ${isHeld(whileLeased)}`,
    [id, token],
  );
}

/** A lease that has run out stays so. Gives the tokens of those that it renewed. */
export function renew(
  em: EntityManager,
  held: NewClaim[],
  leaseSeconds: number,
): Promise<Set<string>> {
  const rows = query<{ token: string }>(
    em,
    `update idempotency_claim
     set lease_ends_at = ${after('$3')}, expires_at = ${after('$3')} + (expires_at - lease_ends_at)
     where id = any(array(
       select id from idempotency_claim
       where id = any($1::text[]) and token = any($2::uuid[]) and lease_ends_at > clock_timestamp()
       for no key update skip locked))
     returning token`,
    [held.map(({ id }) => id), held.map(({ token }) => token), leaseSeconds],
  );
  return tokensOf(rows);
}

export const EXPIRED: ChunkedDelete = {
  table: 'idempotency_claim',
  where: `expires_at <= now() and ${IS_FREE}`,
  chunkSize: 5000,
  skipLocked: true,
};
