import type { ObjectRef, SchemaKit, Types } from '../../../server/index.ts';
import type { EnumRef, InputObjectRef } from '../../../server/public/graphql.ts';
import { REASON_WORDS } from '../content.ts';
import { Notification, type NotificationAttempt } from '../entities.ts';
import { listAttempts, type NotificationFilter } from '../lookups.ts';
import type { Origin, Severity } from '../matcher.ts';
import { FAILURE_REASONS, type FailureReason } from '../reasons.ts';
import type { Notifications } from '../service.ts';
import type { AttemptOutcome, NotificationState } from '../states.ts';

export const STATES: Record<NotificationState, string> = {
  HELD: 'A silence holds it back. It leaves when that ends.',
  READY: 'It waits for its first send, or for the first after a retry by an operator.',
  CLAIMED: 'A worker holds it, and has sent nothing yet.',
  SENDING: 'Its request is under way.',
  ACCEPTED: 'The receiver took it. That does not show that a person saw it.',
  RETRY_WAIT: 'It will be tried again.',
  FAILED_RETRYABLE: 'It did not arrive, and was given up. An operator may retry it.',
  PAUSED_CONFIGURATION: 'Its channel is off, incomplete or refused. Mend that, then retry it.',
  UNKNOWN: 'It may have arrived, so it is never sent again. An operator may close or copy it.',
  CLOSED: 'It was UNKNOWN, and an operator has dealt with it.',
  DISCARDED: 'An operator discarded it, so it is never sent. Its attempts show any earlier sends.',
};

const ORIGINS: Record<Origin, string> = {
  FAILURE: 'A report of a final failure.',
  MESSAGE: "A team's own message.",
  ALERT: "One of Ballast's own alerts.",
  TEST: "A channel's test message.",
};

const SEVERITIES: Record<Severity, string> = {
  INFO: 'Nobody needs to act.',
  WARNING: 'Somebody should look. It is the default.',
  CRITICAL: 'It goes first and alone, and passes a silence that does not name this severity.',
};

const OUTCOMES: Record<AttemptOutcome, string> = {
  ACCEPTED: 'The receiver took the message.',
  NOT_SENT: 'The request certainly did not leave, or the receiver clearly did not take it.',
  THROTTLED: 'The receiver asked for a pause.',
  REFUSED: "The channel's credential or address was refused.",
  UNKNOWN: 'The message may have arrived.',
};

interface StateCount {
  state: NotificationState;
  count: number;
}

export interface NotificationTypes {
  Count: ObjectRef<Types, StateCount>;
  Notification: ObjectRef<Types, Notification>;
  State: EnumRef<Types, NotificationState>;
  Reason: EnumRef<Types, FailureReason>;
  Severity: EnumRef<Types, Severity>;
  Origin: EnumRef<Types, Origin>;
  Filter: InputObjectRef<Types, NotificationFilter>;
}

function addAttemptType({
  builder,
  platform,
}: SchemaKit<Notifications>): ObjectRef<Types, NotificationAttempt> {
  const Outcome = platform.enumOf('NotificationAttemptOutcome', 'What one send came to.', OUTCOMES);
  return builder.objectRef<NotificationAttempt>('NotificationAttempt').implement({
    description: 'One start of a send. It is kept for good.',
    fields: (t) => ({
      number: t.exposeInt('number', { description: 'Counts the starts, from 1.' }),
      channel: t.exposeString('channel', { description: 'The name of the channel that it took.' }),
      outcome: t.expose('outcome', {
        type: Outcome,
        nullable: true,
        description: 'What it came to. Null while it is under way.',
      }),
      problem: t.exposeString('problem', {
        nullable: true,
        description: 'What went wrong. Null if nothing has.',
      }),
      httpStatus: t.exposeInt('httpStatus', {
        nullable: true,
        description: "The reply's status. Null without a whole reply.",
      }),
      vendorCode: t.exposeString('vendorCode', {
        nullable: true,
        description: "The code in the reply's body, or SMTP's reply code. Null if it had none.",
      }),
      late: t.exposeBoolean('late', {
        description: 'The result came after the lease had run out, so it changed no state.',
      }),
      startedAt: t.expose('startedAt', { type: 'DateTime', description: 'When it started.' }),
      finishedAt: t.expose('finishedAt', {
        type: 'DateTime',
        nullable: true,
        description: 'When its sender recorded a result. Null if it has not.',
      }),
    }),
  });
}

export function addNotificationTypes(kit: SchemaKit<Notifications>): NotificationTypes {
  const { builder, platform } = kit;
  const State = platform.enumOf('NotificationState', 'Where a notification stands.', STATES);
  const OriginType = platform.enumOf('NotificationOrigin', 'What made a notification.', ORIGINS);
  const SeverityType = platform.enumOf('Severity', 'How urgent a notification is.', SEVERITIES);
  const reasons = FAILURE_REASONS.map((reason) => [reason, `${REASON_WORDS[reason].en}.`]);
  const Reason = platform.enumOf<FailureReason>(
    'FailureReason',
    'Why processing failed. It is a choice, so that no exception text can leak.',
    Object.fromEntries(reasons),
  );
  const AttemptConnection = platform.connection(addAttemptType(kit));
  const reported = (description: string): { nullable: true; description: string } => ({
    nullable: true,
    description: `${description} Null unless the origin is FAILURE.`,
  });

  const NotificationType = builder.objectRef<Notification>('Notification');
  NotificationType.implement({
    description: 'One message to people. Its content is frozen, and it is kept for good.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it; a WEBHOOK gets it as `webhook-id`.' }),
      tenantId: t.exposeID('tenantId', { description: "Whose it is; `_platform` for Ballast's." }),
      origin: t.field({
        type: OriginType,
        description: 'What made it.',
        // No look-up gives a summary's own row.
        resolve: ({ origin }) => origin as Origin,
      }),
      severity: t.expose('severity', { type: SeverityType, description: 'How urgent it is.' }),
      state: t.expose('state', { type: State, description: 'Where it stands.' }),
      content: t.exposeString('content', { description: 'Its text, before a channel fits it.' }),
      subject: t.exposeString('subject', { description: 'What it is about.' }),
      executionIdentity: t.exposeString('executionIdentity', {
        nullable: true,
        description:
          "The execution that failed, the `messageId`, or the alert's key. Null for a test message.",
      }),
      tenantName: t.exposeString('tenantName', {
        nullable: true,
        description: "The tenant's name. Null if none was given.",
      }),
      stage: t.exposeString('stage', reported('Where processing failed.')),
      reason: t.expose('reason', { type: Reason, ...reported('Why it failed.') }),
      recordId: t.exposeString('recordId', reported('The record to look at.')),
      channel: t.exposeString('channel', { description: 'The name of its channel.' }),
      problem: t.exposeString('problem', {
        nullable: true,
        description: 'What last kept it from being accepted. Null if nothing has.',
      }),
      attemptCount: t.exposeInt('attemptCount', {
        description: 'Every start of a send. It is never reset.',
      }),
      attempts: t.field({
        type: AttemptConnection,
        description: 'Its attempts, oldest first.',
        args: platform.timePageArgs('EARLIEST_FIRST'),
        cost: { own: 500 },
        resolve: ({ id }, page, { em }) => listAttempts(em, id, page),
      }),
      dueAt: t.expose('dueAt', {
        type: 'DateTime',
        nullable: true,
        description:
          'The earliest time of its next send. Null unless READY or RETRY_WAIT, and in a summary, which has its own.',
      }),
      note: t.exposeString('note', {
        nullable: true,
        description: 'What the operator who closed or discarded it wrote. Null without one.',
      }),
      copyOf: t.field({
        type: NotificationType,
        nullable: true,
        description: 'The UNKNOWN one that this repeats on purpose. Null unless it is a copy.',
        cost: { own: 100 },
        resolve: ({ copyOfId }, _, { em }) =>
          copyOfId ? em.findOne(Notification, copyOfId) : null,
      }),
      copy: t.field({
        type: NotificationType,
        nullable: true,
        description: 'The copy that an operator sent. Null if none was.',
        cost: { own: 100 },
        resolve: ({ copyId }, _, { em }) => (copyId ? em.findOne(Notification, copyId) : null),
      }),
      occurredAt: t.field({
        type: 'DateTime',
        description: 'When what it tells of happened. By default, when that was reported.',
        resolve: ({ occurredAt, createdAt }) => occurredAt ?? createdAt,
      }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was queued.' }),
      updatedAt: t.expose('updatedAt', { type: 'DateTime', description: 'Its last change.' }),
    }),
  });

  const Filter = builder.inputRef<NotificationFilter>('NotificationFilter').implement({
    description: 'Narrows notifications. All conditions must hold.',
    fields: (t) => ({
      tenantId: t.id({ required: false, description: "Only this tenant's." }),
      states: t.field({ type: [State], required: false, description: 'Only in these states.' }),
      channel: t.string({ required: false, description: 'Only on the channel of this name.' }),
      reason: t.field({ type: Reason, required: false, description: 'Only for this reason.' }),
      severities: t.field({
        type: [SeverityType],
        required: false,
        description: 'Only of these severities.',
      }),
      origin: t.field({ type: OriginType, required: false, description: 'Only of this origin.' }),
      acknowledged: t.boolean({
        required: false,
        description: 'Only those whose report is, or is not, acknowledged.',
      }),
      reportId: t.id({ required: false, description: "Only this report's, on all its channels." }),
      summaryId: t.id({ required: false, description: 'Only those in this summary.' }),
      silenceId: t.id({
        required: false,
        description: 'Only those that this silence holds or held.',
      }),
      recordId: t.string({ required: false, description: 'Only about this record.' }),
      idOrKey: t.string({
        required: false,
        description: 'Only those whose id, `executionIdentity` or `recordId` is this text.',
      }),
      bulkId: t.id({
        required: false,
        description: 'Only those that this bulk action took.',
      }),
      ...platform.timeRangeFields(t),
    }),
  });

  const Count = builder.objectRef<StateCount>('NotificationCount').implement({
    description: 'How many notifications are in one state.',
    fields: (t) => ({
      state: t.expose('state', { type: State, description: 'The state.' }),
      count: t.exposeInt('count', { description: 'How many.' }),
    }),
  });

  return {
    Notification: NotificationType,
    Count,
    State,
    Reason,
    Severity: SeverityType,
    Origin: OriginType,
    Filter,
  };
}
