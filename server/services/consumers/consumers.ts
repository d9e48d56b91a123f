import { StartupError } from '../../core/errors/startup-error.ts';
import { type Stoppable, startLoop, stopAll } from '../../core/loop.ts';
import type { Metrics } from '../../core/metrics.ts';
import type { StoreClock } from '../../database/clock.ts';
import { parseCursor } from '../events/cursor.ts';
import type { ReadableTopic } from '../events/events.ts';
import type { ForwarderOptions } from './forwarding/forwarder.ts';
import { ForwarderGroup, type ForwarderParts } from './forwarding/forwarders.ts';
import * as sql from './positions-sql.ts';
import { type Consumer, Runner, type RunnerParts } from './runner.ts';

// The feed wakes a consumer. The poll finds what a dead instance left, and other topics' events.
const POLL_MS = 5000;
const WAITS = [
  'retry_at',
  'lease_ends_at',
  'failing_since',
  'failing_alerted_at',
  'behind_alerted_at',
  'missed_alerted_at',
];

interface Declared {
  name: string;
  topic: string;
  consumer: Consumer<unknown>;
}

interface Parts extends RunnerParts, ForwarderParts {
  clock: StoreClock;
  metrics: Metrics;
}

/** The durable consumers of this instance's modules. */
export class Consumers {
  readonly #parts: Parts;
  readonly #declared = new Map<string, Declared>();
  readonly #runners = new Map<string, Runner>();
  readonly #groups = new Map<string, ForwarderGroup>();
  #opened: { epoch: string; at: Date } | undefined;
  #statuses: sql.Status[] = [];

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.clock.track({ table: 'platform_event_consumer', waits: WAITS });
    const gauge = (name: string, help: string, read: (status: sql.Status) => number): void =>
      parts.metrics.gaugeBy(name, help, 'consumer', () =>
        this.#statuses.map((status) => [status.name, read(status)]),
      );
    gauge(
      'event_consumer_lag_seconds',
      'The age of the oldest event that a consumer has not handled.',
      ({ lagSeconds }) => lagSeconds,
    );
    gauge(
      'event_consumer_failures',
      'How often a consumer has failed on its next event.',
      ({ failureCount }) => failureCount,
    );
  }

  declare<Data>(module: string, topic: ReadableTopic<Data>, consumer: Consumer<Data>): void {
    const { name } = consumer;
    this.#assertNew(module, name);
    this.#declared.set(name, { name, topic: topic.name, consumer });
    topic.watch(() => this.wake(name));
  }

  declareForwarders(module: string, name: string, options: ForwarderOptions): ForwarderGroup {
    this.#assertNew(module, name);
    const group = new ForwarderGroup(this.#parts, name, options);
    this.#groups.set(name, group);
    return group;
  }

  /** Whether a module that is on has a consumer, or a group of forwarders, of this name. */
  isDeclared(name: string): boolean {
    return this.#declared.has(name) || this.#groups.has(name);
  }

  wake(name: string): void {
    this.#runners.get(name)?.loop.wake();
  }

  /** Gives new consumers their position. Every instance does so, before its modules can write. */
  async open(): Promise<void> {
    const { database, events, clock } = this.#parts;
    const at = new Date(clock.now());
    // This also numbers the events that are committed, which a new consumer then starts behind.
    const epoch = this.#declared.size > 0 ? parseCursor(await events.currentCursor()).epoch : '';
    this.#opened = { epoch, at };
    for (const declared of this.#declared.values()) {
      const stored = await sql.register(database.fork(), declared);
      if (stored === declared.topic) continue;
      throw new StartupError(
        `The consumer ${declared.name} has a position in ${stored}: give it a new name to consume ${declared.topic}.`,
      );
    }
  }

  work(): Stoppable {
    const works = [this.#runDeclared(), ...[...this.#groups.values()].map((group) => group.work())];
    return { stop: () => stopAll(works) };
  }

  #assertNew(module: string, name: string): void {
    if (this.#opened) throw new Error(`Declare the consumer ${name} in create().`);
    if (!name.startsWith(`${module}.`)) {
      throw new StartupError(`Rename the consumer "${name}", so that it begins with "${module}.".`);
    }
    if (this.isDeclared(name)) {
      throw new StartupError(`${module} declares the consumer ${name} twice: rename one of them.`);
    }
  }

  #runDeclared(): Stoppable {
    if (this.#declared.size === 0) return { stop: async () => {} };
    for (const { name, consumer } of this.#declared.values()) {
      this.#runners.set(name, new Runner(consumer, this.#parts));
    }
    const poll = startLoop('polling for consumers', POLL_MS, this.#parts.log, () => this.#poll());
    poll.wake();
    return { stop: () => stopAll([poll, ...[...this.#runners.values()].map(({ loop }) => loop)]) };
  }

  async #poll(): Promise<void> {
    const em = this.#parts.database.upkeep();
    this.#statuses = await sql.readStatuses(em, [...this.#declared.keys()]);
    for (const { name, isDue } of this.#statuses) if (isDue) this.wake(name);
    const absent = this.#statuses.filter(({ absentSeconds }) => absentSeconds > 0);
    if (absent.length > 0)
      await sql.markPresent(
        em,
        absent.map(({ name }) => name),
      );
    for (const declared of this.#declared.values()) {
      if (!this.#statuses.some(({ name }) => name === declared.name)) await this.#restore(declared);
    }
  }

  /** Its row is gone: a failover lost the commit that made it, or an operator removed it. */
  async #restore(declared: Declared): Promise<void> {
    const { database, events } = this.#parts;
    const wasLost = parseCursor(await events.currentCursor()).epoch !== this.#opened?.epoch;
    await sql.register(database.fork(), declared, wasLost ? this.#opened?.at : undefined);
    this.wake(declared.name);
  }
}
