import pg from 'pg';
import type { Logger } from '../host/logger.ts';
import { type Stoppable, startLoop } from '../host/loop.ts';
import { CONNECT_TIMEOUT_MS } from './pool.ts';

const PING_PAUSE_MS = 5000;

/** Keeps one connection listening. What is sent while it is broken is lost, so poll as well. */
export function listen(url: string, channel: string, onNotice: () => void, log: Logger): Stoppable {
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'ballast-listener',
    max: 1,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: CONNECT_TIMEOUT_MS,
  })
    .on('connect', (client) => client.on('notification', onNotice))
    .on('error', () => {});
  // Repeating LISTEN is harmless. It finds a connection that died silently, and starts the next.
  const loop = startLoop('listening', PING_PAUSE_MS, log, () =>
    pool.query(`listen ${channel}`).catch(() => {}),
  );
  loop.wake();
  return { stop: () => loop.stop().then(() => pool.end()) };
}
