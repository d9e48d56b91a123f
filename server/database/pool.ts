import { Socket } from 'node:net';
import { createPostgreSqlTypeParsers } from '@mikro-orm/postgresql';
import type { PostgresPool, PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { ConnectionLost } from './failures.ts';
import { LOCK_TIMEOUT_MS, SHORT_LOCK_TIMEOUT_MS } from './store.ts';

const MAX_PREPARED = 200;
const TEXT_ARRAY: number = 1009;
export const CONNECT_TIMEOUT_MS = 3000;
const STATEMENT_TIMEOUT_MS = 30_000;
const IDLE_TRANSACTION_TIMEOUT_MS = 15_000;

const COMMON_SETUP = `
  set timezone = 'UTC';
  set datestyle = 'ISO';
  set default_transaction_isolation = 'read committed';
  set jit = off;
  set statement_timeout = ${STATEMENT_TIMEOUT_MS};
  set idle_in_transaction_session_timeout = ${IDLE_TRANSACTION_TIMEOUT_MS}`;

export interface PoolKind {
  setup: string;
  /** Whether to plan each statement with parameters once for each connection. */
  prepares: boolean;
  /** Whether a statement may be sent before the one before it is answered. */
  pipelines?: boolean;
}

export const FOR_REQUESTS: PoolKind = {
  setup: `set lock_timeout = ${LOCK_TIMEOUT_MS}`,
  prepares: false,
};

// A plan that is kept may have been made while a table was still small, so it must not be a scan.
const KEEP_PLANS = 'set plan_cache_mode = force_generic_plan; set enable_seqscan = off';

/** Keys, settings and the event feed must stay current however busy the requests' connections are. */
export const FOR_UPKEEP: PoolKind = {
  setup: `set lock_timeout = ${LOCK_TIMEOUT_MS}; ${KEEP_PLANS}`,
  prepares: true,
};

/** Group commit has connections of its own, so that slow reads cannot starve it. */
export const FOR_BATCHES: PoolKind = {
  setup: `set lock_timeout = ${SHORT_LOCK_TIMEOUT_MS}; ${KEEP_PLANS}`,
  prepares: true,
  pipelines: true,
};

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
function lease(
  client: pg.PoolClient,
  { pipelines }: PoolKind,
  nameOf: (sql: string) => string | undefined,
): PostgresPoolClient {
  let released = false;
  const release = (broken = false): void => {
    if (!released) client.release(broken);
    released = true;
  };
  const query = async (sql: string, values: unknown[]): Promise<pg.QueryResult> => {
    try {
      if (pipelines) {
        // Statements that are sent together leave in one write.
        const socket = client.connection.stream;
        socket.cork();
        process.nextTick(() => socket.uncork());
      }
      return await client.query({
        text: sql,
        values,
        name: values.length > 0 ? nameOf(sql) : undefined,
      });
    } catch (error) {
      const answered = error instanceof pg.DatabaseError && error.severity === 'ERROR';
      if (answered && !/^(begin|start transaction|rollback$)/.test(sql)) throw error;
      release(true);
      throw new ConnectionLost(error);
    }
  };
  // Kysely's type also has an overload for cursors, which this dialect is not given.
  return { query, release, socket: client.connection.stream } as unknown as PostgresPoolClient;
}

/** The connections for Ballast's own work. While the database is away it refuses at once. */
export class Pool implements PostgresPool {
  readonly options: object = {};
  readonly #pool: pg.Pool;
  readonly #sockets = new Set<Socket>();
  readonly #kind: PoolKind;
  readonly #statementNames = new Map<string, string>();
  reachable = true;

  constructor(url: string, kind: PoolKind, size: number) {
    this.#kind = kind;
    this.#pool = new pg.Pool({
      connectionString: url,
      application_name: 'ballast',
      max: size,
      pipeline: kind.pipelines,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      types: typeParsers(),
      stream: () => this.#openSocket(),
      // oxlint-disable-next-line typescript/no-misused-promises -- pg awaits it; its types lag
      onConnect: async (client) => {
        // A connection's death also fails its next query, which is where it is handled.
        client.on('error', () => {});
        await client.query(`${COMMON_SETUP}; ${kind.setup}`);
      },
    });
    this.#pool.on('error', () => {});
  }

  async connect(): Promise<PostgresPoolClient> {
    if (!this.reachable) throw new ConnectionLost('the database is unreachable');
    try {
      return lease(await this.#pool.connect(), this.#kind, (sql) => this.#nameOf(sql));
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

  #nameOf(sql: string): string | undefined {
    const names = this.#statementNames;
    if (this.#kind.prepares && names.size < MAX_PREPARED && !names.has(sql))
      names.set(sql, `s${names.size}`);
    return names.get(sql);
  }

  #openSocket(): Socket {
    const socket = new Socket();
    this.#sockets.add(socket);
    return socket.once('close', () => this.#sockets.delete(socket));
  }
}
