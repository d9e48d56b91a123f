import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request, type ServerResponse } from 'node:http';
import { EventSource } from 'undici';
import { expect, it } from 'vitest';
import { renewEpoch } from '../../server/services/events/feed-sql.ts';
import { ADMIN_TOKEN, type Untyped } from '../support/client.ts';
import { anyDatabase, deploy, startInstance } from '../support/deployment.ts';
import { setSetting } from '../support/platform-api.ts';
import { listenOnLoopback } from '../support/ports.ts';
import { pullAll, tally } from '../support/public-events.ts';
import { follow } from '../support/streamed-reply.ts';
import { STREAMING } from '../support/transports.ts';
import { until } from '../support/until.ts';

const PAGE = 'https://app.example.com';
const on = deploy(anyDatabase(), [tally], { BALLAST_CORS_ORIGINS: PAGE });
const authorization = `Bearer ${ADMIN_TOKEN}`;

const count = (tenantId: string, ...numbers: number[]) =>
  on.servers[0]!.application.serviceOf(tally).count(tenantId, numbers);
const now = async (): Promise<string> => (await on.a.data('{ eventCursor }')).eventCursor;

/** It does not select `cursor`. */
const documentOf = (tenantId: string, after?: string) =>
  `subscription { tallyCounted(tenantId: "${tenantId}", after: ${JSON.stringify(after ?? null)}) { n } }`;
const pathOf = (query: string) => `/graphql?${new URLSearchParams({ query }).toString()}`;

/** An EventSource behind a proxy that adds the token, and that can cut it off. */
async function listen(document: string, url = on.b.url) {
  const open = new Set<ServerResponse>();
  const seen = { results: [] as Untyped[], statuses: [] as number[], bytes: 0 };
  let gate = Promise.resolve();
  const proxy = createServer((req, res) => {
    const pass = () =>
      request(url + req.url, { headers: { ...req.headers, authorization } }, (reply) => {
        seen.statuses.push(reply.statusCode!);
        open.add(res.once('close', () => reply.destroy()));
        reply.on('data', (chunk) => (seen.bytes += chunk.length)).on('error', () => {});
        reply.pipe(res.writeHead(reply.statusCode!, reply.headers));
      }).end();
    void gate.then(pass);
  });
  const address = `http://127.0.0.1:${await listenOnLoopback(proxy)}${pathOf(document)}`;
  const source = new EventSource(address, { node: { reconnectionTime: 10 } });
  source.addEventListener('next', (event: Untyped) => seen.results.push(JSON.parse(event.data)));
  await once(source, 'open');
  return {
    source,
    seen,
    numbers: () => seen.results.flatMap(({ data }) => data?.tallyCounted.n ?? []),
    codes: () => seen.results.flatMap(({ errors }) => errors?.[0].extensions.code ?? []),
    /** It stays cut off until `meanwhile` has ended. */
    async cut(meanwhile: () => Promise<unknown>) {
      await until('the stream has begun', () => seen.bytes);
      const reopened = Promise.withResolvers<void>();
      gate = reopened.promise;
      const noticed = once(source, 'error');
      for (const response of open) response.socket?.end();
      await noticed;
      await meanwhile().finally(reopened.resolve);
    },
    [Symbol.dispose]() {
      source.close();
      proxy.close().closeAllConnections();
    },
  };
}

it('resumes an EventSource with no gap or repeat, also before its first event', async () => {
  const tenantId = randomUUID();
  await count(tenantId, 0);
  using client = await listen(documentOf(tenantId));
  await client.cut(() => count(tenantId, 1, 2));
  await expect.poll(client.numbers).toEqual([1, 2]);
  await client.cut(() => count(tenantId, 3));
  await expect.poll(client.numbers).toEqual([1, 2, 3]);
});

it.skipIf(anyDatabase() === 'embedded')(
  "takes Last-Event-ID over the repeated request's `after`, also with a plugin",
  async () => {
    const copying = {
      onSubscribe: () => ({
        onSubscribeResult: () => ({
          onNext: ({ result, setResult }: Untyped) => setResult({ ...result }),
        }),
      }),
    };
    await using withPlugin = await startInstance(on.env, { modules: [tally], plugins: [copying] });
    const [tenantId, after] = [randomUUID(), await now()];
    await count(tenantId, 1, 2);
    using client = await listen(documentOf(tenantId, after), withPlugin.url);
    await expect.poll(client.numbers).toEqual([1, 2]);
    await client.cut(() => count(tenantId, 3));
    await expect.poll(client.numbers).toEqual([1, 2, 3]);
  },
);

it("gives a page of another origin each event's cursor as its id, and takes it back", async () => {
  const [tenantId, after] = [randomUUID(), await now()];
  await count(tenantId, 1, 2, 3);
  const cursors = (await pullAll(on.a, { after })).map(({ cursor }) => cursor);
  const preflight = await fetch(`${on.a.url}/graphql`, {
    method: 'OPTIONS',
    headers: {
      origin: PAGE,
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'authorization,last-event-id',
    },
  });
  expect(preflight.headers.get('access-control-allow-headers')).toContain('last-event-id');

  const closing = new AbortController();
  const headers = { accept: 'text/event-stream', origin: PAGE, 'last-event-id': cursors[0] };
  const body = { query: documentOf(tenantId, after) };
  const response = await on.a.post('/graphql', body, headers, closing.signal);
  expect(response.headers.get('access-control-allow-origin')).toBe(PAGE);
  const reply = follow(response);
  const eventOf = (n: number) =>
    `id: ${cursors[n - 1]}\nevent: next\ndata: {"data":{"tallyCounted":{"n":${n}}}}\n\n`;
  await expect.poll(() => reply.text).toBe(`:\nid: ${cursors[0]}\n\n${eventOf(2)}${eventOf(3)}`);
  closing.abort();
});

it('gives an event again whose result had a retryable error, and passes one that had another', async () => {
  const tenantId = randomUUID();
  using client = await listen(documentOf(tenantId));
  await count(tenantId, 1);
  for (const text of ['busy', 'broken'])
    await on.servers[0]!.application.serviceOf(tally).count(tenantId, [2], text);
  await count(tenantId, 3);
  await expect.poll(client.numbers).toEqual([1, 2, 3]);
  expect(client.codes()).toEqual(['UNAVAILABLE', 'BAD_REQUEST']);
});

it('refuses a Last-Event-ID that is no cursor', async () => {
  const headers = { accept: 'text/event-stream', 'last-event-id': 'yesterday' };
  const response = await on.a.post('/graphql', { query: documentOf('a') }, headers);
  expect([response.status, await response.text()]).toEqual([
    400,
    expect.stringContaining('BAD_REQUEST'),
  ]);
});

it('keeps an EventSource trying while the instance has no room for it', async () => {
  const tenantId = randomUUID();
  using client = await listen(documentOf(tenantId), on.a.url);
  const others = new DisposableStack();
  await client.cut(async () => {
    await expect.poll(() => on.a.metric('ballast_subscriptions')).toBe(0);
    await setSetting(on.a, 'platform.limits.max_subscriptions', 1);
    others.use(STREAMING.SSE(on.a, documentOf('another')));
    await expect.poll(() => on.a.metric('ballast_subscriptions')).toBe(1);
    await count(tenantId, 1);
  });
  await expect.poll(client.codes).toContain('OVERLOADED');
  others.dispose();
  await setSetting(on.a, 'platform.limits.max_subscriptions', 100);
  await expect.poll(client.numbers).toEqual([1]);
});

it('tells an EventSource once that its id has expired, and then stops it', async () => {
  const expire = () => renewEpoch(on.servers[0]!.application.database.fork());
  using connected = await listen(documentOf('a'), on.a.url);
  using away = await listen(documentOf('a'), on.a.url);
  await away.cut(expire);
  for (const [client, statuses] of [
    [away, [200, 200, 410]],
    [connected, [200, 410]],
  ] as const) {
    await expect.poll(() => client.source.readyState).toBe(EventSource.CLOSED);
    expect([client.codes(), client.seen.statuses]).toEqual([['CURSOR_EXPIRED'], statuses]);
  }
});
