import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { mutate, TestCarrier } from '../support/carrier.ts';
import type { Client } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { exportFile } from '../support/files.ts';
import { cancelSwitch, startFleet } from '../support/fleet.ts';
import { createKey } from '../support/platform-api.ts';
import { STREAMING } from '../support/transports.ts';
import { ask, assign, requestsOf } from './customers-api.ts';
import { exportRows } from './files-api.ts';

const on = deploy(anyDatabase());
const NO_CARD = '89860000000000000000';

async function customerOf(...iccids: string[]) {
  const tenantId = randomUUID();
  for (const iccid of iccids) await assign(on.a, iccid, tenantId);
  return { tenantId, client: (await createKey(on.a, 'OPERATOR', [tenantId])).client };
}

async function listed(client: Client, filter: object = {}) {
  const { cards } = await client.data(
    'query ($filter: CardFilter) { cards(filter: $filter) { nodes { iccid } } }',
    { filter },
  );
  return cards.nodes.map(({ iccid }) => iccid);
}

it('lists cards by tenant, label and phone number, and for a customer only its own', async () => {
  await using fleet = await startFleet(on.a, 3);
  const [own, other, free] = fleet.iccids as [string, string, string];
  const { client, tenantId } = await customerOf(own);
  await assign(on.a, own, tenantId, { labels: ['van?', 'north'], phoneNumber: '+8614400000001' });
  await assign(on.a, other, 'another', { labels: ['van?'], phoneNumber: '14400000002' });
  expect(await listed(on.a, { carrierId: fleet.carrier.id })).toEqual([own, other, free]);
  expect(await listed(on.a, { tenantId })).toEqual([own]);
  expect(await listed(on.a, { label: 'van?' })).toEqual([own, other]);
  expect(await listed(on.a, { phoneNumber: '86 144-0000-0001' })).toEqual([own]);
  expect(await listed(client)).toEqual([own]);
  expect(await listed(client, { label: 'van?' })).toEqual([own]);
  expect(await listed(client, { phoneNumber: '14400000002' })).toEqual([]);
  expect((await exportRows(client, 'cards')).map(({ iccid }) => iccid)).toEqual([own]);
  await expect(listed(client, { tenantId: 'another' })).rejects.toThrow(/other tenants/);
});

it("answers for another's card, request and carrier as for one that does not exist", async () => {
  await using fleet = await startFleet(on.a, 3);
  await TestCarrier.create(on.a, { code: 'elsewhere' });
  const [own, other, free] = fleet.iccids as [string, string, string];
  const { client } = await customerOf(own);
  const neighbour = await customerOf(other);
  const theirs = await ask(neighbour.client, 'cardStop', { iccid: other, requestId: 'used' });
  await ask(client, 'cardStop', { iccid: own, requestId: 'mine' });
  for (const requestId of ['used', 'mine', 'new']) {
    const none = await ask(client, 'cardStop', { iccid: NO_CARD, requestId });
    expect(none.__typename).toBe('NotFoundError');
    for (const iccid of [other, free]) {
      expect(await ask(client, 'cardStop', { iccid, requestId })).toEqual(none);
    }
  }
  expect(await cancelSwitch(client, theirs.id)).toEqual(await cancelSwitch(client, randomUUID()));
  expect(await exportFile(client, 'cards', { carrier: 'elsewhere' })).toEqual(
    await exportFile(client, 'cards', { carrier: 'no such carrier' }),
  );
  expect(await exportRows(client, 'switches', { carrier: fleet.carrier.code })).toHaveLength(1);
  expect(fleet.switches()).toHaveLength(2);
});

it('gives the reseller and each tenant requestIds of their own', async () => {
  await using fleet = await startFleet(on.a, 2);
  const [own, other] = fleet.iccids as [string, string];
  const [{ client, tenantId }, neighbour] = [await customerOf(own), await customerOf(other)];
  const requestId = randomUUID();
  const mine = await ask(client, 'cardStop', { iccid: own, requestId });
  const resellers = await ask(on.a, 'cardStop', { iccid: own, requestId, scene: 'arrears' });
  const theirs = await ask(neighbour.client, 'cardStop', { iccid: other, requestId });
  expect([mine, resellers, theirs].map(({ state }) => state)).toEqual(Array(3).fill('SUCCEEDED'));
  expect(new Set([mine.id, resellers.id, theirs.id]).size).toBe(3);

  const colleague = (await createKey(on.a, 'OPERATOR', [tenantId])).client;
  expect(await ask(colleague, 'cardStop', { iccid: own, requestId })).toEqual(mine);
  expect(await ask(on.b, 'cardStop', { iccid: own, requestId, scene: 'arrears' })).toEqual(
    resellers,
  );
  expect((await ask(client, 'cardResume', { iccid: own, requestId })).__typename).toBe(
    'ConflictError',
  );
  expect(await requestsOf(on.a, { requestId })).toHaveLength(3);
  expect(await requestsOf(client, { requestId })).toMatchObject([{ id: mine.id }]);
  expect(await requestsOf(client)).toEqual([
    { ...resellers, __typename: undefined, requestId: null, scene: null, actor: 'reseller' },
    { ...mine, __typename: undefined },
  ]);
});

it("lets a customer cancel only its own switch, and never as a way round the reseller's stop", async () => {
  await using fleet = await startFleet(on.a, 2);
  const [first, second] = fleet.iccids as [string, string];
  const { client } = await customerOf(first, second);
  for (const admin of [on.a, on.b]) {
    await mutate(admin, 'carrierUpdate', { id: fleet.carrier.id, enabled: false });
  }
  const alone = await ask(client, 'cardStop', { iccid: first });
  expect(await cancelSwitch(client, alone.id)).toMatchObject({ state: 'CANCELLED' });
  await cancelSwitch(on.a, (await ask(client, 'cardStop', { iccid: first })).id);
  const { card } = await client.data(
    `{ card(iccid: "${first}") { history { nodes { cause actor } } } }`,
  );
  expect(card.history.nodes.filter(({ cause }) => cause === 'CANCELLATION')).toEqual([
    { cause: 'CANCELLATION', actor: null },
    { cause: 'CANCELLATION', actor: alone.actor },
  ]);

  const resellers = await ask(on.a, 'cardStop', { iccid: second });
  expect((await cancelSwitch(client, resellers.id)).message).toMatch(/not yours/);
  const over = await ask(client, 'cardStop', { iccid: second });
  expect((await cancelSwitch(client, over.id)).message).toMatch(/another reason/);
  expect((await requestsOf(on.a, { iccid: second })).map(({ state }) => state)).toContain('QUEUED');
});

it("does not name a card's former customer, whose switch ends after the card has moved", async () => {
  await using fleet = await startFleet(on.a, 1);
  const { iccid, carrier } = fleet;
  const former = await customerOf(iccid);
  const turn = async (enabled: boolean) => {
    for (const admin of [on.a, on.b])
      await mutate(admin, 'carrierUpdate', { id: carrier.id, enabled });
  };
  await turn(false);
  await ask(former.client, 'cardStop', { iccid, source: 'AUTOMATIC', scene: 'theirs' });
  const { client } = await customerOf(iccid);
  await turn(true);
  await fleet.reaches('SUCCEEDED');
  const { card } = await client.data(
    `{ card(iccid: "${iccid}") { stopReasons { actor note } history { nodes { state actor } } } }`,
  );
  expect(card.stopReasons).toEqual([{ actor: null, note: null }]);
  expect(card.history.nodes[0]).toEqual({ state: 'STOPPED', actor: null });
  expect([await requestsOf(client), await requestsOf(former.client)]).toEqual([[], []]);
});

it('lets a customer retry only its own failed switches', async () => {
  await using fleet = await startFleet(on.a, 2);
  const [first, second] = fleet.iccids as [string, string];
  const { client } = await customerOf(first, second);
  fleet.sandbox.configure({ script: [{ kind: 'refuse', times: 2, code: 'E7', message: 'no' }] });
  const mine = await ask(client, 'cardStop', { iccid: first });
  await ask(on.a, 'cardStop', { iccid: second });
  expect(mine.error).toEqual({
    category: 'BUSINESS',
    code: null,
    message: 'The carrier refused the call.',
  });
  const counts = '... on SwitchRequestsRetried { count skippedCount }';
  const retried = await mutate(client, 'switchRequestBulkRetry', { filter: {} }, counts);
  expect(retried).toMatchObject({ count: 1, skippedCount: 0 });
  await expect
    .poll(async () => (await requestsOf(client)).map(({ state }) => state))
    .toEqual(['FAILED', 'SUCCEEDED']);
});

it.each(['MANUAL', 'CHANNEL_THRESHOLD', 'AUTO_RENEWAL'])(
  "keeps a customer's %s switches to the carrier's limit",
  async (source) => {
    await using fleet = await startFleet(on.a, 4);
    await fleet.carrier.group({ maxQps: 1, operations: ['STOP_CARD'], mode: 'OBSERVE' });
    const { client } = await customerOf(...fleet.iccids);
    await Promise.all(fleet.iccids.map((iccid) => ask(client, 'cardStop', { iccid, source })));
    await expect.poll(() => fleet.switches().length).toBeGreaterThan(1);
    expect(fleet.sandbox.stats().maxPerSecond).toBe(1);
  },
);

it('gives each audience of one subscription its own view of an event', async () => {
  await using fleet = await startFleet(on.a, 1);
  const { iccid } = fleet;
  const { client } = await customerOf(iccid);
  const reseller = (await createKey(on.a, 'OPERATOR')).client;
  const { eventCursor } = await on.a.data('{ eventCursor }');
  const document = `subscription { switchRequestChanged(iccid: "${iccid}", after: "${eventCursor}") { request { scene } } }`;
  using held = new DisposableStack();
  const streams = [reseller, client, reseller, client].map((one) =>
    held.use(STREAMING['graphql-ws'](one, document)),
  );
  await ask(on.a, 'cardStop', { iccid, scene: 'arrears' });
  const events = await Promise.all(streams.map((stream) => stream.at(2)));
  expect(events.map(({ data }) => data.switchRequestChanged.request.scene)).toEqual([
    'arrears',
    null,
    'arrears',
    null,
  ]);
});
