import { audit, type Caller, type EntityManager, type Transaction } from '../../server/index.ts';
import type { BatchLoader } from '../../server/public/database.ts';
import type {
  ForwarderNotice,
  ForwarderStatus,
  Forwarders,
  PublicEvent,
} from '../../server/public/work.ts';
import { troubleOf } from './alerts.ts';
import { Endpoints } from './endpoints.ts';
import { Endpoint } from './entities.ts';
import { Interventions } from './interventions.ts';
import { Sender } from './sender.ts';
import type { Context } from './settings.ts';
import { Targets } from './targets.ts';

export const STATES = {
  ACTIVE: 'It gets events as they come.',
  FAILING: 'Its last request failed, and is tried again. Later events wait.',
  PAUSED: 'An operator paused it, or its receiver answered 410. Its events are kept.',
  HELD: 'All outside calls are paused, after a restore or a failover. Its events are kept.',
};

export class Webhooks {
  readonly context: Context;
  readonly targets: Targets;
  readonly sender: Sender;
  readonly forwarders: Forwarders;
  readonly endpoints: Endpoints;
  readonly interventions: Interventions;

  constructor(context: Context) {
    const { events, settings, metrics } = context;
    this.context = context;
    this.targets = new Targets(context);
    this.sender = new Sender(context, this.targets);
    this.forwarders = events.forwarders('webhooks.endpoint', {
      limits: settings,
      open: (name) => this.sender.open(name),
      onNotice: (notice, status, transaction) => this.#alert(notice, status, transaction),
    });
    this.endpoints = new Endpoints(context, this.targets, this.forwarders);
    this.interventions = new Interventions(this.forwarders);
    const gauge = (name: string, help: string, read: (status: ForwarderStatus) => number): void =>
      metrics.gaugeBy(name, help, 'endpoint', () =>
        this.forwarders.polled.map((status) => [status.name, read(status)]),
      );
    gauge(
      'webhook_lag_seconds',
      'The age of the oldest event that an endpoint has not taken.',
      ({ lagSeconds }) => lagSeconds,
    );
    gauge(
      'webhook_failures',
      'How often in a row an endpoint has failed.',
      ({ failureCount }) => failureCount,
    );
    gauge('webhook_paused', '1 while an endpoint is paused.', ({ pausedAt }) => (pausedAt ? 1 : 0));
    gauge(
      'webhook_missed_events',
      '1 from when an endpoint has lost events until an operator acknowledges that.',
      ({ missedUntil }) => (missedUntil ? 1 : 0),
    );
  }

  /** By name. An endpoint that was deleted a moment ago has none. */
  readonly statuses: BatchLoader<ForwarderStatus | undefined> = async (em, names) => {
    const statuses = await this.forwarders.statuses(em, names);
    return new Map(statuses.map((status) => [status.name, status]));
  };

  stateOf(status: ForwarderStatus | undefined): keyof typeof STATES {
    if (status?.pausedAt) return 'PAUSED';
    if (this.context.outbound.isPaused) return 'HELD';
    return status?.failureCount ? 'FAILING' : 'ACTIVE';
  }

  /** The oldest event that it has not taken, without its data if the caller may not read that. */
  async nextEvent(em: EntityManager, caller: Caller, name: string): Promise<PublicEvent | null> {
    const event = await this.forwarders.next(em, name);
    if (!event) return null;
    const mayRead = this.context.events.public
      .topicsFor(caller)
      .some((one) => one.name === event.type);
    return mayRead ? event : { ...event, data: null };
  }

  async #alert(
    notice: ForwarderNotice,
    status: ForwarderStatus,
    transaction: Transaction,
  ): Promise<void> {
    const { name, problem } = status;
    const message = troubleOf(notice, status, this.context.settings.keepSeconds);
    await this.context.alert(`webhooks.${notice}.${name}`, message, transaction);
    if (notice !== 'paused') return;
    const { id } = await transaction.em.findOneOrFail(Endpoint, { name });
    const change = { before: { name }, after: { name, paused: true, problem } };
    const action = 'webhookEndpointPause';
    await audit(transaction, { actor: 'ballast' }, { action, target: id, ...change });
  }
}
