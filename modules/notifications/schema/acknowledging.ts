import { NotFoundError, type SchemaKit, ValidationError } from '../../../server/index.ts';
import { reportIdOf } from '../acknowledging/lookups.ts';
import type { Notifications } from '../service.ts';
import { addBulkResult, DRY_RUN } from './bulk-results.ts';
import type { NotificationTypes } from './types.ts';

const NOTE = {
  required: false,
  description: 'For others who look: one line of up to 1,000 characters.',
} as const;

export function addAcknowledgingSchema(
  kit: SchemaKit<Notifications>,
  { Notification, Filter }: NotificationTypes,
): void {
  const { builder, platform, service } = kit;
  const { acknowledgements } = service;

  const OneInput = builder.inputType('NotificationAcknowledgeInput', {
    description: 'Any one notification of the report to acknowledge.',
    fields: (t) => ({
      tenantId: t.id({ description: "The notification's tenant." }),
      id: t.id({ description: "The notification's id." }),
      note: t.string(NOTE),
    }),
  });

  const SummaryInput = builder.inputType('NotificationSummaryAcknowledgeInput', {
    description: 'A summary to acknowledge.',
    fields: (t) => ({ id: t.id({ description: "The summary's id." }), note: t.string(NOTE) }),
  });

  const BulkInput = builder.inputType('NotificationBulkAcknowledgeInput', {
    description: 'Notifications to acknowledge.',
    fields: (t) => ({
      filter: t.field({ type: Filter, description: 'Which, of those that nobody has yet.' }),
      note: t.string(NOTE),
      dryRun: t.boolean(DRY_RUN),
    }),
  });

  const Acknowledged = addBulkResult(kit, 'NotificationsAcknowledged', 'acknowledgement');
  builder.objectField(Acknowledged, 'reportCount', (t) =>
    t.int({
      description: 'How many reports those are of. Each is acknowledged on all its channels.',
      resolve: ({ chosen }) => new Set(chosen.map(reportIdOf)).size,
    }),
  );
  const errors = [ValidationError, NotFoundError];
  const filtered = { role: 'OPERATOR', tenants: 'filtered' } as const;

  builder.mutationFields((t) => ({
    notificationAcknowledge: t.field({
      type: platform.result('NotificationAcknowledgeResult', Notification, errors),
      description:
        'Acknowledges a report, on all its channels, and so ends its escalation. What is queued is ' +
        'still sent. A repeat changes nothing, and keeps the first author. Audited.',
      args: platform.inputArg(OneInput),
      access: { role: 'OPERATOR', tenants: ({ input }) => input.tenantId },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          acknowledgements.acknowledge(transaction, request.caller, input),
        ),
    }),
    notificationSummaryAcknowledge: t.field({
      type: platform.result('NotificationSummaryAcknowledgeResult', Acknowledged, errors),
      description:
        'Does what `notificationAcknowledge` does, for all in a summary. A key that is limited to ' +
        'tenants takes only its own part. Audited.',
      args: platform.inputArg(SummaryInput),
      access: filtered,
      cost: { own: 10_000 },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          acknowledgements.acknowledgeSummary(transaction, request.caller, input),
        ),
    }),
    notificationBulkAcknowledge: t.field({
      type: platform.result('NotificationBulkAcknowledgeResult', Acknowledged, [ValidationError]),
      description:
        'Does what `notificationAcknowledge` does, for all that match a filter. Audited.',
      args: platform.inputArg(BulkInput),
      access: filtered,
      cost: { own: 50_000 },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          acknowledgements.acknowledgeAll(transaction, request.caller, input),
        ),
    }),
  }));
}
