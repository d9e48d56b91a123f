// What surrounds an endpoint: its configuration, the doctor, and the receiver of the docs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { inventory, webhooks } from '../../modules/index.ts';
import { emptyDeployment } from '../support/config-sections.ts';
import { anyDatabase, createStore, startInstance } from '../support/deployment.ts';
import { findings, HIDDEN } from '../support/doctor.ts';
import { Hotel } from '../support/hotel.ts';
import { freePort } from '../support/ports.ts';
import { cleanEnv, ROOT, startProgram } from '../support/process.ts';
import { answer, startReceiver } from '../support/receiver.ts';
import {
  changeEndpoint,
  endpointsOf,
  keyOf,
  openEndpoint,
  SECRET,
  verified,
} from '../support/webhooks-api.ts';

const MODULES = [inventory, webhooks];
const OTHER_SECRET = `whsec_${btoa('another secret of over 24 bytes')}`;

function shownInDocs(language: string): string {
  const page = readFileSync(join(ROOT, 'docs/webhooks.md'), 'utf8');
  return new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'ms').exec(page)![1]!;
}

it('carries endpoints to another deployment, and leaves their pause and position alone', async () => {
  await using receiver = await startReceiver();
  const url = `${receiver.url}/${HIDDEN}`;
  const env = {
    CHANNEL_MANAGER_URL: url,
    CHANNEL_MANAGER_SECRET: SECRET,
    ENDPOINTS_CHANNEL_MANAGER_URL: url,
    ENDPOINTS_CHANNEL_MANAGER_SECRET: SECRET,
    ENDPOINTS_CRM_URL: url,
    ENDPOINTS_CRM_SECRET: SECRET,
  };
  await using source = await emptyDeployment(env, MODULES);
  await using target = await emptyDeployment(env, MODULES);
  expect(await source.apply(parse(shownInDocs('yaml')))).toEqual([
    'create endpoints channel-manager',
  ]);
  const terms = { topics: ['inventory.hold'], tenantIds: ['h2', 'h1'] };
  await changeEndpoint(source.client, 'Create', { name: 'crm', url, secret: SECRET, ...terms });
  const file = await source.export();
  for (const hidden of [HIDDEN, SECRET]) expect(JSON.stringify(file)).not.toContain(hidden);
  expect(await target.apply(file)).toHaveLength(2);
  expect(await target.export()).toEqual(file);
  const [, crm] = await endpointsOf(target.client);
  expect(crm).toMatchObject({ name: 'crm', tenantIds: ['h1', 'h2'], batchSize: 1 });

  const typo = { endpoints: [{ ...file.endpoints[1], topics: ['inventory.holds'] }] };
  expect(await target.refusals(typo)).toEqual([
    expect.stringMatching(/^endpoints\[0\]\.topics: must be among: inventory\.hold/),
  ]);

  await changeEndpoint(target.client, 'Pause', { id: crm.id });
  expect(await target.diff(file)).toEqual({ changes: [], problems: [] });
  const rotated = { ENDPOINTS_CRM_SECRET: OTHER_SECRET };
  expect((await target.diff(file, rotated)).changes).toEqual(['update endpoints crm']);
  const { tenantIds: _, ...forAll } = file.endpoints[1];
  const changes = await target.apply({ endpoints: [forAll] }, { prune: true, env: rotated });
  expect(changes).toHaveLength(2);
  await (await Hotel.stocked(target.client, 5, 5)).place('waits');
  await target.apply({ endpoints: [forAll] });
  expect(await endpointsOf(target.client)).toMatchObject([
    { id: crm.id, tenantIds: null, state: 'PAUSED' },
  ]);
  await changeEndpoint(target.client, 'Resume', { id: crm.id });
  await expect.poll(() => receiver.requests.length).toBe(1);
  for (const secret of [SECRET, OTHER_SECRET])
    expect(verified(receiver.requests[0]!, secret).map(keyOf)).toEqual(['waits']);
});

it('has the doctor name what is wrong with each endpoint, and send nothing', async () => {
  await using store = await createStore(anyDatabase());
  await using server = await startInstance(store.env, MODULES);
  const { client } = server;
  const good = await openEndpoint(client, { name: 'good', tenantIds: ['quiet'] });
  const refusing = await openEndpoint(client, { name: 'refusing' }, answer(401));
  await using _good = good.receiver;
  await using _refusing = refusing.receiver;
  const url = `http://127.0.0.1:${await freePort()}/${HIDDEN}`;
  const away = { url, topics: ['inventory.hold'], tenantIds: ['quiet'] };
  await changeEndpoint(client, 'Create', { name: 'dead', ...away });
  const { endpoint } = await changeEndpoint(client, 'Create', { name: 'paused', ...away });
  await changeEndpoint(client, 'Pause', { id: endpoint.id });
  await (await Hotel.stocked(client, 5, 5)).place('refused');
  await expect.poll(async () => (await refusing.read()).state).toBe('FAILING');
  await server.stop();

  const lines = (await findings(store.env, MODULES)).split('\n');
  expect(lines.filter((line) => line.includes('endpoint'))).toEqual([
    expect.stringMatching(/^problem endpoint dead: The connection was refused.* Check its URL/),
    'ok endpoint good: Its receiver takes connections.',
    expect.stringMatching(/^warning endpoint paused: It has been paused since/),
    expect.stringMatching(/^problem endpoint refusing: .*HTTP 401/),
  ]);
  const restricted = await findings({ ...store.env, BALLAST_OUTBOUND_ALLOW: '' }, [webhooks]);
  expect(restricted).toMatch(/problem endpoint good: .*BALLAST_OUTBOUND_ALLOW/);
  expect(restricted).toMatch(
    /warning endpoint good: No module that is on publishes inventory.hold/,
  );
  expect(good.receiver.requests).toEqual([]);
});

it("gets each event to the docs' receiver once, across a wrong secret, batches and a replay", async () => {
  await using store = await createStore(anyDatabase());
  await using server = await startInstance(store.env, MODULES);
  const { client } = server;
  const PORT = String(await freePort());
  await using receiver = startProgram(
    process.execPath,
    ['--input-type=module', '--eval', shownInDocs('js')],
    { cwd: ROOT, env: cleanEnv({ PORT, WEBHOOK_SECRET: SECRET }) },
  );
  await receiver.printed(/listening/);
  const input = { name: 'docs', url: `http://127.0.0.1:${PORT}`, topics: ['inventory.hold'] };
  const { id } = (await changeEndpoint(client, 'Create', input)).endpoint;
  const hotel = await Hotel.stocked(client, 5, 5);
  await hotel.place('first');
  await expect
    .poll(() => endpointsOf(client))
    .toMatchObject([{ lastError: expect.stringContaining('HTTP 401') }]);
  await changeEndpoint(client, 'Update', { id, secret: SECRET });
  await receiver.printed(/first/);
  await changeEndpoint(client, 'Update', { id, batchSize: 10 });
  await changeEndpoint(client, 'Replay', { id, from: new Date(0) });
  await hotel.place('second');
  await receiver.printed(/second/);
  const { output } = await receiver.kill('SIGTERM');
  expect(output.trim().split('\n')).toEqual(['listening', 'PLACED first', 'PLACED second']);
});
