import { join } from 'node:path';
import { Client, SECRETS } from '../support/client.ts';
import { createDatabase } from '../support/postgres.ts';
import { cleanEnv, type Env, spawnBallast, startProgram } from '../support/process.ts';

/** A Ballast process on a new database, with its default settings. Its logs are written and dropped. */
export async function startBallast(postgresUrl: string, env?: Env) {
  const started = new AsyncDisposableStack();
  const database = started.adopt(await createDatabase(postgresUrl), ({ drop }) => drop());
  const server = started.use(
    await spawnBallast(
      { ...SECRETS, DATABASE_URL: database.url, ...env },
      { stdio: ['ignore', 'pipe', 'ignore'], nodeFlags: [] },
    ),
  );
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
  const [, url] = await program.printed(/ready at (\S+)\/graphql/);
  return { ...program, url: url! };
}
