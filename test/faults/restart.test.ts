import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createClient } from 'graphql-ws';
import { describe, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { stopSecondsOf } from '../../server/cli/serve.ts';
import { readConfig } from '../../server/index.ts';
import { ADMIN_TOKEN, Client } from '../support/client.ts';
import { createStore, describeOnPostgres } from '../support/deployment.ts';
import { DEDUCT, Hotel, may } from '../support/hotel.ts';
import { ROOT, spawnBallast } from '../support/process.ts';
import { follow, STREAM_TYPES } from '../support/streamed-reply.ts';
import { lockNight } from '../support/stuck.ts';
import { TRANSPORTS } from '../support/transports.ts';

const watch = (hotel: Hotel) => `subscription { stockChanged(hotelId: "${hotel.id}") { cursor } }`;
const subscriptionsOf = (url: string) => new Client(url).metric('ballast_subscriptions');

/** The stock client, which a balancer sends to the first of `urls` and then to the others. */
function stockClient(urls: string[]) {
  const client = createClient({
    url: () => `${(urls.length > 1 ? urls.shift() : urls[0])!.replace('http', 'ws')}/graphql`,
    webSocketImpl: WebSocket,
    connectionParams: { authorization: `Bearer ${ADMIN_TOKEN}` },
  });
  return {
    /** All that the application is told. */
    send(query: string, variables?: Record<string, unknown>) {
      const told: unknown[] = [];
      client.subscribe(
        { query, variables },
        {
          next: (result) => told.push(result),
          error: (error) => told.push({ error }),
          complete: () => told.push('complete'),
        },
      );
      return told;
    },
    [Symbol.asyncDispose]: async () => client.dispose(),
  };
}

describeOnPostgres('a restart', () => {
  it('answers 503 on /readyz after SIGTERM, and goes on serving before it closes', async () => {
    await using store = await createStore('PostgreSQL');
    await using server = await spawnBallast({ ...store.env, BALLAST_DRAIN_SECONDS: undefined });
    const client = new Client(server.url);
    const exited = server.kill('SIGTERM');
    const readiness = async () => (await fetch(`${server.url}/readyz`)).json();
    await expect.poll(readiness).toEqual({ status: 'not ready', problems: ['stopping'] });
    const replies = await Promise.all(
      Object.values(TRANSPORTS).map((send) => send(client, '{ caller { role } }')),
    );
    expect(replies).toEqual(Array(3).fill({ data: { caller: { role: 'ADMIN' } } }));
    const { status, headers } = await fetch(`${server.url}/healthz`);
    expect([status, headers.get('connection')]).toEqual([200, 'close']);
    expect(await exited).toMatchObject({ code: 0, output: expect.stringContaining('"stopped"') });
  });

  it('does not wait for a balancer after Ctrl-C', async () => {
    await using store = await createStore('PostgreSQL');
    await using server = await spawnBallast({ ...store.env, BALLAST_DRAIN_SECONDS: '600' });
    expect(await server.kill('SIGINT')).toMatchObject({ code: 0 });
  });

  it.for(['SIGTERM', 'SIGKILL'] as const)(
    'has the stock graphql-ws client subscribe again after %s',
    async (signal) => {
      await using store = await createStore('PostgreSQL');
      await using old = await spawnBallast(store.env);
      await using next = await spawnBallast(store.env);
      const hotel = await Hotel.stocked(new Client(next.url), 3);
      await using client = stockClient([old.url, next.url]);
      const told = client.send(watch(hotel));
      await expect.poll(() => subscriptionsOf(old.url)).toBe(1);
      await old.kill(signal);
      await expect.poll(async () => told[0] ?? (await subscriptionsOf(next.url))).toBe(1);
      await hotel.deduct();
      await expect.poll(() => told).toMatchObject([{ data: { stockChanged: {} } }]);
    },
  );

  it('moves a subscription that begins while a stopping instance finishes a mutation', async () => {
    await using store = await createStore('PostgreSQL');
    await using old = await spawnBallast(store.env);
    await using next = await spawnBallast(store.env);
    const hotel = await Hotel.stocked(new Client(old.url), 3);
    await using client = stockClient([old.url, next.url]);
    await using stuck = await lockNight(store.url, hotel.id, may(1));
    const deduct = client.send(DEDUCT.toString(), { input: hotel.op() });
    await expect.poll(() => hotel.client.metric('ballast_inventory_queued_operations')).toBe(1);
    void old.kill('SIGTERM');
    await expect.poll(() => fetch(old.url).catch(() => 'closed')).toBe('closed');
    const told = client.send(watch(hotel));
    const refused = client.send('{ modules }');
    await expect
      .poll(() => refused)
      .toMatchObject([{ error: [{ extensions: { retryable: true } }] }]);
    await stuck.end();
    await expect.poll(async () => told[0] ?? (await subscriptionsOf(next.url))).toBe(1);
    expect(deduct).toMatchObject([{ data: { stockDeduct: { changed: 1 } } }, 'complete']);
  });

  it('cuts subscriptions over HTTP as a crash does, so that none passes for complete', async () => {
    await using store = await createStore('PostgreSQL');
    await using server = await spawnBallast(store.env);
    const hotel = await Hotel.stocked(new Client(server.url), 3);
    const replies = await Promise.all(
      STREAM_TYPES.map(async (accept) =>
        follow(await hotel.client.post('/graphql', { query: watch(hotel) }, { accept })),
      ),
    );
    expect(await server.kill('SIGTERM')).toMatchObject({ code: 0 });
    await expect.poll(() => replies.map(({ end }) => end)).toEqual(['cut', 'cut', 'cut']);
    for (const { text } of replies) expect(text).not.toMatch(/errors|complete/);
  });
});

describe('the drain', () => {
  const DATABASE_URL = 'postgres://localhost/ballast';

  it('lasts 5 s where a balancer may be in front, and else not at all', () => {
    const environments = [
      { DATABASE_URL },
      { DATABASE_URL, BALLAST_DRAIN_SECONDS: '12' },
      { DATABASE_URL, BALLAST_ROLE: 'workers' },
      {},
    ];
    expect(environments.map((env) => readConfig(env).drainSeconds)).toEqual([5, 12, 0, 0]);
    expect(() => readConfig({ BALLAST_DRAIN_SECONDS: '5s' })).toThrow('whole number from 0 to 600');
  });

  it("fits, with the rest of a stop, in the compose file's grace period", () => {
    const compose = readFileSync(join(ROOT, 'compose.yaml'), 'utf8');
    const graceSeconds = Number(/stop_grace_period: (\d+)s/.exec(compose)?.[1]);
    expect(stopSecondsOf(readConfig({ DATABASE_URL }))).toBeLessThan(graceSeconds);
  });
});
