import type { SchemaKit } from '../../../server/index.ts';
import type { ChannelSource, Escalation, Route } from '../routing/plan.ts';
import {
  type Condition,
  type Preview,
  type PreviewedDelivery,
  previewReport,
  type UnmatchedRoute,
} from '../routing/preview.ts';
import type { Notifications } from '../service.ts';
import type { NotificationTypes } from './types.ts';

const SOURCES: Record<ChannelSource, string> = {
  NAMED: 'The report names it, and so takes no route.',
  ROUTE: 'A matching route names it.',
  ALERT_CHANNEL: 'It is `notifications.routing.alert_channel`.',
  DEFAULT: "It is the default: no route matches, or none of an alert's channels works.",
};

const CONDITIONS = {
  TENANT: "The report's tenant is not among its `tenantIds`. `_platform` must be named there.",
  SEVERITY: "The report's severity is not among its `severities`.",
  REASON: "The report's reason is not among its `reasons`.",
  ORIGIN: "The report's origin is not among its `origins`.",
  ENABLED: 'It is switched off.',
};

const CONDITION_NAMES: Record<Condition, keyof typeof CONDITIONS> = {
  tenantIds: 'TENANT',
  severities: 'SEVERITY',
  reasons: 'REASON',
  origins: 'ORIGIN',
  enabled: 'ENABLED',
};

export function addRoutePreviewSchema(
  { builder, platform, service }: SchemaKit<Notifications>,
  types: NotificationTypes,
): void {
  const Source = platform.enumOf('ChannelSource', 'Why a channel gets a report.', SOURCES);
  const ConditionType = platform.enumOf('RouteCondition', 'What a route fails on.', CONDITIONS);

  const Matched = builder.objectRef<Route>('MatchedRoute').implement({
    description: 'A route that matches the sample.',
    fields: (t) => ({
      id: t.exposeID('id', { description: "The route's id." }),
      name: t.exposeString('name', { description: "The route's name." }),
    }),
  });

  const Unmatched = builder.objectRef<UnmatchedRoute>('UnmatchedRoute').implement({
    description: 'A route that does not match the sample.',
    fields: (t) => ({
      routeId: t.exposeID('id', { description: "The route's id." }),
      name: t.exposeString('name', { description: "The route's name." }),
      unmetConditions: t.field({
        type: [ConditionType],
        description: 'Each condition that stands in the way.',
        resolve: ({ unmet }) => unmet.map((condition) => CONDITION_NAMES[condition]),
      }),
    }),
  });

  const Delivery = builder.objectRef<PreviewedDelivery>('PreviewedDelivery').implement({
    description: 'A notification that the sample would become.',
    fields: (t) => ({
      channel: t.exposeString('channel', { description: 'The name of its channel.' }),
      source: t.expose('source', { type: Source, description: 'Why that channel gets it.' }),
      routes: t.expose('routes', {
        type: [Matched],
        description: 'The matching routes that name the channel.',
      }),
      gatherSeconds: t.int({
        nullable: true,
        description: 'How long it would wait for others. Null if it would not.',
        resolve: ({ gather }) => gather?.seconds,
      }),
      silenceId: t.id({
        nullable: true,
        description: 'The silence that would hold it back. Null if none would.',
        resolve: ({ hold }) => hold?.silenceId,
      }),
      heldUntil: t.field({
        type: 'DateTime',
        nullable: true,
        description: 'When that silence would let it go. Null if none would hold it.',
        resolve: ({ hold }) => hold?.heldUntil,
      }),
      problem: t.exposeString('problem', {
        nullable: true,
        description: 'Why it would be paused unsent. Null if it would not.',
      }),
    }),
  });

  const Step = builder.objectRef<Escalation>('PreviewedEscalation').implement({
    description: 'A further channel that would be told, if nobody acknowledged the sample.',
    fields: (t) => ({
      channel: t.exposeString('channel', { description: 'Its name.' }),
      afterSeconds: t.exposeInt('afterSeconds', { description: 'Counted from the report.' }),
      routes: t.expose('routes', {
        type: [Matched],
        description: 'The matching routes that have this step.',
      }),
    }),
  });

  const PreviewType = builder.objectRef<Preview>('NotificationRoutePreview').implement({
    description: 'Where a sample report would go, and why.',
    fields: (t) => ({
      deliveries: t.expose('deliveries', {
        type: [Delivery],
        description: 'One for each channel.',
      }),
      escalation: t.expose('escalation', { type: [Step], description: 'Earliest first.' }),
      unmatchedRoutes: t.expose('unmatchedRoutes', {
        type: [Unmatched],
        description:
          'By name, as far as the key may see them. Empty if the sample names a channel.',
        cost: { own: 5000 },
      }),
    }),
  });

  builder.queryField('notificationRoutePreview', (t) =>
    t.field({
      type: PreviewType,
      description: 'Where a report like this would go now, and why. Nothing is sent.',
      args: {
        tenantId: t.arg.id({ description: "Its tenant: `_platform` for one of Ballast's alerts." }),
        severity: t.arg({
          type: types.Severity,
          required: false,
          description: 'Default: WARNING.',
        }),
        reason: t.arg({ type: types.Reason, required: false, description: "A failure's reason." }),
        origin: t.arg({
          type: types.Origin,
          required: false,
          description: 'Default: FAILURE, or ALERT for `_platform`.',
        }),
        channel: t.arg.string({ required: false, description: 'The channel that it names.' }),
      },
      access: { role: 'VIEWER', tenants: ({ tenantId }) => tenantId },
      cost: { own: 5000 },
      resolve: (_, sample, { em, caller }) => previewReport(service, em, caller, sample),
    }),
  );
}
