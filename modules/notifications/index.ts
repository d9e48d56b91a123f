import { migrations } from '../../migrations/notifications/index.ts';
import { defineModule } from '../../server/index.ts';
import { stopAll } from '../../server/public/work.ts';
import { Acknowledgement, PendingEscalation } from './acknowledging/entities.ts';
import { BulkAction, Channel, Notification, NotificationAttempt, QueuedAlert } from './entities.ts';
import { notificationExportRoute, notificationsCommand } from './export.ts';
import { expose } from './exposed.ts';
import { publicEvents } from './public-events.ts';
import { NotificationRoute } from './routing/entities.ts';
import { addAcknowledgementSchema } from './schema/acknowledgements.ts';
import { addAcknowledgingSchema } from './schema/acknowledging.ts';
import { addBulkSchema } from './schema/bulk.ts';
import { addChannelSchema } from './schema/channels.ts';
import { addInterventionSchema } from './schema/interventions.ts';
import { addNotificationSchema } from './schema/notifications.ts';
import { addReportSchema } from './schema/reports.ts';
import { addRoutePreviewSchema } from './schema/route-preview.ts';
import { addRouteSchema } from './schema/routes.ts';
import { addSilenceSchema } from './schema/silences.ts';
import { addSummarySchema } from './schema/summaries.ts';
import { addTenantSchema } from './schema/tenants.ts';
import { addNotificationTypes } from './schema/types.ts';
import { channelsSection } from './sections/channels.ts';
import { routesSection } from './sections/routes.ts';
import { Notifications } from './service.ts';
import { checkSettings, settings, variables } from './settings.ts';
import { Silence } from './silences/entities.ts';
import { timeline } from './timeline.ts';

export type { Notifications } from './exposed.ts';
export type { ChannelKind, Message, SessionKind, SessionVerdict, Target } from './kinds/kind.ts';
export type { FailureReport, TeamMessage } from './report-input.ts';
export type { FailureReported, MessageSent } from './reports.ts';
export type { Verdict } from './states.ts';

/** The module that delivers failure reports and alerts to chat bots and webhooks. */
export const notifications = defineModule({
  name: 'notifications',
  pages: import.meta.resolve('#console/notifications'),
  entities: [
    Channel,
    Notification,
    NotificationAttempt,
    BulkAction,
    QueuedAlert,
    NotificationRoute,
    Silence,
    Acknowledgement,
    PendingEscalation,
  ],
  migrations,
  settings,
  checkSettings,
  variables,
  create: (context) => new Notifications(context),
  expose,
  schema(kit) {
    const types = addNotificationTypes(kit);
    addNotificationSchema(kit, types);
    addReportSchema(kit, types);
    addInterventionSchema(kit, types);
    addBulkSchema(kit, types);
    addSummarySchema(kit, types);
    addAcknowledgementSchema(kit, types);
    addAcknowledgingSchema(kit, types);
    addSilenceSchema(kit, types);
    addRouteSchema(kit, types);
    addRoutePreviewSchema(kit, types);
    addTenantSchema(kit);
    return { Notification: types.Notification, ...addChannelSchema(kit, types) };
  },
  routes: () => [notificationExportRoute()],
  configuration: (service) => [channelsSection(service), routesSection()],
  commands: () => [notificationsCommand()],
  work(service) {
    const works = [
      service.dispatcher.start(),
      service.escalator.start(),
      service.undelivered.start(),
      service.silences.releaser.start(),
    ];
    return { stop: () => stopAll(works) };
  },
  timeline: () => timeline,
  examine: (service, examination) => service.examiner.examine(examination),
  onAlert: (service, alert, transaction) => service.alerts.queue(transaction, alert),
  stop: (service) => service.reports.drain(),
  publicEvents,
});
