import { codeOf } from '../../core/errors/inspect.ts';
import { isLockTimeout } from '../../core/errors/sqlstate.ts';
import type { Logger } from '../../core/logger.ts';
import type { Database } from '../../database/database.ts';
import { type RetryOptions, retryWrite } from '../../database/retry-write.ts';
import type { Transaction } from '../../database/transaction.ts';
import { isDatabaseTrouble } from '../../database/troubles.ts';

const QUERY_CANCELED = '57014';
// A timeout, which a step of the clock can cause, leaves the transaction to commit without its alert.
const AFTER_TIMEOUT: RetryOptions = {
  pausesMs: [0],
  shouldRetry: (error) => isLockTimeout(error) || codeOf(error) === QUERY_CANCELED,
};

/** A warning for people, as a module's `onAlert` gets it. */
export interface Alert {
  /** The module that raised it. */
  module: string;
  /** The same for every alert about the same trouble, such as `<module>.<trouble>.<id>`. */
  key: string;
  message: string;
  /** For news of a recovery: whether it ends the trouble that an earlier alert's key names. */
  resolves?: (key: string) => boolean;
}

export type AlertSink = (alert: Alert, transaction: Transaction) => Promise<void>;

/** Tells people of trouble, through the log and whichever modules can reach them. */
export class Alerts {
  readonly sinks: AlertSink[] = [];
  readonly #database: Database;
  readonly #log: Logger;

  constructor(database: Database, log: Logger) {
    this.#database = database;
    this.#log = log;
  }

  /** Never rejects: a sink that fails must not fail the work that is already in trouble. */
  async raise(alert: Alert, transaction?: Transaction): Promise<void> {
    const { module, key, message } = alert;
    this.#log.warn({ module, alert: key }, '%s', message);
    for (const sink of this.sinks) {
      const work = (inner: Transaction): Promise<void> => sink(alert, inner);
      try {
        await retryWrite(
          () => (transaction ? transaction.savepoint(work) : this.#database.transaction(work)),
          AFTER_TIMEOUT,
        );
      } catch (error) {
        if (isDatabaseTrouble(error)) continue;
        this.#log.error({ err: error, alert: key }, 'an alert could not be passed on');
      }
    }
  }
}
