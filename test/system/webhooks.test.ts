import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, it } from 'vitest';
import { inventory, webhooks } from '../../modules/index.ts';
import { defineModule, type Module, publicTopic, z } from '../../server/index.ts';
import { mutate } from '../support/carrier.ts';
import { createStore, describeOnPostgres, startInstance } from '../support/deployment.ts';
import { Hotel } from '../support/hotel.ts';
import { auditEvents, setEverywhere } from '../support/platform-api.ts';
import { sql } from '../support/postgres.ts';
import { answer, type Respond } from '../support/receiver.ts';
import { until } from '../support/until.ts';
import { keyOf, openEndpoint, verified } from '../support/webhooks-api.ts';

/** An instance on a new database, with the keys of its alerts. */
async function setUp(settings: Record<string, number> = {}, others: Module[] = []) {
  await using starting = new AsyncDisposableStack();
  const alerts: string[] = [];
  const pager = defineModule({
    name: 'pager',
    create: () => null,
    onAlert: async (_, { key }) => void alerts.push(key),
  });
  const store = starting.use(await createStore('PostgreSQL'));
  const start = (modules: Module[]) => startInstance(store.env, [inventory, pager, ...modules]);
  const server = starting.use(await start([webhooks, ...others]));
  const { client } = server;
  for (const [key, value] of Object.entries(settings)) await setEverywhere([client], key, value);
  const hotel = await Hotel.stocked(client, 999);
  const started = starting.move();
  return {
    alerts,
    server,
    client,
    hotel,
    start: async (modules: Module[]) => started.use(await start(modules)),
    sql: (text: string) => sql(store.url, text),
    storedEvents: async () => (await sql(store.url, 'select from platform_event')).length,
    async open(input: object, respond?: Respond) {
      const hook = await openEndpoint(client, input, respond);
      started.use(hook.receiver);
      return hook;
    },
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}

describeOnPostgres('a webhook endpoint', () => {
  it('that fails is soon tried again and alerts once, and neither it nor those that hang delay another', async () => {
    await using on = await setUp({
      'webhooks.alerts.failing_seconds': 1,
      'webhooks.delivery.timeout_seconds': 120,
    });
    await on.start([webhooks]);
    const hanging = [];
    for (let count = 0; count < 25; count++) hanging.push(await on.open({}, () => {}));
    const failing = await on.open({ name: 'failing' }, answer(500));
    const gone = await on.open({ name: 'gone' }, answer(410));
    // Only 127.0.0.1 is allowed.
    await using unlisted = createServer((_, response) => response.end()).listen(0, '127.0.0.2');
    await once(unlisted, 'listening');
    const url = `http://127.0.0.2:${(unlisted.address() as AddressInfo).port}`;
    const refused = await on.open({ name: 'refused', url });
    const sound = await on.open({});
    for (const key of ['a', 'b']) await on.hotel.place(key);
    await expect.poll(sound.keys).toEqual(['a', 'b']);

    // By the fourth try, the leases of those that hang would have run out if they were not renewed.
    await until('it has been tried four times', () => failing.receiver.requests.length >= 4);
    const [first, second] = failing.receiver.requests;
    expect(second!.at - first!.at).toBeLessThan(5000);
    expect(hanging.map(({ receiver }) => receiver.requests.length)).toEqual(Array(25).fill(1));
    expect(on.alerts.toSorted()).toEqual([
      'webhooks.failing.failing',
      'webhooks.failing.refused',
      'webhooks.paused.gone',
    ]);
    expect((await refused.read()).lastError).toContain('BALLAST_OUTBOUND_ALLOW');
    expect(
      await on.client.metric('ballast_webhook_lag_seconds{endpoint="failing"}'),
    ).toBeGreaterThan(0);

    expect(await gone.read()).toMatchObject({ state: 'PAUSED', failureCount: 1 });
    expect((await auditEvents(on.client, { target: gone.id }))[0]).toMatchObject({
      actor: 'ballast',
    });
    gone.respond = answer(200);
    await gone.change('Resume');
    await expect.poll(gone.keys).toEqual(['a', 'b']);
  });

  it('narrows a refused batch down to the event at fault, and bounds its bytes', async () => {
    await using on = await setUp({ 'webhooks.delivery.max_batch_bytes': 3000 });
    const hook = await on.open({ batchSize: 100 }, (response, received) => {
      response.writeHead(verified(received).map(keyOf).includes('k9') ? 422 : 200).end();
    });
    await hook.change('Pause');
    const keys = Array.from({ length: 20 }, (_, index) => `k${index}`);
    for (const key of keys) await on.hotel.place(key);
    await hook.change('Resume');
    const { nextEvent } = await until('it is stuck', async () => {
      const endpoint = await hook.read();
      return endpoint.failureCount >= 2 && endpoint;
    });
    expect(keyOf(nextEvent)).toBe('k9');
    await hook.change('Skip', { eventId: nextEvent.eventId });
    await expect.poll(() => hook.events().map(keyOf)).toEqual(keys.toSpliced(9, 1));
    const sizes = hook.receiver.requests.map(({ body }) => Buffer.byteLength(body));
    expect(Math.max(...sizes)).toBeGreaterThan(2000);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(3000);
  });

  it('has its events kept past their retention, is warned, and then loses them visibly', async () => {
    await using on = await setUp({ 'platform.events.retention_seconds': 1 });
    await on.open({ name: 'idle', tenantIds: ['nobody'] });
    const hook = await on.open({ name: 'paused' });
    const from = new Date();
    await hook.change('Pause');
    await on.hotel.place('kept');
    await until('it is past the retention', async () => (await hook.read()).lagSeconds > 3);
    await hook.change('Resume');
    await expect.poll(hook.keys).toEqual(['kept']);
    await expect.poll(on.storedEvents).toBe(0);
    expect((await hook.change('Replay', { from })).message).toContain('no longer kept');
    expect(on.alerts).toEqual([]);

    await setEverywhere([on.client], 'webhooks.events.keep_seconds', 4);
    await hook.change('Pause');
    await on.hotel.place('lost');
    await expect
      .poll(() => on.alerts)
      .toEqual(['webhooks.behind.paused', 'webhooks.missed.paused']);
    await expect.poll(on.storedEvents).toBe(0);
    await hook.change('Resume');
    await on.hotel.place('next');
    await expect.poll(hook.keys).toEqual(['kept', 'next']);
    expect(await hook.read()).toMatchObject({ missedUntil: expect.any(String) });
    expect(await hook.change('AcknowledgeLoss')).toMatchObject({ missedUntil: null });
  });

  it('whose module is off is an absent consumer, and shows its loss when that comes back', async () => {
    await using on = await setUp({ 'platform.events.retention_seconds': 1 });
    const hook = await on.open({ name: 'billing' });
    await on.server.stop();
    const { client } = await on.start([]);
    await on.hotel.via(client).place('lost');
    await on.sql('update platform_event_consumer set absent_seconds = 1797');
    const name = 'webhooks.endpoint.billing';
    await expect.poll(() => on.alerts).toEqual([`platform.consumers.off.${name}`]);
    const listed = async () =>
      (await client.data('{ eventConsumers { name state } }')).eventConsumers;
    expect(await listed()).toEqual([{ name, state: 'OFF' }]);
    expect(await on.storedEvents()).toBeGreaterThan(0);
    await mutate(client, 'eventConsumerRemove', { name });
    expect(await listed()).toEqual([]);
    await expect.poll(on.storedEvents).toBe(0);

    await on.start([webhooks]);
    await expect.poll(() => on.alerts.at(-1)).toBe('webhooks.missed.billing');
    await on.hotel.via(client).place('next');
    await expect.poll(hook.keys).toEqual(['next']);
  });

  it('passes over private events, and waits at one whose public form cannot be made', async () => {
    const words = defineModule({
      name: 'words',
      create: ({ events }) => events.topic<string>('words.said', { batched: true }),
      publicEvents: (source) => [
        publicTopic({
          name: 'words.word',
          description: 'A word.',
          source,
          access: { role: 'VIEWER', tenants: 'none' },
          schema: z.object({ word: z.string() }),
          toPublic({ data: word }) {
            if (word === 'broken') throw new Error('a private text');
            return word === 'private' ? undefined : { word };
          },
        }),
      ],
    });
    await using on = await setUp({}, [words]);
    const hook = await on.open({ topics: ['words.word'] });
    const { application } = on.server;
    const events = ['private', 'one', 'broken', 'two'].map((data) => ({ tenantId: null, data }));
    await application.database.transaction((transaction) =>
      application.serviceOf(words).publish(transaction, events),
    );
    await expect.poll(hook.read).toMatchObject({ state: 'FAILING', nextEvent: { data: null } });
    const { lastError, nextEvent } = await hook.read();
    expect(lastError).toBe("The event's public form could not be made: see the server's log.");
    await hook.change('Skip', { eventId: nextEvent.eventId });
    await expect.poll(() => hook.events().map(({ data }) => data.word)).toEqual(['one', 'two']);
  });
});
