import { Fault, REPEAT_ADVICE } from '../core/errors/fault.ts';
import { isLockTimeout, isTransientError } from '../core/errors/sqlstate.ts';
import { exceedsShare } from '../core/sharing/fair-share.ts';
import { inBackground } from '../core/sharing/share.ts';
import { OperationWaits, traceBatch } from './batch-spans.ts';
import type { Database } from './database.ts';
import { LockTimeoutFault } from './failures.ts';
import { HeldAnswers } from './held-answers.ts';
import { pauseBeforeRetry, WriteConflictError, withShortLocks } from './short-locks.ts';
import { LOCK_TIMEOUT_MS } from './store.ts';
import type { Transaction } from './transaction.ts';

const MAX_BATCHES = 2;
const MAX_RETRY_BATCHES = 3;
const MAX_BATCH_SIZE = 4000;
const LARGE_SIZE = 500;
/** So many operations in one batch show that the instance is busy. */
const CROWD = 8;

/** Whether to pass over rows that another transaction has locked, or to wait for them. */
export type LockWaitPolicy = 'skip' | 'wait';

/** The answer for an operation that was left out, because rows that it needs were skipped. */
export class Blocked {
  readonly rows: string;

  constructor(rows: string[]) {
    this.rows = rows.join('\n');
  }
}

export interface BatchedWrite<Operation, Result> {
  /**
   * Locks rows in sorted order, and answers each operation in order. If operations can be large,
   * call `onWriting` when the batch's rows are sent.
   */
  apply(
    transaction: Transaction,
    operations: Operation[],
    locking: LockWaitPolicy,
    onWriting?: () => void,
  ): Promise<(Result | Blocked)[]>;
  /**
   * Names the rows that an operation will lock, once for each write; their number is its size.
   * It only guides scheduling, so it may be incomplete.
   */
  rowsOf(operation: Operation): string[];
  maxQueuedSize(): number;
  /**
   * Lets crowds on a hot row take turns: one is answered while the next is written. `apply` must call
   * `onWriting`.
   */
  takesTurns?: boolean;
  onCommit?(results: Result[]): void;
}

interface Waiter<Operation, Result> {
  operation: Operation;
  /** Each once. */
  rows: string[];
  size: number;
  lockWaitMs: number;
  /** When to give up; set at its first setback. */
  deadline?: number;
  /** Undefined unless its request is traced. */
  waits: OperationWaits | undefined;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Commits concurrent operations in shared transactions, and answers each after its commit.
 *
 * A batch never waits for a locked row. What it skips is retried in small batches of its own,
 * which wait only briefly, so a stuck row delays nothing but the operations that need it.
 */
export class GroupCommit<Operation, Result> {
  readonly #database: Database;
  readonly #write: BatchedWrite<Operation, Result>;
  // Not a Set: its outgrown tables would keep finished requests from being collected young.
  readonly #batches: Waiter<Operation, Result>[][] = [];
  readonly #sizeByCaller = new Map<string, number>();
  readonly #held = new HeldAnswers();
  readonly #lastWithin = new WeakMap<Transaction, Promise<unknown>>();
  #queue: Waiter<Operation, Result>[] = [];
  #retryBatches = 0;
  #size = 0;
  #unanswered = 0;
  #drained: PromiseWithResolvers<void> | undefined;
  #flushScheduled = false;

  constructor(database: Database, write: BatchedWrite<Operation, Result>) {
    this.#database = database;
    this.#write = write;
  }

  /** The size of all that is accepted and not yet answered. */
  get size(): number {
    return this.#size;
  }

  /**
   * Validate first: an operation that the database refuses costs its batch extra work.
   * `lockWaitMs` is how long it may wait for locked rows.
   */
  submit(operation: Operation, lockWaitMs: number = LOCK_TIMEOUT_MS): Promise<Result> {
    return this.#accept(operation, this.#write.rowsOf(operation), lockWaitMs);
  }

  /** Like `submit`, for operations so large that a few of one caller's could fill the queue. */
  async submitFor(callerId: string, operation: Operation): Promise<Result> {
    const writes = this.#write.rowsOf(operation);
    const size = writes.length;
    const own = this.#sizeByCaller.get(callerId) ?? 0;
    if (exceedsShare(own, size, this.#size, this.#write.maxQueuedSize())) {
      throw new Fault(
        'OVERLOADED',
        `This caller has its share of work queued; none of this ran. ${REPEAT_ADVICE}`,
      );
    }
    this.#sizeByCaller.set(callerId, own + size);
    try {
      return await this.#accept(operation, writes, LOCK_TIMEOUT_MS);
    } finally {
      const left = (this.#sizeByCaller.get(callerId) ?? size) - size;
      if (left > 0) this.#sizeByCaller.set(callerId, left);
      else this.#sizeByCaller.delete(callerId);
    }
  }

  /** Applies one operation in the caller's transaction instead of a shared one. */
  applyWithin(transaction: Transaction, operation: Operation): Promise<Result> {
    // One after another, as row locks do not keep the operations of one transaction apart.
    const apply = (): Promise<Result> => this.#applyAlone(transaction, operation);
    const applied = this.#lastWithin.get(transaction)?.then(apply, apply) ?? apply();
    this.#lastWithin.set(transaction, applied);
    return applied;
  }

  async #applyAlone(transaction: Transaction, operation: Operation): Promise<Result> {
    const [result] = await withShortLocks(transaction, () =>
      this.#write.apply(transaction, [operation], 'wait'),
    );
    if (result === undefined || result instanceof Blocked) throw new LockTimeoutFault();
    transaction.afterCommit(() => this.#write.onCommit?.([result]));
    return result;
  }

  async drain(): Promise<void> {
    while (this.#unanswered > 0) {
      this.#drained ??= Promise.withResolvers();
      await this.#drained.promise;
      this.#drained = undefined;
    }
  }

  async #accept(operation: Operation, writes: string[], lockWaitMs: number): Promise<Result> {
    const size = writes.length;
    if (this.#size > 0 && this.#size + size > this.#write.maxQueuedSize()) {
      throw new Fault('OVERLOADED', `Too much work is queued; none of this ran. ${REPEAT_ADVICE}`);
    }
    const { promise, resolve, reject } = Promise.withResolvers<Result>();
    const rows = size > 1 ? [...new Set(writes)] : writes;
    this.#size += size;
    this.#unanswered++;
    const waits = OperationWaits.begin();
    this.#enqueue([{ operation, rows, size, lockWaitMs, waits, resolve, reject }]);
    try {
      return await promise;
    } finally {
      waits?.end();
      this.#size -= size;
      if (--this.#unanswered === 0) this.#drained?.resolve();
    }
  }

  #enqueue(waiters: Waiter<Operation, Result>[]): void {
    this.#queue.push(...waiters);
    if (this.#flushScheduled || this.#queue.length === 0) return;
    this.#flushScheduled = true;
    setImmediate(() => this.#flush());
  }

  #flush(): void {
    this.#flushScheduled = false;
    while (this.#batches.length - this.#retryBatches < MAX_BATCHES) {
      const batch = this.#takeBatch();
      if (batch.length === 0) break;
      // This timer is of the request that came first, but the batch is not.
      void inBackground(() => this.#run(batch, 'skip'));
    }
    // All that is queued waits for a stuck row, so no write is about to leave.
    if (this.#batches.length === this.#retryBatches) this.#held.release();
  }

  /** What is queued behind a lone batch has waited for its rows, and the database is idle until that leaves. */
  #endsTurn(batch: unknown[]): boolean {
    return this.#write.takesTurns === true && batch.length >= CROWD && this.#batches.length === 1;
  }

  /** Leaves what would only meet the locks of this instance's own batches. */
  #takeBatch(): Waiter<Operation, Result>[] {
    const batch: Waiter<Operation, Result>[] = [];
    if (this.#queue.length === 0) return batch;
    const busy = new Set<string>();
    for (const running of this.#batches) {
      for (const { rows } of running) for (const row of rows) busy.add(row);
    }
    let size = 0;
    this.#queue = this.#queue.filter((waiter) => {
      if (size >= MAX_BATCH_SIZE) return true;
      if (waiter.rows.some((row) => busy.has(row))) {
        // It keeps its place for all its rows, or later operations could starve it.
        for (const row of waiter.rows) busy.add(row);
        return true;
      }
      batch.push(waiter);
      size += waiter.size;
      return false;
    });
    return batch;
  }

  async #run(batch: Waiter<Operation, Result>[], locking: LockWaitPolicy): Promise<void> {
    this.#batches.push(batch);
    if (locking === 'wait') this.#retryBatches++;
    await this.#commit(batch, locking);
    if (locking === 'wait') this.#retryBatches--;
    this.#batches.splice(this.#batches.indexOf(batch), 1);
    this.#enqueue([]);
  }

  async #commit(batch: Waiter<Operation, Result>[], locking: LockWaitPolicy): Promise<void> {
    const operations = batch.map(({ operation }) => operation);
    let results: (Result | Blocked)[];
    try {
      results = await traceBatch(batch, () =>
        this.#database.batch((transaction) =>
          this.#write.apply(transaction, operations, locking, this.#held.release),
        ),
      );
    } catch (error) {
      return this.#recover(batch, locking, error);
    }
    const blocked = new Map<string, Waiter<Operation, Result>[]>();
    const answers: Result[] = [];
    for (const [index, waiter] of batch.entries()) {
      const result = results[index] as Result | Blocked;
      if (result instanceof Blocked) {
        waiter.waits?.meetLock();
        if (!blocked.get(result.rows)?.push(waiter)) blocked.set(result.rows, [waiter]);
      } else {
        answers.push(result);
        const isMuchWork = waiter.size >= LARGE_SIZE || this.#endsTurn(batch);
        if (isMuchWork && this.#queue.length > 0) this.#held.hold(() => waiter.resolve(result));
        else waiter.resolve(result);
      }
    }
    this.#write.onCommit?.(answers);
    for (const group of blocked.values()) this.#retry(group);
  }

  async #recover(
    batch: Waiter<Operation, Result>[],
    locking: LockWaitPolicy,
    error: unknown,
  ): Promise<void> {
    if (error instanceof WriteConflictError) {
      const rest = this.#dropOverdue(batch);
      if (rest.length > 0) await this.#commit(rest, locking);
    } else if (isLockTimeout(error) && (locking === 'wait' || batch.length === 1)) {
      void this.#requeueLater(batch);
    } else if (batch.length > 1 && (isLockTimeout(error) || !isTransientError(error))) {
      // One operation is to blame. Halving finds it, and lets the others through.
      const half = batch.length >> 1;
      await this.#commit(batch.slice(0, half), locking);
      await this.#commit(batch.slice(half), locking);
    } else {
      for (const waiter of batch) waiter.reject(error);
    }
  }

  #retry(group: Waiter<Operation, Result>[]): void {
    if (this.#retryBatches < MAX_RETRY_BATCHES) void this.#run(group, 'wait');
    else void this.#requeueLater(group);
  }

  async #requeueLater(waiters: Waiter<Operation, Result>[]): Promise<void> {
    for (const { waits } of waiters) waits?.meetLock();
    await pauseBeforeRetry();
    this.#enqueue(this.#dropOverdue(waiters));
  }

  #dropOverdue(waiters: Waiter<Operation, Result>[]): Waiter<Operation, Result>[] {
    const now = performance.now();
    return waiters.filter((waiter) => {
      waiter.deadline ??= now + waiter.lockWaitMs;
      if (now >= waiter.deadline) waiter.reject(new LockTimeoutFault());
      return now < waiter.deadline;
    });
  }
}
