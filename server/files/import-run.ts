import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RequestContext } from '../api/request-context.ts';
import type { Caller } from '../core/caller.ts';
import { NotAppliedFault } from '../core/errors/fault.ts';
import { type CopyValue, copyInto, copyLine } from '../database/copy.ts';
import { together } from '../database/query.ts';
import { LOCK_TIMEOUT_MS } from '../database/store.ts';
import type { Transaction } from '../database/transaction.ts';
import { FileError } from './csv/file-error.ts';
import type { NewIds } from './entities.ts';
import { MAX_NAMED_PROBLEMS, type ProblemKind, type Problems } from './problems.ts';

const CHUNK_ROWS = 5000;
const MAX_LISTED_IDS = 200;

export interface ImportProgress {
  step: 'checking' | 'applying';
  done: number;
  total: number;
}

/** The transaction of an import, in which the file's rows are the temporary table `staged`. */
export class ImportRun {
  readonly transaction: Transaction;
  readonly caller: Caller;
  /** True when nothing will be written, so nothing needs a lock. */
  readonly dryRun: boolean;
  readonly warnings: string[] = [];
  newIds: Record<string, NewIds> | undefined;
  readonly #signal: AbortSignal;
  readonly #problems: Problems;
  readonly #onProgress: ((progress: ImportProgress) => void) | undefined;

  constructor(
    transaction: Transaction,
    { caller, signal }: RequestContext,
    parts: { dryRun: boolean; problems: Problems; onProgress?: (progress: ImportProgress) => void },
  ) {
    this.transaction = transaction;
    this.caller = caller;
    this.dryRun = parts.dryRun;
    this.#signal = signal;
    this.#problems = parts.problems;
    this.#onProgress = parts.onProgress;
  }

  /** Refuses the file if `sql` finds rows. Each has a `line`, and a `cause` without a full stop. */
  async refuse(kind: ProblemKind, sql: string, parameters?: unknown[]): Promise<void> {
    const rows = await this.transaction.query<{ line: number; cause: string; count: number }>(
      `select line, cause, (count(*) over ())::int as count from (${sql}) as problem
       order by line limit ${MAX_NAMED_PROBLEMS}`,
      parameters,
    );
    const errors = rows.map(({ line, cause }) => new FileError(`${cause}.`, line));
    this.#problems.add(kind, errors, rows[0]?.count);
    await this.#pause();
  }

  /** Waits for other imports that share a value of this text column of `staged`. */
  async takeTurnsBy(column: string): Promise<void> {
    if (this.dryRun) return;
    // The values share 256 locks, as a database has room for few.
    await this.waitingLong(() =>
      this.transaction.query(
        `select pg_advisory_xact_lock(hashtext($1), lock)
         from (select distinct hashtext(${column}) & 255 as lock from staged order by 1) as locks`,
        [column],
      ),
    );
  }

  /** Takes locks that another import may hold for minutes. */
  async waitingLong(lock: () => Promise<unknown>): Promise<void> {
    await this.transaction.query(`set local lock_timeout = '10min'`);
    await lock();
    await this.transaction.query(`set local lock_timeout = ${LOCK_TIMEOUT_MS}`);
  }

  /** Puts the ids of this kind that are new into the result: their number, and the first 200. */
  listNew(kind: string, ids: Record<string, string>[]): void {
    const listed = ids.slice(0, MAX_LISTED_IDS);
    this.newIds = { ...this.newIds, [kind]: { count: ids.length, listed } };
  }

  /** The number of rows that `from`, the rest of a statement, finds. */
  async count(from: string, parameters?: unknown[]): Promise<number> {
    const [row] = await this.transaction.query<{ count: number }>(
      `select count(*)::int as count from ${from}`,
      parameters,
    );
    return row?.count ?? 0;
  }

  /** Makes a temporary table of what `select` finds, with its rows numbered for `inChunks`. */
  async derive(table: string, select: string, order: string): Promise<void> {
    await this.transaction.query(
      `create temporary table ${table} as
       select (row_number() over (order by ${order}))::int as position, * from (${select}) as derived`,
    );
    await this.transaction.query(`create index on ${table} (position)`);
    await this.transaction.query(`analyze ${table}`);
    await this.#pause();
  }

  /** Works through a derived table in order, and shows progress. `chunk` is SQL for a FROM. */
  async inChunks(
    table: string,
    work: (chunk: string, size: number) => Promise<unknown>,
  ): Promise<void> {
    const total = await this.count(table);
    for (let done = 0; done < total && this.#problems.count === 0; done += CHUNK_ROWS) {
      await this.advance({ step: 'applying', done, total });
      await work(
        `(select * from ${table} where position > ${done} and position <= ${done + CHUNK_ROWS}
          order by position) as chunk`,
        Math.min(CHUNK_ROWS, total - done),
      );
    }
  }

  /**
   * Adds rows with COPY. `target` is SQL: a table, and its columns in brackets. `meanwhile` runs
   * while the database works, and its statements follow the COPY.
   */
  copy(target: string, rows: CopyValue[][], meanwhile?: () => Promise<unknown>): Promise<void> {
    const copying = copyInto(this.transaction.em, target, rows.map(copyLine).join(''));
    // The statement leaves at the end of this turn.
    return together(copying, nextTurn().then(meanwhile));
  }

  async advance(progress: ImportProgress): Promise<void> {
    this.#onProgress?.(progress);
    await this.#pause();
  }

  /** The embedded database runs on the event loop. */
  async #pause(): Promise<void> {
    await nextTurn();
    if (this.#signal.aborted) throw new NotAppliedFault('The import was cut off.');
  }
}
