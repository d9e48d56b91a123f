import {
  ConflictError,
  NotFoundError,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import type { Notifications } from '../service.ts';
import type { NotificationTypes } from './types.ts';

export const OTHER_CHANNEL = {
  required: false,
  description: "Another channel's name. Default: the channel that it has.",
} as const;

export const OPTIONAL_NOTE = {
  required: false,
  description: 'Why: one line of up to 1,000 characters.',
} as const;

const ERRORS = [ValidationError, NotFoundError, ConflictError];

export function addInterventionSchema(
  { builder, platform, service: { interventions } }: SchemaKit<Notifications>,
  { Notification }: NotificationTypes,
): void {
  const nameFields = (t: PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>) => ({
    tenantId: t.id({ description: "The notification's tenant." }),
    id: t.id({ description: "The notification's id." }),
  });
  const access = {
    role: 'OPERATOR',
    tenants: ({ input }: { input: { tenantId: string } }) => input.tenantId,
  } as const;

  const RetryInput = builder.inputType('NotificationRetryInput', {
    description: 'A notification to retry.',
    fields: (t) => ({ ...nameFields(t), channel: t.string(OTHER_CHANNEL) }),
  });

  const DiscardInput = builder.inputType('NotificationDiscardInput', {
    description: 'A notification to discard.',
    fields: (t) => ({ ...nameFields(t), note: t.string(OPTIONAL_NOTE) }),
  });

  const CloseInput = builder.inputType('NotificationCloseInput', {
    description: 'An UNKNOWN notification to close.',
    fields: (t) => ({
      ...nameFields(t),
      note: t.string({ description: 'What was found: one line of up to 1,000 characters.' }),
    }),
  });

  const ResendInput = builder.inputType('NotificationResendInput', {
    description: 'An UNKNOWN notification to copy.',
    fields: (t) => ({
      ...nameFields(t),
      channel: t.string(OTHER_CHANNEL),
      note: t.string(OPTIONAL_NOTE),
    }),
  });

  builder.mutationFields((t) => ({
    notificationRetry: t.field({
      type: platform.result('NotificationRetryResult', Notification, ERRORS),
      description:
        'Restores one PAUSED_CONFIGURATION or FAILED_RETRYABLE notification, with a new allowance. Audited.',
      args: platform.inputArg(RetryInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          interventions.retry(transaction, request.caller, input),
        ),
    }),
    notificationDiscard: t.field({
      type: platform.result('NotificationDiscardResult', Notification, ERRORS),
      description:
        'Makes one HELD, READY, RETRY_WAIT, PAUSED_CONFIGURATION or FAILED_RETRYABLE notification ' +
        'DISCARDED, for good. Audited.',
      args: platform.inputArg(DiscardInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          interventions.discard(transaction, request.caller, input),
        ),
    }),
    notificationClose: t.field({
      type: platform.result('NotificationCloseResult', Notification, ERRORS),
      description: 'Closes an UNKNOWN notification with a note, and sends nothing. Audited.',
      args: platform.inputArg(CloseInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          interventions.close(transaction, request.caller, input),
        ),
    }),
    notificationResend: t.field({
      type: platform.result('NotificationResendResult', Notification, ERRORS),
      description:
        'Closes an UNKNOWN notification, and returns a linked copy that it has queued. People may ' +
        'get the message twice. Audited.',
      args: platform.inputArg(ResendInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          interventions.resend(transaction, request.caller, input),
        ),
    }),
  }));
}
