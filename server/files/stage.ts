import { randomUUID } from 'node:crypto';
import type { RequestContext } from '../api/request-context.ts';
import { query } from '../database/query.ts';
import type { Transaction } from '../database/transaction.ts';

/** Where the rows of a file wait, as chunks of text, until all of it has been read. */
export interface Stage {
  add(chunk: string): Promise<void>;
  chunks(transaction: Transaction): AsyncIterable<string> | Iterable<string>;
  /** Keeps rows that cannot be read yet. */
  setAside(chunk: string): Promise<void>;
  /** Gives those back in order, once. */
  takeBack(): AsyncIterable<string> | Iterable<string>;
}

/** For a file that came whole, in one request. */
export function memoryStage(): Stage {
  const chunks: string[] = [];
  const aside: string[] = [];
  return {
    add: async (chunk) => void chunks.push(chunk),
    chunks: () => chunks,
    setAside: async (chunk) => void aside.push(chunk),
    takeBack: () => aside.splice(0),
  };
}

/** For an upload: each chunk commits by itself, so no transaction waits for the network. */
export class DatabaseStage implements Stage, AsyncDisposable {
  readonly #id = randomUUID();
  readonly #request: RequestContext;
  #count = 0;
  /** These have the positions below zero. */
  #asideCount = 0;

  constructor(request: RequestContext) {
    this.#request = request;
  }

  add(chunk: string): Promise<void> {
    return this.#insert(this.#count++, chunk);
  }

  setAside(chunk: string): Promise<void> {
    return this.#insert(-++this.#asideCount, chunk);
  }

  async *takeBack(): AsyncGenerator<string> {
    for (let number = 1; number <= this.#asideCount; number++) {
      const [chunk] = await query<{ rows: string }>(
        this.#request.em,
        'delete from platform_staged_chunk where upload_id = $1 and position = $2 returning rows',
        [this.#id, -number],
      );
      if (!chunk) throw new Error('A staged chunk is gone.');
      yield chunk.rows;
    }
    this.#asideCount = 0;
  }

  async #insert(position: number, chunk: string): Promise<void> {
    await query(
      this.#request.em,
      'insert into platform_staged_chunk (upload_id, position, rows) values ($1, $2, $3)',
      [this.#id, position, chunk],
    );
  }

  async *chunks(transaction: Pick<Transaction, 'query'>): AsyncGenerator<string> {
    for (let position = 0; position < this.#count; position++) {
      const [chunk] = await transaction.query<{ rows: string }>(
        'select rows from platform_staged_chunk where upload_id = $1 and position = $2',
        [this.#id, position],
      );
      if (!chunk) throw new Error('A staged chunk is gone.');
      yield chunk.rows;
    }
  }

  /** Also clears away what a killed instance has left. A failure must not hide the import's result. */
  async [Symbol.asyncDispose](): Promise<void> {
    await query(
      this.#request.em,
      `delete from platform_staged_chunk where upload_id = $1 or created_at < now() - interval '1 day'`,
      [this.#id],
    ).catch((error: unknown) => {
      this.#request.trace.log.warn(
        { err: error },
        'staged rows are left for a later import to clear',
      );
    });
  }
}
