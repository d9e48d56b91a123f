import type { Logger } from '../host/logger.ts';
import { type Stoppable, startLoop } from '../host/loop.ts';
import type { Database } from './database.ts';
import { query } from './query.ts';

const READ_PAUSE_MS = 10_000;
// An answer that took longer says too little about the moment at which it was made.
const SLOWEST_READ_MS = 50;
const RETRY_MS = 200;

/** The database's time without a query, so that an instance with a wrong clock changes nothing. */
export class StoreClock {
  readonly #database: Database;
  #offsetMs = Number.NaN;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Milliseconds since 1970. */
  now(): number {
    return performance.now() + this.#offsetMs;
  }

  async start(log: Logger): Promise<Stoppable> {
    const isExact = await this.#read();
    const loop = startLoop("reading the database's clock", READ_PAUSE_MS, log, () => this.#read());
    if (!isExact) loop.wake(RETRY_MS);
    return loop;
  }

  async #read(): Promise<boolean> {
    const askedAt = performance.now();
    const [row] = await query<{ ms: number }>(
      this.#database.upkeep(),
      'select extract(epoch from clock_timestamp())::float8 * 1000 as ms',
    );
    const answeredAt = performance.now();
    const ms = row?.ms ?? Number.NaN;
    // The true offset lies between these two. One that still does is kept, so that time is steady.
    const [least, most] = [ms - answeredAt, ms - askedAt];
    this.#offsetMs = Number.isNaN(this.#offsetMs)
      ? least
      : Math.min(Math.max(this.#offsetMs, least), most);
    return answeredAt - askedAt <= SLOWEST_READ_MS;
  }
}
