import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { defineModule, type Module } from '../../server/index.ts';
import { SECRETS } from '../support/client.ts';
import {
  createStore,
  describeOnPostgres,
  describeOnPrivateValkey,
  startInstance,
  temporaryFolder,
} from '../support/deployment.ts';
import { findings, HIDDEN } from '../support/doctor.ts';
import { ADDRESSES, LOGIN, startMailServer } from '../support/mail-server.ts';
import { mutate, openChannel } from '../support/notifications-api.ts';
import { freePort } from '../support/ports.ts';
import { sql } from '../support/postgres.ts';
import { type Env, runBallast } from '../support/process.ts';
import { startValkey } from '../support/valkey.ts';

/** A digest of every row. */
async function contentsOf(url: string) {
  return sql(
    url,
    `select relname, md5(query_to_xml(format('select t::text from %s t order by 1', oid::regclass),
       false, false, '')::text)
     from pg_class where relkind = 'r' and relnamespace::regnamespace::text in ('public', 'pgboss')
     order by 1`,
  );
}

describeOnPostgres('ballast doctor', () => {
  it('names what is wrong with channels, and changes, sends and reveals nothing', async () => {
    await using store = await createStore('PostgreSQL');
    await using server = await startInstance(store.env);
    const path = `/${HIDDEN}`;
    const { receiver } = await openChannel(server.client, { name: 'good', path });
    const url = `http://127.0.0.1:${await freePort()}${path}`;
    await openChannel(server.client, { name: 'dead', url });
    await openChannel(server.client, { name: 'off', url, enabled: false });
    await server.stop();
    await sql(
      store.url,
      `insert into platform_setting values ('notifications.routing.alert_channel', '"gone"')`,
    );
    using folder = temporaryFolder();
    const file = join(folder.path, 'relay');
    writeFileSync(file, `FAILURE_NOTIFICATION_ENABLED=true\nWEBHOOK_EXTERNAL_TOKEN=${HIDDEN}\n`);
    const before = await contentsOf(store.url);

    const env = { ...store.env, BALLAST_FAILURE_NOTIFICATION_FILE: file };
    const { code, output } = await runBallast(['doctor'], env);
    expect(code).toBe(1);
    for (const line of [
      /^ok +database: PostgreSQL/m,
      /^ok +migrations/m,
      /^ok +channel good/m,
      /^ok +channel off: It is switched off/m,
      /^problem +channel dead: The connection was refused.* Check its URL/m,
      /^problem +channel default: The relay file lacks WEBHOOK_SEND_URL\. Correct /m,
      /^problem +notifications\.routing\.alert_channel: There is no channel gone/m,
      /^Found 3 problems/m,
    ]) {
      expect(output).toMatch(line);
    }
    for (const secret of [HIDDEN, SECRETS.BALLAST_ADMIN_TOKEN, SECRETS.BALLAST_SECRET_KEY]) {
      expect(output).not.toContain(secret);
    }
    expect(await findings({ ...env, BALLAST_OUTBOUND_ALLOW: '' })).toMatch(
      /problem channel good: .*BALLAST_OUTBOUND_ALLOW/,
    );
    expect(await findings({ ...env, BALLAST_SECRET_KEY: 'c3'.repeat(32) })).toContain(
      'problem secret key: BALLAST_SECRET_KEY is not the key',
    );
    expect(receiver.requests).toEqual([]);
    expect(await contentsOf(store.url)).toEqual(before);
  });

  it('signs in to the server of an e-mail channel, and sends nothing', async () => {
    await using store = await createStore('PostgreSQL');
    await using mail = await startMailServer();
    await using server = await startInstance(store.env);
    const channel = { kind: 'EMAIL', url: mail.url, ...ADDRESSES, ...LOGIN };
    await mutate(server.client, 'channelCreate', { ...channel, name: 'good' });
    await mutate(server.client, 'channelCreate', { ...channel, name: 'typo', secret: HIDDEN });
    const report = await findings(store.env);
    expect(report).toContain('ok channel good: Its receiver takes connections, and its user name');
    expect(report).toContain('problem channel typo: The mail server refused the user name');
    expect(await findings({ ...store.env, BALLAST_OUTBOUND_ALLOW: '' })).toMatch(
      /problem channel good: .*BALLAST_OUTBOUND_ALLOW\. Add its network/,
    );
    expect(mail).toMatchObject({ signIns: [{}, {}], mails: [] });
  });

  it('warns of paused outside calls, and of a copy that the next start will pause', async () => {
    await using store = await createStore('PostgreSQL');
    await (await startInstance(store.env)).stop();
    expect(await findings(store.env)).not.toContain('outside calls');
    await sql(store.url, `update platform_outside_calls set database_identity = 'another'`);
    const warning = /warning outside calls: .*ballast outside-calls resume/;
    expect(await findings(store.env)).toMatch(warning);
    await (await startInstance(store.env)).stop();
    expect(await findings(store.env)).toMatch(warning);
  });

  it('tells pending migrations from a newer release, and makes no table', async () => {
    await using empty = await createStore('PostgreSQL', { empty: true });
    const report = await findings(empty.env);
    expect(report).toMatch(/warning migrations: Pending in platform, .*ballast migrate up/);
    expect(report).not.toContain('problem');
    expect(await contentsOf(empty.url)).toEqual([]);

    await using store = await createStore('PostgreSQL');
    await sql(
      store.url,
      `insert into platform_migration values (default, 'inventory', 'x', false)`,
    );
    expect(await findings(store.env)).toContain('warning migrations: Newer ones in inventory');
    await sql(store.url, `update platform_migration set breaking = true where name = 'x'`);
    expect(await findings(store.env)).toMatch(/problem migrations: .*breaking migration/);
  });
});

describeOnPrivateValkey('ballast doctor', () => {
  it('finds a wrong password, and a server that evicts', async () => {
    await using valkey = await startValkey({ password: 'right' });
    using folder = temporaryFolder();
    const check = (REDIS_URL: string) => findings({ BALLAST_DATA_DIR: folder.path, REDIS_URL }, []);
    expect(await check(valkey.url)).toContain('ok Valkey or Redis');
    expect(await check(valkey.url.replace('right', HIDDEN))).toContain('correct the user and pass');
    await valkey.command('config', 'set', 'maxmemory-policy', 'allkeys-lru');
    expect(await check(valkey.url)).toMatch(/problem Valkey or Redis: .*noeviction/);
  });
});

describe('ballast doctor', () => {
  it('reads the embedded database while a server holds it', async () => {
    await using store = await createStore('embedded');
    await using server = await startInstance(store.env);
    await openChannel(server.client, { name: 'just made' });
    using scratch = temporaryFolder();
    const env = { ...store.env, TMPDIR: scratch.path, NODE_DISABLE_COMPILE_CACHE: '1' };
    const { code, output } = await runBallast(['doctor'], env);
    expect(output).toMatch(/^ok +database: Embedded/m);
    expect(output).toMatch(/^ok +channel just made/m);
    expect(output).toMatch(/^warning +channel default: The relay is off/m);
    expect(code).toBe(0);
    expect(readdirSync(scratch.path)).toEqual([]);
    expect(await server.client.data('{ modules }')).toBeDefined();
  });

  it('finds what would stop a start, without making a data folder', async () => {
    using folder = temporaryFolder();
    const BALLAST_DATA_DIR = join(folder.path, 'new');
    const file = join(folder.path, 'file');
    writeFileSync(file, HIDDEN);
    const check = (env: Env) => findings({ ...SECRETS, BALLAST_DATA_DIR, ...env });
    const DATABASE_URL = `postgres://ballast:${HIDDEN}@127.0.0.1:${await freePort()}/ballast`;
    expect(await check({})).not.toContain('problem');
    for (const [env, finding] of [
      [{ BALLAST_SECRET_KEY: HIDDEN }, 'problem configuration: BALLAST_SECRET_KEY must be'],
      [{ BALLAST_MODULES: 'gateway' }, 'problem modules: gateway requires error-classification'],
      [{ HOST: '0.0.0.0' }, 'set BALLAST_PUBLIC_URL'],
      [{ BALLAST_DATA_DIR: file }, 'problem database: Cannot use the data folder'],
      [{ BALLAST_FAILURE_NOTIFICATION_FILE: file }, 'problem relay file: Line 1'],
      [{ DATABASE_URL, BALLAST_ADMIN_TOKEN: '' }, 'also set BALLAST_ADMIN_TOKEN'],
      [{ DATABASE_URL }, 'problem database: Cannot reach the database'],
    ] as const) {
      expect(await check(env)).toContain(finding);
    }
    expect(existsSync(BALLAST_DATA_DIR)).toBe(false);
  });

  it("goes on after a module's check that throws", async () => {
    using folder = temporaryFolder();
    const withCheck = (name: string, check: Module['examine']) =>
      defineModule({ name, create: (): unknown => null, examine: check });
    const report = await findings({ BALLAST_DATA_DIR: folder.path }, [
      withCheck('broken', () => Promise.reject(new Error('It broke.'))),
      withCheck('sound', () => [{ level: 'ok', subject: 'its part', message: 'Fine.' }]),
    ]);
    expect(report).toContain('problem broken: It broke.\nok its part: Fine.');
  });
});
