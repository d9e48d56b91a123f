import { Socket } from 'node:net';
import type { PostgresPool, PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { traceWait } from '../core/tracing/span.ts';
import { ConnectionLost } from './failures.ts';
import type { PoolKind } from './pool-kinds.ts';
import { type ConnectionParts, PooledConnection } from './pooled-connection.ts';
import { CONNECT_TIMEOUT_MS, openSession, type Session } from './session.ts';

const MAX_PREPARED = 200;
// The address may lead to the primary again at any moment, which only a new connection finds out.
const READ_ONLY_LIFE_MS = 1000;

export interface PoolParts extends Pick<ConnectionParts, 'wal' | 'troubles'> {
  url: string;
}

function isSpent({ socket, run, openedAt }: Session): boolean {
  return socket.destroyed || (!run && performance.now() - openedAt > READ_ONLY_LIFE_MS);
}

/** The connections for one kind of work. While the database is away it refuses at once. */
export class Pool implements PostgresPool {
  readonly options: object = {};
  readonly #pool: pg.Pool;
  readonly #sockets = new Set<Socket>();
  readonly #sessions = new Map<pg.ClientBase, Session>();
  readonly #kind: PoolKind;
  readonly #parts: ConnectionParts;
  readonly #statementNames = new Map<string, string>();
  reachable = true;
  /** Set when a connection turns out to be read-only. The watchdog clears it. */
  sawReadOnly = false;

  constructor({ url, wal, troubles }: PoolParts, kind: PoolKind, size: number) {
    this.#kind = kind;
    this.#parts = {
      wal,
      troubles,
      pipelinesBegin: kind.pipelinesBegin ?? false,
      nameOf: (sql) => this.#nameOf(sql),
    };
    this.#pool = new pg.Pool({
      connectionString: url,
      application_name: `ballast:${kind.name}`,
      max: size,
      pipeline: true,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      types: kind.types,
      stream: () => this.#openSocket(),
      // oxlint-disable-next-line typescript/no-misused-promises -- pg awaits it; its types lag
      onConnect: (client) => this.#setUp(client as pg.Client),
    });
    this.#pool.on('error', () => {});
  }

  get sessions(): Session[] {
    return [...this.#sessions.values()];
  }

  async connect(): Promise<PostgresPoolClient> {
    // Kysely's type also has an overload for cursors, which this dialect is not given.
    return (await this.acquire()) as unknown as PostgresPoolClient;
  }

  /** For a text that may begin a transaction, so a failure ends its connection. */
  async query<Row extends pg.QueryResultRow>(
    sql: string,
    values?: unknown[],
    beforeSend?: () => void,
  ): Promise<pg.QueryResult<Row>> {
    const pooled = await this.acquire();
    try {
      beforeSend?.();
      return await pooled.query(sql, values);
    } catch (error) {
      pooled.release(true);
      throw error;
    } finally {
      pooled.release();
    }
  }

  /** Fails every query under way. For a database that has gone silent, and would never answer. */
  cutConnections(): void {
    for (const socket of this.#sockets) socket.destroy();
    for (const session of this.#sessions.values()) session.socket.destroy();
  }

  async end(): Promise<void> {
    // A silent connection would never confirm its end.
    const timer = setTimeout(() => this.cutConnections(), CONNECT_TIMEOUT_MS);
    if (!this.#pool.ending) await this.#pool.end();
    clearTimeout(timer);
  }

  async acquire(): Promise<PooledConnection> {
    // Each round drops a connection, and a new one is never spent.
    for (;;) {
      if (!this.reachable) throw new ConnectionLost('the database is unreachable');
      const client = await traceWait('connection', this.#pool.connect()).catch((error: unknown) => {
        this.#parts.troubles.noteError(error);
        throw new ConnectionLost(error);
      });
      const session = this.#sessions.get(client);
      if (session && !isSpent(session)) return new PooledConnection(client, session, this.#parts);
      client.release(true);
    }
  }

  async #setUp(client: pg.Client): Promise<void> {
    // A connection's death also fails its next query, which is where it is handled.
    client.on('error', () => {});
    const session = await openSession(client, this.#kind.setup);
    this.#sessions.set(client, session);
    session.socket.once('close', () => this.#sessions.delete(client));
    if (session.run) this.#parts.wal.noteRun(session.run);
    else this.sawReadOnly = true;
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
