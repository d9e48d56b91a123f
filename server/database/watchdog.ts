import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { codeOf, messageOf } from '../errors/inspect.ts';
import type { Logger } from '../host/logger.ts';
import { type Stoppable, startLoop } from '../host/loop.ts';
import { CONNECT_TIMEOUT_MS, type Pool } from './pool.ts';

const PAUSE_MS = 1000;
const SILENCE_STEP_MS = 250;
const SILENCE_STEPS = 10;
const TOO_MANY_CONNECTIONS = '53300';

class Silence extends Error {}

/** Waits in steps, so that a pause of this process is not taken for the database's silence. */
async function unlessSilent(answer: Promise<unknown>): Promise<void> {
  const answered = answer.then(() => true);
  for (let step = 0; step < SILENCE_STEPS; step++) {
    if (await Promise.race([answered, sleep(SILENCE_STEP_MS, false, { ref: false })])) return;
  }
  if (!(await Promise.race([answered, nextTurn(false)]))) throw new Silence('no answer');
}

/** Tells the pools whether the database is there, from a connection that no work can hold up. */
export function watchDatabase(url: string, pools: Pool[], log: Logger): Stoppable {
  const probe = new pg.Pool({
    connectionString: url,
    application_name: 'ballast-watchdog',
    max: 1,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: CONNECT_TIMEOUT_MS,
  }).on('error', () => {});

  const ping = async (): Promise<void> => {
    try {
      await unlessSilent(probe.query('select 1'));
    } catch (error) {
      if (error instanceof Silence) throw error;
      // One closed connection says little about the server: ask again on a new one.
      await unlessSilent(probe.query('select 1'));
    }
  };

  let reachable = true;
  const loop = startLoop('database watchdog', PAUSE_MS, log, async () => {
    try {
      await ping();
      if (!reachable) log.info('the database is back');
      reachable = true;
    } catch (error) {
      if (codeOf(error) === TOO_MANY_CONNECTIONS) return;
      if (reachable) log.error({ reason: messageOf(error) }, 'the database is unreachable');
      reachable = false;
      if (error instanceof Silence) for (const pool of pools) pool.cutConnections();
    }
    for (const pool of pools) pool.reachable = reachable;
  });
  return { stop: () => loop.stop().then(() => probe.end()) };
}
