import { GroupCommit, type Transaction } from '../../../server/index.ts';
import type { Database } from '../../../server/public/database.ts';
import {
  type CountRow,
  type CountRows,
  lockCounts,
  readCounts,
  writeCounts,
} from './counts-sql.ts';
import {
  add,
  type CallKind,
  type Count,
  isCurrent,
  keyOf,
  NO_CALLS,
  type QuotaInForce,
  resetOf,
  roomOf,
  tallyOf,
} from './quota.ts';

const MAX_QUEUED_COUNTS = 100_000;

/** What one call asks of one quota. */
export interface QuotaClaim {
  quota: QuotaInForce;
  kind: CallKind;
  /** Otherwise it passes a quota that has no room, and is counted all the same. */
  isBound: boolean;
}

export interface Counted {
  /** Some quota had no room for it. */
  isOver: boolean;
  /** Until the first of its periods ends. */
  validForMs: number;
  /** The `firstAt` of each claim's count. */
  receipt: number[];
}

type Entry = { claims: QuotaClaim[]; receipt?: number[] };
type Verdict = Counted | { retryAfterMs: number };

function fullOf(claims: QuotaClaim[], counts: Map<string, Count>, now: number): QuotaClaim[] {
  return claims.filter(
    ({ quota, kind }) => roomOf(quota, tallyOf(quota, counts.get(keyOf(quota)), now), kind) === 0,
  );
}

/** Until the last of the quotas that refuse a call begins again. 0 if none does. */
function waitMsOf(full: QuotaClaim[], now: number): number {
  return Math.max(
    0,
    ...full.map(({ quota, isBound }) => (isBound ? resetOf(quota, now) - now : 0)),
  );
}

/** Counts a call under all of its quotas, or under none. */
function take(claims: QuotaClaim[], counts: CountRows, now: number): Verdict {
  const full = fullOf(claims, counts, now);
  const retryAfterMs = waitMsOf(full, now);
  if (retryAfterMs > 0) return { retryAfterMs };
  const receipt = claims.map(({ quota, kind }) => {
    const count = counts.get(keyOf(quota)) as Count;
    if (!isCurrent(quota, count, now)) Object.assign(count, NO_CALLS, { firstAt: now });
    count.lastAt = now;
    add(count, kind, 1);
    return count.firstAt;
  });
  const validForMs = Math.min(...claims.map(({ quota }) => resetOf(quota, now) - now));
  return { isOver: full.length > 0, validForMs, receipt };
}

function takeBack(claims: QuotaClaim[], receipt: number[], counts: CountRows): undefined {
  for (const [index, { quota, kind }] of claims.entries()) {
    const count = counts.get(keyOf(quota)) as Count;
    if (count.firstAt === receipt[index]) add(count, kind, -1);
  }
}

/** Counts calls in the database, in shared commits, and remembers what it last saw there. */
export class Counter {
  readonly #database: Database;
  readonly #commits: GroupCommit<Entry, Verdict | undefined>;
  #seen: CountRows = new Map();
  /** What this instance has committed since the read under way began, and so may be newer. */
  #written: CountRows = new Map();

  constructor(database: Database) {
    this.#database = database;
    this.#commits = new GroupCommit(database, {
      apply: (transaction, entries) => this.#apply(transaction, entries),
      rowsOf: ({ claims }) => claims.map(({ quota }) => keyOf(quota)),
      maxQueuedSize: () => MAX_QUEUED_COUNTS,
    });
  }

  /** From memory: it lacks what other instances have counted since the last `read`. */
  seen(quota: QuotaInForce): CountRow | undefined {
    return this.#seen.get(keyOf(quota));
  }

  /** From memory, like `seen`. */
  waitMs(claims: QuotaClaim[], now: number): number {
    return waitMsOf(fullOf(claims, this.#seen, now), now);
  }

  async read(groupIds: string[]): Promise<void> {
    this.#written = new Map();
    const read = groupIds.length > 0 ? await readCounts(this.#database.upkeep(), groupIds) : [];
    this.#seen = new Map([...read, ...this.#written]);
  }

  /** Resolves after the commit. */
  take(claims: QuotaClaim[]): Promise<Verdict> {
    return this.#commits.submit({ claims }) as Promise<Verdict>;
  }

  async takeBack(claims: QuotaClaim[], { receipt }: Counted): Promise<void> {
    await this.#commits.submit({ claims, receipt });
  }

  drain(): Promise<void> {
    return this.#commits.drain();
  }

  /** It always waits for its rows, as only other batches hold them, and briefly. */
  async #apply(transaction: Transaction, entries: Entry[]): Promise<(Verdict | undefined)[]> {
    const quotas = entries.flatMap(({ claims }) => claims.map(({ quota }) => quota));
    const { counts, now } = await lockCounts(transaction, quotas);
    const verdicts = entries.map(({ claims, receipt }) =>
      receipt ? takeBack(claims, receipt, counts) : take(claims, counts, now),
    );
    await writeCounts(transaction, counts);
    transaction.afterCommit(() => {
      for (const [key, count] of counts) {
        this.#seen.set(key, count);
        this.#written.set(key, count);
      }
    });
    return verdicts;
  }
}
