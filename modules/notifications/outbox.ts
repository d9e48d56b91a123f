import { pick, type Transaction, timeOrderedId } from '../../server/index.ts';
import { currentTraceparent } from '../../server/public/work.ts';
import { type Change, type Changes, publishChanges } from './changes.ts';
import type { Notification } from './entities.ts';
import { DEFAULT_SEVERITY } from './matcher.ts';
import { readHoldRule } from './silences/active.ts';

type Needed = 'tenantId' | 'origin' | 'subject' | 'content' | 'channel';
type Optional =
  | 'id'
  | 'severity'
  | 'dedupeKey'
  | 'reportId'
  | 'occurredAt'
  | 'executionIdentity'
  | 'tenantName'
  | 'stage'
  | 'reason'
  | 'recordId'
  | 'copyOfId'
  | 'escalatedAfterSeconds'
  | 'gatherId'
  | 'traceparent';

export interface Draft extends Pick<Notification, Needed>, Partial<Pick<Notification, Optional>> {
  /** How long it waits for others with its `gatherId`. */
  gatherSeconds?: number | null;
}

/** The draft of one more notification of the same report. */
export function sameReportAs(one: Notification): Draft {
  return {
    ...pick(one, ['tenantId', 'tenantName', 'origin', 'severity', 'executionIdentity']),
    ...pick(one, ['subject', 'stage', 'reason', 'recordId', 'content', 'channel', 'traceparent']),
    reportId: one.reportId ?? one.id,
    occurredAt: one.occurredAt ?? one.createdAt,
  };
}

// Cut, not rounded, to milliseconds: it is due at once.
const NOW = `date_trunc('milliseconds', clock_timestamp())`;

const INSERT = `
  insert into notifications_notification (
    id, tenant_id, origin, severity, subject, content, channel, dedupe_key, report_id, occurred_at,
    execution_identity, tenant_name, stage, reason, record_id, copy_of_id, escalated_after_seconds,
    gather_id, silence_id, held_until, traceparent, state, due_at,
    attempt_count, failure_count, in_doubt, queued_at, updated_at, created_at)
  select id, "tenantId", origin, severity, subject, content, channel, "dedupeKey", "reportId",
    "occurredAt", "executionIdentity", "tenantName", stage, reason, "recordId", "copyOfId",
    "escalatedAfterSeconds", "gatherId", "silenceId", "heldUntil", traceparent,
    case when "silenceId" is null then 'READY' else 'HELD' end,
    case when "silenceId" is null then now + make_interval(secs => coalesce("gatherSeconds", 0)) end,
    0, 0, false, now, now, now
  from json_to_recordset($1::text::json) as draft(
    id uuid, "tenantId" text, origin text, severity text, subject text, content text, channel text,
    "dedupeKey" text, "reportId" uuid, "occurredAt" timestamptz, "executionIdentity" text,
    "tenantName" text, stage text, reason text, "recordId" text, "copyOfId" uuid,
    "escalatedAfterSeconds" int, "gatherId" uuid, "gatherSeconds" int, "silenceId" uuid,
    "heldUntil" timestamptz, traceparent text), (select ${NOW} as now) as clock
  on conflict (dedupe_key) do nothing
  returning id, tenant_id as "tenantId", state, null as "previousState", channel,
            attempt_count as "attemptCount"`;

const RESTORE = `
  update notifications_notification as n
  set state = 'READY', channel = coalesce($2, n.channel), failure_count = 0, problem = null,
      summary_id = null, is_told = false, due_at = ${NOW}, queued_at = ${NOW}, updated_at = ${NOW},
      traceparent = coalesce($3, n.traceparent)
  from notifications_notification as before where n.id = any($1::uuid[]) and before.id = n.id
  returning n.id, n.tenant_id as "tenantId", n.state, before.state as "previousState", n.channel,
            n.attempt_count as "attemptCount"`;

const DISCARD = `
  update notifications_notification as n
  set state = 'DISCARDED', note = $2, due_at = null, held_until = null, summary_id = null,
      updated_at = ${NOW}
  from notifications_notification as before where n.id = any($1::uuid[]) and before.id = n.id
  returning n.id, n.tenant_id as "tenantId", n.state, before.state as "previousState", n.channel,
            n.attempt_count as "attemptCount"`;

/** The ways into and out of the queue. Sending begins after the commit, and never in the caller's transaction. */
export class Outbox {
  readonly #changes: Changes;
  readonly #wake: (channel: string) => void;

  constructor(changes: Changes, wake: (channel: string) => void) {
    this.#changes = changes;
    this.#wake = wake;
  }

  /** Returns the new ids: none for a draft whose `dedupeKey` is taken, by an earlier one too. */
  async add(transaction: Transaction, drafts: Draft[]): Promise<string[]> {
    if (drafts.length === 0) return [];
    const traceparent = currentTraceparent();
    const holdOf = await readHoldRule(transaction, drafts);
    // Sorted, so that two transactions with the same keys do not deadlock.
    const rows = drafts
      .map((draft) => ({ traceparent, id: timeOrderedId(), severity: DEFAULT_SEVERITY, ...draft }))
      .map((row) => ({ ...row, ...holdOf(row) }))
      .sort((a, b) => (a.dedupeKey ?? '').localeCompare(b.dedupeKey ?? ''));
    const added = await transaction.query<Change>(INSERT, [JSON.stringify(rows)]);
    await this.#announce(transaction, added);
    return added.map(({ id }) => id);
  }

  /** Gives locked, restorable notifications a new allowance, and perhaps another channel. */
  async restore(transaction: Transaction, ids: string[], channel?: string | null): Promise<void> {
    const values = [ids, channel ?? null, currentTraceparent() ?? null];
    await this.#announce(transaction, await transaction.query(RESTORE, values));
  }

  /** Ends locked, discardable notifications for good. */
  async discard(transaction: Transaction, ids: string[], note: string | null): Promise<void> {
    const discarded = await transaction.query<Change>(DISCARD, [ids, note]);
    await publishChanges(this.#changes, transaction, discarded);
  }

  async #announce(transaction: Transaction, ready: Change[]): Promise<void> {
    await publishChanges(this.#changes, transaction, ready);
    transaction.afterCommit(() => {
      for (const channel of new Set(ready.map((one) => one.channel))) this.#wake(channel);
    });
  }
}
