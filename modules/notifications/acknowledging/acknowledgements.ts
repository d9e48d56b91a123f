import {
  audit,
  type Caller,
  NotFoundError,
  type Topic,
  type Transaction,
} from '../../../server/index.ts';
import {
  type BulkRequest,
  type BulkResult,
  type Chosen,
  findOldest,
  MAX_BULK,
  recordBulk,
} from '../bulk-records.ts';
import { Notification } from '../entities.ts';
import { optionalNoteOf } from '../interventions.ts';
import { findNotification, matching, type NotificationName } from '../lookups.ts';
import type { Context } from '../settings.ts';
import { cancelSteps, type StepChannel } from './escalations-sql.ts';
import { reportIdOf, whereAcknowledged } from './lookups.ts';

// In one order, so that two that overlap do not deadlock.
const INSERT = `
  insert into notifications_acknowledgement (report_id, author, note)
  select id, $2, $3 from unnest($1::uuid[]) as id order by id
  on conflict do nothing returning report_id as "reportId"`;

export interface Acknowledged {
  reportId: string;
  author: string;
}

interface Noted {
  note?: string | null;
}

/** Records that a person has seen a report, which ends its escalation and changes no delivery. */
export class Acknowledgements {
  readonly events: Topic<Acknowledged>;

  constructor({ events }: Context) {
    this.events = events.topic('notifications.acknowledgement', { batched: true });
  }

  async acknowledge(
    transaction: Transaction,
    caller: Caller,
    input: NotificationName & Noted,
  ): Promise<Notification> {
    const note = optionalNoteOf(input);
    const notification = await findNotification(transaction.em, input);
    if (!notification) throw new NotFoundError('This tenant has no notification with that id.');
    const { taken, cancelled } = await this.#store(transaction, caller, [notification], note);
    if (taken.length === 0) return notification;
    const notEscalatedTo = cancelled.map(({ channel }) => channel);
    await audit(transaction, caller, {
      action: 'notificationAcknowledge',
      target: notification.id,
      tenantId: notification.tenantId,
      before: { acknowledged: false },
      after: { acknowledged: true, note, ...(cancelled.length > 0 && { notEscalatedTo }) },
    });
    return notification;
  }

  /** A key that is limited to tenants takes only its own part. */
  async acknowledgeSummary(
    transaction: Transaction,
    caller: Caller,
    { id, note }: Noted & { id: string },
  ): Promise<BulkResult> {
    const filter = { summaryId: id };
    if (!(await transaction.em.findOne(Notification, matching(caller, filter))))
      throw new NotFoundError('There is no summary with that id.');
    const input = { filter, note, dryRun: false };
    return this.acknowledgeAll(transaction, caller, input, 'notificationSummaryAcknowledge');
  }

  async acknowledgeAll(
    transaction: Transaction,
    caller: Caller,
    input: BulkRequest & Noted,
    action = 'notificationBulkAcknowledge',
  ): Promise<BulkResult> {
    const { em } = transaction;
    const { filter, dryRun } = input;
    const note = optionalNoteOf(input);
    const where = { $and: [matching(caller, filter), whereAcknowledged(false)] };
    const found = await findOldest(em, where);
    const chosen = dryRun ? found : (await this.#store(transaction, caller, found, note)).taken;
    const matchCount = found.length < MAX_BULK ? 0 : await em.count(Notification, where);
    const remaining = Math.max(matchCount - (dryRun ? found.length : 0), 0);
    if (dryRun || chosen.length === 0) return { chosen, remaining, bulkId: null };
    const facts = { kind: 'ACKNOWLEDGE', action, filter, after: { note } } as const;
    return { chosen, remaining, bulkId: await recordBulk(transaction, caller, chosen, facts) };
  }

  /** `taken` are those whose report nobody had acknowledged. */
  async #store(
    transaction: Transaction,
    { actor: author }: Caller,
    notifications: Chosen[],
    note: string | null,
  ): Promise<{ taken: Chosen[]; cancelled: StepChannel[] }> {
    const tenants = new Map(notifications.map((one) => [reportIdOf(one), one.tenantId]));
    const ids = [...tenants.keys()];
    // First, so that a step which wins is never dated after the acknowledgement that waited for it.
    const cancelled = await cancelSteps(transaction, ids);
    const stored = await transaction.query<{ reportId: string }>(INSERT, [ids, author, note]);
    await this.events.publish(
      transaction,
      stored.map(({ reportId }) => ({
        tenantId: tenants.get(reportId) as string,
        data: { reportId, author },
      })),
    );
    const isNew = new Set(stored.map(({ reportId }) => reportId));
    return { taken: notifications.filter((one) => isNew.has(reportIdOf(one))), cancelled };
  }
}
