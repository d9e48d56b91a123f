// A timeline's words for a notification.
import type { TimelineEntry, TimelineThing } from '../../server/index.ts';
import type { Acknowledgement } from './acknowledging/entities.ts';
import { reportIdOf } from './acknowledging/lookups.ts';
import type { BulkAction, BulkKind, Notification, NotificationAttempt } from './entities.ts';
import type { AttemptOutcome, NotificationState } from './states.ts';

/** The others are told by the attempts. */
const STATES: Partial<Record<NotificationState, string>> = {
  HELD: 'A silence holds the notification back.',
  RETRY_WAIT: 'The notification waits for another try.',
  FAILED_RETRYABLE: 'The notification did not arrive, and was given up.',
  PAUSED_CONFIGURATION: 'The notification waits for its channel to be mended.',
  UNKNOWN: 'The notification may have arrived, so it is not sent again.',
  CLOSED: 'The doubt about the notification was closed.',
  DISCARDED: 'The notification was discarded.',
};

const OUTCOMES: Record<AttemptOutcome, string> = {
  ACCEPTED: 'The receiver took it.',
  NOT_SENT: 'It did not arrive.',
  THROTTLED: 'The receiver asked for a pause.',
  REFUSED: "The channel's credential or address was refused.",
  UNKNOWN: 'It may have arrived.',
};

const BULK_ACTIONS: Record<BulkKind, string> = {
  RETRY: 'A bulk action retried the notification.',
  DISCARD: 'A bulk action discarded the notification.',
  CLOSE: 'A bulk action closed the notification.',
  RESEND: 'A bulk action sent a copy of the notification.',
  ACKNOWLEDGE: 'A bulk action acknowledged the notification.',
};

/** Those of several notifications. */
interface Rows {
  attempts: NotificationAttempt[];
  actions: BulkAction[];
  acknowledgements: Acknowledgement[];
}

export function notificationOf({
  id,
  tenantId,
}: Pick<Notification, 'id' | 'tenantId'>): TimelineThing {
  return { kind: 'notification', id, tenantId };
}

export function bulkOf(id: string, { tenantId }: Notification): TimelineThing {
  return { kind: 'bulk', id, tenantId };
}

function queuedSummary({ origin, channel, copyOfId, escalatedAfterSeconds }: Notification): string {
  if (copyOfId) return `A copy of a doubtful notification was queued for ${channel}.`;
  if (escalatedAfterSeconds != null)
    return `Nobody had acknowledged the report, so it was queued for ${channel}.`;
  if (origin === 'FAILURE') return `A failure was reported, and queued for ${channel}.`;
  return origin === 'ALERT'
    ? `An alert was queued for ${channel}.`
    : `A message was queued for ${channel}.`;
}

function linksOf(notification: Notification): TimelineThing[] {
  const { tenantId, recordId, copyOfId, copyId, summaryId } = notification;
  return [
    recordId && { kind: 'reported-record', id: recordId, tenantId },
    copyOfId && notificationOf({ id: copyOfId, tenantId }),
    copyId && notificationOf({ id: copyId, tenantId }),
    summaryId && { kind: 'summary', id: summaryId, tenantId },
  ].flatMap((link) => link || []);
}

function attemptFacts(
  { notificationId, number, channel, outcome, problem, startedAt }: NotificationAttempt,
  { id }: Notification,
): Omit<TimelineEntry, 'subject'> {
  const result = outcome ? OUTCOMES[outcome] : 'It has no result yet.';
  const summary =
    notificationId === id
      ? `Attempt ${number} went to ${channel}. ${result}`
      : `Its summary's attempt ${number} went to ${channel}. ${result}`;
  const key = `${id} attempt ${notificationId} ${String(number).padStart(10, '0')}`;
  return { key, at: startedAt, kind: 'CALL', summary, detail: problem };
}

export function entriesOf(notification: Notification, rows: Rows): TimelineEntry[] {
  const { id, tenantId, state, summaryId, createdAt, updatedAt, note, problem } = notification;
  const facts: Omit<TimelineEntry, 'subject'>[] = [
    {
      key: id,
      at: createdAt,
      kind: 'MESSAGE',
      summary: queuedSummary(notification),
      detail: notification.subject,
      links: linksOf(notification),
      traceparent: notification.traceparent,
    },
    ...rows.attempts
      .filter(({ notificationId }) => notificationId === id || notificationId === summaryId)
      .map((attempt) => attemptFacts(attempt, notification)),
  ];
  const summary =
    summaryId && state === 'ACCEPTED'
      ? 'The receiver took the summary that stands for the notification.'
      : STATES[state];
  if (summary) {
    const at = updatedAt > createdAt ? updatedAt : createdAt;
    facts.push({ key: `${id} state`, at, kind: 'DECISION', summary, detail: note ?? problem });
  }
  for (const { notificationId, bulkId, kind, createdAt: at } of rows.actions) {
    if (notificationId !== id) continue;
    const links = [bulkOf(bulkId, notification)];
    facts.push({
      key: `${id} ${bulkId}`,
      at,
      kind: 'INTERVENTION',
      summary: BULK_ACTIONS[kind],
      links,
    });
  }
  const acknowledgement = rows.acknowledgements.find(
    ({ reportId }) => reportId === reportIdOf(notification),
  );
  if (acknowledgement) {
    facts.push({
      // One for all the notifications of its report.
      key: `${acknowledgement.reportId} acknowledged`,
      at: acknowledgement.createdAt,
      kind: 'INTERVENTION',
      summary: 'The report was acknowledged.',
      detail: acknowledgement.note,
      actor: acknowledgement.author,
    });
  }
  return facts.map((entry) => ({ ...entry, tenantId, subject: notificationOf(notification) }));
}
