import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { readConfig } from '../../server/index.ts';
import type { Client } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { keyWith, refusalOf, updateKey } from '../support/keys-api.ts';
import { WRITE_NOTE, withNotes } from '../support/notes-module.ts';
import { overrideSetting } from '../support/platform-api.ts';
import { lockNight, stuckTransaction } from '../support/stuck.ts';
import { TRANSPORTS } from '../support/transports.ts';
import { until } from '../support/until.ts';

const [LISTED, FOREIGN] = ['https://app.example.com', 'https://app.example.com.example.org'];
const ASK = { query: '{ modules }' };
const ROUTE = '/internal/resource/hotels/h/room-types/double/deduct';

const on = deploy(anyDatabase(), withNotes, {
  BALLAST_CORS_ORIGINS: 'http://localhost:5173, https://App.example.com:443/',
});

/** Sends until the answer is 429. */
function limited(client: Client, path = '/graphql') {
  return until(`${path} is limited`, async () => {
    const response = await client.post(path, ASK);
    const body: unknown = await response.json();
    const waitSeconds = Number(response.headers.get('retry-after'));
    return response.status === 429 && { waitSeconds, body };
  });
}

describe.concurrent('origins', () => {
  const allowedBy = ({ status, headers }: Response) => [
    status,
    headers.get('access-control-allow-origin'),
  ];

  it.for(['/graphql', ROUTE])('pass the preflight of %s only if listed', async (path) => {
    const preflight = (origin: string) =>
      fetch(on.a.url + path, {
        method: 'OPTIONS',
        headers: {
          origin,
          'access-control-request-method': 'POST',
          'access-control-request-headers': 'authorization,idempotency-key',
        },
      });
    const passed = await preflight(LISTED);
    expect(allowedBy(passed)).toEqual([204, LISTED]);
    expect(passed.headers.get('access-control-allow-headers')).toContain('idempotency-key');
    expect(allowedBy(await preflight(FOREIGN))).toEqual([403, null]);
  });

  it("read answers and refusals if they are listed or the server's own", async () => {
    const from = async (origin: string, client = on.a) =>
      allowedBy(await client.post('/graphql', ASK, { origin }));
    expect(await from(LISTED)).toEqual([200, LISTED]);
    expect(await from(LISTED, on.a.as(null))).toEqual([401, LISTED]);
    expect(await from(on.a.url)).toEqual([200, on.a.url]);
    for (const origin of [FOREIGN, 'null', 'http://127.0.0.1:1'])
      expect(await from(origin)).toEqual([403, null]);
  });

  it('open a WebSocket on the same terms', async () => {
    const open = async (origin: string) => {
      const url = `${on.a.url.replace('http', 'ws')}/graphql`;
      const socket = new WebSocket(url, 'graphql-transport-ws', { origin });
      await once(socket, 'open');
      socket.close();
      return 'opened';
    };
    expect([await open(LISTED), await open(on.a.url)]).toEqual(['opened', 'opened']);
    await expect(open(FOREIGN)).rejects.toThrow('403');
  });

  it('are none by default, and must be origins', () => {
    expect(readConfig({}).corsOrigins).toEqual([]);
    for (const BALLAST_CORS_ORIGINS of ['example.com', `${LISTED}/page`, 'https://*.example.com'])
      expect(() => readConfig({ BALLAST_CORS_ORIGINS })).toThrow('must list origins');
  });

  it('learn that there is no OIDC issuer', async () => {
    expect(await (await fetch(`${on.a.url}/auth/config`)).json()).toEqual({ oidc: null });
  });
});

describe('a noisy caller', () => {
  it('is held to its rate on every transport, on each instance, and alone', async () => {
    const noisy = await keyWith(on.a, { requestsPerSecond: 1 });
    const quiet = await keyWith(on.a, { requestsPerSecond: 1 });
    const extensions = { code: 'RATE_LIMITED', retryable: true, retryAfterSeconds: 1 };
    expect(await limited(noisy.client)).toMatchObject({
      waitSeconds: 1,
      body: { errors: [{ extensions }] },
    });
    expect(await limited(noisy.client, ROUTE)).toMatchObject({ waitSeconds: 1 });
    for (const send of Object.values(TRANSPORTS)) {
      await expect
        .poll(() => send(noisy.client, ASK.query))
        .toMatchObject({ errors: [{ extensions }] });
    }
    expect(await refusalOf(quiet.client)).toBeUndefined();
    if (on.b !== on.a) expect(await refusalOf(on.b.as(noisy.client.token))).toBeUndefined();

    await updateKey(on.a, { id: noisy.id, requestsPerSecond: null });
    for (let count = 0; count < 3; count++) expect(await refusalOf(noisy.client)).toBeUndefined();
  });

  it('is held to the default rate, which spares the admin token', async () => {
    const { client } = await keyWith(on.a, {});
    await overrideSetting([on.a], 'platform.limits.default_requests_per_second', 1);
    expect(await limited(client)).toMatchObject({ waitSeconds: 1 });
    for (let count = 0; count < 3; count++) expect(await refusalOf(on.a)).toBeUndefined();
  });

  it('is limited in its failed sign-ins, while good tokens from its address work', async () => {
    const { client } = await keyWith(on.a, {});
    await overrideSetting([on.a], 'platform.access.failed_sign_ins_per_minute', 2);
    for (const token of ['wrong', `blst_${'a'.repeat(43)}`])
      expect(await refusalOf(on.a.as(token))).toContain('UNAUTHENTICATED');
    const [graphql, route, socket, good] = await Promise.all([
      limited(on.a.as('third')),
      limited(on.a.as('fourth'), ROUTE),
      TRANSPORTS['graphql-ws']!(on.a.as('fifth'), ASK.query),
      refusalOf(client),
    ]);
    for (const wait of [graphql, route]) expect(wait && wait.waitSeconds).toBeGreaterThan(1);
    expect(socket).toMatchObject({ errors: [{ extensions: { code: 'RATE_LIMITED' } }] });
    expect(good).toBeUndefined();
  });
});

// The embedded database has no second connection that could hold a row.
describe.skipIf(anyDatabase() === 'embedded')('a backlog of one key, on PostgreSQL', () => {
  it.for([
    ['platform.limits.max_running_requests', 'RATE_LIMITED'],
    ['inventory.queue.max_operations', 'OVERLOADED'],
  ] as const)('leaves others a part of %s', async ([setting, code]) => {
    const noisy = await Hotel.stocked((await keyWith(on.a, {})).client, 10);
    const quiet = await Hotel.stocked(on.a, 1);
    await overrideSetting([on.a], setting, 5);
    await using stuck = await lockNight(on.databaseUrl, noisy.id, may(1));
    const refusals: unknown[] = [];
    const flood = Array.from({ length: 7 }, () =>
      noisy.apply([{}]).catch((error) => refusals.push(error.code)),
    );
    await expect.poll(() => refusals).toEqual([code, code, code]);
    expect(await quiet.deduct()).toMatchObject({ changed: 1 });
    await stuck.end();
    await Promise.all(flood);
    expect(await noisy.apply([{}, {}])).toMatchObject([{ changed: 1 }, { changed: 1 }]);
  });

  it('does not stand before others at the database', async () => {
    const { client: noisy } = await keyWith(on.a, {});
    const write = (client: Client, id: string) =>
      client.data(WRITE_NOTE, { input: { tenantId: 't', id, text: 'hi' } });
    await write(noisy, 'hot');
    const lock = "select from notes_note where id = 'hot' for update";
    await using stuck = await stuckTransaction(on.databaseUrl, lock);
    let answered = 0;
    // On a slow machine some give up on the lock, which only shortens the backlog.
    const flood = Array.from({ length: 60 }, () =>
      write(noisy, 'hot')
        .catch(String)
        .finally(() => answered++),
    );
    const arrived = async () => (await on.a.metric('ballast_running_requests')) + answered;
    await expect.poll(arrived).toBeGreaterThanOrEqual(60);
    const quiet = write(on.a, 'other').then(() => answered++);
    await expect.poll(arrived).toBeGreaterThanOrEqual(61);
    const before = answered;
    await stuck.end();
    expect((await quiet) - before).toBeLessThan(40);
    await Promise.all(flood);
  });
});
