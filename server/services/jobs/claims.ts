import type { Kysely } from 'kysely';
import { type Db, fromKysely, type PgBoss } from 'pg-boss';
import { coalesceRuns } from '../../core/coalesce-runs.ts';
import type { StoreClock } from '../../database/clock.ts';
import type { Database } from '../../database/database.ts';
import { ConnectionLost } from '../../database/failures.ts';
import type { Transaction } from '../../database/transaction.ts';
import type { Alerts } from '../alerts/alerts.ts';
import { type Claim, type DeferringError, type Successor, successorOf } from './deferral.ts';
import type { JobSettings } from './settings.ts';

// Each deferral leaves a completed row behind, which would be kept for a week.
const KEEP_DEFERRED_SECONDS = 3600;

export interface ClaimParts {
  database: Database;
  clock: StoreClock;
  alerts: Alerts;
  settings: () => JobSettings;
}

interface Deferred {
  claim: Claim;
  successor: Successor;
}

export function within(transaction: Transaction): { db: Db } {
  return { db: fromKysely(transaction.em.getTransactionContext() as Kysely<unknown>) };
}

/** One write at a time, which takes all the items that came during the one before. */
function batched<Item>(write: (items: Item[]) => Promise<unknown>): (item: Item) => Promise<void> {
  const waiting: Item[] = [];
  const flush = coalesceRuns(() => write(waiting.splice(0)));
  return async (item) => {
    waiting.push(item);
    await flush();
  };
}

/**
 * Takes and settles the jobs of one queue. Each write names the attempt that was taken, so it may be
 * repeated, and does nothing to a job that has since been given to another worker.
 */
export class Claims {
  readonly #boss: PgBoss;
  readonly #queue: string;
  readonly #table: string;
  readonly #parts: ClaimParts;
  readonly #defer = batched((all: Deferred[]) => this.#replace(all));
  readonly complete: (claim: Claim) => Promise<void> = batched((all: Claim[]) =>
    this.#complete(all),
  );
  readonly #timelines = new WeakMap<Claim, Database['timeline']>();

  constructor(boss: PgBoss, queue: { name: string; table: string }, parts: ClaimParts) {
    this.#boss = boss;
    this.#queue = queue.name;
    this.#table = queue.table;
    this.#parts = parts;
  }

  async take(most: number): Promise<Claim[]> {
    await this.#parts.clock.catchUp();
    const options = { batchSize: most, includeMetadata: true } as const;
    const claims = await this.#boss.fetch<unknown>(this.#queue, options);
    for (const claim of claims) this.#timelines.set(claim, this.#parts.database.timeline);
    return claims;
  }

  /** If so, the new primary may know the job as running, and have lost what it did. */
  hasMetFailover(claim: Claim): boolean {
    return this.#timelines.get(claim) !== this.#parts.database.timeline;
  }

  async keep(claims: Claim[]): Promise<void> {
    await this.#boss.touch(this.#queue, claims);
  }

  async fail(claim: Claim, message: string): Promise<void> {
    await this.#boss.fail(this.#queue, claim, { message });
  }

  /** Gives the delay in seconds. */
  async defer(claim: Claim, deferral: DeferringError): Promise<number> {
    const successor = successorOf(claim, deferral, this.#parts.settings().deferredAlertSeconds);
    await this.#defer({ claim, successor });
    return successor.delaySeconds;
  }

  #complete(all: Claim[]): Promise<unknown> {
    // This very statement may be the first to meet a new primary.
    const db = this.#parts.database.store.guardedJobQueue?.(() => {
      if (all.some((claim) => this.hasMetFailover(claim))) {
        throw new ConnectionLost('the primary has changed');
      }
    });
    return this.#boss.complete(this.#queue, all, null, { db });
  }

  #replace(all: Deferred[]): Promise<void> {
    return this.#parts.database.transaction(async (transaction) => {
      const options = within(transaction);
      const claims = all.map(({ claim }) => claim);
      const { settled } = await this.#boss.complete(this.#queue, claims, null, options);
      const ids = new Set(settled);
      // This worker may itself have taken a job again that it lost: only the later attempt counts.
      const held = all
        .toSorted((a, b) => b.claim.retryCount - a.claim.retryCount)
        .filter(({ claim }) => ids.delete(claim.id));
      if (held.length === 0) return;
      await transaction.query(
        `update ${this.#table} set deletion_seconds = $3 where name = $1 and id = any($2::uuid[])`,
        [this.#queue, held.map(({ claim }) => claim.id), KEEP_DEFERRED_SECONDS],
      );
      const jobs = held.map(({ successor }) => successor.job);
      await this.#boss.insert(this.#queue, jobs, options);
      for (const { successor } of held) if (successor.alerts) await this.#alert(transaction);
    });
  }

  #alert(transaction: Transaction): Promise<void> {
    const { alerts, settings } = this.#parts;
    const message =
      `A job of ${this.#queue} has been deferred for more than ` +
      `${settings().deferredAlertSeconds} s in all, and keeps trying.`;
    const key = `platform.jobs.deferred.${this.#queue}`;
    return alerts.raise({ module: 'platform', key, message }, transaction);
  }
}
