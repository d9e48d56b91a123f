import { Client, SECRETS } from '../support/client.ts';
import { createDatabase } from '../support/postgres.ts';
import { type Env, spawnBallast } from '../support/process.ts';

/** A Ballast process on a new database, with its default settings. Its logs are written and dropped. */
export async function startBallast(postgresUrl: string, env?: Env) {
  const started = new AsyncDisposableStack();
  const database = started.adopt(await createDatabase(postgresUrl), ({ drop }) => drop());
  const server = started.use(
    await spawnBallast(
      { ...SECRETS, DATABASE_URL: database.url, ...env },
      { stdio: ['ignore', 'pipe', 'ignore'] },
    ),
  );
  return {
    admin: new Client(server.url),
    databaseUrl: database.url,
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}
