import type { StrategyRegistry, Transaction } from '../../server/index.ts';
import { Acknowledgements } from './acknowledging/acknowledgements.ts';
import { Escalator } from './acknowledging/escalator.ts';
import { type AlertDelivery, readAlertDelivery } from './alert-delivery.ts';
import { AlertQueue } from './alerts.ts';
import { BulkInterventions } from './bulk.ts';
import type { Changes } from './changes.ts';
import { Channels } from './channels.ts';
import { Dispatcher } from './delivery/dispatcher.ts';
import { HealthRecorder } from './delivery/health-recorder.ts';
import { Leases } from './delivery/leases.ts';
import { Destinations } from './destinations.ts';
import { Doubts } from './doubts.ts';
import { Examiner } from './examine.ts';
import { Interventions } from './interventions.ts';
import type { AnyKind } from './kinds/kind.ts';
import { Outbox } from './outbox.ts';
import type { FailureReport, TeamMessage } from './report-input.ts';
import { type FailureReported, type MessageSent, Reports } from './reports.ts';
import { Retirement } from './retirement.ts';
import { Router } from './routing/router.ts';
import type { Context, Settings } from './settings.ts';
import { Silences } from './silences/silences.ts';
import { Summaries } from './summaries/summaries.ts';
import { trackTimes } from './times.ts';
import { UndeliveredAlerts } from './undelivered.ts';
import { Wording } from './wording.ts';

export class Notifications {
  readonly kinds: StrategyRegistry<AnyKind>;
  readonly settings: Settings;
  readonly wording: Wording;
  readonly changes: Changes;
  readonly destinations: Destinations;
  readonly summaries: Summaries;
  readonly dispatcher: Dispatcher;
  readonly outbox: Outbox;
  readonly router: Router;
  readonly reports: Reports;
  readonly alerts: AlertQueue;
  readonly undelivered: UndeliveredAlerts;
  readonly channels: Channels;
  readonly interventions: Interventions;
  readonly bulk: BulkInterventions;
  readonly retirement: Retirement;
  readonly readAlertDelivery: () => Promise<AlertDelivery>;
  readonly silences: Silences;
  readonly acknowledgements: Acknowledgements;
  readonly escalator: Escalator;
  readonly examiner: Examiner;

  constructor(context: Context) {
    const { settings } = context;
    this.settings = settings;
    this.wording = new Wording(context);
    trackTimes(context.clock);
    this.changes = context.events.topic('notifications.state', { batched: true });
    this.destinations = new Destinations(context);
    this.kinds = this.destinations.kinds;
    this.outbox = new Outbox(this.changes, (channel) => this.dispatcher.wake(channel));
    this.router = new Router(settings, this.destinations);
    this.alerts = new AlertQueue(settings, this.wording, this.router, this.outbox);
    this.undelivered = new UndeliveredAlerts(context, this.alerts);
    const health = new HealthRecorder(context, this.alerts);
    const leases = new Leases(context, this.changes, health);
    this.summaries = new Summaries(this.wording);
    this.dispatcher = new Dispatcher(
      context,
      this.destinations,
      leases,
      health,
      this.summaries,
      this.changes,
    );
    this.reports = new Reports(context, this.wording, this.router, this.outbox);
    this.channels = new Channels(this.wording, this.destinations, leases, this.outbox);
    const doubts = new Doubts(this.outbox, this.changes);
    this.interventions = new Interventions(settings, this.outbox, doubts);
    this.bulk = new BulkInterventions(settings, this.outbox, doubts);
    this.retirement = new Retirement(context);
    this.readAlertDelivery = () => readAlertDelivery(context, this.alerts, this.destinations);
    this.examiner = new Examiner(context, this.destinations, this.readAlertDelivery);
    this.silences = new Silences(context, leases, this.changes);
    this.acknowledgements = new Acknowledgements(context);
    this.escalator = new Escalator(context, this.outbox, this.changes);
  }

  /**
   * Queues notifications of a FINAL_TECHNICAL_FAILURE, if the transaction commits. Without one it
   * commits by itself. Throws `ValidationError`, and `NotFoundError` for an unknown channel.
   */
  report(input: FailureReport, transaction?: Transaction): Promise<FailureReported> {
    return this.reports.report(input, { isLimited: false, transaction });
  }

  /** Queues a team's own message, once for each tenant and `messageId`. Otherwise like `report`. */
  send(input: TeamMessage, transaction?: Transaction): Promise<MessageSent> {
    return this.reports.send(input, { isLimited: false, transaction });
  }
}
