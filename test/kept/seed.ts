import assert from 'node:assert/strict';
import { query, type RunningServer } from '../../server/index.ts';
import { newRsaKeys } from '../support/alipay.ts';
import { mutate } from '../support/carrier.ts';
import { Client, type Untyped } from '../support/client.ts';
import { Hotel } from '../support/hotel.ts';
import { openChannel } from '../support/outbox.ts';
import { pauseOutsideCalls } from '../support/outside-calls-api.ts';
import { connect, ICCID, PASSWORD, restCarrier } from '../support/protocol-carriers.ts';
import { Train } from '../support/railway.ts';
import { until } from '../support/until.ts';

/** What a test needs to use the rows, besides reading them. */
export interface Handles {
  hotelId: string;
  runId: string;
  carrierId: string;
  channelId: string;
  /** The data of 0.1.0 does not name it. */
  webhookSecret?: string;
  /** It has `webhookSecret` too, and one event waits for it. Older data has none. */
  endpointId?: string;
  viewerToken: string;
  /** Repeated, it must be replayed. */
  keyed: { key: string; query: string };
}

const WEBHOOK_SECRET = `whsec_${btoa('a longer secret for kept data')}`;

// No name under .invalid resolves, so the data leads nowhere until a test points it at its own mocks.
const NOWHERE = 'https://kept.invalid';

const SETTINGS = {
  'payments.sandbox.enabled': true,
  'stop_resume.records.kept_months': 120,
};

async function run(
  admin: Client,
  name: string,
  input: object,
  selection?: string,
): Promise<Untyped> {
  const result = await mutate(admin, name, input, selection);
  assert.doesNotMatch(result.__typename, /Error$/, `${name}: ${result.message}`);
  return result;
}

async function seedInventory(admin: Client) {
  const hotel = await Hotel.stocked(admin, 5, 5);
  await hotel.deduct({ opId: 'kept' });
  await hotel.place('confirmed');
  await hotel.confirm('confirmed');
  await hotel.place('released');
  await hotel.releaseHold('released');
  await admin.data('mutation { cutoverBegin(input: { hotelIds: ["moving"] }) { __typename } }');
  return hotel.id;
}

async function seedCarrier(admin: Client) {
  const local = restCarrier();
  for (const name of ['STOP_CARD', 'START_CARD']) delete local.definition.operations[name].reply;
  await using carrier = await connect(admin, local);
  const carrierId = carrier.id;
  await carrier.group();
  await run(admin, 'classificationRuleCreate', { keyword: '余额不足', category: 'BUSINESS' });
  const pool = { name: 'Meters', carrierId, allowanceBytes: 2 ** 40 };
  const { id: poolId } = await run(admin, 'cardPoolCreate', pool, '... on CardPool { id }');
  const terms = { tenantId: 'acme', labels: ['水表'], allowanceBytes: 2 ** 35, poolId };
  await run(admin, 'cardCreate', { carrierId, iccid: ICCID, ...terms });
  await run(admin, 'cardUsageReport', { iccid: ICCID, usedBytes: 1, measuredAt: new Date() });
  await run(admin, 'cardRefresh', { iccid: ICCID });
  await run(admin, 'cardBulkSwitch', { action: 'STOP', requestId: 'bulk', iccids: [ICCID] });
  await until('the bulk has finished', async () => {
    return (await admin.data('{ bulkSwitches { nodes { finished } } }')).bulkSwitches.nodes[0]
      .finished;
  });
  const refusal = { action: 'STOP', result: 'REFUSED', message: 'no rule knows this' };
  await run(admin, 'cardSwitchReport', {
    ...refusal,
    iccid: ICCID,
    reportId: 'r',
    finishedAt: new Date(),
  });
  await until('its message is kept', async () => {
    return (await admin.data('{ unmatchedMessages { nodes { id } } }')).unmatchedMessages.nodes[0];
  });
  const protocol = {
    definition: local.definition,
    secrets: [{ name: 'password', value: PASSWORD }],
  };
  await run(admin, 'carrierUpdate', { id: carrierId, baseUrl: `${NOWHERE}/api`, protocol });
  return carrierId;
}

async function seedOrders(admin: Client) {
  const [{ privateKey }, { publicKey }] = [newRsaKeys(), newRsaKeys()];
  await run(admin, 'alipayConfigure', {
    appId: '2021000000000001',
    sellerId: '2088000000000001',
    privateKey: privateKey.export({ type: 'pkcs1', format: 'pem' }),
    alipayPublicKey: publicKey.export({ type: 'spki', format: 'pem' }),
    gatewayUrl: `${NOWHERE}/gateway.do`,
  });
  const train = await Train.create(admin, {
    carriages: [{ number: 1, seatClass: 'SECOND', rows: 1 }],
  });
  const buy = async (username: string, documentNumber: string): Promise<string> => {
    const input = { username, name: '旅客', documentNumber };
    const { id } = await run(admin, 'passengerRegister', input, '... on Passenger { id }');
    return (await train.buy([id])).id;
  };
  const paid = await buy('paid', 'E12345678');
  await buy('unpaid', 'E87654321');
  const payment = { id: paid, provider: 'sandbox', returnUrl: NOWHERE };
  const { payUrl } = await run(admin, 'ticketOrderPay', payment, '... on Payment { payUrl }');
  await fetch(payUrl, { method: 'POST', redirect: 'manual' });
  await until('the order is paid', async () => (await train.order(paid)).state === 'PAID');
  return { runId: train.id, paid };
}

async function seedEndpoint(admin: Client): Promise<string> {
  const { endpoint } = await run(
    admin,
    'webhookEndpointCreate',
    { name: 'kept', url: NOWHERE, secret: WEBHOOK_SECRET, topics: ['inventory.hold'] },
    '... on WebhookEndpointWithSecret { endpoint { id } }',
  );
  await (await Hotel.stocked(admin, 1, 1)).place('waiting');
  await until('an event waits for the endpoint', async () => {
    const next = `{ webhookEndpoint(id: "${endpoint.id}") { nextEvent { eventId } } }`;
    return (await admin.data(next)).webhookEndpoint.nextEvent;
  });
  return endpoint.id;
}

/** Gives every module rows. It ends with outside calls paused, so that what waits stays as it is. */
export async function seed(server: RunningServer): Promise<Handles> {
  const admin = new Client(server.url);
  for (const [key, value] of Object.entries(SETTINGS))
    await run(admin, 'settingSet', { key, value });
  const viewer = { name: 'a viewer', role: 'VIEWER' };
  const { token } = await run(admin, 'apiKeyCreate', viewer, '... on ApiKeyCreated { token }');
  const hotelId = await seedInventory(admin);
  const carrierId = await seedCarrier(admin);
  const { runId, paid } = await seedOrders(admin);
  await using channel = await openChannel(admin);
  await channel.reaches(await channel.report(), 'ACCEPTED');
  await channel.update({ url: NOWHERE, secret: WEBHOOK_SECRET });
  const { channels } = await admin.data('{ channels { nodes { id name } } }');

  const keyed = {
    key: 'kept',
    query: `mutation {
      passengerRegister(input: { username: "keyed", name: "A", documentNumber: "E1" }) {
        ... on Passenger { username }
      }
    }`,
  };
  await admin.post('/graphql', { query: keyed.query }, { 'idempotency-key': keyed.key });
  // No setting keeps a key for as long as this data is kept.
  await query(
    server.application.database.fork(),
    `update idempotency_claim set expires_at = '2126-01-01'`,
  );

  await pauseOutsideCalls([server]);
  await channel.report();
  await run(admin, 'ticketOrderRefund', { id: paid });
  await admin.data(`mutation {
    cardResume(input: { iccid: "${ICCID}", requestId: "waiting", source: AUTOMATIC }) { __typename }
  }`);
  await run(admin, 'carrierPollingSet', { carrierId, check: 'USAGE', intervalSeconds: 86_400 });
  return {
    hotelId,
    runId,
    carrierId,
    channelId: channels.nodes.find(({ name }: Untyped) => name === channel.name).id,
    webhookSecret: WEBHOOK_SECRET,
    endpointId: await seedEndpoint(admin),
    viewerToken: token,
    keyed,
  };
}
