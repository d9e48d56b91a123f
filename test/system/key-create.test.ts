import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Client } from '../support/client.ts';
import {
  createStore,
  describeOnPostgres,
  startInstance,
  temporaryFolder,
} from '../support/deployment.ts';
import { CALLER } from '../support/keys-api.ts';
import { auditEvents } from '../support/platform-api.ts';
import { type Env, runBallast } from '../support/process.ts';

/** With no token and no secret key: only the way to the database. */
async function createKey({ DATABASE_URL, BALLAST_DATA_DIR }: Env, ...flags: string[]) {
  const env = { DATABASE_URL, BALLAST_DATA_DIR };
  const { code, output } = await runBallast(['key', 'create', ...flags], env);
  expect(code, output).toBe(0);
  return /^blst_\S+$/m.exec(output)![0];
}

async function expectAudited(client: Client) {
  const { caller } = await client.data(CALLER);
  const trail = await auditEvents(client, { target: caller.id });
  expect(trail).toMatchObject([{ action: 'apiKeyCreate', actor: 'command line' }]);
  expect(JSON.stringify(trail)).not.toContain(client.token);
  return caller;
}

describeOnPostgres('ballast key create', () => {
  it('makes an audited ADMIN key that a running server accepts', async () => {
    await using store = await createStore('PostgreSQL');
    await using server = await startInstance(store.env, []);
    const token = await createKey(store.env, '--name', 'back in', '--hours', '2');
    const caller = await expectAudited(server.client.as(token));
    expect(caller).toMatchObject({ name: 'back in', role: 'ADMIN', tenantIds: null });
    expect((Date.parse(caller.expiresAt!) - Date.now()) / 3_600_000).toBeCloseTo(2, 1);
  });
});

describe('ballast key create, on the embedded database', () => {
  it('works before a server holds the folder, and while one does', async () => {
    await using store = await createStore('embedded');
    const before = await createKey(store.env);
    await using server = await startInstance(store.env, []);
    const meanwhile = await createKey(store.env, '--role', 'VIEWER');
    expect(await expectAudited(server.client.as(before))).toMatchObject({ role: 'ADMIN' });
    expect(await expectAudited(server.client.as(meanwhile))).toMatchObject({
      role: 'VIEWER',
      expiresAt: null,
    });
    expect(readdirSync(store.env.BALLAST_DATA_DIR!).join()).not.toContain('key-order');
  });

  it('refuses a bad option, and a folder without a database', async () => {
    using folder = temporaryFolder();
    const env = { BALLAST_DATA_DIR: join(folder.path, 'mistyped') };
    const results = await Promise.all([
      runBallast(['key', 'create', '--hours', 'soon'], env),
      runBallast(['key', 'create'], env),
    ]);
    expect(results).toMatchObject([
      { code: 1, output: expect.stringContaining('--hours must be a whole number') },
      { code: 1, output: expect.stringContaining('holds no database') },
    ]);
    expect(existsSync(env.BALLAST_DATA_DIR)).toBe(false);
  });
});
