import { expect, it } from 'vitest';
import { inventory, webhooks } from '../../modules/index.ts';
import { Client } from '../support/client.ts';
import { createStore, describeOnPostgres } from '../support/deployment.ts';
import { Hotel } from '../support/hotel.ts';
import { sql } from '../support/postgres.ts';
import { spawnBallast } from '../support/process.ts';
import { answer, type Respond } from '../support/receiver.ts';
import { startCluster } from '../support/replication.ts';
import { until } from '../support/until.ts';
import { keyOf, openEndpoint } from '../support/webhooks-api.ts';

const hang: Respond = () => {};
const reset: Respond = (response) => void response.destroy();

describeOnPostgres('webhooks', () => {
  it("bring every event in order, through the receiver's outage and kills of both instances", async () => {
    await using store = await createStore('PostgreSQL');
    await using started = new AsyncDisposableStack();
    const env = { ...store.env, BALLAST_MODULES: 'inventory,webhooks' };
    const start = async () => started.use(await spawnBallast(env));
    const servers = await Promise.all([start(), start()]);
    const clientOf = (index: number) => new Client(servers[index % 2]!.url).patient;
    const hotel = await Hotel.stocked(clientOf(0), 100_000);
    const hooks = [
      await openEndpoint(clientOf(0)),
      await openEndpoint(clientOf(1), { batchSize: 7 }),
    ];
    for (const { receiver } of hooks) started.use(receiver);

    const keys: string[] = [];
    let isPlacing = true;
    const placing = (async () => {
      for (let tries = 0; ; ) {
        const key = `k${keys.length}`;
        // A key that is placed again has no second effect, and no second event.
        await until('a hold is placed', () =>
          hotel
            .via(clientOf(tries++))
            .place(key)
            .catch(() => undefined),
        );
        keys.push(key);
        if (!isPlacing || keys.length === 1500) return;
        await new Promise((resolve) => setTimeout(resolve, 25));
      }
    })();
    const requestsArrive = async (respond: Respond, count: number) => {
      const before = hooks.map(({ receiver }) => receiver.requests.length);
      for (const hook of hooks) hook.respond = respond;
      await until('both receivers have been called', () =>
        hooks.every(({ receiver }, index) => receiver.requests.length >= before[index]! + count),
      );
    };

    await requestsArrive(answer(200), 5);
    await requestsArrive(answer(500), 1);
    await requestsArrive(reset, 1);
    await requestsArrive(answer(200), 5);
    // Each instance dies with requests under way, and whichever is left takes over.
    for (const index of [0, 1]) {
      await requestsArrive(hang, 1);
      await servers[index]!.kill('SIGKILL');
      for (const { receiver } of hooks) receiver.server.closeAllConnections();
      const restarting = start();
      await requestsArrive(answer(200), 3);
      servers[index] = await restarting;
    }
    // These two die at once, with what they have sent since their last save.
    await Promise.all(servers.map((server) => server.kill('SIGKILL')));
    servers.fill(await start());
    isPlacing = false;
    await placing;

    for (const hook of hooks) {
      await until('the last event has arrived', () => hook.keys().includes(keys.at(-1)!));
      expect(hook.keys()).toEqual(keys);
      // A repeat goes back, and from there on is in order again.
      const numbers = hook.events().map((event) => Number(keyOf(event).slice(1)));
      expect(numbers.filter((number, index) => number > (numbers[index - 1] ?? -1) + 1)).toEqual(
        [],
      );
    }
    const [single, batched] = hooks.map((hook) => new Set(hook.events().map(({ id }) => id)));
    expect(batched).toEqual(single);
  });

  it('wait after a failover that lost commits, and then miss nothing, though positions are used again', async () => {
    await using cluster = await startCluster();
    const { client } = await cluster.startInstance([inventory, webhooks]);
    const hotel = await Hotel.stocked(client, 99);
    const hook = await openEndpoint(client);
    await using _receiver = hook.receiver;
    await cluster.stopReplicating();
    for (const key of ['x', 'y', 'z']) await hotel.place(key);
    await until('they have arrived', () => hook.keys().includes('z'));
    await cluster.failOver();
    await until('a hold is placed', () => hotel.place('new').catch(() => undefined));
    await until('calls are paused', async () => {
      const [state] = await sql(
        cluster.replica.url,
        'select paused_at from platform_outside_calls',
      );
      return state.paused_at;
    });
    await expect.poll(hook.read).toMatchObject({ state: 'HELD', failureCount: 0 });
    expect(hook.keys()).toEqual(['x', 'y', 'z']);
    await client.data('mutation { outsideCallsResume(input: {}) { __typename } }');
    await expect.poll(hook.keys).toEqual(['x', 'y', 'z', 'new']);
  });
});
