import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, inject, it } from 'vitest';
import { Client, SECRETS } from '../support/client.ts';
import {
  anyDatabase,
  createStore,
  describeOnBoth,
  describeOnPostgres,
  temporaryFolder,
} from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';
import { freePort, listenOnLoopback } from '../support/ports.ts';
import { type Env, ROOT, runBallast, spawnBallast } from '../support/process.ts';

async function expectOneLine(env: Env, complaint: string) {
  const { code, output } = await runBallast(['serve'], { PORT: '0', ...env });
  expect(output.trim().split('\n')).toEqual([expect.stringContaining(complaint)]);
  expect(output).not.toContain('hunter2');
  expect(code).toBe(1);
}

describe('starting', () => {
  it("needs no configuration, and its first request and the README's work as printed", async () => {
    using folder = temporaryFolder();
    await using server = await spawnBallast({}, { cwd: folder.path });
    const shell = (script: string) =>
      execSync(script, { cwd: folder.path, encoding: 'utf8', shell: 'bash', stdio: 'pipe' });
    const [command] = await server.printed(/curl .*\n/);
    expect(shell(command)).toContain('"inventory.stock.enabled"');
    expect(server.output()).toContain('Database: embedded, in ');

    const tokenFile = join(folder.path, '.ballast/admin-token');
    expect(statSync(tokenFile).mode & 0o777).toBe(0o600);
    expect(server.output()).not.toContain(readFileSync(tokenFile, 'utf8').trim());

    const [, script] = /```sh\n(gql\(\).*?)```/s.exec(
      readFileSync(join(ROOT, 'README.md'), 'utf8'),
    )!;
    const replies = shell(script!.replaceAll('http://127.0.0.1:4000', server.url))
      .trim()
      .split('\n');
    expect(replies.map((line) => JSON.parse(line).data)).toEqual([
      { stockSet: { nights: 1 } },
      { stockDeduct: { changed: 2, remain: 8, duplicated: false } },
      { stockDeduct: { changed: 2, remain: 8, duplicated: true } },
    ]);

    const exported = await runBallast(['stock', 'export'], {
      BALLAST_DATA_DIR: join(folder.path, '.ballast'),
    });
    expect(exported.output).toContain('h1,double,2031-05-01,10,2,0');

    await expectOneLine(
      { BALLAST_DATA_DIR: join(folder.path, '.ballast') },
      'Another Ballast process is using the data folder',
    );
    await server.kill('SIGKILL');
    await using again = await spawnBallast({}, { cwd: folder.path });
    expect(shell(script!.replaceAll('http://127.0.0.1:4000', again.url))).not.toContain(
      '"duplicated":false',
    );
  });

  it.each([
    [{ PORT: 'eighty' }, 'PORT must be a whole number from 0 to 65535.'],
    [
      { DATABASE_URL: 'mysql://user:hunter2@localhost/db' },
      'DATABASE_URL must look like postgres://',
    ],
    [
      { BALLAST_ADMIN_TOKEN: 'hunter2', BALLAST_SECRET_KEY: 'hunter2' },
      'without spaces. BALLAST_SECRET_KEY must be 64 hex',
    ],
    [
      { DATABASE_URL: 'postgres://127.0.0.1/db' },
      'also set BALLAST_ADMIN_TOKEN and BALLAST_SECRET_KEY',
    ],
    [{ BALLAST_MODULES: 'inventroy' }, 'choose from inventory'],
    [{ BALLAST_DATA_DIR: join(ROOT, 'package.json') }, 'set BALLAST_DATA_DIR to a folder'],
  ])('refuses %j with a sentence', (env, complaint) => expectOneLine(env, complaint));

  it('says when the database cannot be reached', async () => {
    const DATABASE_URL = `postgres://user:hunter2@127.0.0.1:${await freePort()}/db`;
    await expectOneLine(
      { ...SECRETS, DATABASE_URL },
      'check that it runs and that DATABASE_URL is right',
    );
  });

  it('says when the port is in use', async () => {
    await using store = await createStore(anyDatabase());
    const squatter = createServer();
    const port = await listenOnLoopback(squatter);
    await expectOneLine({ ...store.env, PORT: `${port}` }, `Port ${port} on 127.0.0.1 is in use`);
    await once(squatter.close(), 'close');
  });
});

describeOnPostgres('starting on a database that does not exist', () => {
  it('says to create it', async () => {
    const url = new URL(inject('postgresUrl')!);
    url.pathname = 'no_such_database';
    await expectOneLine({ ...SECRETS, DATABASE_URL: url.href }, 'create that database');
  });
});

describeOnBoth('a running server', (kind) => {
  it('keeps nights where they are across time zones', async () => {
    await using store = await createStore(kind);
    await using east = await spawnBallast({ ...store.env, TZ: 'Pacific/Kiritimati' });
    const hotel = new Hotel(new Client(east.url));
    // Santiago has no midnight on the 7th of September 2031.
    const nights = ['2031-09-06', '2031-09-07', '2031-09-08'];
    await hotel.set({ from: nights[0], to: nights[2], total: 5 });
    await hotel.place('east', { checkIn: nights[0], checkOut: nights[2] });
    await east.kill('SIGTERM');

    await using west = await spawnBallast({ ...store.env, TZ: 'America/Santiago' });
    const same = hotel.via(new Client(west.url));
    await same.place('west', { checkIn: nights[1], checkOut: '2031-09-09' });
    expect(await same.hold('east')).toMatchObject({ checkIn: nights[0], checkOut: nights[2] });
    expect(
      (await same.calendar('2031-09-01', '2031-09-30')).map(({ date, used }) => [date, used]),
    ).toEqual([
      [nights[0], 1],
      [nights[1], 2],
      [nights[2], 1],
    ]);
    expect((await same.entries()).map(({ date }) => date)).toEqual([
      nights[0],
      nights[1],
      nights[1],
      nights[2],
    ]);
  });
});

describe('observing a server', () => {
  it('has logs with request ids and without tokens, probes, metrics and GraphiQL', async () => {
    await using store = await createStore(anyDatabase());
    await using server = await spawnBallast(store.env);
    const admin = new Client(server.url);
    const key = await createKey(admin, 'VIEWER');
    await (await Hotel.stocked(admin, 1)).deduct({ date: may(1) });
    const response = await key.client.post(
      '/graphql',
      { query: '{ apiKeys { __typename } }' },
      { 'x-request-id': 'trace-7' },
    );
    expect(response.headers.get('x-request-id')).toBe('trace-7');
    expect(await response.json()).toMatchObject({
      errors: [{ extensions: { requestId: 'trace-7' } }],
    });
    const [line] = await server.printed(/^.*trace-7.*\n/m);
    expect(JSON.parse(line)).toMatchObject({
      level: 'info',
      requestId: 'trace-7',
      field: 'apiKeys',
      caller: key.id,
      code: 'FORBIDDEN',
    });
    for (const secret of [key.token, ...Object.values(SECRETS)])
      expect(server.output()).not.toContain(secret);

    const status = async (path: string) => (await fetch(server.url + path)).status;
    expect([await status('/healthz'), await status('/readyz'), await status('/nothing')]).toEqual([
      200, 200, 404,
    ]);
    expect(await admin.metric('ballast_graphql_duration_seconds_count{field="stockDeduct"}')).toBe(
      1,
    );
    expect(await admin.metric('ballast_graphql_errors_total{code="FORBIDDEN"}')).toBe(1);
    expect(await admin.metric('process_resident_memory_bytes')).toBeGreaterThan(0);

    const page = await fetch(`${server.url}/graphql`, { headers: { accept: 'text/html' } });
    expect(page.headers.get('content-security-policy')).toContain("default-src 'self'");
    const links = [...(await page.text()).matchAll(/(?:src|href)="(?!data:)(.*?)"/g)].map(
      ([, link]) => link!,
    );
    expect(links.length).toBeGreaterThan(1);
    for (const link of links)
      expect([link.startsWith('./graphql/'), await status(link.slice(1))]).toEqual([true, 200]);
    expect(await status('/graphql/assets/..%2F..%2Flib%2Fmodules%2Fmain.js')).toBe(404);
  });
});
