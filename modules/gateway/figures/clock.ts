import { type Database, query } from '../../../server/index.ts';

const TRUST_MS = 10_000;

/** The database's time without a query, so that all instances put a moment in the same second. */
export class StoreClock {
  readonly #database: Database;
  #offsetMs = 0;
  #readAt = -Infinity;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Milliseconds since 1970. */
  now(): number {
    return performance.now() + this.#offsetMs;
  }

  async keepUp(): Promise<void> {
    if (performance.now() - this.#readAt < TRUST_MS) return;
    const [row] = await query<{ ms: number }>(
      this.#database.upkeep(),
      'select extract(epoch from clock_timestamp())::float8 * 1000 as ms',
    );
    this.#readAt = performance.now();
    this.#offsetMs = (row?.ms ?? Number.NaN) - this.#readAt;
  }
}
