import { describe, expect, it } from 'vitest';
import { errorClassification } from '../../modules/error-classification/index.ts';
import { bundledModules } from '../../modules/index.ts';
import { defineModule, readConfig } from '../../server/index.ts';
import { mutate } from '../support/carrier.ts';
import { createStore, describeOnPostgres, startInstance } from '../support/deployment.ts';
import { startFleet, switchCard } from '../support/fleet.ts';
import { openChannel, readNotification, settled, Tenant } from '../support/notifications-api.ts';
import { createKey } from '../support/platform-api.ts';
import { STREAMING } from '../support/transports.ts';

const linker = defineModule({ name: 'linker', create: ({ publicUrl }) => publicUrl });

describeOnPostgres('roles', () => {
  it('leave what an API-only instance accepts to a worker', async () => {
    await using store = await createStore('PostgreSQL');
    await using api = await startInstance({ ...store.env, BALLAST_ROLE: 'api' });
    const { name, receiver } = await openChannel(api.client);
    const tenant = new Tenant(api.client);
    await using fleet = await startFleet(api.client, 3);
    const { notification } = await tenant.report({ channel: name });
    await switchCard(api.client, 'STOP', { iccid: fleet.iccid });

    // Its own upkeep goes on, and takes longer than work of its own would have.
    const key = await createKey(api.client, 'VIEWER');
    await key.client.data('{ modules }');
    const failure = { operation: 'STOP_CARD', message: 'Nobody has a rule for this' };
    api.application.serviceOf(errorClassification).classifyFailure(failure);
    await expect
      .poll(() =>
        api.client.data(
          '{ apiKeys { nodes { lastUsedAt } } unmatchedMessages { nodes { count } } }',
        ),
      )
      .toEqual({
        apiKeys: { nodes: [{ lastUsedAt: expect.any(String) }] },
        unmatchedMessages: { nodes: [{ count: 1 }] },
      });
    expect(await readNotification(api.client, notification)).toMatchObject({ state: 'READY' });
    expect([receiver.requests, fleet.sent()]).toEqual([[], []]);

    await using _worker = await startInstance({ ...store.env, BALLAST_ROLE: 'workers' });
    expect(await settled(api.client, notification)).toMatchObject({ state: 'ACCEPTED' });
    await fleet.reaches('SUCCEEDED');

    // Long before the 30 s after which an idle worker looks for notifications by itself.
    await tenant.report({ channel: name });
    const bulk = { requestId: 'a bulk', action: 'STOP', iccids: fleet.iccids.slice(1) };
    await mutate(api.client, 'cardBulkSwitch', bulk);
    await expect
      .poll(() => [receiver.requests.length, fleet.sent().length], { timeout: 20_000 })
      .toEqual([2, 3]);
    expect(await api.client.metric('ballast_gateway_calls_total{result="SUCCEEDED"}')).toBe(0);
  });

  it('give a worker probes and metrics, and no API or address of its own', async () => {
    await using store = await createStore('PostgreSQL');
    const env = { ...store.env, BALLAST_ROLE: 'workers' };
    await using worker = await startInstance(env, [...bundledModules, linker]);
    const status = async (path: string) => (await fetch(worker.url + path)).status;
    for (const path of ['/healthz', '/readyz', '/metrics']) expect(await status(path)).toBe(200);
    for (const path of ['/', '/graphql', '/auth/config']) expect(await status(path)).toBe(404);
    using socket = STREAMING['graphql-ws'](worker.client, '{ modules }');
    await expect.poll(() => socket.ended).toBe(true);
    expect(socket.results).toEqual([]);
    expect(worker.application.serviceOf(linker)).toThrow('set BALLAST_PUBLIC_URL');

    const BALLAST_PUBLIC_URL = 'https://ballast.example.com';
    await using told = await startInstance({ ...env, BALLAST_PUBLIC_URL }, [linker]);
    expect(told.application.serviceOf(linker)()).toBe(BALLAST_PUBLIC_URL);
  });
});

describe('BALLAST_ROLE', () => {
  it.each([
    ['worker', 'BALLAST_ROLE must be one of all, api, workers.'],
    ['api', 'also set DATABASE_URL'],
    ['workers', 'also set DATABASE_URL'],
  ])('is refused as %s on the embedded database', (BALLAST_ROLE, complaint) => {
    expect(() => readConfig({ BALLAST_ROLE })).toThrow(complaint);
  });
});
