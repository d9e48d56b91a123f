import { cursorOf, type FeedPosition, positionAfter } from './cursor.ts';
import { decodeRow, plainLength } from './encoding.ts';
import type { EventFilter, EventRange, EventRow, RowFilter } from './feed-sql.ts';

const MAX_EVENTS = 10_000;
const MAX_CHARACTERS = 4 * 1024 * 1024;

/** An event as subscribers get it. Several may share one object, so none may change it. */
export interface FeedEvent<Data = unknown> {
  readonly cursor: string;
  readonly at: Date;
  readonly tenantId: string | null;
  readonly data: Data;
}

/** A row of the feed: one event, or a batch of them. */
export class StoredEvent {
  readonly row: EventRow;
  readonly #epoch: string;
  #events: FeedEvent[] | undefined;

  constructor(epoch: string, row: EventRow) {
    this.#epoch = epoch;
    this.row = row;
  }

  /** Its events that lie after a place. They are decoded only if somebody wants them. */
  after({ position, offset }: FeedPosition): readonly FeedEvent[] {
    this.#events ??= this.#decode();
    return offset && this.row.position === position + 1 ? this.#events.slice(offset) : this.#events;
  }

  #decode(): FeedEvent[] {
    const { position, tenantId, createdAt } = this.row;
    const at = new Date(createdAt);
    return decodeRow(this.row.data).map((data, index, { length }) => {
      const cursor = cursorOf(positionAfter({ epoch: this.#epoch, position }, index, length));
      return Object.freeze({ cursor, at, tenantId, data });
    });
  }
}

export function isWanted(row: EventRow, { topic, tenantIds }: RowFilter): boolean {
  if (typeof topic === 'string' ? row.topic !== topic : !topic.includes(row.topic)) return false;
  return !tenantIds || (row.tenantId !== null && tenantIds.has(row.tenantId));
}

interface Waiter {
  interest: EventFilter;
  /** Nothing that it wants lies between its own position and `skipTo`. */
  wake(skipTo: number): void;
}

/** The newest events, read once for all the subscribers of an instance. */
export class Tail {
  readonly #waiters = new Set<Waiter>();
  /** Positions have no gaps, so the last of these is at `head`. */
  #events: StoredEvent[] = [];
  #characters = 0;
  epoch = '';
  head = 0;

  /** Forgets everything. Subscribers then ask the database whether they can go on. */
  restart(epoch: string, head: number): void {
    Object.assign(this, { epoch, head });
    this.#events = [];
    this.#characters = 0;
    for (const waiter of this.#waiters) waiter.wake(0);
  }

  append(rows: EventRow[]): void {
    const before = this.head;
    for (const row of rows) {
      this.#events.push(new StoredEvent(this.epoch, row));
      this.#characters += plainLength(row.data);
      this.head = row.position;
    }
    this.#trim();
    for (const [topic, ofTopic] of Map.groupBy(rows, (row) => row.topic)) {
      const tenants = new Set(ofTopic.map(({ tenantId }) => tenantId));
      for (const waiter of this.#waiters) {
        const { interest } = waiter;
        if (interest.topic !== topic || interest.tenantIds?.isDisjointFrom(tenants)) continue;
        waiter.wake(before);
      }
    }
  }

  /** Undefined if some of them are no longer in memory. */
  since(position: number, interest: RowFilter): EventRange<StoredEvent> | undefined {
    const start = this.#events.length - (this.head - position);
    if (start < 0) return undefined;
    const events = this.#events.slice(start).filter(({ row }) => isWanted(row, interest));
    return { events, upTo: Math.max(this.head, position) };
  }

  /** For one who has read up to the head. Gives a position up to which there is nothing for it. */
  wait(interest: EventFilter, signal: AbortSignal): Promise<number> {
    return new Promise((resolve) => {
      const giveUp = (): void => waiter.wake(0);
      const waiter: Waiter = {
        interest,
        wake: (skipTo) => {
          this.#waiters.delete(waiter);
          signal.removeEventListener('abort', giveUp);
          resolve(skipTo);
        },
      };
      this.#waiters.add(waiter);
      signal.addEventListener('abort', giveUp);
    });
  }

  #trim(): void {
    let dropped = 0;
    for (const { row } of this.#events) {
      const fits =
        this.#events.length - dropped <= MAX_EVENTS && this.#characters <= MAX_CHARACTERS;
      if (fits) break;
      this.#characters -= plainLength(row.data);
      dropped++;
    }
    this.#events.splice(0, dropped);
  }
}
