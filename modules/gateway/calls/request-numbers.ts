import { type Database, query, sharedRun } from '../../../server/index.ts';

/** The step of the sequence. */
const BLOCK = 1000;

/** Numbers that no instance gives twice. Each takes them from the database in blocks. */
export class RequestNumbers {
  readonly #refill: () => Promise<void>;
  #next = 0;
  #end = 0;

  constructor(database: Database) {
    this.#refill = sharedRun(async () => {
      if (this.#next < this.#end) return;
      const sql = `select nextval('gateway_request_number')::text as first`;
      const [row] = await query<{ first: string }>(database.fork(), sql);
      this.#next = Number(row?.first);
      this.#end = this.#next + BLOCK;
    });
  }

  async next(): Promise<string> {
    while (this.#next >= this.#end) await this.#refill();
    return String(this.#next++);
  }
}
