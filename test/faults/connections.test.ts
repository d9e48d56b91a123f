import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, it } from 'vitest';
import { ALLOW_LOOPBACK, Client, SECRETS } from '../support/client.ts';
import { createStore, describeOnPostgres, startInstance } from '../support/deployment.ts';
import { findings } from '../support/doctor.ts';
import { Hotel } from '../support/hotel.ts';
import { setSetting } from '../support/platform-api.ts';
import { sql, startPrivatePostgres } from '../support/postgres.ts';
import { spawnBallast } from '../support/process.ts';
import { databaseProxy } from '../support/proxy.ts';
import { startCluster } from '../support/replication.ts';
import { until } from '../support/until.ts';

const unavailable = (problem: string) => ({
  code: 'UNAVAILABLE',
  retryable: true,
  message: expect.stringContaining(problem),
});
const readiness = async ({ url }: Client) => {
  const response = await fetch(`${url}/readyz`);
  return `${response.status} ${await response.text()}`;
};
const linesWith = (output: string, text: string) =>
  output.split('\n').filter((line) => line.includes(text));

/** Has work for the pools of requests, batches, upkeep and jobs. */
async function busyHotel(client: Client) {
  await setSetting(client, 'inventory.compensation.grace_seconds', 1);
  await setSetting(client, 'inventory.compensation.interval_seconds', 1);
  const hotel = await Hotel.stocked(client, 100_000);
  const burst = () =>
    Promise.allSettled(Array.from({ length: 12 }, () => [hotel.deduct(), hotel.calendar()]).flat());
  return {
    hotel,
    burst,
    worksAgain: async () => {
      await until('every request succeeds', async () =>
        (await burst()).every(({ status }) => status === 'fulfilled'),
      );
      await expect.poll(() => readiness(client)).toMatch(/^200/);
      await hotel.place('k', { ttlSeconds: 1 });
      await expect.poll(() => hotel.stateOf('k')).toBe('DONE');
    },
  };
}

describeOnPostgres('connections that go wrong', () => {
  it('leave a read-only standby once the primary is back, and the instance is unready meanwhile', async () => {
    await using cluster = await startCluster();
    await using server = await spawnBallast(cluster.env);
    const client = new Client(server.url);
    const { hotel, burst, worksAgain } = await busyHotel(client);
    await cluster.catchUp();
    cluster.proxy.routeTo(cluster.replica.url);
    cluster.proxy.cut();

    await expect.poll(() => readiness(client)).toMatch(/^503 .*the database is read-only/);
    await burst();
    await expect(hotel.deduct()).rejects.toMatchObject(unavailable('The database is read-only'));
    expect(await hotel.calendar()).not.toEqual([]);
    expect(await client.metric('ballast_database_read_only')).toBe(1);
    expect(await findings(cluster.env)).toContain('problem database: The database is read-only');
    await expect(startInstance(cluster.env)).rejects.toThrow('The database is read-only: point');

    cluster.proxy.routeTo(cluster.primary.url);
    await worksAgain();
    expect(await client.metric('ballast_database_read_only')).toBe(0);
    await expect
      .poll(() => linesWith(server.output(), 'read-only'))
      .toEqual([expect.stringContaining('The database is read-only')]);
    expect(await client.data('{ outsideCalls { paused } }')).toEqual({
      outsideCalls: { paused: false },
    });
  });

  it.each([
    ['all of them', ''],
    ["all but the watchdog's", 'watchdog'],
  ])(
    'are replaced, and their backends ended, when %s go silent with no reset',
    async (_, spared) => {
      await using store = await createStore('PostgreSQL');
      await using proxy = await databaseProxy(store.url);
      await using server = await startInstance({ ...store.env, DATABASE_URL: proxy.url });
      const { burst, worksAgain } = await busyHotel(server.client);
      await burst();
      const backends = () =>
        sql(
          store.url,
          `select pid from pg_stat_activity where datname = current_database()
         and application_name ~ '^ballast:(requests|batches|upkeep|jobs)'`,
        );
      const old = new Set((await backends()).map(({ pid }) => pid));
      for (const connection of proxy.connectionsThatSent('')) {
        connection.silent = !(spared && connection.sent.includes(spared));
      }
      await worksAgain();
      await expect
        .poll(async () => (await backends()).filter(({ pid }) => old.has(pid)))
        .toEqual([]);
    },
  );

  it('are not taken for silent while a slow statement runs', async () => {
    await using store = await createStore('PostgreSQL');
    await using server = await startInstance(store.env, []);
    const slept = server.application.database.transaction((transaction) =>
      transaction.query('select 1 as one from pg_sleep(7)'),
    );
    expect(await slept).toEqual([{ one: 1 }]);
  });
});

describeOnPostgres('a database in trouble', () => {
  it('gets no more writes once it is made read-only, on connections that were open too', async () => {
    await using postgres = (await startPrivatePostgres({ fsync: false }))!;
    await using server = await startInstance({ ...SECRETS, DATABASE_URL: postgres.url });
    const { hotel, burst, worksAgain } = await busyHotel(server.client);
    const setReadOnly = async (value: string) => {
      await sql(postgres.url, `alter system set default_transaction_read_only = ${value}`);
      await sql(postgres.url, 'select pg_reload_conf()');
    };
    await burst();
    await setReadOnly('on');
    await expect.poll(() => readiness(server.client)).toMatch(/^503 .*the database is read-only/);
    await expect(hotel.deduct()).rejects.toMatchObject(unavailable('The database is read-only'));
    await setReadOnly('off');
    await worksAgain();
  });

  it('is named when it allows too few connections, and fewer can be asked for', async () => {
    await using postgres = (await startPrivatePostgres({ fsync: false }))!;
    await sql(postgres.url, 'create role app login connection limit 30');
    await sql(postgres.url, 'alter database postgres owner to app');
    const DATABASE_URL = postgres.url.replace('ballast@', 'app@');
    const env = { ...SECRETS, ...ALLOW_LOOPBACK, DATABASE_URL };
    const problem = 'The database allows too few connections';
    {
      await using server = await spawnBallast(env);
      const client = new Client(server.url);
      const { burst } = await busyHotel(client);
      await sql(postgres.url, 'alter role app connection limit 10');
      await sql(
        postgres.url,
        `select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'ballast:requests'`,
      );
      await until('a reply names it', async () =>
        (await burst()).some(
          (one) => one.status === 'rejected' && one.reason.message.includes(problem),
        ),
      );
      expect(await client.metric('ballast_database_too_few_connections')).toBe(1);
      await expect
        .poll(() => linesWith(server.output(), 'connections'))
        .toEqual([expect.stringContaining(problem)]);
    }
    const used = `select from pg_stat_activity where usename = 'app'`;
    await expect.poll(() => sql(postgres.url, used)).toEqual([]);
    expect(await findings(env)).toMatch(
      /problem connections: .*too few connections, 10, .* up to 23: .*BALLAST_DATABASE_CONNECTIONS/,
    );

    const fewer = { ...env, BALLAST_DATABASE_CONNECTIONS: '8' };
    expect(await findings(fewer)).toContain('ok connections');
    await using server = await startInstance(fewer);
    const results = await (await busyHotel(server.client)).burst();
    expect(results.filter(({ status }) => status === 'rejected')).toEqual([]);
    expect((await sql(postgres.url, used)).length).toBeLessThanOrEqual(8);
  });

  // Only root can mount a disk that is small enough to fill.
  it.runIf(process.platform === 'linux' && process.getuid?.() === 0)(
    'is named when its disk is full',
    async () => {
      await using started = new AsyncDisposableStack();
      const postgres = started.use((await startPrivatePostgres({ fsync: false }))!);
      const disk = `${postgres.folder}-disk`;
      mkdirSync(disk);
      started.defer(() => rmSync(disk, { recursive: true }));
      execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=40m,mode=700,uid=nobody', 'tmpfs', disk]);
      started.defer(() => void execFileSync('umount', ['--lazy', disk]));
      await sql(postgres.url, `create tablespace small location '${disk}'`);
      await sql(postgres.url, 'create database filled tablespace small');
      const env = { ...SECRETS, DATABASE_URL: postgres.url.replace(/postgres$/, 'filled') };
      const server = started.use(await spawnBallast(env));
      const client = new Client(server.url);
      const hotel = await Hotel.stocked(client, 100_000);
      const ballast = join(disk, 'filler');
      expect(() => writeFileSync(ballast, Buffer.alloc(40 * 2 ** 20))).toThrow('ENOSPC');

      const problem = "The database's disk is full";
      const failure = await until('a write fails', () =>
        hotel.deduct().then(
          () => undefined,
          (error) => error,
        ),
      );
      expect(failure).toMatchObject(unavailable(problem));
      await expect(hotel.deduct()).rejects.toMatchObject(unavailable(problem));
      expect(await client.metric('ballast_database_disk_full')).toBe(1);
      expect(await findings(env)).toContain(`problem disk: ${problem}`);
      await expect
        .poll(() => linesWith(server.output(), 'space'))
        .toEqual([expect.stringContaining(problem)]);

      rmSync(ballast);
      expect(await hotel.deduct()).toMatchObject({ changed: 1 });
    },
  );

  it('shows an old snapshot that holds back vacuum', async () => {
    await using postgres = (await startPrivatePostgres({ fsync: false }))!;
    const env = { ...SECRETS, DATABASE_URL: postgres.url };
    await using server = await startInstance(env, []);
    expect(await findings(env, [])).toContain('ok vacuum');
    const reader = new pg.Client(postgres.url).on('error', () => {});
    await reader.connect();
    await reader.query('begin isolation level repeatable read');
    const { rows } = await reader.query('select pg_backend_pid() as pid');
    await sql(
      postgres.url,
      'do $$ begin for n in 1..10000 loop perform pg_current_xact_id(); commit; end loop; end $$',
    );

    expect(await findings(env, [])).toContain(`warning vacuum: The session ${rows[0].pid} holds`);
    const age = (unit: string) => server.client.metric(`ballast_database_oldest_snapshot_${unit}`);
    await expect.poll(() => age('transactions')).toBeGreaterThanOrEqual(10_000);
    expect(await age('seconds')).toBeGreaterThan(0);
    await reader.end();
    await expect.poll(() => age('transactions')).toBeLessThan(1000);
  });
});
