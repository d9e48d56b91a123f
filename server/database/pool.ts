import { Socket } from 'node:net';
import { createPostgreSqlTypeParsers } from '@mikro-orm/postgresql';
import type { PostgresPool, PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { ConnectionLost } from './failures.ts';
import { LOCK_TIMEOUT_MS } from './store.ts';

const POOL_SIZE = 10;
const TEXT_ARRAY: number = 1009;
export const CONNECT_TIMEOUT_MS = 3000;
const STATEMENT_TIMEOUT_MS = 30_000;
const IDLE_TRANSACTION_TIMEOUT_MS = 15_000;

const SESSION_SETUP = `
  set timezone = 'UTC';
  set datestyle = 'ISO';
  set default_transaction_isolation = 'read committed';
  set jit = off;
  set lock_timeout = ${LOCK_TIMEOUT_MS};
  set statement_timeout = ${STATEMENT_TIMEOUT_MS};
  set idle_in_transaction_session_timeout = ${IDLE_TRANSACTION_TIMEOUT_MS}`;

/** Dates stay strings, as the ORM expects, so that no time zone can shift them. */
function typeParsers(): pg.CustomTypesConfig {
  const types = new pg.TypeOverrides();
  const textArray = pg.types.getTypeParser(TEXT_ARRAY);
  for (const [oid, parse] of Object.entries(createPostgreSqlTypeParsers(textArray))) {
    types.setTypeParser(Number(oid), parse);
  }
  return types;
}

/**
 * Kysely never releases a connection on which BEGIN or ROLLBACK failed, so every outage would
 * shrink the pool for good. A lease gives up a broken connection by itself.
 */
function lease(client: pg.PoolClient): PostgresPoolClient {
  let released = false;
  const release = (broken = false): void => {
    if (!released) client.release(broken);
    released = true;
  };
  const query = async (sql: string, values: unknown[]): Promise<pg.QueryResult> => {
    try {
      return await client.query(sql, values);
    } catch (error) {
      const answered = error instanceof pg.DatabaseError && error.severity === 'ERROR';
      if (answered && !/^(begin|start transaction|rollback$)/.test(sql)) throw error;
      release(true);
      throw new ConnectionLost(error);
    }
  };
  // Kysely's type also has an overload for cursors, which this dialect is not given.
  return { query, release } as unknown as PostgresPoolClient;
}

/** The connections for Ballast's own work. While the database is away it refuses at once. */
export class Pool implements PostgresPool {
  readonly options: object = {};
  readonly #pool: pg.Pool;
  readonly #sockets = new Set<Socket>();
  reachable = true;

  constructor(url: string) {
    this.#pool = new pg.Pool({
      connectionString: url,
      application_name: 'ballast',
      max: POOL_SIZE,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      types: typeParsers(),
      stream: () => this.#openSocket(),
      // oxlint-disable-next-line typescript/no-misused-promises -- pg awaits it; its types lag
      onConnect: async (client) => {
        // A connection's death also fails its next query, which is where it is handled.
        client.on('error', () => {});
        await client.query(SESSION_SETUP);
      },
    });
    this.#pool.on('error', () => {});
  }

  async connect(): Promise<PostgresPoolClient> {
    if (!this.reachable) throw new ConnectionLost('the database is unreachable');
    try {
      return lease(await this.#pool.connect());
    } catch (error) {
      throw new ConnectionLost(error);
    }
  }

  /** Fails every query under way. For a database that has gone silent, and would never answer. */
  cutConnections(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  async end(): Promise<void> {
    if (!this.#pool.ending) await this.#pool.end();
  }

  #openSocket(): Socket {
    const socket = new Socket();
    this.#sockets.add(socket);
    return socket.once('close', () => this.#sockets.delete(socket));
  }
}
