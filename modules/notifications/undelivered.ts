import { query, type Transaction } from '../../server/index.ts';
import { type Stoppable, startLoop } from '../../server/public/work.ts';
import type { AlertQueue } from './alerts.ts';
import { MAX_BULK } from './bulk-records.ts';
import { IS_UNTOLD } from './entities.ts';
import type { Context } from './settings.ts';

const KEY = 'notifications.undelivered';
const SHOWN_CHANNELS = 10;

// A time that lies ahead is from before the clock was set back, and is not waited for.
const IS_DUE = `
  select from notifications_notification where ${IS_UNTOLD}
  having clock_timestamp() - min(updated_at) not between '0' and make_interval(secs => $1)`;

const LOCK = `
  select id, channel, state from notifications_notification where ${IS_UNTOLD}
  order by updated_at limit ${MAX_BULK} for no key update skip locked`;

const MARK = 'update notifications_notification set is_told = true where id = any($1::uuid[])';

interface Untold {
  id: string;
  channel: string;
  state: 'UNKNOWN' | 'FAILED_RETRYABLE';
}

const ADVICE = {
  UNKNOWN: 'UNKNOWN, to close or resend',
  FAILED_RETRYABLE: 'FAILED_RETRYABLE, to retry or discard',
};

function messageOf(untold: Untold[]): string {
  const sentences = Array.from(
    Map.groupBy(untold, ({ state }) => state),
    ([state, some]) => {
      const channels = [...Map.groupBy(some, ({ channel }) => channel)]
        .sort(([, a], [, b]) => b.length - a.length)
        .map(([channel, { length }]) => `${length} on ${channel}`);
      const shown =
        channels.length > SHOWN_CHANNELS ? [...channels.slice(0, SHOWN_CHANNELS), '…'] : channels;
      return `${ADVICE[state]}: ${shown.join(', ')}.`;
    },
  );
  const subject =
    untold.length === 1 ? '1 notification needs' : `${untold.length} notifications need`;
  return `${subject} a person. ${sentences.sort().join(' ')}`;
}

/**
 * Tells people of notifications that are in doubt or were given up, as a channel can lose some
 * without breaking. An alert that is lost itself counts in the next, so the quiet period bounds that loop.
 */
export class UndeliveredAlerts {
  readonly #context: Context;
  readonly #alerts: AlertQueue;

  constructor(context: Context, alerts: AlertQueue) {
    this.#context = context;
    this.#alerts = alerts;
  }

  start(): Stoppable {
    const { settings, log } = this.#context;
    const pauseMs = (): number =>
      Math.min(settings.pollSeconds, settings.undeliveredSeconds) * 1000;
    return startLoop('telling of undelivered notifications', { pauseMs }, log, () => this.#run());
  }

  async #run(): Promise<void> {
    const { database, settings } = this.#context;
    const em = database.fork();
    const due = await query(em, IS_DUE, [settings.undeliveredSeconds]);
    if (due.length === 0 || (await this.#alerts.isQuiet(em, KEY))) return;
    await database.transaction((transaction) => this.#tell(transaction));
  }

  async #tell(transaction: Transaction): Promise<void> {
    const untold = await transaction.query<Untold>(LOCK);
    if (untold.length === 0) return;
    const alert = { key: KEY, message: messageOf(untold) };
    if (!(await this.#alerts.queueUnlessQuiet(transaction, alert))) return;
    await transaction.query(MARK, [untold.map(({ id }) => id)]);
    await this.#context.alert(KEY, alert.message, transaction);
  }
}
