import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, statSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { createLogger } from '../../server/core/logger.ts';
import { Application } from '../../server/host/application.ts';
import { defineModule, type RunningServer, readConfig } from '../../server/index.ts';
import { SECRETS } from '../support/client.ts';
import { describeOnPostgres, startInstance } from '../support/deployment.ts';
import { findings } from '../support/doctor.ts';
import { importFile } from '../support/files.ts';
import { Hotel } from '../support/hotel.ts';
import { PGBOUNCER, startPgBouncer } from '../support/pgbouncer.ts';
import { createDatabase, sql, startPrivatePostgres } from '../support/postgres.ts';
import type { Env } from '../support/process.ts';
import { until } from '../support/until.ts';

/** A module whose job notes where it ran. */
function errands() {
  const ran: string[] = [];
  const module = defineModule({
    name: 'errands',
    create: (context) => context,
    jobs: () => [{ name: 'errands.run', run: async ({ id }: { id: string }) => void ran.push(id) }],
  });
  const enqueue = ({ application }: RunningServer, ...ids: string[]) =>
    application.database.transaction((transaction) =>
      application.jobs.enqueueAll(
        transaction,
        'errands.run',
        ids.map((id) => ({ id })),
      ),
    );
  return { module, ran, enqueue };
}

async function migrate(env: Env, run: (migrator: Application['migrator']) => Promise<unknown>) {
  const log = createLogger('silent');
  const { database, entities, migrator } = new Application([], log);
  await database.open(readConfig(env), entities, log);
  await run(migrator).finally(() => database.store.close());
}

/** Leaves the platform's tables as 0.1.0 had them. */
const downgrade = (env: Env) =>
  migrate(env, async (migrator) => {
    while ((await migrator.down('platform'))?.name !== '0005-own-job-schema');
  });

describeOnPostgres('a database that others use too', () => {
  let postgres: NonNullable<Awaited<ReturnType<typeof startPrivatePostgres>>>;
  beforeAll(async () => {
    postgres = (await startPrivatePostgres({ fsync: false }))!;
  });
  afterAll(() => postgres.stop());

  async function database(...statements: string[]) {
    const { url, name } = await createDatabase(postgres.url);
    for (const statement of statements) await sql(url, statement);
    const envOf = ({ schema = '', user = 'ballast' } = {}) => ({
      ...SECRETS,
      DATABASE_URL:
        url.replace('ballast@', `${user}@`) + (schema && `?options=-c%20search_path%3D${schema}`),
    });
    return { url, name, envOf };
  }

  it("keeps each deployment's jobs apart", async () => {
    const { envOf } = await database('create schema blue', 'create schema "Green-2"');
    const schemas = ['public', 'blue', '"Green-2"'];
    await using started = new AsyncDisposableStack();
    const deployments = [];
    for (const schema of schemas) {
      const { module, ran, enqueue } = errands();
      const env = envOf({ schema: encodeURIComponent(schema) });
      const api = started.use(await startInstance({ ...env, BALLAST_ROLE: 'api' }, [module]));
      const ids = Array.from({ length: 5 }, (_, index) => `${schema} ${index}`);
      await enqueue(api, ...ids);
      deployments.push({ env, module, ran, ids });
    }
    // Each worker meets the waiting jobs of those that start after it.
    for (const { env, module, ran, ids } of deployments) {
      started.use(await startInstance(env, [module]));
      await expect.poll(() => ran.toSorted()).toEqual(ids);
    }
  });

  it('keeps the waiting jobs of deployments that shared a queue through the upgrade', async () => {
    const { url, envOf } = await database('create schema blue');
    const [first, second] = [errands(), errands()];
    const [envA, envB] = [envOf(), envOf({ schema: 'blue' })];
    for (const [env, { module, enqueue }, id] of [
      [envA, first, 'a'],
      [envB, second, 'b'],
    ] as const) {
      await using api = await startInstance({ ...env, BALLAST_ROLE: 'api' }, [module]);
      await enqueue(api, id);
    }
    await downgrade(envA);
    await downgrade(envB);
    await sql(url, 'drop schema pgboss_blue cascade');
    expect(await sql(url, `select from pgboss.job where name = 'errands.run'`)).toHaveLength(2);

    await using a = await startInstance(envA, [first.module]);
    await expect.poll(() => first.ran).toContain('a');
    await using b = await startInstance(envB, [second.module]);
    await expect.poll(() => second.ran).toContain('b');
    await Promise.all([first.enqueue(a, 'later a'), second.enqueue(b, 'later b')]);
    await expect.poll(() => [first.ran.at(-1), second.ran.at(-1)]).toEqual(['later a', 'later b']);
  });

  it.each([
    ['by its name', { application_name: 'ballast-watchdog' }, 'select 1'],
    ['under another name', { application_name: 'shop' }, 'listen ballast_events'],
  ])(
    'is not upgraded while an instance of 0.1.0 is connected, %s',
    async (_, options, statement) => {
      const { url, envOf } = await database();
      await migrate(envOf(), (migrator) => migrator.up());
      await downgrade(envOf());
      const old = new pg.Client({ connectionString: url, ...options });
      await old.connect();
      await old.query(statement);
      await expect(startInstance(envOf(), [])).rejects.toThrow(
        /changed nothing: an instance of Ballast 0\.1\.0 is connected .* stop them all/,
      );
      await old.end();
      await using server = await until('it starts', () =>
        startInstance(envOf(), []).catch(() => undefined),
      );
      expect(await server.application.migrator.status()).toContainEqual(
        expect.objectContaining({ name: '0005-own-job-schema', state: 'applied', breaking: true }),
      );
    },
  );

  it('tells a role that owns only its schema what grant it needs, and then works', async () => {
    const { url, envOf } = await database(
      'create role shop login',
      'create schema shop authorization shop',
    );
    const env = envOf({ user: 'shop' });
    const { module, ran, enqueue } = errands();
    expect(await findings(env, [module])).toMatch(/problem database: Jobs need .*grant create on/);
    const refusal = await startInstance(env, [module]).catch((error) => error.message);
    expect(refusal).toMatch(/^Jobs need the schema pgboss: [^.]*\.$/);
    await sql(url, /`(.*?)`/.exec(refusal)![1]!);

    await using server = await startInstance(env, [module]);
    await enqueue(server, 'one');
    await expect.poll(() => ran).toEqual(['one']);
    expect(await findings(env, [module])).not.toContain('problem');
  });

  it("keeps other roles' default grants from its tables, and leaves readers and other tables alone", async () => {
    const { url, envOf } = await database(
      'create role anon',
      'create role reports',
      'alter default privileges grant all on tables to anon',
      'alter default privileges in schema public grant all on sequences to anon',
      'alter default privileges in schema public grant insert on tables to public',
      'alter default privileges grant select on tables to reports',
      'create table theirs (id serial)',
    );
    const writable = () =>
      sql(
        url,
        `select relname from pg_class where relnamespace::regnamespace::text in ('public', 'pgboss')
         and case when relkind = 'S' then has_sequence_privilege('anon', oid, 'usage, update')
                  when relkind in ('r', 'p') then
                    has_table_privilege('anon', oid, 'insert, update, delete, truncate') end
         order by 1`,
      );
    const madeByFunctions = defineModule({
      name: 'made',
      migrations: [true, false].map((transaction) => ({
        name: `${transaction}`,
        transaction,
        async up({ query }) {
          await query(`create table made_${transaction} (id serial)`);
        },
        down: [],
      })),
      create: () => null,
    });
    const THEIRS = [{ relname: 'theirs' }, { relname: 'theirs_id_seq' }];
    {
      await using _server = await startInstance(envOf(), [...bundledModules, madeByFunctions]);
      const months = `select from pg_tables where tablename ~ '^stop_resume_record_[0-9]'`;
      await until(
        'it has made monthly partitions',
        async () => (await sql(url, months)).length > 1,
      );
      expect(await writable()).toEqual(THEIRS);
    }
    const reads = `select has_table_privilege('reports', 'inventory_stock', 'select') as may`;
    expect(await sql(url, reads)).toEqual([{ may: true }]);

    // As 0.1.0 left them.
    await sql(url, 'drop table made_true, made_false');
    await sql(url, 'grant all on all tables in schema public, pgboss to anon');
    await sql(url, 'grant all on all sequences in schema public to anon');
    await using _server = await startInstance(envOf());
    expect(await writable()).toEqual(THEIRS);
  });

  it('names sslmode and sslrootcert when its certificate is not trusted', async () => {
    const { envOf } = await database();
    const [key, certificate] = [
      join(postgres.folder, 'server.key'),
      join(postgres.folder, 'server.crt'),
    ];
    const env = (query: string) => ({
      ...SECRETS,
      DATABASE_URL: `${envOf().DATABASE_URL}?${query}`,
    });
    const advice = /Cannot reach the database .*sslrootcert.*sslmode/;
    await expect(startInstance(env('sslmode=verify-full'), [])).rejects.toThrow(advice);

    const request =
      'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', certificate], {
      stdio: 'ignore',
    });
    const { uid, gid } = statSync(postgres.folder);
    chownSync(key, uid, gid);
    chmodSync(key, 0o600);
    await sql(postgres.url, 'alter system set ssl = on');
    await sql(postgres.url, 'select pg_reload_conf()');
    await expect.poll(() => sql(postgres.url, 'show ssl')).toEqual([{ ssl: 'on' }]);
    for (const query of ['sslmode=verify-full', 'sslmode=verify-full&sslrootcert=/no/such/file']) {
      await expect(startInstance(env(query), [])).rejects.toThrow(advice);
    }
    const { DATABASE_URL } = env(`sslmode=verify-full&sslrootcert=${certificate}`);
    await using server = await startInstance({
      ...SECRETS,
      DATABASE_URL: DATABASE_URL.replace('127.0.0.1', 'localhost'),
    });
    expect(await (await Hotel.stocked(server.client, 1)).deduct()).toMatchObject({ changed: 1 });
  });
});

describe.skipIf(!PGBOUNCER)('behind PgBouncer', () => {
  let postgres: NonNullable<Awaited<ReturnType<typeof startPrivatePostgres>>>;
  beforeAll(async () => {
    postgres = (await startPrivatePostgres({ fsync: false }))!;
  });
  afterAll(() => postgres.stop());

  it.each([
    { pool_mode: 'transaction' },
    { pool_mode: 'transaction', server_round_robin: 1, min_pool_size: 4 },
    { pool_mode: 'transaction', server_round_robin: 1, default_pool_size: 2 },
    { pool_mode: 'statement' },
  ])('refuses to start with %o, says the fix, and leaks no setting', async (settings) => {
    await using pooler = await startPgBouncer(postgres.url, settings);
    const openBackend = () => sql(pooler.url, 'select pg_sleep(0.1)');
    await Promise.all([openBackend(), openBackend()]);
    const env = { ...SECRETS, DATABASE_URL: pooler.url };
    await expect(startInstance(env)).rejects.toThrow(
      /transaction or statement mode.*pool_mode=session/,
    );
    expect(await findings(env)).toMatch(/problem database: .*pool_mode=session/);
    const changed = `select name from pg_settings where source = 'session' and name <> 'application_name'`;
    expect(await sql(pooler.url, changed)).toEqual([]);
  });

  it('works in session mode', async () => {
    await using pooler = await startPgBouncer(postgres.url, { pool_mode: 'session' });
    await using server = await startInstance({ ...SECRETS, DATABASE_URL: pooler.url });
    const hotel = await Hotel.stocked(server.client, 300);
    await Promise.all(Array.from({ length: 100 }, () => hotel.deduct()));
    expect(await hotel.used()).toEqual([100]);
    const file = ['hotel_id,room_type_id,date,total', `${hotel.id},double,2031-05-02,5`];
    await importFile(server.client, 'stock', file, { mode: 'SET' });
    expect(await hotel.used()).toEqual([100, 0]);
  });
});
