import {
  NotFoundError,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import { type FailureReport, MAX_LINE_LENGTH, MAX_TEXT_LENGTH } from '../report-input.ts';
import { type FailureReported, MAX_SKEW_MINUTES, type MessageSent } from '../reports.ts';
import type { Notifications } from '../service.ts';
import type { NotificationTypes } from './types.ts';

const TYPICAL_CHANNELS = 20;
const OUTCOMES: Record<FailureReport['outcome'], string> = {
  FINAL_TECHNICAL_FAILURE: 'It failed for a technical reason, and will not be tried again.',
  IN_PROGRESS: 'It is still running, or will be tried again.',
  AWAITING_CONFIRMATION: 'It waits for somebody to confirm.',
  AWAITING_INFORMATION: 'It waits for more information.',
  MANUAL_HANDLING: 'A person has taken it over.',
  SUCCEEDED: 'It succeeded.',
};

const NOTIFICATIONS = 'One for each channel. A repeat gets the same: no copies or escalations.';
const DUPLICATED = 'True when an earlier call made them, and this one changed nothing.';

export function addReportSchema(
  { builder, platform, service }: SchemaKit<Notifications>,
  types: NotificationTypes,
): void {
  const Outcome = platform.enumOf(
    'ProcessingOutcome',
    'Where some processing stands. Only FINAL_TECHNICAL_FAILURE notifies anybody.',
    OUTCOMES,
  );

  const commonFields = (t: PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>) => ({
    severity: t.field({ type: types.Severity, required: false, description: 'Default: WARNING.' }),
    occurredAt: t.field({
      type: 'DateTime',
      required: false,
      description: `When it happened: at most ${MAX_SKEW_MINUTES} minutes ahead. Default: now.`,
    }),
    channel: t.string({
      required: false,
      description:
        'The name of the one channel to use. Default: those of the matching routes, or else ' +
        '`notifications.routing.default_channel`.',
    }),
  });

  const Input = builder.inputType('FailureReportInput', {
    description: 'What became of one execution.',
    fields: (t) => ({
      tenantId: t.id({ description: 'Whose work it was.' }),
      tenantName: t.string({
        description: 'For people. Made one line, and cut at 500 characters.',
      }),
      executionIdentity: t.string({
        description: 'Names the execution within its tenant: the same from every stage and retry.',
      }),
      outcome: t.field({ type: Outcome, description: 'Where it stands.' }),
      subject: t.string({
        description: 'What was processed. Made one line, and cut at 500 characters.',
      }),
      stage: t.string({ description: 'Where it failed: one line of up to 64 characters.' }),
      reason: t.field({ type: types.Reason, description: 'Why it failed.' }),
      recordId: t.string({
        description: 'The record to look at: one line of up to 64 characters.',
      }),
      ...commonFields(t),
    }),
  });

  const Reported = builder.objectRef<FailureReported>('FailureReported').implement({
    description: 'What a report led to.',
    fields: (t) => ({
      notification: t.expose('notification', {
        type: types.Notification,
        nullable: true,
        description: 'The first of `notifications`. Null when the outcome calls for none.',
      }),
      notifications: t.expose('notifications', {
        type: [types.Notification],
        description: NOTIFICATIONS,
        cost: { items: TYPICAL_CHANNELS },
      }),
      duplicated: t.exposeBoolean('duplicated', { description: DUPLICATED }),
    }),
  });

  const Result = platform.result('FailureReportResult', Reported, [ValidationError, NotFoundError]);

  builder.mutationField('failureReport', (t) =>
    t.field({
      type: Result,
      description: 'Queues notifications of a final failure, once for each tenant and execution.',
      args: platform.inputArg(Input),
      commitsItself: 'repeatable',
      hasOwnId: true,
      access: { role: 'SERVICE', tenants: ({ input }) => input.tenantId },
      resolve: (_, { input }, { caller }) =>
        service.reports.report(input, { isLimited: caller.tenantIds !== null }),
    }),
  );

  const MessageInput = builder.inputType('MessageSendInput', {
    description: "A team's own words. They reach people as plain text, so leave secrets out.",
    fields: (t) => ({
      tenantId: t.id({ description: 'Whom it concerns.' }),
      tenantName: t.string({
        required: false,
        description: `For people. Made one line, and cut at ${MAX_LINE_LENGTH} characters.`,
      }),
      messageId: t.string({
        description: 'Names the message within its tenant: one line of up to 256 characters.',
      }),
      subject: t.string({ description: `Up to ${MAX_LINE_LENGTH} characters. Made one line.` }),
      text: t.string({
        required: false,
        description: `Up to ${MAX_TEXT_LENGTH} characters, in any number of lines.`,
      }),
      ...commonFields(t),
    }),
  });

  const Sent = builder.objectRef<MessageSent>('MessageSent').implement({
    description: 'What a message led to. It is queued: the states say whether it has arrived.',
    fields: (t) => ({
      notification: t.expose('notification', {
        type: types.Notification,
        description: 'The first of `notifications`.',
      }),
      notifications: t.expose('notifications', {
        type: [types.Notification],
        description: NOTIFICATIONS,
        cost: { items: TYPICAL_CHANNELS },
      }),
      duplicated: t.exposeBoolean('duplicated', { description: DUPLICATED }),
    }),
  });

  builder.mutationField('messageSend', (t) =>
    t.field({
      type: platform.result('MessageSendResult', Sent, [ValidationError, NotFoundError]),
      description: "Queues a team's own message, once for each tenant and `messageId`.",
      args: platform.inputArg(MessageInput),
      commitsItself: 'repeatable',
      hasOwnId: true,
      access: { role: 'SERVICE', tenants: ({ input }) => input.tenantId },
      resolve: (_, { input }, { caller }) =>
        service.reports.send(input, { isLimited: caller.tenantIds !== null }),
    }),
  );
}
