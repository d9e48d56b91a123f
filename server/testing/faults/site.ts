import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TestClient } from '../client.ts';
import { freePort } from '../ports.ts';
import { createDatabase, sql } from '../postgres.ts';
import { installedPrograms, launchPostgres } from '../private-postgres.ts';
import { type DatabaseProxy, databaseProxy } from '../proxy.ts';
import { clientWithNewKey, testVariables } from '../server.ts';
import { Instance } from './instance.ts';
import type { FaultTest, FaultTestSite } from './options.ts';
import { type Reaper, siblingProgram, startReaper } from './reaper.ts';

const NO_POSTGRES =
  'A fault test needs PostgreSQL 15 or newer, as the embedded database serves only one process. ' +
  'Install it, with `postgres` and `initdb` on the PATH, or set TEST_DATABASE_URL to a server on ' +
  'which it may create databases, such as postgres://postgres:secret@127.0.0.1:5432/postgres.';
const NOT_PLAIN =
  'A fault test reads the traffic to PostgreSQL, to cut its commits. Give TEST_DATABASE_URL a host ' +
  'that takes plain TCP: no socket folder, and no sslmode but `disable`.';

/** No more, so that a module finds no real address or secret. */
const INHERITED = /^(PATH|HOME|TMPDIR|TZ|NODE_EXTRA_CA_CERTS|PGUSER|PGPASSWORD|PGPASSFILE)$/;
/** Short, so that a pause outlasts them, and a killed instance's work is soon taken over. */
const LEASES: Record<string, number> = { 'idempotency.claim.lease_seconds': 2 };
// Its port may be some connection's for a moment.
const START_TRIES = 3;
const SET = `mutation ($input: SettingSetInput!) {
  result: settingSet(input: $input) { ... on UserError { message } }
}`;

export interface Site {
  direct: FaultTestSite;
  proxy: DatabaseProxy;
  /** They have not started yet. */
  instances: [Instance, Instance];
}

/** Starts a database's server if need be, and gives the URL of an empty database. */
export type DatabaseSource = (started: AsyncDisposableStack, reaper: Reaper) => Promise<string>;

/** It throws what to do if there is no PostgreSQL. */
export function findPostgres(): DatabaseSource {
  const { TEST_DATABASE_URL: serverUrl } = process.env;
  if (serverUrl) {
    const { hostname = '', search = '' } = URL.parse(serverUrl) ?? {};
    const isPlain =
      /^[^%]+$/.test(hostname) && !/[?&](host=|ssl(mode)?=(?!disable|false))/.test(search);
    if (!isPlain) throw new Error(NOT_PLAIN);
    return async (_, reaper) => {
      const { name, url } = await createDatabase(serverUrl).catch((cause: Error) => {
        throw new Error(`Cannot create a database on TEST_DATABASE_URL: ${cause.message}`, {
          cause,
        });
      });
      reaper.add({ serverUrl, database: name });
      return url;
    };
  }
  const programs = installedPrograms();
  if (!programs) throw new Error(NO_POSTGRES);
  return async (started, reaper) => {
    // No fault crashes it, so nothing needs to reach the disk.
    const options = { fsync: false, onSpawn: reaper.ending('SIGQUIT') };
    const { url, folder } = started.use(await launchPostgres(programs, options));
    reaper.add({ folder });
    return url;
  };
}

/** Two instances of the project, which reach a new database through a proxy. */
export async function prepareSite(
  started: AsyncDisposableStack,
  { project, variables }: Pick<FaultTest, 'project' | 'variables'>,
  { openDatabase, onDeath }: { openDatabase: DatabaseSource; onDeath: (problem: string) => void },
): Promise<Site> {
  const file = `${project}`.startsWith('file:') ? fileURLToPath(project) : resolve(`${project}`);
  if (!existsSync(file)) throw new Error(`The project's file ${file} does not exist.`);
  const reaper = started.use(startReaper());
  const folder = mkdtempSync(join(tmpdir(), 'ballast-test-'));
  reaper.add({ folder });
  const databaseUrl = await openDatabase(started, reaper);
  const proxy = started.use(await databaseProxy(databaseUrl));
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    ...testVariables(folder),
    BALLAST_LOG_LEVEL: 'warn',
    ...variables,
    DATABASE_URL: proxy.url,
  };
  const shared = {
    args: [siblingProgram('serve-main'), file],
    env,
    startTries: START_TRIES,
    onDeath,
    onSpawn: reaper.ending('SIGKILL'),
  };
  const prepare = async (name: string): Promise<Instance> =>
    started.use(new Instance({ ...shared, name, port: await freePort() }));
  const instances: Site['instances'] = [await prepare('a'), await prepare('b')];
  const admin = new TestClient(instances[0].url, env.BALLAST_ADMIN_TOKEN);
  const direct: FaultTestSite = {
    url: admin.url,
    admin,
    clientFor: (role, tenantIds) => clientWithNewKey(admin, role, tenantIds),
    sql: (text, values) => sql(databaseUrl, text, values),
  };
  return { direct, proxy, instances };
}

export async function applySettings(
  admin: TestClient,
  given: FaultTest['settings'],
): Promise<void> {
  const { settings } = await admin.data<{ settings: { key: string }[] }>('{ settings { key } }');
  const leases = settings.filter(({ key }) => key in LEASES).map(({ key }) => [key, LEASES[key]]);
  for (const [key, value] of Object.entries({ ...Object.fromEntries(leases), ...given })) {
    const { result } = await admin.data(SET, { input: { key, value } });
    if (result.message) throw new Error(`Cannot set ${key}: ${result.message}`);
  }
}
