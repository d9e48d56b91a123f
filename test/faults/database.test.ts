import { expect, it } from 'vitest';
import { createStore, describeOnPostgres, startInstance } from '../support/deployment.ts';
import { Hotel } from '../support/hotel.ts';
import { createKey, setSetting } from '../support/platform-api.ts';
import { sql } from '../support/postgres.ts';
import { databaseProxy } from '../support/proxy.ts';

const RETRY = { code: 'UNAVAILABLE', retryable: true };

async function behindProxy() {
  const started = new AsyncDisposableStack();
  const store = started.use(await createStore('PostgreSQL'));
  const proxy = started.use(await databaseProxy(store.url));
  const server = started.use(await startInstance({ ...store.env, DATABASE_URL: proxy.url }));
  const hotel = await Hotel.stocked(server.client, 1000);
  const status = async (path: string) => (await fetch(server.url + path)).status;
  return {
    store,
    proxy,
    server,
    hotel,
    status,
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}

describeOnPostgres('losing the database', () => {
  it.each(['refusing', 'silent'] as const)(
    'gives retryable errors while it is %s, and then recovers',
    async (mode) => {
      await using setup = await behindProxy();
      const { proxy, server, hotel, status } = setup;
      const keyed = hotel.via((await createKey(server.client, 'SERVICE')).client);
      const op = hotel.op();
      proxy.set(mode);
      await expect(hotel.deduct(op)).rejects.toMatchObject(RETRY);
      await expect.poll(() => status('/readyz')).toBe(503);
      await expect(keyed.deduct(op)).rejects.toMatchObject(RETRY);
      await expect(hotel.calendar()).rejects.toMatchObject(RETRY);
      await expect(hotel.set({ total: 1 })).rejects.toMatchObject(RETRY);
      const rest = await keyed.client.post(
        `/internal/resource/hotels/${hotel.id}/room-types/double/deduct`,
        op,
      );
      expect([rest.status, await status('/healthz')]).toEqual([503, 200]);

      proxy.set('open');
      await expect.poll(() => status('/readyz')).toBe(200);
      expect(await keyed.deduct(op)).toMatchObject({ remain: 999, duplicated: false });

      // Jobs are back as well.
      await setSetting(server.client, 'inventory.compensation.grace_seconds', 1);
      await setSetting(server.client, 'inventory.compensation.interval_seconds', 1);
      await hotel.place('k', { ttlSeconds: 1 });
      await expect.poll(() => hotel.stateOf('k')).toBe('DONE');
    },
  );

  it('replays an operation whose commit went through unanswered, more times than the pool has connections', async () => {
    await using setup = await behindProxy();
    const { proxy, hotel } = setup;
    for (let count = 1; count <= 15; count++) {
      const op = hotel.op();
      proxy.loseCommitAnswerOf(op.opId);
      await expect(hotel.deduct(op)).rejects.toMatchObject(RETRY);
      expect(await hotel.deduct(op)).toMatchObject({ remain: 1000 - count, duplicated: true });
    }
  });

  it('carries on after its connections are terminated under load', async () => {
    await using setup = await behindProxy();
    const { store, hotel } = setup;
    const insist = async (op: ReturnType<Hotel['op']>): Promise<unknown> =>
      hotel.deduct(op).catch((error) => {
        expect(error).toMatchObject(RETRY);
        return insist(op);
      });
    const terminate =
      'select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()';
    for (let round = 0; round < 10; round++) {
      await Promise.all([
        sql(store.url, terminate),
        ...Array.from({ length: 20 }, () => insist(hotel.op())),
      ]);
    }
    await expect.poll(() => hotel.used()).toEqual([200]);
  });
});
