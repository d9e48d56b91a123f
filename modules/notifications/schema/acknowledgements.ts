import { type SchemaKit, visibleTenants } from '../../../server/index.ts';
import type { Acknowledged } from '../acknowledging/acknowledgements.ts';
import type { PendingEscalation } from '../acknowledging/entities.ts';
import {
  acknowledgementsByReport,
  pendingStepsByReport,
  reportIdOf,
} from '../acknowledging/lookups.ts';
import type { Notifications } from '../service.ts';
import type { NotificationTypes } from './types.ts';

const REPORT_ID = 'Names its report, with all of its channels: the filter `reportId` lists them.';

function addNotificationFields(
  { builder }: SchemaKit<Notifications>,
  { Notification }: NotificationTypes,
): void {
  const Pending = builder.objectRef<PendingEscalation>('PendingEscalation').implement({
    description: 'A channel that will be told of a report, unless that is acknowledged first.',
    fields: (t) => ({
      channel: t.exposeString('channel', { description: "The channel's name." }),
      afterSeconds: t.exposeInt('afterSeconds', { description: 'The wait of its step.' }),
      dueAt: t.expose('dueAt', {
        type: 'DateTime',
        description: 'When it is told, at the earliest: a silence can put that off.',
      }),
    }),
  });

  const cost = { own: 20 };
  builder.objectFields(Notification, (t) => ({
    reportId: t.id({ description: REPORT_ID, resolve: reportIdOf }),
    acknowledgedAt: t.field({
      type: 'DateTime',
      nullable: true,
      description: 'When its report was acknowledged. Null if it has not been.',
      cost,
      resolve: async (one, _, request) =>
        (await request.load(acknowledgementsByReport, reportIdOf(one)))?.createdAt,
    }),
    acknowledgedBy: t.string({
      nullable: true,
      description: 'Who did so, as audit events name them. Null if nobody has.',
      cost,
      resolve: async (one, _, request) =>
        (await request.load(acknowledgementsByReport, reportIdOf(one)))?.author,
    }),
    acknowledgementNote: t.string({
      nullable: true,
      description: 'What they wrote. Null without a note.',
      cost,
      resolve: async (one, _, request) =>
        (await request.load(acknowledgementsByReport, reportIdOf(one)))?.note,
    }),
    escalatedAfterSeconds: t.exposeInt('escalatedAfterSeconds', {
      nullable: true,
      description: 'The wait of the escalation step that made it. Null if none did.',
    }),
    pendingEscalations: t.field({
      type: [Pending],
      description: 'The channels that are still to be told of its report, soonest first.',
      cost,
      resolve: (one, _, request) => request.load(pendingStepsByReport, reportIdOf(one)),
    }),
  }));
}

/** What can be read and followed of acknowledgements and escalations. */
export function addAcknowledgementSchema(
  kit: SchemaKit<Notifications>,
  types: NotificationTypes,
): void {
  const { builder, platform, service } = kit;
  addNotificationFields(kit, types);

  const Event = platform.feedEvent<Acknowledged>('NotificationAcknowledgement', {
    description: 'A report was acknowledged. No notification changes its state by that.',
    fields: (t) => ({
      reportId: t.id({ description: REPORT_ID, resolve: ({ data }) => data.reportId }),
      tenantId: t.id({
        description: 'Whose it is.',
        resolve: ({ tenantId }) => tenantId as string,
      }),
      acknowledgedBy: t.string({
        description: 'Who did it, as audit events name them.',
        resolve: ({ data }) => data.author,
      }),
    }),
  });

  builder.subscriptionField('notificationAcknowledged', (t) =>
    t.field({
      type: Event,
      description: 'Every acknowledgement of a report, on any instance, each once.',
      args: {
        tenantId: t.arg.id({
          required: false,
          description: 'Default: every tenant that the key may see.',
        }),
        ...platform.feedArgs,
      },
      access: { role: 'VIEWER', tenants: 'filtered' },
      subscribe: (_, { tenantId, after }, { caller, signal }) =>
        service.acknowledgements.events.subscribe({
          tenantIds: visibleTenants(caller, tenantId),
          after,
          signal,
        }),
      resolve: (event) => event,
    }),
  );
}
