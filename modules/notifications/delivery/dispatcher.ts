import {
  type Counter,
  type Stoppable,
  WorkerPool,
  type WorkSpan,
} from '../../../server/public/work.ts';
import type { Changes } from '../changes.ts';
import type { Destinations } from '../destinations.ts';
import type { Context } from '../settings.ts';
import type { Summaries } from '../summaries/summaries.ts';
import { Chooser, URGENT_PLACES } from './chooser.ts';
import { type Delivery, DueMessages } from './due-messages.ts';
import type { HealthRecorder } from './health-recorder.ts';
import type { Leases, Outcome } from './leases.ts';
import { survey } from './pacing-sql.ts';
import { waitingPauseAlerts } from './pause-alert.ts';
import { Results } from './results.ts';
import { send } from './send.ts';

const LOOK_AGAIN_MS = 500;

/** Finds what is due, sends it, and records the results. A slow channel holds up no other. */
export class Dispatcher {
  readonly #context: Context;
  readonly #leases: Leases;
  readonly #due: DueMessages;
  readonly #results: Results;
  readonly #sends: Counter<'kind' | 'outcome'>;
  /** Set while this instance delivers. */
  #pool: WorkerPool<Delivery> | undefined;

  constructor(
    context: Context,
    destinations: Destinations,
    leases: Leases,
    health: HealthRecorder,
    summaries: Summaries,
    changes: Changes,
  ) {
    this.#context = context;
    this.#leases = leases;
    const chooser = new Chooser(context.settings, leases, summaries);
    this.#due = new DueMessages(context, destinations, leases, chooser, (channel) =>
      this.wake(channel),
    );
    this.#results = new Results(context, {
      leases,
      health,
      due: this.#due,
      placesHeld: (channel) =>
        this.#pool?.running.filter(({ sent }) => sent.channel === channel).length ?? 0,
    });
    this.#sends = context.metrics.counter('notifications_sends_total', 'Attempts to send.', [
      'kind',
      'outcome',
    ]);
    // Whatever makes work, or takes a lease, on any instance, is an event.
    changes.watch(() => this.#pool?.wake());
    context.clock.afterStep(() => this.#pool?.wake());
  }

  start(): Stoppable {
    const { settings } = this.#context;
    this.#pool = new WorkerPool<Delivery>(this.#context, {
      name: 'sending notifications',
      concurrency: () => settings.maxInFlight + URGENT_PLACES,
      pollMs: () => settings.pollSeconds * 1000,
      // Leases still expire, and the alert about the pause must leave. `take` holds back the rest.
      runsWhilePaused: true,
      dueKeys: () => this.#dueChannels(),
      take: (limit, channel) => this.#due.take(limit, channel),
      run: (delivery, signal) => this.#run(delivery, signal),
    });
    return this.#pool;
  }

  wake(channel: string): void {
    this.#pool?.wakeKey(channel);
  }

  /** Also expires leases, in a pause too: an operator then sees what was under way at the backup. */
  async *#dueChannels(): AsyncIterable<string> {
    const { database, clock, outbound } = this.#context;
    const alerts = await waitingPauseAlerts(this.#context);
    const times = await survey(database.fork());
    if (times.some(({ inMs }) => inMs <= 0)) await clock.catchUp();
    for (const { channel, inMs } of times) {
      if (channel !== null && outbound.isPaused && !alerts.has(channel)) continue;
      // What is due may be locked, or its channel full, so it is looked at again.
      this.#pool?.wake(inMs > 0 ? inMs : LOOK_AGAIN_MS);
      if (inMs > 0) continue;
      if (channel !== null) yield channel;
      else await database.transaction((transaction) => this.#leases.expire(transaction));
    }
  }

  /** Keeps its place in the pool for as long as each result's commit starts another message. */
  async #run(first: Delivery, signal: AbortSignal): Promise<void> {
    let next: Delivery | null = first;
    while (next) next = await this.#trace(next, signal);
  }

  #trace(delivery: Delivery, signal: AbortSignal): Promise<Delivery | null> {
    const { id, attemptCount, traceparent: cause } = delivery.sent;
    const attributes = { 'ballast.notification.id': id, 'ballast.attempt': attemptCount };
    return this.#context.tracer.run('deliver notification', { cause, attributes }, (span) =>
      this.#results.record(delivery, this.#send(delivery, span), signal),
    );
  }

  async #send(delivery: Delivery, span?: WorkSpan): Promise<Outcome> {
    const { destination, sent } = delivery;
    const outcome = await send(this.#context, destination, sent, delivery);
    this.#sends.inc({ kind: destination.kind.mark, outcome: outcome.outcome });
    span?.set({ 'ballast.outcome': outcome.outcome });
    if (outcome.problem) span?.fail(outcome.outcome);
    return outcome;
  }
}
