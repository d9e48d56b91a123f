// Generated from the schema, so that every new field that a customer can reach is covered.
import { type GraphQLField, getNamedType, isObjectType, isRequiredArgument } from 'graphql';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import * as fileKinds from '../../modules/stop-resume/files/kinds.ts';
import { createLogger } from '../../server/core/logger.ts';
import { Application } from '../../server/host/application.ts';
import { ask, assign, requestsOf } from '../stop-resume/customers-api.ts';
import { mutate } from '../support/carrier.ts';
import type { Client, Reply } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { everyPath, isClosed } from '../support/every-path.ts';
import { exportFile } from '../support/files.ts';
import { startFleet } from '../support/fleet.ts';
import { keyWith } from '../support/keys-api.ts';
import { pullAll } from '../support/public-events.ts';
import { timelineOf } from '../support/timeline-api.ts';
import { STREAMING } from '../support/transports.ts';
import { until } from '../support/until.ts';
import { useEndpoint } from '../support/webhooks-api.ts';

type Field = GraphQLField<unknown, unknown>;

const { schema } = new Application(bundledModules, createLogger('silent'));
const on = deploy(anyDatabase());
const [OWN, FOREIGN] = ['acme', 'SECRET-tenant'];
const DAY_MS = 86_400_000;
const EXPORTS = Object.values(fileKinds).flatMap((kind) =>
  'access' in kind && kind.access.tenants === 'filtered' ? kind.name : [],
);
/** What a card used before it came to the customer. */
const EARLIER_BYTES = 987_654_321;

/** The root fields that a customer may call, and that lead to cards or to the audit trail. */
function rootsOf(operation: 'query' | 'subscription'): Field[] {
  return Object.values(schema.getRootType(operation as never)!.getFields()).filter((field) => {
    const paths = everyPath(schema, getNamedType(field.type), ({ name }) => name);
    const names = [field.name, ...paths.flatMap(({ fields }) => fields)];
    return !isClosed(field) && names.some((name) => /card|switch|carrier|^audit/i.test(name));
  });
}

let fleet: Awaited<ReturnType<typeof startFleet>>;
let customer: Client;
let reseller: Client;
let start: string;
let lastCard: string;
let seenBefore: object;
/** Whatever else a customer must not learn has SECRET in it. */
const secrets = ['SECRET'];
const ids: string[] = [];

async function succeed(client: Client, name: string, input: object, selection = '') {
  const result = await mutate(client, name, input, selection);
  expect(result.message, name).toBeUndefined();
  return result;
}

async function bulk(client: Client, iccids: string[], word: string): Promise<string> {
  const input = { iccids, action: 'STOP', requestId: `${word}-bulk`, scene: word };
  return (await succeed(client, 'cardBulkSwitch', input, '... on BulkSwitch { id }')).id;
}

const settled = () =>
  until('every switch has ended', async () => {
    const live = await requestsOf(on.a, { states: ['QUEUED', 'RUNNING'] });
    return live.length === 0;
  });

beforeAll(async () => {
  fleet = await startFleet(on.a, 7);
  const [own, refused, arrived, left, foreign, free, last] = fleet.iccids as [
    string,
    string,
    string,
    string,
    string,
    string,
    string,
  ];
  const key = async (name: string, tenantIds?: string[]) =>
    (await keyWith(on.a, { name, role: 'ADMIN', tenantIds })).client;
  [customer, reseller] = [await key('mine', [OWN]), await key('SECRET-reseller')];
  const neighbour = await key('SECRET-neighbour', [FOREIGN]);
  start = (await on.a.data('{ eventCursor }')).eventCursor;
  lastCard = last;
  await succeed(on.a, 'carrierUpdate', { id: fleet.carrier.id, safeOperations: ['SECRET'] });
  for (const iccid of [own, refused, left]) await assign(reseller, iccid, OWN);
  for (const iccid of [arrived, foreign]) await assign(reseller, iccid, FOREIGN);

  const report = (iccid: string, usedBytes: number) =>
    succeed(reseller, 'cardUsageReport', { iccid, usedBytes, measuredAt: new Date() });
  const pool = { name: 'SECRET-pool', carrierId: fleet.carrier.id, allowanceBytes: 1000 };
  const poolId = (await succeed(reseller, 'cardPoolCreate', pool, '... on CardPool { id }')).id;
  for (const iccid of [own, foreign]) await succeed(reseller, 'cardUpdate', { iccid, poolId });
  for (const iccid of [own, left, foreign]) await report(iccid, 800);
  await report(arrived, EARLIER_BYTES);
  await until('the pool has stopped its card', async () => {
    const [request] = await requestsOf(on.a, { iccid: own });
    return request?.state === 'SUCCEEDED';
  });

  const stop = (client: Client, iccid: string, word: string) =>
    ask(client, 'cardStop', { iccid, requestId: `${word}-${iccid}`, scene: word });
  fleet.sandbox.configure({
    script: [
      { kind: 'refuse', iccid: refused, times: 9, code: 'SECRET', message: 'SECRET account' },
    ],
  });
  for (const iccid of [own, refused, left]) await stop(customer, iccid, 'mine');
  for (const iccid of [arrived, foreign]) await stop(neighbour, iccid, 'SECRET');
  for (const iccid of [own, refused, free]) await stop(reseller, iccid, 'SECRET');
  await succeed(reseller, 'cardRefresh', { iccid: refused });
  await succeed(reseller, 'cardSwitchReport', {
    iccid: own,
    reportId: 'SECRET',
    action: 'STOP',
    result: 'SUCCEEDED',
    scene: 'SECRET',
    finishedAt: new Date(),
  });
  const bulkId = await bulk(reseller, [own, foreign], 'SECRET');
  const ownBulkId = await bulk(customer, [refused, left], 'mine');
  await settled();
  const before = (await requestsOf(on.a, { iccid: arrived })).map(({ id }) => id);
  await assign(reseller, arrived, OWN);
  await assign(reseller, left, FOREIGN);
  seenBefore = await reseller.data(`{ card(iccid: "${arrived}") { usedBytes } }`);
  await report(arrived, 2 * EARLIER_BYTES + 5);
  // It lifts the former customer's reason, in the time of the new one.
  await ask(reseller, 'cardResume', { iccid: arrived });
  await assign(reseller, last, OWN);
  await stop(customer, last, 'mine');

  ids.push(bulkId, ownBulkId, ...(await requestsOf(on.a)).map(({ id }) => id));
  secrets.push(
    poolId,
    String(EARLIER_BYTES),
    left,
    foreign,
    free,
    bulkId,
    ...before,
    new URL(fleet.sandbox.url).host,
  );
});
afterAll(() => fleet?.sandbox.stop());

const secretsIn = (reply: unknown) => secrets.filter((one) => JSON.stringify(reply).includes(one));

/** The field, with a range around now wherever it needs one. */
function call(field: Field, given: Record<string, string> = {}): string {
  const literal = (name: string, type: ReturnType<typeof getNamedType>): string => {
    if (given[name]) return `"${given[name]}"`;
    const time = new Date(Date.now() + (name === 'to' ? 2 : -2) * DAY_MS).toISOString();
    if (type?.name === 'DateTime') return `"${time}"`;
    if (type?.name === 'Date') return `"${time.slice(0, 10)}"`;
    if (name === 'iccids')
      return JSON.stringify(fleet.iccids.filter((one) => !secrets.includes(one)));
    if (name === 'action') return 'STOP';
    if (!type || !('getFields' in type)) throw new Error(`Give ${field.name} a value for ${name}.`);
    return `{ ${written(Object.values(type.getFields()))} }`;
  };
  const written = (args): string =>
    args
      .filter((arg) => isRequiredArgument(arg) || given[arg.name] || arg.name === 'iccids')
      .map(({ name, type }) => `${name}: ${literal(name, getNamedType(type))}`)
      .join(' ');
  // Pages within pages multiply the cost, and the bulks here are small.
  const size = /^(bulkSwitches|requests)$/.test(field.name) ? 3 : 15;
  const first = field.args.some(({ name }) => name === 'first') ? ` first: ${size}` : '';
  const args = written(field.args) + first;
  return args ? `${field.name}(${args})` : field.name;
}

/** Each card or id that it could be asked for. */
function askings({ args }: Field): Record<string, string>[] {
  const takes = (wanted: string) =>
    args.some((arg) => arg.name === wanted && isRequiredArgument(arg));
  if (takes('iccid')) return fleet.iccids.map((iccid) => ({ iccid }));
  return takes('id') ? ids.map((id) => ({ id })) : [{}];
}

const codesOf = ({ errors = [] }: Reply) => errors.map(({ extensions }) => extensions.code);

it.each(rootsOf('query').map((field) => [field.name, field] as const))(
  'shows a customer no secret through %s',
  async (_, root) => {
    const paths = everyPath(schema, getNamedType(root.type), (field) => call(field));
    for (const given of askings(root)) {
      for (const { selection, isClosed: mayBeRefused } of paths) {
        const reply = await customer.send(`{ found: ${call(root, given)} { ${selection} } }`);
        expect(secretsIn(reply), selection).toEqual([]);
        const unexpected = codesOf(reply).filter((code) => !mayBeRefused || code !== 'FORBIDDEN');
        expect(unexpected, `${selection} ${JSON.stringify(reply.errors)}`).toEqual([]);
        if (!reply.errors && reply.data.found === null) break;
      }
    }
  },
);

it.each(rootsOf('subscription').map((field) => [field.name, field] as const))(
  'shows a customer no secret when it replays %s',
  async (_, root) => {
    const paths = everyPath(schema, getNamedType(root.type), (field) => call(field));
    for (const { selection } of paths.filter((path) => !path.isClosed)) {
      const document = `subscription { event: ${call(root, { after: start })} { iccid ${selection} } }`;
      using stream = STREAMING.SSE(customer, document);
      await until('the last event has come', () =>
        stream.results.some(({ data, errors }) => errors ?? data.event.iccid === lastCard),
      );
      // The event of a card's arrival has its counter of that moment, as the card had.
      const told = secretsIn(stream.results).filter((one) => one !== String(EARLIER_BYTES));
      expect([told, stream.results.flatMap(codesOf)], selection).toEqual([[], []]);
    }
  },
);

it('shows a customer no secret in the events that it pulls, but its own bulk', async () => {
  const asked = { after: start, topics: ['stop-resume.card', 'stop-resume.request'] };
  const own = await pullAll(customer, { ...asked, first: 7 });
  // The event of a card's arrival has its counter of that moment, as the card had.
  expect(secretsIn(own).filter((one) => one !== String(EARLIER_BYTES))).toEqual([]);
  expect(new Set(own.flatMap(({ data }) => data.bulkId ?? []))).toEqual(new Set([ids[1]]));
  expect(own.map(({ data }) => data.iccid)).toContain(lastCard);
  const ofTenant = await pullAll(reseller, { ...asked, tenantIds: [OWN] });
  expect(secretsIn(ofTenant)).toEqual(expect.arrayContaining([fleet.iccids[3], ids[0]]));
});

it("sends a customer's endpoint the events of a card that has left since, and only its own bulk", async () => {
  const asked = { topics: ['stop-resume.card', 'stop-resume.request'], tenantIds: [OWN] };
  const hook = await useEndpoint(reseller, { ...asked, batchSize: 100 });
  await hook.change('Replay', { from: '2020-01-01T00:00:00Z' });
  const ofTenant = await pullAll(reseller, { ...asked, after: start });
  const ofLeft = ofTenant.filter(({ data }) => data.iccid === fleet.iccids[3]);
  expect(new Set(ofLeft.map(({ type }) => type))).toEqual(new Set(asked.topics));
  const sent = () => hook.events().map(({ id }) => id);
  await expect.poll(sent).toEqual(expect.arrayContaining(ofTenant.map(({ id }) => id)));
  expect(new Set(hook.events().flatMap(({ data }) => data.bulkId ?? []))).toEqual(
    new Set([ids[1]]),
  );
});

it.each(EXPORTS)('shows a customer no secret in the export of %s', async (name) => {
  const [own, whole] = [await exportFile(customer, name), await exportFile(reseller, name)];
  expect(own.text).toContain(fleet.iccid);
  expect(secretsIn(own.text)).toEqual([]);
  expect(secretsIn(whole.text)).not.toEqual([]);
});

it("does not confirm the reseller's ids through a filter", async () => {
  for (const filter of [{ bulkId: ids[0] }, { requestId: `SECRET-${fleet.iccid}` }]) {
    expect(await requestsOf(reseller, filter)).not.toEqual([]);
    expect(await requestsOf(customer, filter)).toEqual([]);
  }
  const document = `subscription { switchRequestChanged(after: "${start}", bulkId: "${ids[0]}") { iccid } }`;
  using hidden = STREAMING.SSE(customer, document);
  using shown = STREAMING.SSE(reseller, document);
  await shown.at(5);
  expect(hidden.results).toEqual([]);
});

it('shows a customer no secret in a timeline, and no sign of a hidden id', async () => {
  const hidden = [...secrets, `SECRET-${fleet.iccid}`, 'SECRET-bulk'];
  for (const id of hidden) expect(await timelineOf(customer, id), id).toEqual([]);
  const open = [...fleet.iccids, ...ids, `mine-${fleet.iccid}`, 'mine-bulk'];
  const told = [];
  for (const id of open) told.push(...(await timelineOf(customer, id)));
  expect(secretsIn(told)).toEqual([]);
  expect(new Set(told.map(({ tenantId }) => tenantId))).toEqual(new Set([OWN]));
  expect(told.map(({ actor }) => actor)).toEqual(expect.arrayContaining(['reseller', 'ballast']));
  expect(told.map(({ detail }) => detail)).toContain('The carrier refused the call.');
  for (const id of ['SECRET', 'SECRET-bulk', `SECRET-${fleet.iccid}`])
    expect(secretsIn(await timelineOf(reseller, id)), id).toContain('SECRET');
});

it('has secrets to hide, all of which the reseller sees', async () => {
  expect(
    secretsIn([
      seenBefore,
      await requestsOf(reseller),
      await reseller.data('{ cards { nodes { iccid pool { id } carrier { baseUrl } } } }'),
    ]),
  ).toEqual(secrets);
});

it('opens only the name of a carrier to a customer', () => {
  const carrier = schema.getType('Carrier');
  const fields = Object.values(isObjectType(carrier) ? carrier.getFields() : {});
  expect(
    fields
      .filter((field) => !isClosed(field))
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['code', 'enabled', 'id', 'name']);
});
