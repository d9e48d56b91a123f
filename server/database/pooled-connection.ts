import type { Socket } from 'node:net';
import pg from 'pg';
import { CopyData, sendCopy } from './copy.ts';
import { ConnectionLost, RolledBack } from './failures.ts';
import type { Session } from './session.ts';
import { traceStatement } from './statement-spans.ts';
import { TROUBLES, type TroubleMonitor } from './troubles.ts';
import { WAL_POSITION, type WalProgress } from './wal.ts';

export const BEGINS = /^(begin|start transaction)/;
export const MAY_WRITE = /\b(insert|update|delete|merge)\b/i;
const READS = /^\s*select\b/i;
const BEGUN: pg.QueryResult = { command: 'BEGIN', rowCount: null, oid: 0, fields: [], rows: [] };

/** A BEGIN that has been sent, and has not succeeded yet. */
interface Beginning {
  answer: Promise<unknown>;
  /** Once one statement waits for it, all later ones do, which keeps their order. */
  holdsBack: boolean;
}

export interface ConnectionParts {
  pipelinesBegin: boolean;
  wal: WalProgress;
  troubles: TroubleMonitor;
  /** The name under which to prepare a statement, if it is to be. */
  nameOf(sql: string): string | undefined;
}

/**
 * A connection in use. Kysely never releases one on which BEGIN or ROLLBACK failed, so every outage
 * would shrink the pool for good. This gives up a broken connection by itself.
 */
export class PooledConnection {
  readonly #client: pg.PoolClient;
  readonly #session: Session;
  readonly #parts: ConnectionParts;
  #beginning: Beginning | undefined;
  #isInTransaction = false;
  #isDemoted = false;
  #isReleased = false;

  constructor(client: pg.PoolClient, session: Session, parts: ConnectionParts) {
    this.#client = client;
    this.#session = session;
    this.#parts = parts;
    session.isLeased = true;
  }

  get socket(): Socket {
    return this.#session.socket;
  }

  release(isBroken = false): void {
    if (this.#isReleased) return;
    this.#isReleased = true;
    this.#session.isLeased = false;
    this.#client.release(isBroken || this.#isDemoted);
  }

  query(sql: string, values: unknown[] = []): Promise<pg.QueryResult> {
    const send = (): Promise<pg.QueryResult> =>
      traceStatement(sql, () => this.#send(sql, values), values.length > 0);
    if (this.#beginning) return this.#afterBegin(this.#beginning, sql, send);
    if (sql !== 'begin' || !this.#parts.pipelinesBegin) return send();
    const beginning = { answer: send(), holdsBack: false };
    this.#beginning = beginning;
    // Whatever follows reports its failure.
    beginning.answer.then(
      () => (this.#beginning = undefined),
      () => (beginning.holdsBack = true),
    );
    return Promise.resolve(BEGUN);
  }

  /** Reads share BEGIN's round trip. Anything else waits for it, or it could commit by itself. */
  async #afterBegin(
    beginning: Beginning,
    sql: string,
    send: () => Promise<pg.QueryResult>,
  ): Promise<pg.QueryResult> {
    beginning.holdsBack ||= !READS.test(sql);
    if (beginning.holdsBack) return beginning.answer.then(send);
    const [, result] = await Promise.all([beginning.answer, send()]);
    return result;
  }

  async #send(sql: string, values: unknown[]): Promise<pg.QueryResult> {
    const { socket } = this;
    // Statements that are sent together leave in one write.
    socket.cork();
    process.nextTick(() => socket.uncork());
    const begins = BEGINS.test(sql);
    if (begins) this.#isInTransaction = true;
    const commits = sql === 'commit' || (!this.#isInTransaction && MAY_WRITE.test(sql));
    let result: pg.QueryResult;
    this.#session.waiting++;
    try {
      const answer = this.#submit(sql, values);
      result = await (commits ? this.#acknowledge(answer) : answer);
    } catch (error) {
      throw this.#failure(error, begins || sql === 'rollback');
    } finally {
      this.#session.waiting--;
    }
    if (sql === 'commit' && result.command === 'ROLLBACK') throw new RolledBack();
    return result;
  }

  #submit(sql: string, values: unknown[]): Promise<pg.QueryResult> {
    if (values[0] instanceof CopyData) return sendCopy(this.#client, sql, values[0]);
    const name = values.length > 0 ? this.#parts.nameOf(sql) : undefined;
    return this.#client.query({ text: sql, values, name });
  }

  /** A commit counts as acknowledged only once its place in the log is known. */
  async #acknowledge(answer: Promise<pg.QueryResult>): Promise<pg.QueryResult> {
    const timeline = this.#session.run?.timeline;
    if (timeline == null) return answer;
    const asked = this.#client.query<{ position: number }>({ text: WAL_POSITION, name: 'wal' });
    const [result, place] = await Promise.allSettled([answer, asked]);
    if (result.status === 'rejected') throw result.reason;
    if (place.status === 'rejected') throw new ConnectionLost(place.reason);
    this.#parts.wal.noteCommit(timeline, place.value.rows[0]?.position ?? 0);
    return result.value;
  }

  #failure(error: unknown, breaksConnection: boolean): unknown {
    this.#parts.troubles.noteError(error);
    if (error instanceof pg.DatabaseError && error.severity === 'ERROR' && !breaksConnection) {
      this.#isDemoted ||= error.code === TROUBLES.read_only.code;
      return error;
    }
    this.release(true);
    return new ConnectionLost(error);
  }
}
