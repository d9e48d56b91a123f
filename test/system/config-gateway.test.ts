import { expect, it } from 'vitest';
import type { Untyped } from '../support/client.ts';
import { emptyDeployment, expectSameAfterCopy } from '../support/config-sections.ts';

const LOCAL = 'http://127.0.0.1:9';
const ENV = {
  CARRIERS_NORTH_BASE_URL: `${LOCAL}/hook/Zq81kTok3nInPath`,
  CARRIERS_NORTH_PROTOCOL_SECRETS_KEY: 'the-key-of-north',
  CARRIERS_NORTH_PROTOCOL_SECRETS_SPARE: 'the-spare-key',
  CARRIERS_NORTH_PROTOCOL_DEFINITION_COMMON_HEADERS_X_API_KEY: 'a-key-in-a-header',
  CARRIERS_LINK_PROTOCOL_SECRETS_APPID: 'the-app-of-link',
  CARRIERS_LINK_PROTOCOL_SECRETS_PASSWORD: 'the-password-of-link',
};
const definition = {
  auth: { kind: 'HEADER', name: 'authorization', value: 'Bearer {{secret.key}}' },
  common: { headers: { 'x-api-key': 'a-key-in-a-header' }, query: { env: 'PROD' } },
  reply: { success: 'ok', message: 'text' },
  operations: {
    STOP_CARD: { path: '/stop', json: { z: '{{param.iccid}}', a: null, code: '007' } },
  },
};
const VIEW = `{
  carriers { nodes { code name baseUrl safeOperations timeZone billingDay enabled
    protocol { strategy preset definition secretNames } } }
  limitGroups { nodes { carrier { code } code name maxQps reservedQps strict mode operations
    highPriorityOperations enabled quotas { period maxCalls reservedCalls } } } }`;

it('copies, changes and prunes carriers and limit groups', async () => {
  await using source = await emptyDeployment(ENV);
  await using copy = await emptyDeployment(ENV);
  const carrierId = await source.mutate(
    'carrierCreate',
    {
      code: 'north',
      name: '北方',
      baseUrl: ENV.CARRIERS_NORTH_BASE_URL,
      protocol: {
        definition,
        secrets: [
          { name: 'key', value: 'the-key-of-north' },
          { name: 'spare', value: 'the-spare-key' },
        ],
      },
      safeOperations: ['PING'],
      timeZone: 'Europe/Lisbon',
      billingDay: 27,
      enabled: false,
    },
    'Carrier',
  );
  const secrets = [
    { name: 'appid', value: 'the-app-of-link' },
    { name: 'password', value: 'the-password-of-link' },
  ];
  const protocol = { preset: 'CHINA_MOBILE_ONELINK', secrets };
  await source.mutate('carrierCreate', { code: 'link', name: 'Link', protocol });
  await source.mutate('carrierCreate', { code: 'bare', name: 'Bare', baseUrl: `${LOCAL}/api/v1` });
  await source.mutate('limitGroupCreate', {
    carrierId,
    code: 'switches',
    name: 'Switches',
    maxQps: 10,
    reservedQps: 2,
    strict: true,
    mode: 'OBSERVE',
    operations: ['STOP_CARD', 'START_CARD'],
    highPriorityOperations: ['START_CARD'],
    quotas: [
      { period: 'MONTH', maxCalls: 900 },
      { period: 'DAY', maxCalls: 50, reservedCalls: 5 },
    ],
    enabled: false,
  });
  const usage = { code: 'usage', name: 'Usage', maxQps: 3, operations: ['QUERY_USAGE'] };
  await source.mutate('limitGroupCreate', { ...usage, carrierId });
  await source.mutate('limitGroupCreate', { ...usage, code: 'north/usage' });

  const file = await expectSameAfterCopy(source, copy, VIEW, ['carrierCreate', 'limitGroupCreate']);
  for (const secret of Object.values(ENV)) expect(JSON.stringify(file)).not.toContain(secret);
  const [bare, link, north] = file.carriers;
  expect(bare).toEqual({ code: 'bare', name: 'Bare', baseUrl: `${LOCAL}/api/v1` });
  expect(Object.keys(link)).toEqual(['code', 'name', 'protocol']);
  expect(Object.keys(link.protocol)).toEqual(['preset', 'secrets']);
  for (const variable of Object.keys(ENV)) {
    const { changes } = await copy.diff(file, { [variable]: `${LOCAL}/another` });
    expect(changes).toEqual([expect.stringMatching(/^update carriers/)]);
  }

  // A new name leaves the secrets, and so the carrier's token, alone.
  await copy.apply({ carriers: [{ ...north, name: 'North' }] });
  const fingerprints = await copy.client.data(
    '{ auditEvents(filter: { action: "carrierUpdate" }) { nodes { before after } } }',
  );
  const [{ before, after }] = fingerprints.auditEvents.nodes;
  expect(after).toEqual({ ...before, name: 'North' });

  const reordered = structuredClone(north);
  reordered.name = 'North';
  reordered.protocol.definition.operations.STOP_CARD.json = {
    a: null,
    code: '007',
    z: '{{param.iccid}}',
  };
  expect(await copy.apply({ carriers: [reordered] })).toEqual(['update carriers north']);

  const { key } = north.protocol.secrets;
  const changed = {
    carriers: [
      { code: 'bare', name: 'Bare', baseUrl: { env: 'PLAIN_URL' } },
      { ...link, baseUrl: false },
      {
        code: 'north',
        name: 'North',
        baseUrl: 'http://127.0.0.1:7',
        protocol: { definition, secrets: { key } },
      },
    ],
    // These two swap an operation.
    limitGroups: [
      { ...usage, carrier: 'north', code: 'switches' },
      { ...usage, carrier: 'north', operations: ['STOP_CARD'] },
    ],
  };
  const env = { PLAIN_URL: `${LOCAL}/api/v2` };
  await copy.apply(changed, { env });
  const view = await copy.client.data(VIEW);
  expect(view.carriers.nodes).toMatchObject([
    { baseUrl: env.PLAIN_URL },
    { baseUrl: null, protocol: { preset: 'CHINA_MOBILE_ONELINK' } },
    {
      safeOperations: [],
      timeZone: 'Asia/Shanghai',
      billingDay: 1,
      enabled: true,
      protocol: { definition, secretNames: ['key'] },
    },
  ]);
  expect(view.limitGroups.nodes.find(({ code }: Untyped) => code === 'switches')).toEqual({
    ...usage,
    carrier: { code: 'north' },
    code: 'switches',
    reservedQps: 0,
    strict: false,
    mode: null,
    highPriorityOperations: [],
    enabled: true,
    quotas: [],
  });

  // A new carrier can have a preset and no address, too.
  await source.apply({ carriers: [{ ...link, code: 'idle', baseUrl: false }] });
  expect((await source.export()).carriers[1]).toMatchObject({ code: 'idle', baseUrl: false });

  const twice = ['switches', 'usage'].map((code) => ({
    ...usage,
    code,
    carrier: 'north',
    operations: ['PING'],
  }));
  expect(await copy.refusals({ limitGroups: twice })).toContain(
    "limitGroups[0]: PING is in this carrier's group usage: take it out there first.",
  );
  expect(await copy.refusals({ limitGroups: [{ ...usage, carrier: 'south' }] })).toEqual([
    'limitGroups[0].carrier: must be the code of a carrier that exists',
  ]);

  await copy.apply(
    { carriers: [{ code: 'north', name: 'North' }], limitGroups: [] },
    { prune: true },
  );
  expect(await copy.client.data(VIEW)).toMatchObject({
    carriers: { nodes: [{ code: 'north', baseUrl: null, protocol: null }] },
    limitGroups: { nodes: [] },
  });
});
