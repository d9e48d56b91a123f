import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ADMIN_TOKEN, Client } from '../support/client.ts';
import { anyDatabase, createStore } from '../support/deployment.ts';
import { createKey, revokeKey } from '../support/platform-api.ts';
import { spawnBallast } from '../support/process.ts';
import { head, openConnection, openSocket } from '../support/raw-connections.ts';
import { TRANSPORTS } from '../support/transports.ts';
import { until } from '../support/until.ts';

const bearer = (token: string | null) => ({ authorization: `Bearer ${token}` });
const upload = (path: string, bytes: number) =>
  head(`POST ${path}`, { 'content-type': 'application/json', 'content-length': bytes }) +
  ' '.repeat(bytes - 1);
const ASK = { type: 'subscribe', id: '1', payload: { query: '{ caller { role } }' } };

const started = new AsyncDisposableStack();
let admin: Client;
let url: string;
beforeAll(async () => {
  const { env } = started.use(await createStore(anyDatabase()));
  ({ url } = started.use(await spawnBallast(env)));
  admin = new Client(url);
});
afterAll(() => started.disposeAsync());

async function crowd<One extends Disposable>(count: number, open: () => Promise<One>) {
  const all = new DisposableStack();
  const members: One[] = [];
  while (members.length < count) {
    const batch = Array.from({ length: Math.min(200, count - members.length) }, open);
    for (const one of await Promise.allSettled(batch))
      members.push(one.status === 'fulfilled' ? all.use(one.value) : expect.fail(one.reason));
  }
  return Object.assign(all, { members });
}

async function expectAdministratorsGetIn() {
  for (const send of Object.values(TRANSPORTS)) {
    for (const client of [admin, (await createKey(admin, 'ADMIN')).client])
      expect(await send(client, ASK.payload.query)).toEqual({
        data: { caller: { role: 'ADMIN' } },
      });
  }
}

describe('callers without a good token', () => {
  it('have 10 s to send what they began, while those with one may idle', async () => {
    using all = new DisposableStack();
    const revoked = await createKey(admin, 'VIEWER');
    const socketWith = async (payload: object) =>
      all.use(await (await openSocket(url)).init(payload));
    const goodSocket = await socketWith(bearer(ADMIN_TOKEN));
    const goodUpload = all.use(
      await openConnection(
        url,
        upload('/graphql', 99).replace('\r\n', `\r\nauthorization: Bearer ${ADMIN_TOKEN}\r\n`),
      ),
    );
    const keptAlive = all.use(await openConnection(url, head('GET /healthz')));
    const sockets = await Promise.all([{}, bearer('wrong'), bearer(revoked.token)].map(socketWith));
    await revokeKey(admin, revoked.id);
    const unfinished = ['', 'GET /healthz HTTP/1.1\r\nhost: te', upload('/graphql', 99)];
    const connections = await Promise.all(unfinished.map((text) => openConnection(url, text)));
    const open = () => [
      ...connections.filter(({ isClosed }) => !isClosed),
      ...sockets.filter(({ closeCode }) => !closeCode),
    ];
    // Well short of the minute that Node and a caller with a token would allow.
    await until('they are closed', () => open().length === 0, 45_000);
    expect(sockets.map(({ closeCode }) => closeCode)).toEqual([4403, 4403, 4403]);
    expect([goodUpload.isClosed, keptAlive.isClosed]).toEqual([false, false]);
    goodSocket.send(ASK);
    await expect.poll(() => goodSocket.messages[1]).toMatchObject({ type: 'next' });
  });

  it('do not keep an administrator out with 10,000 empty WebSockets', async () => {
    using earlier = await (await openSocket(url)).init(bearer(ADMIN_TOKEN));
    using _sockets = await crowd(10_000, async () => (await openSocket(url)).init({}));
    expect(await admin.metric('ballast_websockets')).toBeLessThan(4096);
    await expectAdministratorsGetIn();
    expect(earlier.closeCode).toBeUndefined();
  });

  it.for([
    ['idle connections', '', 5000],
    ['unfinished headers', `GET / HTTP/1.1\r\nx: ${'x'.repeat(16_000)}`, 2000],
    ['unfinished uploads', upload('/graphql', 16_000), 2000],
  ] as const)(
    'lose the oldest of too many %s, and an administrator gets in',
    async ([, text, count]) => {
      const closedForRoom = () => admin.metric('ballast_anonymous_closed_total{reason="crowded"}');
      const before = await closedForRoom();
      using connections = await crowd(count, () => openConnection(url, text));
      await expect.poll(closedForRoom).toBeGreaterThan(before);
      await expect.poll(() => connections.members[0]!.isClosed).toBe(true);
      expect(await admin.metric('ballast_anonymous_connections')).toBeLessThanOrEqual(4096);
      await expectAdministratorsGetIn();
    },
  );
});

describe('callers with a good token', () => {
  it('may open 2,000 connections at once, and only then send their requests', async () => {
    const { token } = await createKey(admin, 'VIEWER');
    await admin.as(token).data('{ modules }');
    using connections = await crowd(2000, () => openConnection(url));
    const { members } = connections;
    for (const { socket } of members)
      socket.write(head('GET /graphql?query={modules}', bearer(token)));
    await until('all have ended', () => members.every((one) => one.received || one.isClosed));
    expect(members.filter(({ received }) => !received.includes('200 OK'))).toHaveLength(0);
  });

  it('cannot take every WebSocket with one key', async () => {
    const { token } = await createKey(admin, 'VIEWER');
    using _share = await crowd(8000, async () => (await openSocket(url)).init(bearer(token)));
    using further = await (await openSocket(url)).init(bearer(token));
    expect(further).toMatchObject({ closeCode: 1013, messages: [] });
    await expectAdministratorsGetIn();
  });
});
