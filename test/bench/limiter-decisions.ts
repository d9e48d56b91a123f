import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { HEAP_FLAGS } from '../../launcher/launch.js';
import { SECRETS } from '../support/client.ts';
import { createDatabase } from '../support/postgres.ts';
import { cleanEnv } from '../support/process.ts';
import { type BenchOptions, compare, type Side } from './rounds.ts';

/** Both are libraries here, so each side's callers share its process. */
export async function compareDecisions(options: BenchOptions, redisUrl?: string) {
  await using started = new AsyncDisposableStack();
  const database = started.adopt(await createDatabase(options.postgresUrl), ({ drop }) => drop());
  const env = cleanEnv({ ...SECRETS, DATABASE_URL: database.url, REDIS_URL: redisUrl });

  const start = async (side: string, execArgv: string[]): Promise<Side> => {
    const child = fork(join(import.meta.dirname, 'limiter-callers.ts'), [side], { env, execArgv });
    const exited = once(child, 'exit');
    started.defer(() => {
      child.kill('SIGKILL');
      return exited.then(() => {});
    });
    const answer = async () => {
      const ended = exited.then(() => Promise.reject(new Error(`The ${side}'s callers failed.`)));
      return (await Promise.race([once(child, 'message'), ended]))[0];
    };
    const run = () => {
      child.send(options.seconds);
      return answer();
    };
    return { name: await answer(), pid: child.pid!, run };
  };

  const sides: [Side, Side] = [await start('baseline', []), await start('ballast', HEAP_FLAGS)];
  return await compare('Grants of one limit, 64 callers', options, sides, redisUrl ? 1.5 : 4);
}
