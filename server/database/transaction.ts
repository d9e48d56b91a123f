import { isInFailedTransaction } from '../core/errors/sqlstate.ts';
import { snapshotEntities } from './entity-snapshot.ts';
import { RolledBack } from './failures.ts';
import { isPipelined, query } from './query.ts';
import type { EntityManager, Store } from './store.ts';

export type Work<Result> = (transaction: Transaction) => Promise<Result>;

/** An open transaction. Whatever is written through it, by any module, commits together. */
export class Transaction {
  readonly em: EntityManager;
  readonly #store: Store;
  readonly #afterCommit: (() => unknown)[] = [];
  /** Of the first `write` that failed when nobody was waiting for it. */
  #unseenFailure: unknown;
  #savepoints = 0;

  private constructor(em: EntityManager, store: Store) {
    this.em = em;
    this.#store = store;
  }

  /** Whether others are waiting for a connection, such as the one that this holds. */
  get holdsUpOthers(): boolean {
    return this.#store.isExhausted();
  }

  /** Commits or rolls back. `em` is a fork that nothing else uses, with a transaction just begun. */
  static async run<Result>(em: EntityManager, store: Store, work: Work<Result>): Promise<Result> {
    const transaction = new Transaction(em, store);
    let result: Result;
    try {
      result = await work(transaction);
      await em.commit();
    } catch (error) {
      // It fails only on a lost connection, which has rolled back by itself.
      await em.rollback().catch(() => {});
      const isConsequence = error instanceof RolledBack || isInFailedTransaction(error);
      throw (isConsequence && transaction.#unseenFailure) || error;
    }
    for (const callback of transaction.#afterCommit) await callback();
    return result;
  }

  query<Row = never>(sql: string, parameters?: unknown[]): Promise<Row[]> {
    return query<Row>(this.em, sql, parameters);
  }

  /**
   * Like `query`, for a statement whose answer is not needed. A batch does not wait for it, so its last
   * writes share a round trip with its commit, which then throws the failure, as `explain` gives it.
   */
  async write(
    sql: string,
    parameters: string[],
    explain: (error: unknown) => unknown = (error) => error,
  ): Promise<void> {
    const answer = this.query(sql, parameters);
    if (this.#savepoints === 0 && isPipelined(this.em)) {
      answer.catch((error: unknown) => {
        if (!isInFailedTransaction(error)) this.#unseenFailure ??= explain(error);
      });
      return;
    }
    await answer.catch((error: unknown) => {
      throw explain(error);
    });
  }

  /** For what must wait for the commit, such as updating a cache. It is awaited, and must not fail. */
  afterCommit(callback: () => unknown): void {
    this.#afterCommit.push(callback);
  }

  /**
   * If `work` fails, undoes its writes and its changes to entities, frees its locks, and leaves the
   * rest standing. It is the only way to go on after an SQL error.
   */
  async savepoint<Result>(work: Work<Result>): Promise<Result> {
    return (await this.savepointFromNow())(work);
  }

  /** Gives a `savepoint` whose failure also drops what is changed from now on, and not yet flushed. */
  async savepointFromNow(): Promise<Transaction['savepoint']> {
    await this.em.flush();
    const restoreEntities = snapshotEntities(this.em);
    return (work) => this.#inSavepoint(work, restoreEntities);
  }

  async #inSavepoint<Result>(work: Work<Result>, restoreEntities: () => void): Promise<Result> {
    await this.query('savepoint part');
    const earlierCallbacks = this.#afterCommit.length;
    this.#savepoints++;
    try {
      const result = await work(this);
      await this.em.flush();
      await this.query('release savepoint part');
      return result;
    } catch (error) {
      this.#afterCommit.length = earlierCallbacks;
      restoreEntities();
      await this.query('rollback to savepoint part');
      await this.query('release savepoint part');
      throw error;
    } finally {
      this.#savepoints--;
    }
  }
}
