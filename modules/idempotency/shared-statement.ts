import type { EntityManager } from '../../server/index.ts';
import { type Database, isLockTimeout, isTransientError } from '../../server/public/database.ts';
import { inBackground, traceWait } from '../../server/public/work.ts';

/** With a second, one slow commit or silent connection does not stop all others. */
const MAX_RUNNING = 2;
const MAX_ROWS = 250;

/** Writes rows in one statement, and gives the tokens of those that it wrote. */
type Write<Row> = (em: EntityManager, rows: Row[]) => Promise<Set<string>>;

interface Waiter<Row> extends PromiseWithResolvers<boolean | 'alone'> {
  row: Row;
}

/**
 * Lets the rows of concurrent requests share a statement, and so a commit. It takes one round trip
 * where `GroupCommit` takes three, which a lone request would feel.
 */
export class SharedStatement<Row extends { token: string }> {
  readonly #database: Database;
  readonly #write: Write<Row>;
  /** Each is a request or a job under way, which are bounded. */
  readonly #queue: Waiter<Row>[] = [];
  #em: EntityManager | undefined;
  #running = 0;
  #isScheduled = false;

  constructor(database: Database, write: Write<Row>) {
    this.#database = database;
    this.#write = write;
  }

  /** Says whether the row was written. `alone` writes it if its batch was refused. */
  async submit(row: Row, alone: () => Promise<boolean>): Promise<boolean> {
    const waiter = { row, ...Promise.withResolvers<boolean | 'alone'>() };
    this.#queue.push(waiter);
    this.#schedule();
    const answer = await traceWait('shared work', waiter.promise);
    return answer === 'alone' ? alone() : answer;
  }

  #schedule(): void {
    if (this.#isScheduled || this.#running >= MAX_RUNNING || this.#queue.length === 0) return;
    this.#isScheduled = true;
    inBackground(() => setImmediate(() => void this.#run()));
  }

  async #run(): Promise<void> {
    const batch = this.#queue.splice(0, MAX_ROWS);
    this.#isScheduled = false;
    this.#running++;
    this.#schedule();
    try {
      this.#em ??= this.#database.batchStatements();
      const rows = batch.map(({ row }) => row);
      const written = await this.#write(this.#em, rows);
      for (const { row, resolve } of batch) resolve(written.has(row.token));
    } catch (error) {
      // One row is locked or at fault, and nothing was written. The others must not share its fate.
      const isOfOne = isLockTimeout(error) || !isTransientError(error);
      for (const { resolve, reject } of batch) {
        if (isOfOne) resolve('alone');
        else reject(error);
      }
    }
    this.#running--;
    this.#schedule();
  }
}
