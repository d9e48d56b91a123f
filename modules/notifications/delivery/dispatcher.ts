import { GroupCommit } from '../../../server/index.ts';
import { retryWrite } from '../../../server/public/database.ts';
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
import type { Leases, SendResult } from './leases.ts';
import { alertMissed } from './missed-alert.ts';
import { survey } from './pacing-sql.ts';
import { waitingPauseAlerts } from './pause-alert.ts';
import { send } from './send.ts';

const LOOK_AGAIN_MS = 500;

/** Finds what is due, sends it, and records the results. A slow channel holds up no other. */
export class Dispatcher {
  readonly #context: Context;
  readonly #leases: Leases;
  readonly #due: DueMessages;
  readonly #results: GroupCommit<SendResult, null>;
  readonly #sends: Counter<'kind' | 'outcome'>;
  /** Set while this instance delivers. */
  #pool: WorkerPool<Delivery> | undefined;

  constructor(
    context: Context,
    destinations: Destinations,
    leases: Leases,
    summaries: Summaries,
    changes: Changes,
  ) {
    this.#context = context;
    this.#leases = leases;
    const chooser = new Chooser(context.settings, leases, summaries);
    this.#due = new DueMessages(context, destinations, leases, chooser, (channel) =>
      this.wake(channel),
    );
    this.#results = new GroupCommit(context.database, {
      apply: (transaction, results) =>
        leases.finish(transaction, results).then(() => results.map(() => null)),
      // One batch at a time for a channel: the next is then larger, and commits are fewer.
      rowsOf: ({ sent }) => [sent.channel],
      // The pool bounds it.
      maxQueuedSize: () => Infinity,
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
      run: (delivery, signal) => this.#trace(delivery, signal),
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

  #trace(delivery: Delivery, signal: AbortSignal): Promise<void> {
    const { id, attemptCount, traceparent: cause } = delivery.sent;
    const attributes = { 'ballast.notification.id': id, 'ballast.attempt': attemptCount };
    return this.#context.tracer.run('deliver notification', { cause, attributes }, (span) =>
      this.#deliver(delivery, signal, span),
    );
  }

  async #deliver(delivery: Delivery, signal: AbortSignal, span?: WorkSpan): Promise<void> {
    const { destination, sent, mayLeave: isInTime } = delivery;
    const { channel, kind, intervalMs } = destination;
    const outcome = await send(this.#context, destination, sent, delivery);
    this.#sends.inc({ kind: kind.mark, outcome: outcome.outcome });
    span?.set({ 'ballast.outcome': outcome.outcome });
    if (outcome.problem) span?.fail(outcome.outcome);
    const result = { sent, outcome, channel, intervalMs, isInTime, endedAt: performance.now() };
    // An answer is worth keeping even after its lease, so this sits out an absent database.
    await retryWrite(() => this.#results.submit(result), {
      pausesMs: [LOOK_AGAIN_MS],
      retries: Infinity,
      signal,
    }).catch((err: unknown) => {
      const facts = { err, id: sent.id, outcome: outcome.outcome };
      this.#context.log.error(facts, 'the result of a send was not recorded');
    });
    if (outcome.missed) await alertMissed(this.#context, sent, outcome.missed);
  }
}
