import { join } from 'node:path';
import { HEAP_FLAGS } from '../../launcher/launch.js';
import { Client, SECRETS } from '../support/client.ts';
import { createDatabase } from '../support/postgres.ts';
import { cleanEnv, type Env, runBallast, spawnBallast, startProgram } from '../support/process.ts';

/** With its default settings, and the launcher's flags. Its logs are written and dropped. */
export function serve(databaseUrl: string, env?: Env) {
  return spawnBallast(
    { ...SECRETS, DATABASE_URL: databaseUrl, ...env },
    { stdio: ['ignore', 'pipe', 'ignore'], nodeFlags: HEAP_FLAGS },
  );
}

/** A Ballast process on a new database, which `fill` may first give rows. */
export async function startBallast(
  postgresUrl: string,
  env?: Env,
  fill?: (databaseUrl: string) => Promise<unknown>,
) {
  const started = new AsyncDisposableStack();
  const database = started.adopt(await createDatabase(postgresUrl), ({ drop }) => drop());
  if (fill) {
    await runBallast(['migrate', 'up'], { ...SECRETS, DATABASE_URL: database.url });
    await fill(database.url);
  }
  const server = started.use(await serve(database.url, env));
  return {
    admin: new Client(server.url),
    pid: server.pid,
    databaseUrl: database.url,
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}

/** A conventional service from a file in this folder, on Ballast's own database. */
export async function startBaseline(file: string, databaseUrl: string) {
  const program = startProgram(process.execPath, [join(import.meta.dirname, file)], {
    env: cleanEnv({ DATABASE_URL: databaseUrl }),
  });
  const [, url] = await program.printed(/ready(?: at (\S+)\/graphql)?\n/);
  return { ...program, url: url! };
}

export type Ballast = Awaited<ReturnType<typeof startBallast>>;
