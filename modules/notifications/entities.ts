import { column, defineEntity, type InferEntity, p } from '../../server/index.ts';
import type { HealthState } from './health.ts';
import type { Origin, Severity } from './matcher.ts';
import type { FailureReason } from './reasons.ts';
import type { AttemptOutcome, NotificationState } from './states.ts';

export type BulkKind = 'RETRY' | 'DISCARD' | 'CLOSE' | 'RESEND' | 'ACKNOWLEDGE';

/** It needs a person, and no alert has said so. A summary's members stand for it. */
export const IS_UNTOLD = `(state = 'UNKNOWN' or state = 'FAILED_RETRYABLE') and not is_told and origin <> 'SUMMARY' and origin <> 'TEST'`;

export const Channel = defineEntity({
  name: 'Channel',
  tableName: 'notifications_channel',
  properties: {
    id: p.uuid().primary().defaultRaw('gen_random_uuid()'),
    name: column.identifier().unique(),
    kind: p.text(),
    /** An encrypted `Target`. Null for the channel that is read from the relay file, and once retired. */
    sealedTarget: p.text().nullable(),
    enabled: p.boolean(),
    dropsDuplicates: p.boolean(),
    tenantIds: p.json<string[]>(),
    /** Paces the channel, and holds it back while it is throttled. */
    nextSendAt: column.timestamp().nullable(),
    /** Grows with whatever should stop a claim from starting: a change, a throttle, a later turn. */
    revision: p.integer(),
    /** Grows when the URL or config id changes: the new receiver knows nothing that the old one took. */
    receiverVersion: p.integer().default(0),
    /** Null: as its kind does by default. */
    sendsSummaries: p.boolean().nullable(),
    /** Whose turn it was last, on a channel with a rate. */
    lastTenantId: p.text().nullable(),
    /** It summarises until then. */
    stormEndsAt: column.timestamp().nullable(),
    nextSummaryAt: column.timestamp().nullable(),
    retiredAt: column.timestamp().nullable(),
    healthState: p.text().$type<HealthState>().default('UNTRIED'),
    healthProblem: p.text().nullable(),
    healthSince: column.timestamp().nullable(),
    /** Up to a second early. */
    lastSuccessAt: column.timestamp().nullable(),
    lastFailureAt: column.timestamp().nullable(),
    lastFailureProblem: p.text().nullable(),
    failuresInARow: p.integer().fieldName('failures_in_a_row').default(0),
    /** Only a send that is accepted ends it. A new URL does not. */
    isBroken: p.boolean().default(false),
    lastBreakAt: column.timestamp().nullable(),
    /** Breaks in a row, each within the alerts' quiet period of the one before. */
    recentBreaks: p.integer().default(0),
    /** Set while the latest alert about it tells of a break. */
    breakAlertedAt: column.timestamp().nullable(),
    createdAt: column.createdAt(),
  },
});
export type Channel = InferEntity<typeof Channel>;

/**
 * A row of the outbox: one report on one channel. A summary is a row too, with the origin SUMMARY. It
 * alone is leased and sent, its members follow its state, and the API lists only them.
 */
export const Notification = defineEntity({
  name: 'Notification',
  tableName: 'notifications_notification',
  properties: {
    id: p.uuid().primary(),
    tenantId: column.identifier(),
    origin: p.text().$type<Origin | 'SUMMARY'>(),
    severity: p.text().$type<Severity>().default('WARNING'),
    /** The first notification of its report. Null if this is that one. */
    reportId: p.uuid().nullable(),
    /** Set if an escalation step made it. */
    escalatedAfterSeconds: p.integer().nullable(),
    /** Null if that is `createdAt`. */
    occurredAt: column.timestamp().nullable(),
    /** A hash of the tenant and the execution or message id. Only a report's first has one. */
    dedupeKey: column.identifier().nullable().unique(),
    executionIdentity: p.text().nullable(),
    tenantName: p.text().nullable(),
    subject: p.text(),
    stage: p.text().nullable(),
    reason: p.text().$type<FailureReason>().nullable(),
    recordId: column.identifier().nullable(),
    content: p.text(),
    /** By name, so that a setting which names no channel loses no alert. */
    channel: column.identifier(),
    state: column.identifier().$type<NotificationState>(),
    problem: p.text().nullable(),
    attemptCount: p.integer(),
    /** How much of the retry allowance is used. */
    failureCount: p.integer(),
    /** An earlier attempt may have arrived. */
    inDoubt: p.boolean(),
    /** An alert has counted it as undelivered, since it was last restored. */
    isTold: p.boolean().default(false),
    /** The channel's, at the latest attempt. */
    receiverVersion: p.integer().nullable(),
    /** Set exactly while READY or RETRY_WAIT, unless it is in a summary. */
    dueAt: column.timestamp().nullable(),
    leaseToken: p.uuid().nullable(),
    /** Set exactly while CLAIMED or SENDING, unless it is in a summary. */
    leaseExpiresAt: column.timestamp().nullable(),
    /** A route or a silence: those that wait with the same one leave together. */
    gatherId: p.uuid().nullable(),
    summaryId: p.uuid().nullable(),
    /** Of a summary: how many its content tells of. */
    memberCount: p.integer().nullable(),
    /** The silence that holds it, or last held it. */
    silenceId: p.uuid().nullable(),
    /** Set exactly while HELD. */
    heldUntil: column.timestamp().nullable(),
    copyOfId: p.uuid().nullable(),
    copyId: p.uuid().nullable(),
    note: p.text().nullable(),
    /** Of the request that reported or last restored it, if that was traced. */
    traceparent: p.text().nullable(),
    /** When it was reported, or last restored. */
    queuedAt: column.timestamp(),
    updatedAt: column.timestamp(),
    createdAt: column.createdAt(),
  },
  indexes: [
    // Delivery reads only these, which hold no finished row.
    {
      name: 'notifications_due_index',
      properties: ['channel', 'dueAt'],
      where: 'due_at is not null',
    },
    {
      name: 'notifications_lease_index',
      properties: ['leaseExpiresAt'],
      where: 'lease_expires_at is not null',
    },
    {
      name: 'notifications_turn_index',
      properties: ['channel', 'tenantId', 'dueAt'],
      where: 'due_at is not null',
    },
    {
      name: 'notifications_urgent_index',
      properties: ['channel', 'tenantId', 'dueAt'],
      where: "due_at is not null and severity = 'CRITICAL' and silence_id is null",
    },
    {
      name: 'notifications_gather_index',
      properties: ['channel', 'dueAt'],
      where: 'due_at is not null and gather_id is not null',
    },
    {
      name: 'notifications_release_index',
      properties: ['silenceId', 'channel', 'heldUntil'],
      where: 'held_until is not null',
    },
    { name: 'notifications_untold_index', properties: ['updatedAt'], where: IS_UNTOLD },
    // Lists and look-ups read these.
    { name: 'notifications_time_index', properties: ['createdAt', 'id'] },
    { name: 'notifications_tenant_index', properties: ['tenantId', 'createdAt', 'id'] },
    { name: 'notifications_state_index', properties: ['state', 'createdAt', 'id'] },
    { name: 'notifications_channel_index', properties: ['channel', 'createdAt', 'id'] },
    { name: 'notifications_record_index', properties: ['recordId'] },
    { name: 'notifications_execution_index', properties: ['executionIdentity'] },
    {
      name: 'notifications_report_index',
      properties: ['reportId'],
      where: 'report_id is not null',
    },
    {
      name: 'notifications_summary_index',
      properties: ['summaryId', 'createdAt', 'id'],
      where: 'summary_id is not null',
    },
    {
      name: 'notifications_silence_index',
      properties: ['silenceId', 'createdAt', 'id'],
      where: 'silence_id is not null',
    },
    {
      name: 'notifications_severity_index',
      properties: ['severity', 'createdAt', 'id'],
      where: "severity <> 'WARNING'",
    },
    {
      name: 'notifications_origin_index',
      properties: ['origin', 'createdAt', 'id'],
      where: "origin <> 'FAILURE'",
    },
  ],
});
export type Notification = InferEntity<typeof Notification>;

export const NotificationAttempt = defineEntity({
  name: 'NotificationAttempt',
  tableName: 'notifications_attempt',
  properties: {
    notificationId: p.uuid().primary(),
    number: p.integer().primary(),
    channel: p.text(),
    outcome: p.text().$type<AttemptOutcome>().nullable(),
    problem: p.text().nullable(),
    httpStatus: p.integer().nullable(),
    vendorCode: p.text().nullable(),
    late: p.boolean(),
    startedAt: column.timestamp(),
    finishedAt: column.timestamp().nullable(),
  },
});
export type NotificationAttempt = InferEntity<typeof NotificationAttempt>;

/** That a bulk action took a notification. Its audit events have `bulkId` as their target. */
export const BulkAction = defineEntity({
  name: 'NotificationBulkAction',
  tableName: 'notifications_bulk_action',
  properties: {
    notificationId: p.uuid().primary(),
    bulkId: p.uuid().primary(),
    kind: p.text().$type<BulkKind>(),
    createdAt: column.createdAt(),
  },
  indexes: [{ name: 'notifications_bulk_index', properties: ['bulkId'] }],
});
export type BulkAction = InferEntity<typeof BulkAction>;

/** When each alert key last got through, for its quiet period. */
export const QueuedAlert = defineEntity({
  name: 'QueuedAlert',
  tableName: 'notifications_alert',
  properties: { keyHash: column.identifier().primary(), queuedAt: column.timestamp() },
});
