import { hash } from 'node:crypto';
import {
  authorize,
  type Caller,
  mayUseModule,
  ROLES,
  requireModule,
  visibleTenants,
} from '../../core/caller.ts';
import { messageOf } from '../../core/errors/inspect.ts';
import { StartupError } from '../../core/errors/startup-error.ts';
import { ValidationError } from '../../core/errors/user-errors.ts';
import type { EntityManager } from '../../database/store.ts';
import { assertResumable, cursorOf, type FeedPosition, parseCursor } from './cursor.ts';
import { type EventRow, READ_LIMIT, readEvents, readFeed } from './feed-sql.ts';
import { type JsonSchema, jsonSchemaOf } from './form-schema.ts';
import type { PublicEvent, PublicTopic } from './public-topic.ts';
import { StoredEvent } from './tail.ts';

const NOUN = /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/;
const ID_DIGITS = 24;

/** A public topic, as the catalogue lists it. */
export interface EventTopic extends Pick<PublicTopic, 'name' | 'description' | 'access'> {
  module: string;
  /** The name that its events are stored under. */
  storedName: string;
  /** Of an event's `data`. */
  jsonSchema: JsonSchema;
}

/** Which public events a reader gets. */
export interface EventSelection {
  /** Public names. One whose module is off has no events. */
  topics: readonly string[];
  /** Null: every tenant, and events that have none. */
  tenantIds: readonly string[] | null;
  /** True if the reader may see more than these tenants, so that topics need not `narrow` for it. */
  seesAllTenants?: boolean;
}

/** What `context.events.public.read` returns. */
export interface PublicEventPage {
  events: PublicEvent[];
  /** Where to go on. It moves past events that were not selected, too. */
  endCursor: string;
  /** False once the feed's end is reached. A page may be short or empty while this is true. */
  hasMore: boolean;
}

type Declared = EventTopic & { topic: PublicTopic };

/**
 * Not from the epoch, which a failover renews. A restore gives positions out again, so the row's
 * time and content count too.
 */
function idOfRow({ position, topic, tenantId, data }: EventRow, at: Date): string {
  const facts = `${position}\n${topic}\n${tenantId}\n${at.getTime()}\n${data}`;
  return `evt_${hash('sha256', facts).slice(0, ID_DIGITS)}`;
}

function mayRead(caller: Caller, { module, access }: EventTopic): boolean {
  return mayUseModule(caller, module) && ROLES.indexOf(caller.role) >= ROLES.indexOf(access.role);
}

/** The public topics of all modules, and their events. A module has it as `context.events.public`. */
export class PublicEvents {
  readonly #byName = new Map<string, Declared>();
  readonly #byStoredName = new Map<string, Declared>();

  declare(module: string, topic: PublicTopic): void {
    const { name, description, access } = topic;
    const storedName = topic.source.name;
    const refuse = (problem: string): never => {
      throw new StartupError(`The public topic ${name} of ${module} ${problem}.`);
    };
    if (!name.startsWith(`${module}.`) || !NOUN.test(name.slice(module.length + 1)))
      refuse(`must be named ${module}.<noun>, in lower case with - between words`);
    if (this.#byName.has(name)) refuse('is declared twice: rename one');
    if (!storedName.startsWith(`${module}.`))
      refuse(`has the source ${storedName}: use a topic of its own, named ${module}.<name>`);
    const twin = this.#byStoredName.get(storedName);
    if (twin) refuse(`has the same source as ${twin.name}: give each a topic of its own`);
    let jsonSchema: JsonSchema = {};
    try {
      jsonSchema = jsonSchemaOf(topic.schema);
    } catch (error) {
      refuse(`must have a schema of JSON values, with times as text (${messageOf(error)})`);
    }
    const declared = { name, description, access, module, storedName, jsonSchema, topic };
    this.#byName.set(name, declared);
    this.#byStoredName.set(storedName, declared);
  }

  /** By name. It is empty until all modules have been made, so do not read it in `create`. */
  get topics(): EventTopic[] {
    return [...this.#byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** Those that the caller may read. */
  topicsFor(caller: Caller): EventTopic[] {
    return this.topics.filter(
      (one) => mayRead(caller, one) && !(caller.tenantIds && one.access.tenants === 'none'),
    );
  }

  /**
   * Checks what a caller asks for: FORBIDDEN for what it may not read, and a `ValidationError` at
   * `topics` for what cannot match. What it leaves out is all that it may read.
   */
  select(
    caller: Caller,
    asked: { topics?: readonly string[] | null; tenantIds?: readonly string[] | null },
  ): EventSelection {
    const tenantIds = visibleTenants(caller, asked.tenantIds);
    const readable = this.topicsFor(caller).map(({ name }) => name);
    if (asked.topics?.length === 0) throw ValidationError.at('topics', 'must name a topic');
    for (const name of asked.topics ?? []) {
      const topic = this.#byName.get(name);
      if (!topic) throw ValidationError.at('topics', `must be among: ${readable.join(', ')}`);
      requireModule(caller, topic.module);
      authorize(caller, topic.access, undefined);
      if (tenantIds && topic.access.tenants === 'none') {
        const problem = `must not have ${name} if tenants are chosen, as its events have no tenant`;
        throw ValidationError.at('topics', problem);
      }
    }
    const topics = [...new Set(asked.topics ?? readable)];
    return { topics, tenantIds, seesAllTenants: !caller.tenantIds };
  }

  /** Whether a module that is on gives the events of this stored topic a public form. */
  hasFormOf(storedName: string): boolean {
    return this.#byStoredName.has(storedName);
  }

  /** The names under which the events of these public topics are stored. */
  storedNamesOf(topics: readonly string[]): string[] {
    return topics.flatMap((name) => this.#byName.get(name)?.storedName ?? []);
  }

  /**
   * Up to `first` events after a cursor, or else from the oldest that is kept. It throws
   * CURSOR_EXPIRED as a subscription does.
   */
  async read(
    em: EntityManager,
    selection: EventSelection,
    { after, first }: { after?: string | null; first: number },
  ): Promise<PublicEventPage> {
    const asked = after == null ? undefined : parseCursor(after);
    const position = asked?.position ?? (await readFeed(em)).prunedPosition;
    const interest = {
      topic: this.storedNamesOf(selection.topics),
      tenantIds: selection.tenantIds && new Set(selection.tenantIds),
    };
    const rows = await readEvents(em, position, interest, Math.min(first, READ_LIMIT));
    const { epoch, lastPosition, prunedPosition } = rows.feed;
    if (asked) assertResumable(asked, rows.feed);
    const start = asked ?? { epoch, position };
    const events: PublicEvent[] = [];
    // Pruning may have gone on since the oldest position was read.
    let endCursor = cursorOf({ epoch, position: Math.max(rows.upTo, prunedPosition) });
    let hasMore = rows.upTo < lastPosition;
    for (const event of this.convert(rows.events, start)) {
      const last = events[first - 1];
      if (last) {
        [endCursor, hasMore] = [last.cursor, true];
        break;
      }
      events.push(event);
    }
    return { events: await this.narrow(em, selection, events), endCursor, hasMore };
  }

  /** The public events in stored rows that lie after a place. Pass them through `narrow`. */
  *convert(rows: readonly EventRow[], after: FeedPosition): Generator<PublicEvent> {
    for (const row of rows) {
      const declared = this.#byStoredName.get(row.topic);
      if (!declared) continue;
      const at = new Date(row.createdAt);
      const [rowId, timestamp] = [idOfRow(row, at), at.toISOString()];
      const skipped = row.position === after.position + 1 ? (after.offset ?? 0) : 0;
      for (const [index, event] of new StoredEvent(after.epoch, row).after(after).entries()) {
        const data = declared.topic.toPublic(event);
        if (data === undefined) continue;
        const { tenantId, cursor } = event;
        const id = `${rowId}_${skipped + index}`;
        yield { id, type: declared.name, timestamp, tenantId, data, cursor };
      }
    }
  }

  /** What a reader that is limited to tenants may see of its tenants' events, in their order. */
  async narrow(
    em: EntityManager,
    { tenantIds, seesAllTenants }: Omit<EventSelection, 'topics'>,
    events: PublicEvent[],
    { isForwarder } = { isForwarder: false },
  ): Promise<PublicEvent[]> {
    if (!tenantIds || seesAllTenants) return events;
    const reader = { em, tenantIds, isForwarder };
    const shown = new Map<string, PublicEvent>();
    for (const [name, own] of Map.groupBy(events, ({ type }) => type)) {
      const narrowed = await this.#byName.get(name)?.topic.narrow?.(own, reader);
      for (const event of narrowed ?? own) shown.set(event.id, event);
    }
    return events.flatMap(({ id }) => shown.get(id) ?? []);
  }
}
