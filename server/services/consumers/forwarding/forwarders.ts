import { ConflictError, NotFoundError, ValidationError } from '../../../core/errors/user-errors.ts';
import type { Stoppable } from '../../../core/loop.ts';
import type { EntityManager } from '../../../database/store.ts';
import type { Transaction } from '../../../database/transaction.ts';
import { type FeedPosition, parseCursor } from '../../events/cursor.ts';
import { readEvents, sequence } from '../../events/feed-sql.ts';
import { holdPruning, positionBefore, readPrunedUntil } from '../../events/history-sql.ts';
import type { EventSelection } from '../../events/public-events.ts';
import type { PublicEvent } from '../../events/public-topic.ts';
import { StoredEvent } from '../../events/tail.ts';
import type { Mirror } from '../../mirrors/mirror.ts';
import type { Mirrors } from '../../mirrors/mirrors.ts';
import { remove } from '../positions-sql.ts';
import { Backlog, type BacklogSource, ROWS_PER_STEP } from './backlog.ts';
import type { ForwarderOptions, ForwarderStatus } from './forwarder.ts';
import * as sql from './forwarders-sql.ts';
import { GroupWorker } from './group-worker.ts';
import { statusOf } from './review.ts';
import type { TurnParts } from './turn.ts';

// The first read is enough unless private events lead.
const NEXT_EVENT_READS = [1, ROWS_PER_STEP, 10 * ROWS_PER_STEP];
const TRY_NOW = 'retry_at = case when failure_count > 0 then clock_timestamp() end';
// What its holder has sent since the last save then moves it no further.
const MOVED = 'moved_revision = revision + 1';

export interface ForwarderParts extends TurnParts {
  mirrors: Mirrors;
}

type Selection = Pick<EventSelection, 'topics' | 'tenantIds'>;

/** What `context.events.forwarders` returns: a group of consumers that are made at run time. */
export type Forwarders = Omit<ForwarderGroup, 'work'>;

/**
 * Durable consumers that send public events outside: in order, at least once, from one instance at a
 * time. The module checks who may do what, and audits it.
 */
export class ForwarderGroup {
  readonly #parts: ForwarderParts;
  readonly #group: string;
  readonly #options: ForwarderOptions;
  readonly #mirror: Mirror<sql.Definition[]>;
  #worker: GroupWorker | undefined;

  constructor(parts: ForwarderParts, group: string, options: ForwarderOptions) {
    this.#parts = parts;
    this.#group = group;
    this.#options = options;
    this.#mirror = parts.mirrors.declare(`platform.forwarders.${group}`, async (em) => {
      const definitions = await sql.readDefinitions(em, group);
      this.#worker?.follow(definitions);
      return definitions;
    });
  }

  /** As this worker saw them within the last 5 s, for metrics. Empty on an API-only instance. */
  get polled(): readonly ForwarderStatus[] {
    return this.#worker?.statuses ?? [];
  }

  work(): Stoppable {
    this.#worker = new GroupWorker(this.#parts, this.#group, this.#options);
    this.#worker.follow(this.#mirror.value);
    return this.#worker;
  }

  /** Of these, or of all. */
  async statuses(em: EntityManager, names?: string[]): Promise<ForwarderStatus[]> {
    const stored = names?.map((name) => this.#storedName(name));
    const states = await sql.readStates(em, this.#group, stored);
    return states.map((state) => statusOf(this.#group, state));
  }

  /** The oldest event that waits. Its `data` is null if no public form can be made of it. */
  async next(em: EntityManager, name: string): Promise<PublicEvent | undefined> {
    const [state] = await sql.readStates(em, this.#group, [this.#storedName(name)]);
    return state?.hasWork ? this.#next(em, state) : undefined;
  }

  /** It gets the events that are committed from now on. */
  async add(transaction: Transaction, name: string, selection: Selection): Promise<void> {
    const { database, publicEvents } = this.#parts;
    await holdPruning(transaction);
    // This numbers the events that are committed, which it then starts behind. Inside the transaction
    // it would hold up the feed, but the embedded database has no other connection.
    await sequence(database.isShared ? database.upkeep() : transaction.em);
    await sql.insert(transaction, this.#group, {
      name: this.#storedName(name),
      topics: publicEvents.storedNamesOf(selection.topics),
      tenantIds: selection.tenantIds && [...selection.tenantIds],
    });
    await this.#mirror.changed(transaction);
  }

  /** Has `open` called again, and ends a wait. What a selection adds counts from now on. */
  async change(transaction: Transaction, name: string, selection?: Selection): Promise<void> {
    const state = await this.#lock(transaction, name);
    const afresh = `batch_ceiling = null, ${TRY_NOW}`;
    if (!selection) return this.#revise(transaction, state, afresh);
    const topics = this.#parts.publicEvents.storedNamesOf(selection.topics);
    const changes = `topics = $2::text[], tenant_ids = $3::text[], ${MOVED}, ${afresh}`;
    await this.#revise(transaction, state, changes, [topics, selection.tenantIds]);
  }

  async remove(transaction: Transaction, name: string): Promise<void> {
    await holdPruning(transaction);
    await remove(transaction, this.#storedName(name));
    await this.#mirror.changed(transaction);
  }

  /** Says whether it was running. Its events are kept as for one that fails. */
  async pause(transaction: Transaction, name: string): Promise<boolean> {
    const state = await this.#lock(transaction, name);
    if (state.pausedMs !== null) return false;
    await this.#revise(transaction, state, 'paused_at = clock_timestamp()');
    return true;
  }

  /** Says whether it was paused. */
  async resume(transaction: Transaction, name: string): Promise<boolean> {
    const state = await this.#lock(transaction, name);
    if (state.pausedMs === null) return false;
    await this.#revise(transaction, state, `paused_at = null, failing_since = null, ${TRY_NOW}`);
    return true;
  }

  /** Ends the wait of one that is failing. */
  async retry(transaction: Transaction, name: string): Promise<void> {
    const state = await this.#lock(transaction, name);
    if (state.pausedMs !== null) throw new ConflictError('It is paused: resume it.');
    if (state.failureCount === 0) throw new ConflictError('It is not failing.');
    await this.#revise(transaction, state, TRY_NOW);
  }

  /** Gives up its `next` event, and returns that. It takes the id, so a repeat skips no second one. */
  async skip(transaction: Transaction, name: string, eventId: string): Promise<PublicEvent> {
    const state = await this.#lock(transaction, name);
    if (state.failureCount === 0 && state.pausedMs === null)
      throw new ConflictError('It is neither failing nor paused, so no event holds it up.');
    if (state.failureCount > 0 && state.failedSize > 1)
      throw new ConflictError(
        'Its last request held several events, and this one may be sound: resume it or try it now, which sends this one alone.',
      );
    const event = await this.#next(transaction.em, state);
    if (event?.id !== eventId)
      throw new ConflictError('That is not its next event: look at it again.');
    await this.#move(transaction, state, parseCursor(event.cursor));
    return event;
  }

  /** Moves it back to the first event from this time on, and never forward. */
  async replay(transaction: Transaction, name: string, from: Date): Promise<void> {
    const state = await this.#lock(transaction, name);
    if (from.getTime() > state.nowMs) throw ValidationError.at('from', 'must not be in the future');
    const prunedUntil = await readPrunedUntil(transaction.em);
    if (prunedUntil && from <= prunedUntil) {
      const problem = `must be after ${prunedUntil.toISOString()}: events up to then are no longer kept`;
      throw ValidationError.at('from', problem);
    }
    const position = await positionBefore(transaction.em, from);
    await this.#move(transaction, state, position <= state.position ? { position } : state);
  }

  /** Clears `missedUntil`, and returns what it was. */
  async acknowledgeLoss(transaction: Transaction, name: string): Promise<Date | null> {
    const state = await this.#lock(transaction, name);
    await sql.update(transaction, state.name, 'missed_until = null');
    return statusOf(this.#group, state).missedUntil;
  }

  #storedName(name: string): string {
    return `${this.#group}.${name}`;
  }

  async #lock(transaction: Transaction, name: string): Promise<sql.State> {
    await holdPruning(transaction);
    const named = { group: this.#group, name: this.#storedName(name) };
    const state = await sql.lock(transaction, named, 'wait');
    if (!state) throw new NotFoundError(`There is no consumer ${named.name}.`);
    return state;
  }

  /** The lease stays, so that the next holder begins only when a request under way has ended. */
  async #revise(
    transaction: Transaction,
    { name }: sql.State,
    changes: string,
    values?: unknown[],
  ): Promise<void> {
    await sql.update(transaction, name, `revision = revision + 1, ${changes}`, values);
    await this.#mirror.changed(transaction);
  }

  #move(
    transaction: Transaction,
    state: sql.State,
    to: Omit<FeedPosition, 'epoch'>,
  ): Promise<void> {
    const changes = `position = $2, batch_offset = $3, ${MOVED}, ${sql.NOT_FAILING}`;
    return this.#revise(transaction, state, changes, [to.position, to.offset ?? 0]);
  }

  async #next(em: EntityManager, state: sql.State): Promise<PublicEvent | undefined> {
    const limits = [...NEXT_EVENT_READS];
    const read: BacklogSource['read'] = async ({ position }, filter) => {
      const { feed, events, upTo } = await readEvents(em, position, filter, limits.shift());
      return { events: events.map((row) => new StoredEvent(feed.epoch, row)), upTo };
    };
    const backlog = new Backlog({ read, em, publicEvents: this.#parts.publicEvents }, state);
    while (limits.length > 0) {
      const hasMoved = await backlog.fill(1);
      const event = backlog.events[0] ?? backlog.blocker?.event;
      if (event || !hasMoved) return event;
    }
    return undefined;
  }
}
