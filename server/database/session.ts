import type { Socket } from 'node:net';
import pg from 'pg';
import { SERVER_START, type ServerRun, TIMELINE } from './wal.ts';

export const CONNECT_TIMEOUT_MS = 3000;
// The functions are revoked, or the server has replaced PostgreSQL's storage and its log.
const NO_WAL = ['42501', '0A000', '55000'];

/** The server's side of a connection. With its start, a process id is never mistaken. */
export interface Backend {
  pid: number;
  startedAt: string;
}

/** What is known of one open connection. */
export interface Session {
  readonly socket: Socket;
  readonly backend: Backend;
  /** Behind a pooler, the backend serves somebody else once this connection has closed. */
  readonly isDirect: boolean;
  readonly openedAt: number;
  /** Undefined if it is read-only. */
  readonly run: ServerRun | undefined;
  isLeased: boolean;
  /** How many statements have no answer yet. */
  waiting: number;
}

// One that was made to a standby stays read-only, even if that is promoted under it.
// Any other sets nothing, so that it follows a server that is made read-only later.
const FACTS = `
  select pid, extract(epoch from backend_start)::text as "startedAt",
         ${SERVER_START} as "serverStart",
         case when current_setting('transaction_read_only') = 'on'
           then set_config('default_transaction_read_only', 'on', false) = 'on'
           else false end as "isReadOnly"
  from pg_stat_get_activity(pg_backend_pid())`;

interface Facts extends Backend {
  serverStart: string;
  isReadOnly: boolean;
}

/** A pooler gives its clients process ids of its own. */
export function processIdOf(client: pg.ClientBase): unknown {
  return Reflect.get(client, 'processID');
}

async function readTimeline(client: pg.ClientBase): Promise<number | null> {
  try {
    const { rows } = await client.query<{ timeline: number }>(`select ${TIMELINE} as timeline`);
    return rows[0]?.timeline ?? null;
  } catch (error) {
    if (error instanceof pg.DatabaseError && NO_WAL.includes(error.code ?? '')) return null;
    throw error;
  }
}

export async function openSession(client: pg.Client, setup: string): Promise<Session> {
  const socket = client.connection.stream as Socket;
  const timer = setTimeout(() => socket.destroy(), CONNECT_TIMEOUT_MS);
  try {
    const [, { rows }] = await Promise.all([client.query(setup), client.query<Facts>(FACTS)]);
    const { pid, startedAt, serverStart, isReadOnly } = rows[0] as Facts;
    const timeline = isReadOnly ? undefined : await readTimeline(client);
    return {
      socket,
      backend: { pid, startedAt },
      isDirect: pid === processIdOf(client),
      openedAt: performance.now(),
      run:
        timeline === undefined
          ? undefined
          : { id: `${timeline}/${serverStart}`, startedAt: serverStart, timeline },
      isLeased: false,
      waiting: 0,
    };
  } finally {
    clearTimeout(timer);
  }
}
