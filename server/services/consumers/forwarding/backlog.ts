import type { Logger } from '../../../core/logger.ts';
import type { EntityManager } from '../../../database/store.ts';
import { type FeedPosition, parseCursor } from '../../events/cursor.ts';
import type { EventRange, RowFilter } from '../../events/feed-sql.ts';
import type { PublicEvents } from '../../events/public-events.ts';
import type { PublicEvent } from '../../events/public-topic.ts';
import type { StoredEvent } from '../../events/tail.ts';
import type { Definition } from './forwarders-sql.ts';

export const ROWS_PER_STEP = 50;

/** Forwarders that read the feed's tail share one conversion of each row. */
const converted = new WeakMap<StoredEvent, PublicEvent[]>();

export interface BacklogSource {
  read(after: FeedPosition, filter: RowFilter): Promise<EventRange<StoredEvent>>;
  em: EntityManager;
  publicEvents: PublicEvents;
  log?: Logger;
}

/** An event that has no public form here. It is never passed over unasked. */
interface Blocker {
  /** Stands for it: its `id` is its cursor, and its `data` is null. */
  event: PublicEvent;
  problem: string;
}

export function filterOf({ topics, tenantIds }: Definition): RowFilter {
  return { topic: topics, tenantIds: tenantIds && new Set(tenantIds) };
}

/** The public events that wait for one forwarder. It holds one stretch of the feed at most. */
export class Backlog {
  /** Everything up to here is done with. */
  place: FeedPosition;
  /** Read, and not yet sent. */
  readonly events: PublicEvent[] = [];
  /** It follows `events`. */
  blocker: Blocker | undefined;
  readonly #source: BacklogSource;
  readonly #definition: Definition;
  readonly #filter: RowFilter;
  #range: EventRange<StoredEvent>;
  #convertedTo: FeedPosition;

  constructor(source: BacklogSource, from: Definition & FeedPosition) {
    const { epoch, position, offset } = from;
    this.#source = source;
    this.#definition = from;
    this.#filter = filterOf(from);
    this.place = { epoch, position, offset };
    this.#convertedTo = this.place;
    this.#range = { events: [], upTo: position };
  }

  /** Tries to have `count` events ready, with one read at most. Says whether it got any further. */
  async fill(count: number): Promise<boolean> {
    const before = this.#convertedTo;
    let hasRead = false;
    while (this.events.length < count && !this.blocker) {
      if (this.#range.events.length === 0) {
        if (hasRead) break;
        this.#range = await this.#source.read(this.#convertedTo, this.#filter);
        hasRead = true;
      }
      await this.#convertSome();
    }
    this.drop(0);
    return this.#convertedTo !== before;
  }

  /** The first `count` events are done with. */
  drop(count: number): void {
    const last = this.events.splice(0, count).at(-1);
    if (this.events.length === 0) this.place = this.#convertedTo;
    else if (last) this.place = parseCursor(last.cursor);
  }

  async #convertSome(): Promise<void> {
    const { em, publicEvents } = this.#source;
    const { epoch } = this.place;
    const events: PublicEvent[] = [];
    for (const stored of this.#range.events.splice(0, ROWS_PER_STEP)) {
      events.push(...this.#convert(stored));
      if (this.blocker) break;
      this.#convertedTo = { epoch, position: stored.row.position };
    }
    const { upTo, events: left } = this.#range;
    if (!this.blocker && left.length === 0 && upTo > this.#convertedTo.position)
      this.#convertedTo = { epoch, position: upTo };
    // Whoever made it, a key that is limited to its tenants can see its next event.
    const shown = await publicEvents.narrow(em, this.#definition, events, { isForwarder: true });
    this.events.push(...shown);
  }

  #convert(stored: StoredEvent): PublicEvent[] {
    const { publicEvents, log } = this.#source;
    const { row } = stored;
    const isWhole = !this.#convertedTo.offset;
    const known = isWhole && converted.get(stored);
    if (known) return known;
    const events: PublicEvent[] = [];
    if (!publicEvents.hasFormOf(row.topic)) {
      const problem = `No module that is on gives ${row.topic} a public form: turn it on, or change the topics.`;
      this.#block(stored, problem);
      return events;
    }
    try {
      for (const event of publicEvents.convert([row], this.#convertedTo)) events.push(event);
      if (isWhole) converted.set(stored, events);
    } catch (error) {
      log?.error({ err: error, topic: row.topic }, "an event's public form could not be made");
      const last = events.at(-1);
      if (last) this.#convertedTo = parseCursor(last.cursor);
      this.#block(stored, "The event's public form could not be made: see the server's log.");
    }
    return events;
  }

  #block(stored: StoredEvent, problem: string): void {
    const [next] = stored.after(this.#convertedTo);
    if (!next) throw new Error('A position lies beyond the events of its row.');
    const { cursor, tenantId, at } = next;
    const facts = { type: stored.row.topic, timestamp: at.toISOString(), tenantId, cursor };
    this.blocker = { event: { id: cursor, data: null, ...facts }, problem };
  }
}
