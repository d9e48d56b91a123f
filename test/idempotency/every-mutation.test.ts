import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startSandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import { bundledModules } from '../../modules/index.ts';
import { createLogger } from '../../server/core/logger.ts';
import { Application } from '../../server/host/application.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import type { Untyped } from '../support/client.ts';
import { deploy } from '../support/deployment.ts';
import { waitingSwitch } from '../support/fleet.ts';
import { requestFor, rootFields } from '../support/generated-requests.ts';
import { createKey } from '../support/platform-api.ts';
import { changeEndpoint } from '../support/webhooks-api.ts';
import { post } from './orders-api.ts';

const { schema } = new Application(bundledModules, createLogger('silent'));
const mutations = rootFields(schema).filter(({ operation }) => operation === 'mutation');
const TENANT = 'tenant';
const SETTING = 'idempotency.token.expiry_seconds';

// On its one connection, a mutation hangs if it or its selection leaves the header's transaction.
describe('every bundled mutation with a key, on the embedded database', () => {
  const on = deploy('embedded');
  const started = new AsyncDisposableStack();
  let sandboxUrl: string;
  let carrier: TestCarrier;
  let serial = 1000;

  const newIccid = () => `8986000000000000${serial++}`;
  const idOf = async (name: string, type: string, input: object) => ({
    id: (await mutate(on.a, name, input, `... on ${type} { id }`)).id,
  });
  const card = async () => {
    const iccid = newIccid();
    await mutate(on.a, 'cardCreate', { iccid, carrierId: carrier.id });
    return { iccid };
  };
  const channel = () =>
    idOf('channelCreate', 'Channel', { kind: 'WEBHOOK', name: `c${serial++}`, url: sandboxUrl });
  const rule = () =>
    idOf('classificationRuleCreate', 'ClassificationRule', {
      category: 'TIMEOUT',
      keyword: randomUUID(),
    });
  const ownCarrier = async () => ({ id: (await TestCarrier.create(on.a)).id });
  const group = async () => ({ id: (await (await TestCarrier.create(on.a)).group()).id });
  const passenger = () => ({
    username: `user${serial++}`,
    name: 'A',
    documentNumber: `E${serial}`,
  });
  const newEndpoint = () => ({ name: randomUUID(), url: sandboxUrl, topics: ['inventory.hold'] });
  const endpoint = async () => ({
    id: (await changeEndpoint(on.a, 'Create', newEndpoint())).endpoint.id,
  });
  const call = () => ({ operation: 'QUERY_STATUS' });

  /** What made-up arguments lack to get past the first checks. */
  const INPUTS: Record<string, () => object | Promise<object>> = {
    apiKeyRevoke: async () => ({ id: (await createKey(on.a, 'VIEWER')).id }),
    cardBulkSwitch: async () => ({ iccids: [(await card()).iccid] }),
    cardBulkSwitchCancel: async () =>
      idOf('cardBulkSwitch', 'BulkSwitch', {
        action: 'STOP',
        iccids: [(await card()).iccid],
        requestId: randomUUID(),
      }),
    cardCreate: () => ({ iccid: newIccid() }),
    cardRefresh: card,
    cardResume: card,
    cardRetire: card,
    cardStop: card,
    cardSwitchReport: async () => ({ ...(await card()), finishedAt: new Date() }),
    cardUpdate: card,
    carrierCall: async () => ({ ...call(), parameters: await card() }),
    carrierDelete: ownCarrier,
    carrierUpdate: ownCarrier,
    channelCreate: () => ({ kind: 'WEBHOOK', url: sandboxUrl }),
    channelTest: channel,
    channelUpdate: channel,
    classificationRuleCreate: () => ({ category: 'TIMEOUT' }),
    classificationRuleDelete: rule,
    classificationRuleUpdate: rule,
    limitGroupCreate: () => ({ carrierId: carrier.id, operations: ['OTHER'] }),
    limitGroupDelete: group,
    limitGroupUpdate: group,
    passengerErase: () => idOf('passengerRegister', 'Passenger', passenger()),
    passengerRegister: passenger,
    permitAcquire: call,
    permitReport: async () => ({ permitId: (await carrier.acquire()).id }),
    settingReset: () => ({ key: SETTING }),
    settingSet: () => ({ key: SETTING, value: 60 }),
    switchRequestCancel: () => waitingSwitch(on.a, sandboxUrl),
    webhookEndpointCreate: newEndpoint,
    webhookEndpointDelete: endpoint,
    webhookEndpointPause: endpoint,
    webhookEndpointReplay: async () => ({ ...(await endpoint()), from: new Date(0) }),
    webhookEndpointRotateSecret: endpoint,
    webhookEndpointTest: endpoint,
  };

  beforeAll(async () => {
    sandboxUrl = started.adopt(await startSandboxCarrier({ port: 0 }), (one) => one.stop()).url;
    carrier = await TestCarrier.create(on.a, { baseUrl: sandboxUrl });
  });
  afterAll(() => started.disposeAsync());

  for (const { field } of mutations) {
    it(`${field.name} is answered, and then replayed`, async () => {
      const sample = { id: TENANT, text: `text-${serial++}`, optionalIds: false };
      const request: Untyped = requestFor(schema, 'mutation', field, sample);
      const { input = {} } = request.variables;
      if (input.carrierId) input.carrierId = carrier.id;
      Object.assign(input, await INPUTS[field.name]?.());
      const key = randomUUID();
      const first = await post(on.a, request, key);
      expect(first.body.errors).toBeUndefined();
      if (field.name in INPUTS)
        expect(first.body.data[field.name].__typename).not.toMatch(/Error$/);
      expect(await post(on.a, request, key)).toEqual({ ...first, replayed: 'true' });
    });
  }
});
