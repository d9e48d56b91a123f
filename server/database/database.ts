import type { Config } from '../config/config.ts';
import type { Logger } from '../core/logger.ts';
import { FairSemaphore, fewOf } from './fair-semaphore.ts';
import type { Entity, EntityManager, Store } from './store.ts';
import { Transaction, type Work } from './transaction.ts';

/** The database of one server. It can be handed out before it is opened. */
export class Database {
  #store: Store | undefined;
  #longWork: FairSemaphore | undefined;

  get store(): Store {
    if (!this.#store) throw new Error('The database is not open yet: move this I/O into start().');
    return this.#store;
  }

  /** For transactions that last minutes, which must leave most connections to other requests. */
  get longWork(): FairSemaphore {
    this.#longWork ??= new FairSemaphore(fewOf(this.store.requestConnections));
    return this.#longWork;
  }

  /** Whether other instances may use it too. */
  get isShared(): boolean {
    return this.store.isShared;
  }

  /** Changes at a failover. Where the server hides its log, it changes at every restart too. */
  get timeline(): number | string | undefined {
    const run = this.store.wal?.run;
    return run?.timeline ?? run?.id;
  }

  async open(config: Config, entities: Entity[], log: Logger): Promise<void> {
    // Imported on demand: a server on PostgreSQL should not load PGlite.
    this.#store = config.databaseUrl
      ? await (await import('./postgres.ts')).openPostgres(
          config.databaseUrl,
          config.databaseConnections,
          entities,
          log,
        )
      : await (await import('./embedded.ts')).openEmbedded(config, entities, log);
  }

  /** An entity manager for work outside a request. Never await one inside a transaction. */
  fork(): EntityManager {
    return this.store.em.fork({ disableContextResolution: true });
  }

  /** Like `fork`, for quick statements that must not wait behind slow requests. No transactions. */
  upkeep(): EntityManager {
    const em = this.fork();
    this.store.useUpkeepConnections(em);
    return em;
  }

  /** Like `batch`, for statements that each commit by themselves, in one round trip. No transactions. */
  batchStatements(): EntityManager {
    const em = this.fork();
    this.store.useBatchConnections(em);
    return em;
  }

  async transaction<Result>(work: Work<Result>): Promise<Result> {
    const em = this.fork();
    await em.begin();
    return Transaction.run(em, this.store, work);
  }

  /** For hot, set-based statements: it waits only briefly for locks, and keeps their plans. */
  async batch<Result>(work: Work<Result>): Promise<Result> {
    const em = this.fork();
    await this.store.beginBatch(em);
    return Transaction.run(em, this.store, work);
  }
}
