import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { inventory } from '../../modules/inventory/index.ts';
import { backUpTo, restoreFrom } from '../../server/cli/backup/command.ts';
import { defineModule, readConfig } from '../../server/index.ts';
import { newCard } from '../stop-resume/reports-api.ts';
import { mutate } from '../support/carrier.ts';
import { Client, SECRETS } from '../support/client.ts';
import {
  createStore,
  describeOnPostgres,
  startInstance,
  temporaryFolder,
} from '../support/deployment.ts';
import { Hotel } from '../support/hotel.ts';
import { outsideCalls } from '../support/outside-calls-api.ts';
import { createKey } from '../support/platform-api.ts';
import { postgresPrograms, sql } from '../support/postgres.ts';
import { type Env, runBallast, spawnBallast } from '../support/process.ts';
import { registerPassenger } from '../support/railway.ts';
import { stuckTransaction } from '../support/stuck.ts';
import { STREAMING } from '../support/transports.ts';
import { until } from '../support/until.ts';

/** An outside module with what the bundled ones lack. No command here is told of it. */
const oddities = defineModule({
  name: 'oddities',
  create: () => ({}),
  migrations: [
    {
      name: '0001-oddities',
      up: [
        'create schema "Odd"',
        `create type "Odd".mood as enum ('it''s fine', 'bad')`,
        `create function "Odd".twice(n int) returns int immutable language sql as 'select n * 2'`,
        `create table "Odd"."Thing" (
          id int generated always as identity (start 7 increment 3) primary key,
          gone text, stored text, "order" jsonb, bytes bytea, moods "Odd".mood[], ratio float8,
          pause interval, parent int references "Odd"."Thing" check (parent <> id),
          doubled int generated always as ("Odd".twice(id)) stored)`,
        'alter table "Odd"."Thing" drop column gone',
        `insert into "Odd"."Thing" (stored, "order", bytes, moods, ratio, pause, parent) values
          (E'a "line"\\n\\r\\\\ (,) \\u2028 房间 🛏', 'null', '\\x00ff', '{bad,NULL}', 0.1::float8 + 0.2, '-1 day 2 s', 10),
          ('', null, '', '{}', 'NaN', null, 7), (repeat('房', 1000000), '{"n": 1.10}', null, null, null, null, null)`,
        'insert into "Odd"."Thing" (stored) select n::text from generate_series(1, 3000) as n',
        'create index on "Odd"."Thing" (ratio desc) where parent is not null',
        'create view "Odd".roots as select id from "Odd"."Thing" where parent is null',
        `create function "Odd".refuse() returns trigger language plpgsql as $$begin raise 'no'; end$$`,
        'create trigger refuse before insert on "Odd"."Thing" for each row execute function "Odd".refuse()',
      ],
      down: ['drop schema "Odd" cascade'],
    },
  ],
});

function pgDump(url: string, ...flags: string[]) {
  const program = join(postgresPrograms()!, 'pg_dump');
  const dump = execFileSync(program, [...flags, '--dbname', url], { maxBuffer: 2 ** 28 });
  return dump.toString().replaceAll(/^\\(un)?restrict .*\n/gm, '');
}

/** All that pg_dump finds, but for what a restore changes on purpose. */
function contentsOf(url: string) {
  const changed = ['platform_outside_calls', 'platform_event_feed', 'platform_audit_event*'];
  const dump = pgDump(url, ...changed.map((table) => `--exclude-table-data=${table}`));
  return dump.split('\n').sort();
}

const tablesOf = (url: string) =>
  sql(url, `select tablename from pg_tables where schemaname !~ '^(pg_|information)'`);

describeOnPostgres('backup and restore', () => {
  const kept = new AsyncDisposableStack();
  const folder = kept.use(temporaryFolder()).path;
  const file = join(folder, 'first.backup');
  let source: Awaited<ReturnType<typeof createStore>>;
  let cursor: string;
  let iccid: string;

  const emptyDatabase = () => createStore('PostgreSQL', { empty: true });
  const restore = (env: Env, path = file) => restoreFrom(readConfig(env), path);

  async function codeOfOldCursor(client: Client) {
    using stream = STREAMING.SSE(
      client,
      `subscription { stockChanged(after: "${cursor}") { at } }`,
    );
    return (await stream.at(0)).errors?.[0]?.extensions.code;
  }

  beforeAll(async () => {
    source = kept.use(await createStore('PostgreSQL'));
    {
      await using server = await startInstance(source.env, [...bundledModules, oddities]);
      cursor = (await server.client.data('{ eventCursor }')).eventCursor;
      await (await Hotel.stocked(server.client, 5)).place('held');
      await registerPassenger(server.client);
      ({ iccid } = await newCard(server.client));
      await until('months have partitions', async () =>
        (await tablesOf(source.url)).some(({ tablename }) => /record_\d{4}/.test(tablename)),
      );
    }
    await backUpTo(readConfig(source.env), file);
  });
  afterAll(() => kept.disposeAsync());

  it('gives a database that pg_dump cannot tell from the original', async () => {
    await using target = await emptyDatabase();
    await restore(target.env);
    expect(contentsOf(target.url)).toEqual(contentsOf(source.url));
    expect(statSync(file).mode & 0o777).toBe(0o600);
    const text = gunzipSync(readFileSync(file)).toString();
    expect(
      [SECRETS.BALLAST_SECRET_KEY, SECRETS.BALLAST_ADMIN_TOKEN].some((one) => text.includes(one)),
    ).toBe(false);
  });

  it('counts each card once, and goes on counting', async () => {
    await using target = await emptyDatabase();
    await restore(target.env);
    await using server = await startInstance(target.env);
    const counts = async () =>
      (await server.client.data('{ cardCounts { active stopped } }')).cardCounts;
    expect(await counts()).toEqual({ active: 1, stopped: 0 });
    await mutate(server.client, 'cardUpdate', { iccid, state: 'STOPPED' });
    expect(await counts()).toEqual({ active: 0, stopped: 1 });
  });

  it('refuses to restore while a migration runs, and restores once that has ended', async () => {
    await using target = await emptyDatabase();
    const lock = `select pg_advisory_xact_lock(hashtext('platform_migration'))`;
    await using migration = await stuckTransaction(target.url, lock);
    await expect(restore(target.env)).rejects.toThrow('A migration or another restore is running');
    expect(await tablesOf(target.url)).toEqual([]);
    await migration.end();
    await restore(target.env);
    expect(await tablesOf(target.url)).toContainEqual({ tablename: 'platform_migration' });
  });

  it('moves to the embedded database and from there to PostgreSQL, paused until an operator resumes', async () => {
    const embedded = { ...SECRETS, BALLAST_DATA_DIR: join(folder, 'embedded') };
    const second = join(folder, 'second.backup');
    await using target = await emptyDatabase();
    await restore(embedded);
    expect(await runBallast(['backup', second], embedded)).toMatchObject({ code: 0 });
    expect(await runBallast(['restore', second], target.env)).toMatchObject({
      code: 0,
      output: expect.stringContaining('Outside calls are paused'),
    });
    expect(contentsOf(target.url)).toEqual(contentsOf(source.url));

    await using server = await spawnBallast(target.env);
    await server.printed(/^Outside calls are paused/m);
    await server.printed(/"level":"warn".*Outside calls are paused/);
    const admin = new Client(server.url);
    expect(await outsideCalls(admin)).toEqual({
      paused: true,
      cause: 'BACKUP_RESTORED',
      backupTakenAt: expect.any(String),
    });
    expect(await codeOfOldCursor(admin)).toBe('CURSOR_EXPIRED');
    const { token } = await createKey(admin, 'OPERATOR');
    const command = (name: string) =>
      runBallast(['outside-calls', name, '--url', server.url, '--token', token], {});
    expect((await command('status')).output).toContain('The backup was taken at');
    expect(await command('resume')).toMatchObject({ code: 0 });
    expect(await outsideCalls(admin)).toMatchObject({ paused: false });
  });

  it('takes one snapshot while the server goes on writing', async () => {
    await using live = await createStore('PostgreSQL');
    await using target = await emptyDatabase();
    await using server = await startInstance(live.env, [inventory]);
    const hotel = await Hotel.stocked(server.client, 1e6);
    await hotel.deduct();
    let isTaken = false;
    const path = join(folder, 'live.backup');
    const taking = backUpTo(readConfig(live.env), path).finally(() => (isTaken = true));
    while (!isTaken) await hotel.deduct();
    await taking;

    await restore(target.env, path);
    await using restored = await startInstance(target.env, [inventory]);
    const copy = hotel.via(restored.client);
    expect((await copy.used())[0]).toBeLessThan((await hotel.used())[0]!);
    expect(await copy.deduct()).toMatchObject({ changed: 1 });
    expect(await copy.check()).toMatchObject({ nightsChecked: 1, mismatchCount: 0 });
  });

  it('restores all or nothing, and says what is wrong with a file or a key', async () => {
    await using target = await emptyDatabase();
    const bytes = readFileSync(file);
    const text = gunzipSync(bytes).toString();
    const flipped = Buffer.from(bytes);
    flipped[flipped.length - 6]! ^= 1;
    const failing = text.replace(/\n\{"rowCount"/, '\n{"sql":"select 1 / 0"}$&');
    const cases: [Buffer | string, string][] = [
      [bytes.subarray(0, bytes.length >> 1), 'cut short or damaged'],
      [bytes.subarray(0, -1), 'cut short or damaged'],
      [flipped, 'cut short or damaged'],
      [gzipSync(text.slice(0, text.lastIndexOf('{"rowCount"'))), 'cut short or damaged'],
      ['', 'cut short or damaged'],
      ['-- PostgreSQL database dump', 'is not a file of `ballast backup`'],
      [gzipSync('-- PostgreSQL database dump'), 'is not a file of `ballast backup`'],
      [gzipSync(text.replace('"version":1', '"version":2')), 'has format version 2'],
      [gzipSync(failing), 'failed and changed nothing (select 1 / 0)'],
    ];
    for (const [contents, message] of cases) {
      writeFileSync(join(folder, 'bad'), contents);
      await expect(restore(target.env, join(folder, 'bad'))).rejects.toThrow(message);
    }
    await expect(restore(target.env, join(folder, 'absent'))).rejects.toThrow('Cannot read');
    await expect(restore({ ...target.env, BALLAST_SECRET_KEY: 'ab'.repeat(32) })).rejects.toThrow(
      "BALLAST_SECRET_KEY is not the key of this backup's secrets",
    );
    await expect(restore({ DATABASE_URL: target.url })).rejects.toThrow('has encrypted secrets');
    expect(await tablesOf(target.url)).toEqual([]);
    await expect(restore(source.env)).rejects.toThrow('This database is not empty');
  });

  it('writes no backup that would be empty, lack something, or replace another unasked', async () => {
    await using empty = await emptyDatabase();
    await using store = await createStore('PostgreSQL');
    const backUp = (env: Env, name: string, force?: boolean) =>
      backUpTo(readConfig(env), join(folder, name), force);
    await expect(backUp(store.env, 'first.backup')).rejects.toThrow('replace it with --force');
    await expect(backUp(store.env, 'absent/refused')).rejects.toThrow('Cannot write');
    await expect(backUp(empty.env, 'refused')).rejects.toThrow('Ballast has never run');
    const nowhere = { BALLAST_DATA_DIR: join(folder, 'nowhere') };
    await expect(backUp(nowhere, 'refused')).rejects.toThrow('holds no database');
    expect(existsSync(nowhere.BALLAST_DATA_DIR)).toBe(false);

    writeFileSync(join(folder, 'older'), 'an older backup');
    await sql(store.url, 'create materialized view totals as select 1');
    await expect(backUp(store.env, 'older', true)).rejects.toThrow(
      'materialized view public.totals',
    );
    expect(readFileSync(join(folder, 'older'), 'utf8')).toBe('an older backup');
    expect(readdirSync(folder).filter((name) => /refused|partial/.test(name))).toEqual([]);
  });

  it('notices a database that was loaded from pg_dump, once', async () => {
    await using target = await emptyDatabase();
    await sql(target.url, pgDump(source.url, '--rows-per-insert=1000'));
    const servers = await Promise.all([0, 1].map(() => startInstance(target.env, [inventory])));
    await using both = new AsyncDisposableStack();
    for (const { client, application } of servers.map((server) => both.use(server))) {
      expect(application.outsideCalls.isPaused).toBe(true);
      expect(await outsideCalls(client)).toMatchObject({ cause: 'COPY_NOTICED' });
      expect(await codeOfOldCursor(client)).toBe('CURSOR_EXPIRED');
    }
    const marks = `select from platform_audit_event where action = 'outsideCallsPause'`;
    expect(await sql(target.url, marks)).toHaveLength(1);
  });
});
