import type { Database } from '../database/database.ts';
import type { EntityManager } from '../database/store.ts';
import type { Transaction } from '../database/transaction.ts';
import type { Logger } from '../host/logger.ts';
import { type Loop, type Stoppable, startLoop } from '../host/loop.ts';
import { sharedRun } from '../host/shared-run.ts';
import type { Topic } from './events.ts';

// Only for rows that were changed behind the module's back.
const SAFETY_PAUSE_MS = 60_000;

/** A module's configuration in memory, where hot paths can read it. It follows the database. */
export class Mirror<Value> {
  readonly #database: Database;
  readonly #refresh: () => Promise<void>;
  readonly #changes: Topic<null>;
  #loaded: { value: Value } | undefined;
  #follower: Loop | undefined;

  constructor(
    database: Database,
    changes: Topic<null>,
    load: (em: EntityManager) => Promise<Value>,
  ) {
    this.#database = database;
    this.#changes = changes;
    this.#refresh = sharedRun(async () => {
      this.#loaded = { value: await load(database.upkeep()) };
    });
    changes.watch(() => this.#follower?.wake());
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
    await this.#changes.publish(transaction, [{ tenantId: null, data: null }]);
    // If this fails, the event brings it up to date as it does the other instances.
    transaction.afterCommit(() => this.#refresh().catch(() => {}));
  }

  async start(log: Logger): Promise<Stoppable> {
    const follower = startLoop('reading configuration', SAFETY_PAUSE_MS, log, this.#refresh);
    this.#follower = follower;
    await this.#refresh().catch(async (error: unknown) => {
      await follower.stop();
      throw error;
    });
    return follower;
  }
}
