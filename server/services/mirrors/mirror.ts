import { coalesceRuns } from '../../core/coalesce-runs.ts';
import type { Logger } from '../../core/logger.ts';
import { type Loop, startLoop } from '../../core/loop.ts';
import type { Database } from '../../database/database.ts';
import type { EntityManager } from '../../database/store.ts';
import type { Transaction } from '../../database/transaction.ts';
import { recordChange } from './changes-sql.ts';

// Only for rows that were changed behind the module's back.
const SAFETY_PAUSE_MS = 60_000;

/** A module's configuration in memory, where hot paths can read it. It follows the database. */
export class Mirror<Value> {
  readonly name: string;
  readonly #database: Database;
  readonly #refresh: () => Promise<void>;
  readonly #refreshedAfter = new WeakSet<Transaction>();
  #loaded: { value: Value } | undefined;

  constructor(database: Database, name: string, load: (em: EntityManager) => Promise<Value>) {
    this.name = name;
    this.#database = database;
    this.#refresh = coalesceRuns(async () => {
      this.#loaded = { value: await load(database.upkeep()) };
    });
  }

  get value(): Value {
    if (!this.#loaded) throw new Error('A mirror is loaded at start: move this into start().');
    return this.#loaded.value;
  }

  /** Resolves once `value` holds all that other instances had committed before the call. */
  async catchUp(): Promise<void> {
    // The embedded database has none, and inside a transaction the read would hang there.
    if (this.#database.isShared) await this.#refresh();
  }

  /** Puts a transaction's changes in force: here before it returns, and everywhere within 2 s. */
  async changed(transaction: Transaction): Promise<void> {
    await recordChange(transaction, this.name);
    transaction.afterCommit(async () => {
      // One load serves all the changes of a transaction.
      if (this.#refreshedAfter.has(transaction)) return;
      this.#refreshedAfter.add(transaction);
      // If this fails, the poll brings it up to date as it does the other instances.
      await this.#refresh().catch(() => {});
    });
  }

  /** For the host. Waking the loop loads it again. */
  async start(log: Logger): Promise<Loop> {
    await this.#refresh();
    return startLoop(`reading ${this.name}`, SAFETY_PAUSE_MS, log, this.#refresh);
  }
}
