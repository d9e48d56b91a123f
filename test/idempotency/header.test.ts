import { randomUUID } from 'node:crypto';
import { createClient } from 'graphql-ws';
import { describe, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { ACQUIRE, TestCarrier } from '../support/carrier.ts';
import type { Client } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { createKey, KEY_CREATE, overrideSetting } from '../support/platform-api.ts';
import { until } from '../support/until.ts';
import {
  clearKey,
  type Desk,
  hundred,
  ORDER,
  openDesk,
  openKeys,
  order,
  orderRequest,
  post,
} from './orders-api.ts';
import { orders } from './orders-module.ts';

// The embedded database serves nobody while held work has its one connection.
const isAlone = anyDatabase() === 'embedded';

async function overWebSocket(client: Client, request: { query: string }, idempotencyKey: unknown) {
  const socket = createClient({
    url: `${client.url.replace('http', 'ws')}/graphql`,
    connectionParams: { authorization: `Bearer ${client.token}` },
  });
  try {
    return (await socket.iterate({ ...request, extensions: { idempotencyKey } }).next()).value;
  } catch (errors) {
    return { errors };
  } finally {
    await socket.dispose();
  }
}

function twoOrders({ input }: Desk) {
  const query = `mutation ($input: OrderInput!) {
    one: plain(input: $input) ${ORDER} ... { two: plain(input: $input) ${ORDER} }
  }`;
  return { query, variables: { input } };
}

describe('the Idempotency-Key header', () => {
  const on = deploy(anyDatabase(), [...bundledModules, orders]);

  it.for(['plain', 'plainOnce'] as const)(
    'runs 100 concurrent duplicates of %s once',
    async (mutation) => {
      await using desk = await openDesk(on);
      const send = (client: Client) => order(client, mutation, desk.input, desk.key);
      const answers = await Promise.all(hundred(on, send));
      const originals = answers.filter(({ status, replayed }) => status !== 409 && !replayed);
      expect(originals).toMatchObject([{ result: { __typename: 'Order' } }]);
      for (const answer of [...answers.filter(({ replayed }) => replayed), await send(on.b)])
        expect(answer).toEqual({ ...originals[0], replayed: 'true' });
      expect([desk.runs(), await desk.committed()]).toEqual([1, 1]);
    },
  );

  it.skipIf(isAlone)('answers 409 while the first runs, and 422 to another request', async () => {
    await using desk = await openDesk(on, 'hold');
    const send = (note?: string) => order(on.b, 'plain', { ...desk.input, note }, desk.key);
    const first = order(on.a, 'plain', desk.input, desk.key);
    await desk.isRunning();
    expect(await send('other')).toMatchObject({ status: 422, code: 'KEY_REUSED' });
    expect(await send()).toMatchObject({ status: 409, code: 'IN_PROGRESS', retryAfter: '1' });
    const [running] = await openKeys(on.b, desk.key);
    expect(running).toMatchObject({ state: 'RUNNING', kind: 'HEADER', operation: 'plain' });
    expect(await clearKey(on.b, running.id)).toBe('ConflictError');
    desk.release();
    const { body } = await first;
    expect(await send('other')).toMatchObject({ status: 422, replayed: null });
    expect(await send()).toMatchObject({ status: 200, replayed: 'true', body });
    expect(await openKeys(on.b, desk.key)).toEqual([]);
  });

  it('ignores white space and the order of variables, and not the selection', async () => {
    await using desk = await openDesk(on);
    const query = `mutation ($desk: String!, $note: String) {
      plain(input: { desk: $desk, note: $note }) { __typename } }`;
    const variables = { desk: desk.input.desk, note: 'a  b' };
    const send = (request: object) => post(on.a, { query, variables, ...request }, desk.key);
    await send({});
    const reworded = `# again\n${query.replaceAll(/\s+/g, '\t ')}`;
    expect(
      await send({ query: reworded, variables: { note: 'a  b', desk: variables.desk } }),
    ).toMatchObject({ replayed: 'true' });
    expect((await send({ variables: { ...variables, note: 'a b' } })).status).toBe(422);
    expect((await send({ query: query.replace('__', 'type: __') })).status).toBe(422);
  });

  it('takes a key of up to 255 characters, bare or quoted', async () => {
    await using desk = await openDesk(on);
    const send = (key: string) => order(on.a, 'plain', desk.input, key);
    const longest = `${desk.key} "\\`.padEnd(255, 'k');
    expect(await send(longest)).toMatchObject({ status: 200, replayed: null });
    expect(await send(JSON.stringify(longest))).toMatchObject({ replayed: 'true' });
    for (const key of [`${longest}k`, '', '""', '"open', 'é'])
      expect(await send(key), key).toMatchObject({ status: 400, code: 'BAD_REQUEST' });
    expect(desk.runs()).toBe(1);
  });

  it('scopes a key to its API key, and leaves queries alone', async () => {
    await using desk = await openDesk(on);
    for (const { client } of [await createKey(on.a, 'SERVICE'), await createKey(on.a, 'SERVICE')]) {
      expect((await order(client, 'plain', desk.input, desk.key)).replayed).toBeNull();
      expect((await post(client, { query: '{ __typename }' }, desk.key)).status).toBe(200);
    }
    expect(await desk.committed()).toBe(2);
  });

  it('works as an extension over graphql-ws, on the same keys', async () => {
    await using desk = await openDesk(on);
    const request = orderRequest('plain', desk.input);
    const first = await overWebSocket(on.a, request, desk.key);
    expect(await overWebSocket(on.b, request, `"${desk.key}"`)).toEqual({
      ...first,
      extensions: { idempotentReplayed: true },
    });
    expect(await post(on.b, request, desk.key)).toMatchObject({ body: first, replayed: 'true' });
    for (const [key, code] of [
      [desk.key, 'KEY_REUSED'],
      [7, 'BAD_REQUEST'],
    ]) {
      const answer = await overWebSocket(on.a, orderRequest('plainOnce', desk.input), key);
      expect(answer).toMatchObject({ errors: [{ extensions: { code } }] });
    }
    expect(desk.runs()).toBe(1);
  });

  it('leaves the key of a request that was refused before it ran', async () => {
    await using desk = await openDesk(on);
    const { client } = await createKey(on.a, 'SERVICE');
    const request = orderRequest('plain', desk.input);
    const aliases = Array.from({ length: 5000 }, (_, index) => `a${index}: __typename`);
    const forbidden = 'mutation { settingReset(input: { key: "a" }) { __typename } }';
    for (const [sender, refused] of [
      [client.as('wrong'), request],
      [client, { query: 'mutation {' }],
      [client, { ...request, variables: {} }],
      [client, { query: `mutation { ${aliases.join(' ')} }` }],
      [client, { query: forbidden }],
    ] as const)
      expect((await post(sender, refused, desk.key)).code).toBeDefined();
    expect(await post(client, request, desk.key)).toMatchObject({ status: 200, replayed: null });
    expect(await desk.committed()).toBe(1);
  });

  it('leaves the key of a request that was RATE_LIMITED', async () => {
    const carrier = await TestCarrier.create(on.a);
    await carrier.group({ maxQps: 1 });
    const input = { carrierId: carrier.id, operation: 'QUERY_STATUS' };
    const acquire = (key: string, maxWaitMs = 0) =>
      post(on.a, { query: String(ACQUIRE), variables: { input: { ...input, maxWaitMs } } }, key);
    const limited = await until('a request is limited', async () => {
      const key = randomUUID();
      return (await acquire(key)).body.data.permitAcquire.retryAfterMs ? key : undefined;
    });
    expect(await acquire(limited, 1)).toMatchObject({ status: 200, replayed: null });
  });

  it.for([
    ['plain', 'refuse', { replayed: 'true' }],
    ['plain', 'busy', { replayed: null, result: { __typename: 'Order' } }],
    ['plain', 'break', { replayed: null, result: { __typename: 'Order' } }],
    ['plainOnce', 'busy', { replayed: null, result: { __typename: 'Order' } }],
    ['plainOnce', 'break', { status: 409, code: 'OUTCOME_UNKNOWN', retryAfter: null }],
    ['plainOnce', 'time out on a lock', { code: 'OUTCOME_UNKNOWN' }],
    ['plainRepeatable', 'break', { replayed: null, result: { __typename: 'Order' } }],
  ] as const)('answers the repeat of %s after "%s" with %j', async ([mutation, how, expected]) => {
    await using desk = await openDesk(on, how);
    await order(on.a, mutation, desk.input, desk.key);
    expect(await order(on.b, mutation, desk.input, desk.key)).toMatchObject(expected);
  });

  it('keeps from another request the key of repeatable work that broke off', async () => {
    await using desk = await openDesk(on, 'break');
    await order(on.a, 'plainRepeatable', desk.input, desk.key);
    const other = { ...desk.input, note: 'other' };
    expect((await order(on.b, 'plainRepeatable', other, desk.key)).status).toBe(422);
  });

  it.for([
    [['succeed', 'succeed'], { replayed: 'true' }, 2],
    [['succeed', 'busy'], { replayed: 'true' }, 1],
    [['succeed', 'time out on a lock'], { replayed: 'true' }, 1],
    [['busy', 'busy'], { replayed: null, status: 200 }, 2],
    [['succeed', 'break'], { code: 'OUTCOME_UNKNOWN' }, 1],
  ] as const)('answers the repeat of root fields that %j with %j', async ([script, want, rows]) => {
    await using desk = await openDesk(on, ...script);
    const first = await post(on.a, twoOrders(desk), desk.key);
    const repeat = await post(on.b, twoOrders(desk), desk.key);
    expect(repeat).toMatchObject(want);
    if (repeat.replayed) expect(repeat.body).toEqual(first.body);
    expect(await desk.committed()).toBe(rows);
  });

  it('stores a response with a new token encrypted, for 24 hours', async () => {
    const key = randomUUID();
    const request = {
      query: String(KEY_CREATE),
      variables: { input: { name: 'a', role: 'VIEWER' } },
    };
    const { body } = await post(on.a, request, key);
    expect((await post(on.b, request, key)).body).toEqual(body);
    const [row] = await on.sql(
      `select *, round(extract(epoch from expires_at - created_at) / 3600)::int as hours
       from idempotency_claim where label = $1`,
      [key],
    );
    const stored = JSON.stringify(row) + Buffer.from(row.sealed_result, 'base64').toString();
    expect(stored).not.toContain(body.data.apiKeyCreate.token);
    expect(stored).not.toContain('ApiKeyCreated');
    expect(row.hours).toBe(24);
  });

  it('deletes an expired response, and its key is new again', async () => {
    await using desk = await openDesk(on);
    await overrideSetting([on.a], 'idempotency.header.expiry_seconds', 1);
    await order(on.a, 'plain', desk.input, desk.key);
    const stored = () => on.sql('select from idempotency_claim where label = $1', [desk.key]);
    await expect.poll(stored).toEqual([]);
    expect((await order(on.b, 'plain', desk.input, desk.key)).replayed).toBeNull();
  });
});
