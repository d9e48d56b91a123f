import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { coalesceRuns } from '../../core/coalesce-runs.ts';
import type { Logger } from '../../core/logger.ts';
import { type Loop, type Stoppable, startLoop } from '../../core/loop.ts';
import { yieldToOthers } from '../../core/sharing/share.ts';
import type { Database } from '../../database/database.ts';
import { type Filter, omitNullish } from '../../database/page.ts';
import type { Transaction } from '../../database/transaction.ts';
import { assertResumable, cursorOf, type FeedPosition, parseCursor } from './cursor.ts';
import { type Cloneable, encodeBatches, encodeData, plainLength } from './encoding.ts';
import * as sql from './feed-sql.ts';
import { type FeedEvent, StoredEvent, Tail } from './tail.ts';

// The poll covers a lost notice, and the events of an instance that died before sequencing them.
const PACE = { pauseMs: 1000, gapMs: 50 };
// A backlog is read without the gap, but in bounded runs, so that the server can stop.
const READS_PER_RUN = 10;
const COALESCE_MS = 250;
// Decoding and coalescing this much is one step of a subscriber's work.
const PART_CHARACTERS = 128 * 1024;

export interface SubscribeOptions<Data> {
  /** From `visibleTenants`. Null: every tenant, and events that have none. */
  tenantIds: readonly string[] | null;
  /** A cursor. Default: from now on. */
  after?: string | null;
  /**
   * Only events whose data has these values, or one of a list. One that is null or left out does not
   * apply.
   */
  matching?: Filter<{ [Name in keyof Data]: Data[Name] | Data[Name][] }>;
  /** The request's, which aborts when the subscription ends. */
  signal: AbortSignal;
  /**
   * Thins out a quarter of a second of events. It may drop only what a later event makes good, or
   * a subscriber that resumes between the two would miss it.
   */
  coalesce?(events: FeedEvent<Data>[]): FeedEvent<Data>[];
}

/** One kind of event on the feed, as other modules get it: they may read it, and not publish. */
export interface ReadableTopic<Data> {
  readonly name: string;
  /** For a subscription's `subscribe`: every event after the cursor, in order, each once. */
  subscribe(following: SubscribeOptions<Data>): Promise<AsyncIterable<FeedEvent<Data>>>;
  /** Calls back soon after any instance has published here. */
  watch(callback: () => void): void;
}

export interface TopicOptions {
  /**
   * For many small events: those of one `publish` and tenant share a row. Readers still get them
   * one by one, and in order within each tenant.
   */
  batched?: boolean;
}

/** One kind of event on the feed. */
export interface Topic<Data> extends ReadableTopic<Data> {
  /**
   * The events exist only if the transaction commits. Publish after locking what they are about,
   * which keeps those of one thing in order, and keep each under about 10 KB. Subscribers get a
   * copy as `structuredClone` makes one: with dates, maps and big integers, and without methods.
   */
  publish(
    transaction: Transaction,
    events: { tenantId: string | null; data: Data & Cloneable<Data> }[],
  ): Promise<void>;
}

/** Empties `events` as it goes, since each keeps what it has decoded. */
function* partsOf(events: StoredEvent[]): Generator<StoredEvent[]> {
  let part: StoredEvent[] = [];
  let characters = 0;
  for (let event = events.shift(); event; event = events.shift()) {
    part.push(event);
    characters += plainLength(event.row.data);
    if (characters < PART_CHARACTERS) continue;
    yield part;
    [part, characters] = [[], 0];
  }
  if (part.length > 0) yield part;
}

function isOneOf(value: unknown, wanted: unknown): boolean {
  return isDeepStrictEqual(value, wanted) || (Array.isArray(wanted) && wanted.includes(value));
}

/** The event feed: one order for the committed events of all modules and instances. */
export class Events {
  readonly #database: Database;
  readonly #tail = new Tail();
  readonly #watchers = new Set<{ wants(row: sql.EventRow): boolean; callback(): void }>();
  readonly #now: () => Promise<sql.FeedState>;
  #reader: Loop | undefined;
  #hasPending = false;

  constructor(database: Database) {
    this.#database = database;
    // Sequencing first puts everything that has been acknowledged behind the cursor.
    this.#now = coalesceRuns(async () => {
      await sql.sequence(database.upkeep());
      this.#reader?.wake();
      return sql.readFeed(database.upkeep());
    });
  }

  /** `name` is `<module>.<name>`. */
  topic<Data>(name: string, { batched }: TopicOptions = {}): Topic<Data> {
    return {
      name,
      publish: async (transaction, events) => {
        if (events.length === 0) return;
        const rows = batched
          ? encodeBatches(events)
          : events.map(({ tenantId, data }) => ({ tenantId, data: encodeData(data) }));
        await sql.insertPending(transaction, name, rows);
        transaction.afterCommit(() => this.#notePending());
      },
      subscribe: (following) => this.#subscribe(name, following),
      watch: (callback) => void this.watch(({ topic }) => topic === name, callback),
    };
  }

  /** Calls back soon after any instance has published such a row, until the result is called. */
  watch(wants: (row: sql.EventRow) => boolean, callback: () => void): () => void {
    const watcher = { wants, callback };
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  async currentCursor(): Promise<string> {
    const { epoch, lastPosition } = await this.#now();
    return cursorOf({ epoch, position: lastPosition });
  }

  async start(log: Logger): Promise<Stoppable> {
    const { epoch, lastPosition } = await sql.readFeed(this.#database.upkeep());
    this.#tail.restart(epoch, lastPosition);
    const reader = startLoop('reading events', PACE, log, () => this.#catchUp());
    this.#database.store.listen?.(sql.NOTICE_CHANNEL, () => reader.wake());
    this.#reader = reader;
    return reader;
  }

  #notePending(): void {
    this.#hasPending = true;
    this.#reader?.wake();
  }

  async #catchUp(): Promise<void> {
    if (this.#hasPending) {
      this.#hasPending = false;
      await sql.sequence(this.#database.upkeep());
    }
    for (let reads = 0; reads < READS_PER_RUN; reads++) {
      if (await this.#read()) return;
      await nextTurn();
    }
    this.#reader?.wake();
  }

  /** Says whether it has reached the feed's end. */
  async #read(): Promise<boolean> {
    const tail = this.#tail;
    const { feed, events, upTo } = await sql.readEvents(this.#database.upkeep(), tail.head);
    // A standby that lags. If the primary itself went back, the failover watch renews the epoch.
    if (feed.epoch === tail.epoch && feed.lastPosition < tail.head) return true;
    const isLost = feed.epoch !== tail.epoch || feed.prunedPosition > tail.head;
    if (isLost) tail.restart(feed.epoch, feed.lastPosition);
    else tail.append(events);
    for (const watcher of this.#watchers) {
      if (isLost || events.some((row) => watcher.wants(row))) watcher.callback();
    }
    if (feed.hasPending) this.#notePending();
    return upTo >= feed.lastPosition;
  }

  async #subscribe<Data>(
    topic: string,
    following: SubscribeOptions<Data>,
  ): Promise<AsyncIterable<FeedEvent<Data>>> {
    const asked = following.after == null ? undefined : parseCursor(following.after);
    const feed = await this.#now();
    const start = asked ?? { epoch: feed.epoch, position: feed.lastPosition };
    assertResumable(start, feed);
    const tenantIds = following.tenantIds && new Set(following.tenantIds);
    return this.#follow(start, { topic, tenantIds }, following);
  }

  /** A subscriber holds only its position and one stretch, however far behind it is. */
  async *#follow<Data>(
    start: FeedPosition,
    interest: sql.EventFilter,
    following: SubscribeOptions<Data>,
  ): AsyncGenerator<FeedEvent<Data>> {
    const { epoch } = start;
    let { position } = start;
    const tail = this.#tail;
    const wanted = Object.entries(omitNullish(following.matching ?? {}));
    while (!following.signal.aborted) {
      if (epoch === tail.epoch && position >= tail.head) {
        position = Math.max(position, await tail.wait(interest, following.signal));
        if (following.signal.aborted) return;
      }
      // One event may wake a thousand subscriptions of one caller.
      await yieldToOthers();
      const stretch = await this.since({ epoch, position }, interest);
      position = stretch.upTo;
      const isCaughtUp = position >= tail.head;
      for (const part of partsOf(stretch.events)) {
        const events = part
          .flatMap((stored) => stored.after(start) as FeedEvent<Data>[])
          .filter(({ data }) =>
            wanted.every(([name, value]) => isOneOf(data[name as keyof Data], value)),
          );
        yield* following.coalesce?.(events) ?? events;
        if (stretch.events.length > 0) await yieldToOthers();
      }
      if (following.coalesce && isCaughtUp) await sleep(COALESCE_MS);
    }
  }

  /** The next stretch of rows, from memory if they are there. It throws CURSOR_EXPIRED at a gap. */
  async since(place: FeedPosition, interest: sql.RowFilter): Promise<sql.EventRange<StoredEvent>> {
    const tail = this.#tail;
    const recent = place.epoch === tail.epoch && tail.since(place.position, interest);
    if (recent) return recent;
    const { feed, events, upTo } = await sql.readEvents(
      this.#database.fork(),
      place.position,
      interest,
    );
    assertResumable(place, feed);
    return { events: events.map((row) => new StoredEvent(feed.epoch, row)), upTo };
  }
}
