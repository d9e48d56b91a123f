import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readConfig } from '../config/config.ts';
import { randomSecret } from '../config/secrets.ts';
import type { Role } from '../core/caller.ts';
import { query } from '../database/query.ts';
import { defaultPathsIn } from '../host/module-variables.ts';
import { type Project, projectConfigOf } from '../host/project.ts';
import { startServer } from '../host/server.ts';
import type { Module } from '../platform/module.ts';
import { TestClient, type Untyped } from './client.ts';
import { createDatabase } from './postgres.ts';

const CREATE_KEY = `mutation ($input: ApiKeyCreateInput!) {
  key: apiKeyCreate(input: $input) { ... on ApiKeyCreated { token } ... on UserError { message } }
}`;

/** What `startTestServer` returns. */
export interface TestServer extends AsyncDisposable {
  url: string;
  admin: TestClient;
  /** A client with a new API key. */
  clientFor(role: Role, tenantIds?: string[]): Promise<TestClient>;
  /** The module's whole service, also what it does not expose to dependants. */
  serviceOf<Service>(module: Module<Service, unknown, unknown>): Service;
  sql(text: string, values?: unknown[]): Promise<Untyped[]>;
  /** Also deletes its database. */
  stop(): Promise<void>;
}

export function withRequired(modules: readonly Module[]): Module[] {
  const all = modules.flatMap((one) => [...withRequired(Object.values(one.requires ?? {})), one]);
  return [...new Set(all)];
}

/** For a server that keeps its files in `folder`, has new secrets, and may call loopback. */
export function testVariables(
  folder: string,
): Record<string, string> & { BALLAST_ADMIN_TOKEN: string } {
  return {
    BALLAST_DATA_DIR: folder,
    BALLAST_ADMIN_TOKEN: randomSecret(),
    BALLAST_SECRET_KEY: randomSecret(),
    BALLAST_OUTBOUND_ALLOW: '127.0.0.1/32',
  };
}

export async function clientWithNewKey(
  admin: TestClient,
  role: Role,
  tenantIds?: string[],
): Promise<TestClient> {
  const { key } = await admin.data(CREATE_KEY, { input: { name: randomUUID(), role, tenantIds } });
  if (!key.token) throw new Error(key.message);
  return new TestClient(admin.url, key.token);
}

/**
 * A real server in this process, with a project's modules and those that they require. Its database is new:
 * on the PostgreSQL of TEST_DATABASE_URL, or else embedded. Outside calls may reach loopback. It reads
 * no other variable than those in `variables`, so it cannot find real data.
 */
export async function startTestServer(
  project: Project,
  variables: Record<string, string> = {},
): Promise<TestServer> {
  await using started = new AsyncDisposableStack();
  const folder = await mkdtemp(join(tmpdir(), 'ballast-test-'));
  started.defer(() => rm(folder, { recursive: true, force: true }));
  const { TEST_DATABASE_URL } = process.env;
  const database = TEST_DATABASE_URL ? await createDatabase(TEST_DATABASE_URL) : undefined;
  started.defer(() => database?.drop());
  const { modules, ...rest } = projectConfigOf(project);
  const all = withRequired(modules);
  const config = readConfig({
    PORT: '0',
    DATABASE_URL: database?.url,
    ...testVariables(folder),
    BALLAST_MODULES: all.map(({ name }) => name).join(),
    BALLAST_LOG_LEVEL: 'error',
    ...variables,
  });
  // After `readConfig`, for which an empty variable is one that is not set.
  const given = Object.entries(config.variables).filter(([, value]) => value !== undefined);
  const isolated = { ...defaultPathsIn(folder, all), ...Object.fromEntries(given) };
  const server = started.adopt(
    await startServer(
      { ...config, variables: isolated, isThrowAway: true },
      { ...rest, modules: all },
    ),
    (running) => running.stop(),
  );
  const { url, application } = server;
  const admin = new TestClient(url, config.adminToken ?? null);
  const running = started.move();
  const stop = (): Promise<void> => running.disposeAsync();
  return {
    url,
    admin,
    clientFor: (role, tenantIds) => clientWithNewKey(admin, role, tenantIds),
    serviceOf: (module) => application.serviceOf(module),
    sql: (text, values) => query(application.database.fork(), text, values),
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
