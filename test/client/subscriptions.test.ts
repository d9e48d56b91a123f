import { describe, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { bundledModules } from '../../modules/index.ts';
import { BallastClient, type ClientOptions } from '../../server/client/index.ts';
import { ADMIN_TOKEN, type Untyped } from '../support/client.ts';
import { cuttingProxy } from '../support/cutting-proxy.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { createKey, setSetting } from '../support/platform-api.ts';
import { tally } from '../support/public-events.ts';

// It neither declares `after` nor selects `cursor`.
const HOLDS = `subscription ($id: ID) { ...Root }
  fragment Root on Subscription { change: holdChanged(hotelId: $id) { hold { key } } }`;

const on = deploy(anyDatabase(), [...bundledModules, tally]);

function clientOf(url: string | string[], options?: Partial<ClientOptions>) {
  const ending = new AbortController();
  const client = new BallastClient({ url, token: ADMIN_TOKEN, signal: ending.signal, ...options });
  return Object.assign(client, { [Symbol.dispose]: () => ending.abort() });
}

async function keysOf(events: AsyncIterator<Untyped>, count: number) {
  const keys: string[] = [];
  while (keys.length < count) keys.push((await events.next()).value.change.hold.key);
  return keys.join('');
}

async function place(hotel: Hotel, keys: string) {
  for (const key of keys) await hotel.place(key);
}

describe('a subscription of the client', () => {
  it('misses and repeats nothing across cuts and URLs, also before its first event', async () => {
    using first = await cuttingProxy(on.a.url);
    using second = await cuttingProxy(on.b.url);
    using client = clientOf([first.url, second.url]);
    const hotel = await Hotel.stocked(on.a, 20);
    await place(hotel, 'x');
    const events = client.subscribe(HOLDS, { id: hotel.id });
    await events.ready;
    for (const proxy of [first, second]) proxy.refuse();
    await place(hotel, 'ab');
    second.open();
    expect(await keysOf(events, 2)).toBe('ab');
    second.refuse();
    await place(hotel, 'c');
    first.open();
    await place(hotel, 'd');
    expect(await keysOf(events, 1)).toBe('c');

    const later = client.subscribe(HOLDS, { id: hotel.id }, { after: events.cursor });
    expect([await keysOf(later, 1), await keysOf(events, 1)]).toEqual(['d', 'd']);
  });

  it("begins at the document's own cursor, and goes on from its last", async () => {
    using proxy = await cuttingProxy(on.a.url);
    using client = clientOf(proxy.url);
    const hotel = await Hotel.stocked(on.a, 20);
    const { eventCursor } = await on.a.data('{ eventCursor }');
    await place(hotel, 'ab');
    const events = client.subscribe(HOLDS.replace('$id) {', `$id, after: "${eventCursor}") {`), {
      id: hotel.id,
    });
    expect(await keysOf(events, 2)).toBe('ab');
    proxy.refuse();
    proxy.open();
    await place(hotel, 'c');
    expect(await keysOf(events, 1)).toBe('c');
  });

  it.each([
    ["the runtime's", undefined],
    ['that of ws', WebSocket],
  ])('leaves a connection that has gone silent, with %s WebSocket', async (_, own) => {
    using proxy = await cuttingProxy(on.a.url);
    using client = clientOf(proxy.url, { heartbeatMs: 150, WebSocket: own });
    const states: string[] = [];
    client.watchConnection((state) => states.push(state));
    const hotel = await Hotel.stocked(on.a, 20);
    const events = client.subscribe(HOLDS, { id: hotel.id });
    await events.ready;
    proxy.silence();
    await place(hotel, 'ab');
    expect(await keysOf(events, 2)).toBe('ab');
    await expect.poll(() => states.slice(-2)).toEqual(['lost', 'live']);
  });

  it('leaves in the feed what its reader has no room for', async () => {
    using client = clientOf(on.b.url);
    const hotel = await Hotel.stocked(on.a, 20);
    await expect.poll(() => on.b.metric('ballast_subscriptions')).toBe(0);
    const events = client.subscribe(HOLDS, { id: hotel.id }, { bufferSize: 2 });
    await events.ready;
    await place(hotel, 'abcdefg');
    await expect.poll(() => on.b.metric('ballast_subscriptions')).toBe(0);
    expect(await keysOf(events, 7)).toBe('abcdefg');
    await events.return!();
    await expect.poll(() => on.b.metric('ballast_websockets')).toBe(0);
  });

  it('gets the latest of every night of a coalesced stream that is cut at each event', async () => {
    using client = clientOf(on.a.url);
    const hotel = await Hotel.stocked(on.a, 9, 9, 9);
    const { eventCursor: after } = await on.a.data('{ eventCursor }');
    for (const day of [1, 2, 1, 3, 2, 1]) await hotel.deduct({ date: may(day) });
    const stock = `subscription { stockChanged(hotelId: "${hotel.id}") { nights { date used } } }`;
    // Which earlier counts are left out depends on how the feed is read.
    const latest: Record<string, number> = {};
    for await (const data of client.subscribe<Untyped>(stock, {}, { after, bufferSize: 1 })) {
      for (const { date, used } of data.stockChanged.nights) {
        expect(used).toBeGreaterThan(latest[date] ?? 0);
        latest[date] = used;
      }
      if (latest[may(1)] === 3) break;
    }
    expect(latest).toEqual({ [may(1)]: 3, [may(2)]: 2, [may(3)]: 1 });
  });

  it('throws when its cursor has expired, its document is wrong, or its deadline has passed', async () => {
    using proxy = await cuttingProxy(on.a.url);
    using client = clientOf(proxy.url);
    const expired = client.subscribe(HOLDS, {}, { after: '0123456789ab.1' });
    await expect(expired.next()).rejects.toMatchObject({ code: 'CURSOR_EXPIRED' });
    await expect(client.subscribe('subscription { nothing }').ready).rejects.toMatchObject({
      code: 'GRAPHQL_VALIDATION_FAILED',
    });
    proxy.refuse();
    await expect(client.subscribe(HOLDS, {}, { deadlineMs: 300 }).next()).rejects.toMatchObject({
      retryable: true,
    });
  });

  it('gives the cursor behind an event whose result always fails', async () => {
    using client = clientOf(on.a.url);
    const counted = 'subscription { tallyCounted(tenantId: "t") { n } }';
    const events = client.subscribe(counted);
    await events.ready;
    const service = on.servers[0]!.application.serviceOf(tally);
    await service.count('t', [1], 'broken');
    await service.count('t', [2]);
    const error: Untyped = await events.next().catch((thrown: unknown) => thrown);
    expect(error).toMatchObject({ code: 'BAD_REQUEST', cursor: expect.any(String) });
    const rest = client.subscribe(counted, {}, { after: error.cursor });
    expect((await rest.next()).value).toEqual({ tallyCounted: { n: 2 } });
  });

  it('goes on under a new token when its own has stopped working', async () => {
    const { client: caller, id } = await createKey(on.a, 'VIEWER');
    let token = caller.token!;
    using client = clientOf(on.a.url, { token: () => token });
    using stubborn = clientOf(on.a.url, { token });
    const hotel = await Hotel.stocked(on.a, 20);
    const [events, refused] = [client, stubborn].map((one) =>
      one.subscribe(HOLDS, { id: hotel.id }),
    );
    await Promise.all([events!.ready, refused!.ready]);
    token = ADMIN_TOKEN;
    await on.a.data(`mutation { apiKeyRevoke(input: { id: "${id}" }) { __typename } }`);
    await expect(refused!.next()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    await place(hotel, 'a');
    expect(await keysOf(events!, 1)).toBe('a');
  });

  it("waits for its own place, while a lost connection still has the key's last one", async () => {
    using proxy = await cuttingProxy(on.a.url);
    using client = clientOf(proxy.url, { heartbeatMs: 150 });
    const hotel = await Hotel.stocked(on.a, 20);
    await expect.poll(() => on.a.metric('ballast_subscriptions')).toBe(0);
    await setSetting(on.a, 'platform.limits.max_subscriptions_per_key', 1);
    const failures: Error[] = [];
    const onRetry = (error: Error) => failures.push(error);
    const events = client.subscribe(HOLDS, { id: hotel.id }, { onRetry });
    await events.ready;
    proxy.silence();
    await place(hotel, 'a');
    await expect.poll(() => failures.at(-1)).toMatchObject({ code: 'LIMIT_EXCEEDED' });
    await setSetting(on.a, 'platform.limits.max_subscriptions_per_key', 100);
    expect(await keysOf(events, 1)).toBe('a');
  });

  it('simply connects again if it has no cursor', async () => {
    using proxy = await cuttingProxy(on.a.url);
    using client = clientOf(proxy.url);
    const failures: Error[] = [];
    const onRetry = (error: Error) => failures.push(error);
    const samples = client.subscribe('subscription { liveQps { __typename } }', {}, { onRetry });
    await samples.ready;
    proxy.refuse();
    await expect.poll(() => failures[0]).toMatchObject({ code: 'NETWORK' });
    proxy.open();
    expect((await samples.next()).value).toEqual({ liveQps: { __typename: 'QpsSample' } });
    expect(samples.cursor).toBeUndefined();
  });
});
