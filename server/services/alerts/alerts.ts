import { codeOf } from '../../core/errors/inspect.ts';
import { isLockTimeout } from '../../core/errors/sqlstate.ts';
import type { Logger } from '../../core/logger.ts';
import { type Loop, type Stoppable, startLoop } from '../../core/loop.ts';
import type { Database } from '../../database/database.ts';
import { mayPass, type RetryOptions, retryWrite } from '../../database/retry-write.ts';
import type { Transaction } from '../../database/transaction.ts';

const RETRY_MS = 1000;
const MAX_WAITING = 1000;

const QUERY_CANCELED = '57014';
// A step of the clock can cause a timeout. Tried again at once, the alert still commits with its work.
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

interface Handover {
  alert: Alert;
  sink: AlertSink;
}

/**
 * Tells people of trouble, through the log and whichever modules can reach them. An alert that the
 * database cannot take just now waits in memory, and is tried again.
 */
export class Alerts {
  readonly sinks: AlertSink[] = [];
  readonly #database: Database;
  readonly #log: Logger;
  /** One for each sink and key. */
  readonly #waiting = new Map<string, Handover>();
  #retries: Loop | undefined;

  constructor(database: Database, log: Logger) {
    this.#database = database;
    this.#log = log;
  }

  /** Never rejects: a sink that fails must not fail the work that is already in trouble. */
  async raise(alert: Alert, transaction?: Transaction): Promise<void> {
    const { module, key, message } = alert;
    this.#log.warn({ module, alert: key }, '%s', message);
    for (const [index, sink] of this.sinks.entries()) {
      if (await this.#handOver({ alert, sink }, transaction)) continue;
      const keep = (): void => this.#keep(`${index} ${key}`, { alert, sink });
      if (transaction) transaction.afterCommit(keep);
      else keep();
    }
  }

  /** Stop it after all that may raise an alert, and before the sinks' modules. */
  start(): Stoppable {
    const retries = startLoop('passing on alerts', Infinity, this.#log, () => this.#retry());
    this.#retries = retries;
    retries.wake();
    return {
      stop: async () => {
        await retries.stop();
        await this.#retry();
        for (const { alert } of this.#waiting.values()) this.#logLoss(alert);
      },
    };
  }

  /** False if it should be tried again. */
  async #handOver({ alert, sink }: Handover, transaction?: Transaction): Promise<boolean> {
    const work = (inner: Transaction): Promise<void> => sink(alert, inner);
    try {
      await retryWrite(
        () => (transaction ? transaction.savepoint(work) : this.#database.transaction(work)),
        AFTER_TIMEOUT,
      );
    } catch (error) {
      if (mayPass(error)) return false;
      this.#logLoss(alert, error);
    }
    return true;
  }

  #keep(id: string, handover: Handover): void {
    if (this.#waiting.has(id)) return;
    if (this.#waiting.size >= MAX_WAITING) return this.#logLoss(handover.alert);
    this.#waiting.set(id, handover);
    this.#retries?.wake(RETRY_MS);
  }

  /** It ends at a failure, which the others would probably meet too. That one then goes last. */
  async #retry(): Promise<void> {
    for (const [id, handover] of Array.from(this.#waiting)) {
      const isOver = await this.#handOver(handover);
      this.#waiting.delete(id);
      if (!isOver) return this.#keep(id, handover);
    }
  }

  #logLoss({ key }: Alert, err?: unknown): void {
    this.#log.error({ err, alert: key }, 'an alert could not be passed on');
  }
}
