import { initContextCache } from '@pothos/core';
import DataLoader from 'dataloader';
import type { Caller } from '../core/caller.ts';
import { currentShare } from '../core/sharing/share.ts';
import type { Database } from '../database/database.ts';
import type { BatchLoader } from '../database/rows.ts';
import type { EntityManager } from '../database/store.ts';
import type { Transaction, Work } from '../database/transaction.ts';
import type { RequestTrace } from './request-trace.ts';
import { ReplySize } from './schema/reply-size.ts';

/** Tells when a caller has gone. Few requests ask, so a transport may make the signal late. */
export interface DisconnectSignal {
  readonly signal: AbortSignal;
}

/** What a mutation's root field returned or threw. `failed`: it became a top-level error. */
export interface RootOutcome {
  field: string;
  failed: boolean;
  answer: unknown;
  /** It threw after a transaction of its own had committed. */
  threwAfterCommit?: boolean;
}

/** The items of a list may be completed in several time slices, and still share one batch. */
function whenAllHaveAsked(): ((dispatch: () => void) => void) | undefined {
  const share = currentShare();
  return share && ((dispatch) => void share.caughtUp().then(dispatch));
}

/** What resolvers and routes work with. Each event of a subscription gets a fresh one. */
export class RequestContext {
  readonly caller: Caller;
  readonly trace: RequestTrace;
  /** Of the root fields that have run so far, if this is a mutation. */
  readonly rootOutcomes: RootOutcome[] = [];
  /** Of a query or an event, so far. */
  readonly replySize: ReplySize = new ReplySize();
  readonly #disconnected: DisconnectSignal;
  readonly #database: Database;
  #em: EntityManager | undefined;
  #commits = 0;
  #open: Transaction | undefined;
  /** Stands in for a root field's own transactions, inside one that a plugin has opened. */
  #fieldSavepoint: Transaction['savepoint'] | undefined;
  #loaders: Map<BatchLoader<unknown>, DataLoader<string, unknown>> | undefined;

  constructor(
    database: Database,
    caller: Caller,
    trace: RequestTrace,
    disconnected: DisconnectSignal,
  ) {
    this.#database = database;
    this.caller = caller;
    this.trace = trace;
    this.#disconnected = disconnected;
  }

  /** Aborts when the caller has gone, or its subscription has ended. */
  get signal(): AbortSignal {
    return this.#disconnected.signal;
  }

  /** How many times `transaction` has committed. */
  get commits(): number {
    return this.#commits;
  }

  get isInTransaction(): boolean {
    return this.#open !== undefined;
  }

  /** The request's entity manager: that of its transaction, while one is open. */
  get em(): EntityManager {
    if (this.#open) return this.#open.em;
    this.#em ??= this.#database.fork();
    return this.#em;
  }

  /** The fields of a list that load through one `batch` share a call of it. Nothing is cached. */
  load<Value>(batch: BatchLoader<Value>, key: string): Promise<Value> {
    this.#loaders ??= new Map();
    const loadAll = async (keys: readonly string[]): Promise<unknown[]> => {
      const values = await batch(this.em, [...new Set(keys)]);
      return keys.map((one) => values.get(one));
    };
    const loader =
      this.#loaders.get(batch) ??
      new DataLoader(loadAll, { cache: false, batchScheduleFn: whenAllHaveAsked() });
    this.#loaders.set(batch, loader);
    return loader.load(key) as Promise<Value>;
  }

  /** Like `transaction`, for one that may last minutes: it waits for its turn first. */
  longTransaction<Result>(work: Work<Result>): Promise<Result> {
    if (this.#open) return this.transaction(work);
    return this.#database.longWork.run(() => this.transaction(work));
  }

  /**
   * For a query that may scan for minutes. It waits for its turn, unless its caller leaves, and then
   * runs in a transaction of its own, with ten minutes for each statement.
   */
  longRead<Result>(read: (em: EntityManager) => Promise<Result>): Promise<Result> {
    if (this.#open) return read(this.#open.em);
    const work: Work<Result> = async (transaction) => {
      await transaction.query(`set local statement_timeout = '10min'`);
      return read(transaction.em);
    };
    return this.#database.longWork.run(() => this.#database.transaction(work), this.signal);
  }

  /** Joins the transaction that is open on this request, or else opens one. */
  async transaction<Result>(work: Work<Result>): Promise<Result> {
    if (this.#open) return this.#join(this.#open, work);
    try {
      return await this.#database.transaction((transaction) => {
        this.#open = transaction;
        transaction.afterCommit(() => this.#commits++);
        return work(transaction);
      });
    } finally {
      this.#open = undefined;
      this.#fieldSavepoint = undefined;
      // What it had loaded may be out of date now.
      this.#em = undefined;
      Object.assign(this, initContextCache());
    }
  }

  /** Called by the host, for each event of a subscription. It keeps what plugins have added. */
  renewed(disconnected: DisconnectSignal): RequestContext {
    const fresh = new RequestContext(this.#database, this.caller, this.trace, disconnected);
    const { rootOutcomes, replySize } = fresh;
    // What Pothos's plugins have cached, such as a loader's rows, stays behind.
    return Object.assign(fresh, this, { rootOutcomes, replySize }, initContextCache());
  }

  /** Called by the host, before a mutation's root field runs inside a plugin's transaction. */
  async beginEnclosedField(): Promise<void> {
    this.#fieldSavepoint = await this.#open?.savepointFromNow();
  }

  /** Without a plugin, a failed transaction would not write what its field had changed before it. */
  async #join<Result>(open: Transaction, work: Work<Result>): Promise<Result> {
    const outermost = this.#fieldSavepoint;
    if (!outermost) return open.savepoint(work);
    this.#fieldSavepoint = undefined;
    try {
      return await outermost(work);
    } finally {
      this.#fieldSavepoint = outermost;
    }
  }
}
