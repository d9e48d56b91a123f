import type { PostgresPool, PostgresPoolClient } from 'kysely';
import { currentShare, type Share } from '../sharing/share.ts';
import { ConnectionLost } from './failures.ts';
import type { Lease } from './lease.ts';
import type { Pool } from './pool.ts';
import { Slots } from './slots.ts';

// Shorter than a transaction may idle, in case one that holds a connection waits for another.
const PATIENCE_MS = 10_000;
/** From this many rows on, making entities of them is a step of its own. */
const MANY_ROWS = 20;
const BEGIN = /^(begin|start transaction)/;

/** Reads a statement's rows within its caller's time slices. The database waits meanwhile. */
async function pacedQuery(
  lease: Lease,
  share: Share,
  sql: string,
  values: unknown[],
): ReturnType<Lease['query']> {
  const { socket } = lease;
  let isReading = true;
  const pauseIfSpent = (): void => {
    if (!share.isSpent) return;
    socket.pause();
    void share.nextStep().then(() => isReading && socket.resume());
  };
  socket.on('data', pauseIfSpent);
  const result = await lease.query(sql, values).finally(() => {
    isReading = false;
    socket.off('data', pauseIfSpent).resume();
  });
  if ((result.rows?.length ?? 0) >= MANY_ROWS) await share.nextStep();
  return result;
}

/** Divides a pool's connections among callers, and the work of reading their rows. */
export class SharedPool implements PostgresPool {
  readonly options: object = {};
  readonly #pool: Pool;
  readonly #slots: Slots;

  constructor(pool: Pool, size: number) {
    this.#pool = pool;
    this.#slots = new Slots(size, {
      ms: PATIENCE_MS,
      failure: () => new ConnectionLost('no connection came free for this caller'),
    });
  }

  get isExhausted(): boolean {
    return this.#slots.hasWaiters;
  }

  async connect(): Promise<PostgresPoolClient> {
    const share = currentShare();
    const freeSlot = await this.#slots.take();
    const freeIfLost = (error: unknown): never => {
      if (error instanceof ConnectionLost) freeSlot();
      throw error;
    };
    const lease = await this.#pool.lease().catch((error: unknown) => {
      freeSlot();
      throw error;
    });
    let isInTransaction = false;
    const query: Lease['query'] = (sql, values = []) => {
      // Others may wait for a transaction's locks, so it never waits for time.
      isInTransaction ||= BEGIN.test(sql);
      const result =
        share && !isInTransaction
          ? pacedQuery(lease, share, sql, values)
          : lease.query(sql, values);
      return result.catch(freeIfLost);
    };
    const release = (): void => {
      lease.release();
      freeSlot();
    };
    // Kysely's type also has an overload for cursors, which this dialect is not given.
    return { query, release } as unknown as PostgresPoolClient;
  }

  end(): Promise<void> {
    return this.#pool.end();
  }
}
