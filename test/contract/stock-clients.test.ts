// What clients assume of any schema, tried on rows of every module: pages, and ids.
import { readFileSync } from 'node:fs';
import { gql, InMemoryCache } from '@apollo/client';
import {
  buildSchema,
  type GraphQLNamedType,
  type GraphQLObjectType,
  getNamedType,
  isLeafType,
  isObjectType,
  isRequiredArgument,
  isUnionType,
} from 'graphql';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { startSandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import { useAlipay } from '../support/alipay.ts';
import { mutate } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { type ConnectionField, connectionsOf, withVariables } from '../support/every-list.ts';
import { Hotel, may } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';
import { startReceiver } from '../support/receiver.ts';
import { queriesOf } from '../support/statements.ts';
import { seedRecipes } from '../support/valid-requests.ts';

const schema = buildSchema(readFileSync(new URL('../../schema.graphql', import.meta.url), 'utf8'));
const connections = connectionsOf(schema);
const on = deploy(anyDatabase());
const alipay = useAlipay(on);
const started = new AsyncDisposableStack();
let recipes: Awaited<ReturnType<typeof seedRecipes>>;
/** The arguments of each query. */
const given: Record<string, Untyped> = {};

const MOVES_BY_ITSELF = ['lagSeconds', 'lastUsedAt'];
/** Background work may change a row between two requests. A real fault fails every try. */
const onceSettled = <Result>(check: () => Promise<Result>) =>
  vi.waitFor(check, { timeout: 30_000, interval: 200 });

async function run(name: string, changes = {}, selection = ''): Promise<Untyped> {
  const input = { ...(await recipes[name]!()), ...changes };
  const result = await mutate(on.a.patient, name, input, selection);
  expect(result.__typename, name).not.toMatch(/Error$/);
  return { ...input, ...result };
}

/** At least two rows in every list. */
async function seed(): Promise<void> {
  const queries = Object.keys(schema.getQueryType()!.getFields());
  for (const name of queries) given[name] = (await recipes[name]?.()) ?? {};
  for (const word of ['today', 'again']) {
    await run('permitReport', { message: `busy ${word}` });
    for (const name of ['apiKeyCreate', 'channelCreate', 'cardSwitchReport']) await run(name);
    for (const name of ['classificationRuleCreate', 'limitGroupCreate', 'holdPlace'])
      await run(name);
    for (const name of ['notificationRouteCreate', 'silenceCreate', 'webhookEndpointCreate'])
      await run(name);
    for (const name of ['jobRetry', 'idempotencyKeyClear', 'paymentRefundSettle', 'cutoverCancel'])
      await recipes[name]!();
  }
  for (const state of ['UNKNOWN', 'ACTIVE']) await run('cardUpdate', { ...given.card, state });
  const iccids = [(await run('cardCreate')).iccid, (await run('cardCreate')).iccid, 'one', 'two'];
  const bulk = await run('cardBulkSwitch', { iccids }, '... on BulkSwitch { id }');
  given.bulkSwitch = { id: bulk.id };
  const pool = await run('cardPoolCreate', {}, '... on CardPool { id }');
  const pooled = [];
  for (let count = 0; count < 2; count++) {
    const { iccid } = await run('cardCreate', { poolId: pool.id });
    pooled.push((await run('cardUsageReport', { iccid })).iccid);
  }
  given.cardPoolPreview = { id: pool.id, allowanceBytes: 1 };
  given.cardBulkUpdatePreview = { iccids: pooled, allowanceBytes: 1 };
  const { id, tenantId } = await run('notificationRetry');
  given.notification = { id, tenantId };
  const fail = `update notifications_notification set state = 'FAILED_RETRYABLE'
    where id = $1 and state = 'ACCEPTED' returning id`;
  for (let round = 0; round < 2; round++) {
    await onceSettled(async () => expect(await on.sql(fail, [id])).toHaveLength(1));
    await run('notificationBulkRetry', { filter: { idOrKey: id } });
  }
  await run('failureReport', { tenantId: 'another' });
  const range = { ...given.stockRoomTypes, roomTypeId: 'twin', from: may(1), to: may(1), total: 1 };
  await run('stockSet', { ranges: [range] });
  await run('stockSet');
  const full = await Hotel.stocked(on.a, 1, 1);
  await full.apply([{}, { date: may(2) }]);
  await full.restrict({ to: may(2), outOfOrder: 1, reason: 'Oversold' });
}

beforeAll(async () => {
  const carrier = started.adopt(await startSandboxCarrier({ port: 0 }), (one) => one.stop());
  const receiver = started.use(await startReceiver());
  recipes = await seedRecipes(on, { alipay, carrierUrl: carrier.url, receiverUrl: receiver.url });
  await seed();
});
afterAll(() => started.disposeAsync());

const fieldsOf = (type: GraphQLObjectType) =>
  Object.values(type.getFields()).filter(
    ({ name, args }) => !args.some(isRequiredArgument) && !MOVES_BY_ITSELF.includes(name),
  );
const leavesOf = (type: GraphQLObjectType) =>
  fieldsOf(type).flatMap((field) => (isLeafType(getNamedType(field.type)) ? field.name : []));

async function pageOf({ owner, field }: ConnectionField, selection: string, variables: object) {
  const { declared, call } = withVariables(field);
  const page = `page: ${call} { ${selection} }`;
  if (owner.name === 'Query') {
    const query = `query ${declared} { ${page} }`;
    return (await on.a.data(query, { ...given[field.name], ...variables })).page;
  }
  const parent = owner.name.replace(/^./, (letter) => letter.toLowerCase());
  const args = Object.entries(given[parent]).map(
    ([name, value]) => `${name}: ${JSON.stringify(value)}`,
  );
  const query = `query ${declared} { parent: ${parent}(${args.join()}) { ${page} } }`;
  return (await on.a.data(query, variables)).parent.page;
}

const PLACES = `edges { cursor } totalCount totalCountIsExact
  pageInfo { hasNextPage hasPreviousPage startCursor endCursor }`;

async function cursorsOf(list: ConnectionField, variables = {}): Promise<string[]> {
  const { edges, pageInfo } = await pageOf(list, PLACES, { first: 100, ...variables });
  const rest = pageInfo.hasNextPage
    ? await cursorsOf(list, { ...variables, after: pageInfo.endCursor })
    : [];
  return [...edges.map(({ cursor }: Untyped) => cursor), ...rest];
}

/** The kinds of step that PostgreSQL would take on large tables, and their indexes. */
async function planOf({ text, values }: { text: string; values?: unknown[] }): Promise<string[]> {
  const rows = await on.servers[0]!.application.database.transaction(async (transaction) => {
    for (const step of ['seqscan', 'sort', 'bitmapscan'])
      await transaction.query(`set local enable_${step} = off`);
    return transaction.query<Untyped>(`explain (costs off) ${text}`, values);
  });
  // Each direction reads other partitions: early in a month, the default one too.
  const plan = rows
    .map((row) => row['QUERY PLAN'].replaceAll(/_\d{4}_\d\d|_default/g, ''))
    .join('\n');
  return [...new Set(plan.match(/\bSort$|Seq Scan|(?<= using )\w+/gm))].sort();
}

describe('every connection', () => {
  it.for(connections)('$name has edges, a whole PageInfo and a count', (list) =>
    onceSettled(async () => {
      const node = `{ __typename ${leavesOf(list.node).join(' ')} }`;
      const both = await pageOf(list, `nodes ${node} edges { node ${node} }`, {});
      expect(both.edges.map((edge: Untyped) => edge.node)).toEqual(both.nodes);

      const cursors = await cursorsOf(list);
      const { length } = cursors;
      expect(length).toBeGreaterThan(1);
      expect(new Set(cursors).size).toBe(length);
      for (const at of new Set([0, 1, length - 1, length])) {
        const cursor = cursors[at] ?? null;
        expect(await pageOf(list, PLACES, { first: 1, after: cursors[at - 1] })).toEqual({
          edges: cursor ? [{ cursor }] : [],
          totalCount: length,
          totalCountIsExact: true,
          pageInfo: {
            hasPreviousPage: at > 0,
            hasNextPage: at < length - 1,
            startCursor: cursor,
            endCursor: cursor,
          },
        });
      }
    }),
  );

  it('that has no timeOrder is sorted by something else', () => {
    const others = `skipped stoppedCards stoppedCards cardCarriers cardPools cards carrierStatsList carriers channels classificationRulePreview
      classificationRules cutovers holds limitGroups notificationRoutes notificationTenants oversoldNights stockHotels stockRoomTypes stockSearch
      unmatchedMessages webhookEndpoints`;
    expect(connections.filter(({ isByTime }) => !isByTime).map(({ field }) => field.name)).toEqual(
      others.split(/\s+/),
    );
  });
});

describe.for(connections.filter(({ isByTime }) => isByTime))('$name', (list) => {
  it('runs in either direction, also from a cursor of the other', () =>
    onceSettled(async () => {
      const forwards = await cursorsOf(list, { timeOrder: 'EARLIEST_FIRST' });
      const backwards = await cursorsOf(list, { timeOrder: 'LATEST_FIRST' });
      expect(forwards.length).toBeGreaterThan(1);
      expect(backwards).toEqual(forwards.toReversed());
      const turned = await cursorsOf(list, { timeOrder: 'LATEST_FIRST', after: forwards[1] });
      expect(turned).toEqual([forwards[0]]);
      // Null leaves the order to the resolver, which must agree with the schema's default.
      expect(await cursorsOf(list, { timeOrder: null })).toEqual(await cursorsOf(list));
    }));

  it.runIf(anyDatabase() === 'PostgreSQL')('takes the same indexes in both', async () => {
    const [after] = await cursorsOf(list);
    const plans = [];
    for (const timeOrder of ['EARLIEST_FIRST', 'LATEST_FIRST']) {
      const sent = await queriesOf(() => pageOf(list, 'edges { cursor }', { timeOrder, after }));
      const statement = sent.findLast(({ text }) => /order by.*limit (21|\$)/s.test(text));
      plans.push(await planOf(statement!));
    }
    expect(plans[0]).not.toEqual([]);
    expect(plans[0]).toEqual(plans[1]);
  });
});

function leadsToId(type: GraphQLNamedType): boolean {
  if (!isObjectType(type)) return false;
  return (
    'id' in type.getFields() || fieldsOf(type).some((field) => leadsToId(getNamedType(field.type)))
  );
}

/** The objects with an id that a type leads to, and those just inside them, with all their values. */
function selectionOf(type: GraphQLNamedType, isInside = false): string {
  if (isUnionType(type)) {
    const [success] = type.getTypes().filter(({ name }) => !name.endsWith('Error'));
    return `{ __typename ... on ${success!.name} ${selectionOf(success!)} }`;
  }
  if (!isObjectType(type)) return '';
  const hasId = 'id' in type.getFields();
  const inner = fieldsOf(type)
    .filter(({ name, args }) => !isInside && name !== 'edges' && args.length === 0)
    .filter((field) => leadsToId(getNamedType(field.type)))
    .map((field) => `${field.name} ${selectionOf(getNamedType(field.type), hasId)}`);
  return `{ __typename ${[...(hasId ? leavesOf(type) : []), ...inner].join(' ')} }`;
}

async function ask(operation: 'query' | 'mutation', name: string, args: object, client?: Client) {
  const field = schema.getRootType(operation as never)!.getFields()[name]!;
  const used = field.args.filter((arg) => arg.name in args);
  const { declared, call } = withVariables({ name, args: used });
  const text = `${operation} ${declared} { ${call} ${selectionOf(getNamedType(field.type))} }`;
  const variables = JSON.parse(JSON.stringify(args));
  // The cache reads back only queries.
  const query = gql(text.replace(operation, 'query'));
  return { name, query, variables, data: await (client ?? on.a).data(text, variables) };
}

describe("in Apollo's default cache", () => {
  it('no object takes the place of another, for any type with an id', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    await hotel.place('k');
    await hotel.move('k', { qty: 2 });
    await hotel.move('k', { round: 1, qty: 3 });
    const rounds = [0, 1, 2].map((round) => ({ hotelId: hotel.id, key: 'k', round }));
    const { client: other } = await createKey(on.a, 'VIEWER');
    // Only a mutation gives these two types.
    const made: Awaited<ReturnType<typeof ask>>[] = [];
    for (const name of ['permitAcquire', 'passengerErase', 'permitAcquire', 'passengerErase'])
      made.push(await ask('mutation', name, { input: await recipes[name]!() }));
    made.push(await ask('query', 'notificationSummary', await recipes.notificationSummary!()));
    // Only a field with arguments gives this one.
    const entries = selectionOf(schema.getType('CardHistoryEntry')!);
    const history = `{ card(iccid: "${given.card.iccid}") { history { nodes ${entries} } } }`;
    const data = await on.a.data(history);
    made.push({ name: 'history', query: gql(history), variables: {}, data });

    await onceSettled(async () => {
      const replies = [...made, await ask('query', 'caller', {}, other)];
      for (const round of rounds) replies.push(await ask('query', 'hold', round));
      for (const [name, args] of Object.entries(given))
        replies.push(await ask('query', name, args));

      // A root for each reply, so that they meet only in the objects that they share.
      const cache = new InMemoryCache();
      const stored = replies.map((reply, index) => ({ ...reply, id: `REPLY_${index}` }));
      for (const reply of stored) cache.writeQuery(reply);
      for (const reply of stored) expect(cache.readQuery(reply), reply.name).toEqual(reply.data);

      const cached = Object.keys(cache.extract());
      const untried = Object.values(schema.getTypeMap())
        .filter((type) => isObjectType(type) && 'id' in type.getFields())
        .filter(({ name }) => cached.filter((key) => key.startsWith(`${name}:`)).length < 2);
      expect(untried.map(({ name }) => name)).toEqual([]);
    });
  });
});
