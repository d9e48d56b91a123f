import { NotFoundError, type SchemaKit, ValidationError } from '../../../server/index.ts';
import type { BulkAction, BulkKind } from '../entities.ts';
import { listBulkActions } from '../lookups.ts';
import type { Notifications } from '../service.ts';
import { addBulkResult, BULK_ID, DRY_RUN } from './bulk-results.ts';
import { OPTIONAL_NOTE, OTHER_CHANNEL } from './interventions.ts';
import type { NotificationTypes } from './types.ts';

const KINDS: Record<BulkKind, string> = {
  RETRY: 'A `notificationBulkRetry`.',
  DISCARD: 'A `notificationBulkDiscard`.',
  CLOSE: 'A `notificationBulkClose`.',
  RESEND: 'A `notificationBulkResend`.',
  ACKNOWLEDGE: 'A `notificationBulkAcknowledge` or `notificationSummaryAcknowledge`.',
};

function addBulkActions(
  { builder, platform }: SchemaKit<Notifications>,
  { Notification }: NotificationTypes,
): void {
  const Kind = platform.enumOf('NotificationBulkKind', 'What was done in bulk.', KINDS);
  const Action = builder.objectRef<BulkAction>('NotificationBulkAction').implement({
    description: 'A bulk action that took a notification.',
    fields: (t) => ({
      bulkId: t.exposeID('bulkId', { description: BULK_ID }),
      kind: t.expose('kind', { type: Kind, description: 'What it did.' }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was done.' }),
    }),
  });
  const Connection = platform.connection(Action);
  builder.objectField(Notification, 'bulkActions', (t) =>
    t.field({
      type: Connection,
      description: 'The bulk actions that took it, newest first.',
      args: platform.timePageArgs('LATEST_FIRST'),
      cost: { own: 500 },
      resolve: ({ id }, page, { em }) => listBulkActions(em, id, page),
    }),
  );
}

export function addBulkSchema(kit: SchemaKit<Notifications>, types: NotificationTypes): void {
  const { builder, platform, service } = kit;
  const { Count, Filter } = types;
  addBulkActions(kit, types);

  const RetryInput = builder.inputType('NotificationBulkRetryInput', {
    description: 'Notifications to retry.',
    fields: (t) => ({
      filter: t.field({ type: Filter, description: 'Which, of those that can be retried.' }),
      channel: t.string(OTHER_CHANNEL),
      dryRun: t.boolean(DRY_RUN),
    }),
  });

  const DiscardInput = builder.inputType('NotificationBulkDiscardInput', {
    description: 'Notifications to discard.',
    fields: (t) => ({
      filter: t.field({ type: Filter, description: 'Which, of those that can be discarded.' }),
      note: t.string(OPTIONAL_NOTE),
      dryRun: t.boolean(DRY_RUN),
    }),
  });

  const inDoubt = { type: Filter, description: 'Which, of those that are UNKNOWN.' };
  const CloseInput = builder.inputType('NotificationBulkCloseInput', {
    description: 'UNKNOWN notifications to close.',
    fields: (t) => ({
      filter: t.field(inDoubt),
      note: t.string({
        required: false,
        description:
          'What was found: one line of up to 1,000 characters. Only a dry run needs none.',
      }),
      dryRun: t.boolean(DRY_RUN),
    }),
  });

  const ResendInput = builder.inputType('NotificationBulkResendInput', {
    description: 'UNKNOWN notifications to copy.',
    fields: (t) => ({
      filter: t.field(inDoubt),
      channel: t.string(OTHER_CHANNEL),
      note: t.string(OPTIONAL_NOTE),
      dryRun: t.boolean(DRY_RUN),
    }),
  });

  const resultType = (name: string, action: string) => {
    const Result = addBulkResult(kit, name, action);
    builder.objectField(Result, 'previousStates', (t) =>
      t.field({
        type: [Count],
        description: 'The states from which it takes them.',
        resolve: ({ chosen }) =>
          [...Map.groupBy(chosen, ({ state }) => state)].map(([state, { length }]) => ({
            state,
            count: length,
          })),
      }),
    );
    return Result;
  };

  const Retried = resultType('NotificationsRetried', 'retry');
  const Discarded = resultType('NotificationsDiscarded', 'discard');
  const Closed = resultType('NotificationsClosed', 'close');
  const Resent = resultType('NotificationsResent', 'resend');
  const access = { role: 'OPERATOR', tenants: 'filtered' } as const;
  const cost = { own: 50_000 };

  builder.mutationFields((t) => ({
    notificationBulkRetry: t.field({
      type: platform.result('NotificationBulkRetryResult', Retried, [
        ValidationError,
        NotFoundError,
      ]),
      description: 'Does what `notificationRetry` does, for all that match a filter. Audited.',
      args: platform.inputArg(RetryInput),
      access,
      cost,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          service.bulk.retry(transaction, request.caller, input),
        ),
    }),
    notificationBulkDiscard: t.field({
      type: platform.result('NotificationBulkDiscardResult', Discarded, [ValidationError]),
      description: 'Does what `notificationDiscard` does, for all that match a filter. Audited.',
      args: platform.inputArg(DiscardInput),
      access,
      cost,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          service.bulk.discard(transaction, request.caller, input),
        ),
    }),
    notificationBulkClose: t.field({
      type: platform.result('NotificationBulkCloseResult', Closed, [ValidationError]),
      description: 'Does what `notificationClose` does, for all that match a filter. Audited.',
      args: platform.inputArg(CloseInput),
      access,
      cost,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          service.bulk.close(transaction, request.caller, input),
        ),
    }),
    notificationBulkResend: t.field({
      type: platform.result('NotificationBulkResendResult', Resent, [
        ValidationError,
        NotFoundError,
      ]),
      description:
        'Does what `notificationResend` does, for all that match a filter. People may get the ' +
        "messages twice. With a dry run's `to` in the filter, a repeat copies no copy. Audited.",
      args: platform.inputArg(ResendInput),
      access,
      cost,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          service.bulk.resend(transaction, request.caller, input),
        ),
    }),
  }));
}
