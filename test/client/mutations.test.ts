import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { parse } from 'graphql';
import { describe, expect, it } from 'vitest';
import { idempotency } from '../../modules/idempotency/index.ts';
import { inventory } from '../../modules/inventory/index.ts';
import { BallastClient, ClientError, type ClientOptions } from '../../server/client/index.ts';
import { ADMIN_TOKEN, type Untyped } from '../support/client.ts';
import { cuttingProxy } from '../support/cutting-proxy.ts';
import { anyDatabase, deploy, describeOnPostgres, startInstance } from '../support/deployment.ts';
import { DEDUCT, Hotel } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';
import { freePort, listenOnLoopback } from '../support/ports.ts';
import { ADD, tallies } from './tallies-module.ts';

const on = deploy(anyDatabase(), [idempotency, inventory, tallies]);

const clientOf = (url: string | string[], options?: Partial<ClientOptions>) =>
  new BallastClient({ url, token: ADMIN_TOKEN, ...options });
const countOf = async (name: string) =>
  (await on.sql('select from tallies_mark where name = $1', [name])).length;
const claimsOf = (operation: string) =>
  on.sql('select * from idempotency_claim where operation = $1', [operation]);
const failureOf = (call: Promise<unknown>) =>
  call.then(
    (data) => expect.unreachable(JSON.stringify(data)),
    (error: unknown) => {
      expect(error).toBeInstanceOf(ClientError);
      return error as ClientError;
    },
  );

describe('a mutation of the client', () => {
  it('takes effect once when its answer is lost, and is answered at another URL', async () => {
    using proxy = await cuttingProxy(on.a.url);
    const variables = { name: randomUUID() };
    const { name } = variables;
    proxy.loseAnswers('tallyAdd');
    const adding = clientOf([proxy.url, on.b.url]).mutate(parse(ADD), variables);
    variables.name = 'changed after the call';
    expect(await adding).toEqual({ tallyAdd: 1 });
    expect(proxy.sent()).toContain(name);
    expect(await countOf(name)).toBe(1);
  });

  it('is repeated with no key if its caller says that this does no harm', async () => {
    using proxy = await cuttingProxy(on.a.url);
    const name = randomUUID();
    proxy.loseAnswers('tallyAdd');
    await clientOf(proxy.url).mutate(ADD, { name }, { repeatable: true });
    expect(await countOf(name)).toBe(2);
  });

  it('goes without a key if it has an id of its own, also behind aliases and fragments', async () => {
    using proxy = await cuttingProxy(on.a.url);
    const client = clientOf(proxy.url);
    const hotel = await Hotel.stocked(on.a, 10);
    proxy.loseAnswers('stockDeduct', 2);
    const { stockDeduct } = await client.mutate(DEDUCT, { input: hotel.op() });
    expect(stockDeduct).toMatchObject({ remain: 9, duplicated: true });
    await client.mutate(
      `mutation ($a: StockOpInput!, $b: StockOpInput!) { tallyAdd: stockDeduct(input: $a) { __typename } ...B }
       fragment B on Mutation { stockDeduct(input: $b) { __typename } }`,
      { a: hotel.op(), b: hotel.op() },
    );
    expect(await hotel.used()).toEqual([3]);
    expect(await claimsOf('stockDeduct')).toEqual([]);
  });

  it('gets a key if one of its fields lacks an id, or an optional id is left out', async () => {
    using proxy = await cuttingProxy(on.a.url);
    const client = clientOf(proxy.url);
    const hotel = await Hotel.stocked(on.a, 10);
    const name = randomUUID();
    proxy.loseAnswers('tallyAdd');
    await client.mutate(
      `mutation ($a: StockOpInput!, $name: String!) {
        stockDeduct(input: $a) { __typename } ... { stockRelease: tallyAdd(name: $name) } }`,
      { a: hotel.op(), name },
    );
    expect([await countOf(name), await hotel.used()]).toEqual([1, [1]]);

    const before = (await claimsOf('tallyAdd')).length;
    await client.mutate(ADD, { name, id: randomUUID() });
    expect(await claimsOf('tallyAdd')).toHaveLength(before);
    await client.mutate(ADD, { name });
    expect(await claimsOf('tallyAdd')).toHaveLength(before + 1);

    await hotel.place('stay', { ttlSeconds: 60 });
    await client.mutate(
      `mutation { holdExtend(input: { hotelId: "${hotel.id}", key: "stay", round: 0, ttlSeconds: 90 }) { __typename } }`,
    );
    expect(await claimsOf('holdExtend')).toHaveLength(1);
  });

  it('is protected under an API key that is limited to a module and a tenant', async () => {
    using proxy = await cuttingProxy(on.a.url);
    const { apiKeyCreate } = await on.a.data(`mutation { apiKeyCreate(input: {
      name: "narrow", role: SERVICE, modules: ["tallies"], tenantIds: ["t"] }) { ... on ApiKeyCreated { token } } }`);
    const name = randomUUID();
    proxy.loseAnswers('tallyAdd');
    await clientOf(proxy.url, { token: apiKeyCreate.token }).mutate(ADD, { name });
    expect(await countOf(name)).toBe(1);
  });

  it('keeps its token while in doubt, as a key belongs to its caller', async () => {
    using proxy = await cuttingProxy(on.a.url);
    const tokens = [ADMIN_TOKEN, (await createKey(on.a, 'SERVICE')).client.token!];
    const name = randomUUID();
    proxy.loseAnswers('tallyAdd');
    await clientOf(proxy.url, { token: () => tokens.shift()! }).mutate(ADD, { name });
    expect(await countOf(name)).toBe(1);
  });

  it('asks again for a token that is refused', async () => {
    const tokens = ['has-run-out'];
    const client = clientOf(on.a.url, { token: async () => tokens.shift() ?? ADMIN_TOKEN });
    expect(await client.mutate(ADD, { name: randomUUID() })).toEqual({ tallyAdd: 1 });
    expect(await failureOf(clientOf(on.a.url, { token: 'wrong' }).mutate(ADD))).toMatchObject({
      code: 'UNAUTHENTICATED',
      outcomeUnknown: false,
      requestId: expect.any(String),
    });
  });

  it('has its key kept for longer than its deadline', async () => {
    const key = randomUUID();
    const options = { idempotencyKey: key, deadlineMs: 86_400_000 };
    await clientOf(on.a.url).mutate(ADD, { name: key }, options);
    const kept = `select expires_at > now() + interval '1 day 30 s' as "isLong" from idempotency_claim where label = $1`;
    expect(await on.sql(kept, [key])).toEqual([{ isLong: true }]);
  });

  it('says that the outcome is unknown at its deadline, and gives the key to go on with', async () => {
    using proxy = await cuttingProxy(on.a.url);
    const name = randomUUID();
    proxy.loseAnswers('tallyAdd', Infinity);
    const client = clientOf(proxy.url);
    await client.mutate('mutation { __typename }');
    const error = await failureOf(client.mutate(ADD, { name }, { deadlineMs: 400 }));
    expect(error).toMatchObject({ retryable: true, outcomeUnknown: true });
    const { idempotencyKey } = error;
    await clientOf(on.b.url).mutate(ADD, { name }, { idempotencyKey });
    expect(await countOf(name)).toBe(1);
  });

  it('does not let a later refusal hide an attempt that got no answer', async () => {
    const { client: caller, id } = await createKey(on.a, 'SERVICE');
    const name = randomUUID();
    const revoking = clientOf(on.a.url, {
      token: caller.token!,
      async fetch(url, init) {
        const response = await fetch(url, init);
        if (!response.ok || !(init.body as string).includes(name)) return response;
        await on.a.data(`mutation { apiKeyRevoke(input: { id: "${id}" }) { __typename } }`);
        await expect.poll(() => caller.errorCode('{ modules }')).toBe('UNAUTHENTICATED');
        throw new Error('The answer is lost.');
      },
    });
    expect(await failureOf(revoking.mutate(ADD, { name }))).toMatchObject({
      code: 'UNAUTHENTICATED',
      outcomeUnknown: true,
    });

    using proxy = await cuttingProxy(on.a.url);
    const BUSY = 'mutation { tallyBusy { __typename } }';
    const data = { tallyBusy: { __typename: 'ConflictError' } };
    expect(await clientOf(proxy.url).mutate(BUSY)).toEqual(data);
    proxy.loseAnswers('tallyBusy');
    expect(await failureOf(clientOf(proxy.url).mutate(BUSY))).toMatchObject({
      outcomeUnknown: true,
      data,
    });
  });

  it('tells a refusal before any effect from one after a field has run', async () => {
    const client = clientOf(on.a.url, { token: (await createKey(on.a, 'SERVICE')).client.token! });
    const forbidden = 'apiKeyRevoke(input: { id: "1" }) { __typename }';
    const name = randomUUID();
    const add = `tallyAdd(name: "${name}")`;
    for (const [fields, outcomeUnknown] of [
      [`${forbidden} ${add}`, false],
      [`${add} ${forbidden}`, true],
    ] as const) {
      const error = await failureOf(client.query(`mutation { ${fields} }`));
      expect(error).toMatchObject({ code: 'FORBIDDEN', retryable: false, outcomeUnknown });
      expect(await countOf(name)).toBe(Number(outcomeUnknown));
    }
  });

  it.each([false, true])('tells whether a lock timed out after a commit: %s', async (commits) => {
    const name = randomUUID();
    const locked = `mutation { tallyLocked(name: "${name}", commits: ${commits}) }`;
    const error = await failureOf(clientOf(on.a.url, { maxAttempts: 1 }).mutate(locked));
    expect(error).toMatchObject({ code: 'UNAVAILABLE', outcomeUnknown: commits });
    expect(await countOf(name)).toBe(Number(commits));
  });

  it('takes only a frozen refusal as final after a lost answer, if it has an id of its own', async () => {
    using proxy = await cuttingProxy(on.a.url);
    const client = clientOf(proxy.url);
    const hotel = await Hotel.stocked(on.a, 1);
    await hotel.place('stay');
    for (const [key, __typename] of [
      ['stay', 'InsufficientStockError'],
      ['none', 'NotFoundError'],
    ]) {
      const move = `mutation { holdMove(input: { hotelId: "${hotel.id}", key: "${key}", round: 0, qty: 2 }) { __typename } }`;
      const data = { holdMove: { __typename } };
      expect(await client.mutate(move)).toEqual(data);
      proxy.loseAnswers('holdMove');
      expect(await failureOf(client.mutate(move))).toMatchObject({ code: 'OUTCOME_UNKNOWN', data });
    }
    proxy.loseAnswers('stockDeduct');
    expect(await client.mutate(DEDUCT, { input: hotel.op() })).toMatchObject({
      stockDeduct: { __typename: 'InsufficientStockError', duplicated: true },
    });
  });

  it('ends when its signal aborts, and says whether it had left', async () => {
    const leaving = new AbortController();
    const client = clientOf(on.a.url, {
      fetch(url, init) {
        if ((init.body as string).includes('tallyAdd')) leaving.abort();
        return fetch(url, init);
      },
    });
    for (const outcomeUnknown of [true, false]) {
      const call = client.mutate(ADD, { name: randomUUID() }, { signal: leaving.signal });
      expect(await failureOf(call)).toMatchObject({ code: 'ABORTED', outcomeUnknown });
    }
  });

  it('is not sent to a server that would ignore its terms', async () => {
    const bodies: string[] = [];
    await using old = createServer((request, response) => {
      request.on('data', (chunk: Buffer) => bodies.push(chunk.toString()));
      request.on('end', () => response.end('{"data":{"__typename":"Query"}}'));
    });
    const call = clientOf(`http://127.0.0.1:${await listenOnLoopback(old)}`).mutate(ADD);
    expect(await failureOf(call)).toMatchObject({ code: 'BAD_RESPONSE', outcomeUnknown: false });
    expect(bodies.join()).not.toContain('tallyAdd');
  });

  it.each([5, { key: 'k' }, { key: 'k', seconds: 1e9 }])(
    'is refused with the terms %j',
    async (repeat) => {
      const body = { query: ADD, variables: { name: 'x' }, extensions: { repeat } };
      expect((await on.a.post('/graphql', body)).status).toBe(400);
    },
  );
});

describeOnPostgres('a mutation of the client', () => {
  it('outwaits an attempt that still runs, as Retry-After asks', async () => {
    const name = randomUUID();
    const sentAt: number[] = [];
    let refusedAt = 0;
    const client = clientOf(on.a.url, {
      attemptTimeoutMs: 200,
      async fetch(url, init) {
        sentAt.push(performance.now());
        const response = await fetch(url, init);
        if (response.status === 409) {
          refusedAt = performance.now();
          on.servers[0]!.application.serviceOf(tallies).gate.resolve();
        }
        return response;
      },
    });
    expect(await client.mutate(ADD, { name, waits: true })).toEqual({ tallyAdd: 1 });
    expect(sentAt.at(-1)! - refusedAt).toBeGreaterThanOrEqual(995);
    expect(await countOf(name)).toBe(1);
  });

  it('is never repeated where keys are ignored, unless it has an id or never left', async () => {
    await using bare = await startInstance(on.env, [inventory, tallies]);
    using proxy = await cuttingProxy(bare.url);
    const [lost, given, moved, mixed] = [randomUUID(), randomUUID(), randomUUID(), randomUUID()];
    const client = clientOf([proxy.url, on.a.url]);
    proxy.loseAnswers('tallyAdd');
    expect(await failureOf(client.mutate(ADD, { name: lost }))).toMatchObject({
      code: 'NETWORK',
      outcomeUnknown: true,
      idempotencyKey: undefined,
    });

    const keyed = clientOf(bare.url).mutate(ADD, { name: given }, { idempotencyKey: given });
    expect(await failureOf(keyed)).toMatchObject({ code: 'NOT_REPEATABLE', outcomeUnknown: false });

    await clientOf([`http://127.0.0.1:${await freePort()}`, bare.url]).mutate(ADD, { name: moved });

    // The first attempt runs under its key, and the next URL would ignore that.
    using keeping = await cuttingProxy(on.a.url);
    keeping.loseAnswers('tallyAdd');
    await clientOf([keeping.url, bare.url]).mutate(ADD, { name: mixed });
    expect(await Promise.all([lost, given, moved, mixed].map(countOf))).toEqual([1, 0, 1, 1]);

    // A refusal of the same document without its optional id says nothing of this call.
    const [name, alone] = [randomUUID(), clientOf(proxy.url)];
    await alone.mutate(ADD, { name });
    proxy.loseAnswers('tallyAdd');
    expect(await alone.mutate(ADD, { name, id: name })).toEqual({ tallyAdd: 2 });

    const hotel = await Hotel.stocked(on.a, 10);
    proxy.loseAnswers('stockDeduct');
    await clientOf(proxy.url).mutate(DEDUCT, { input: hotel.op() });
    expect(await hotel.used()).toEqual([1]);
  });
});

describe("the client's reads", () => {
  const ENTRIES = `query ($hotelId: ID, $after: String) {
    ledgerEntries(filter: { hotelId: $hotelId, kind: DEDUCT, date: "2031-05-01" }, first: 2, after: $after, timeOrder: EARLIEST_FIRST) {
      nodes { opId } pageInfo { hasNextPage endCursor } } }`;
  const pageOf = (data: Untyped) => data.ledgerEntries;

  it('walk a list through lost answers, and refuse one that cannot advance', async () => {
    using proxy = await cuttingProxy(on.a.url);
    const client = clientOf(proxy.url);
    const hotel = await Hotel.stocked(on.a, 10);
    const nodes = ['a', 'b', 'c', 'd', 'e'].map((opId) => ({ opId }));
    for (const node of nodes) await hotel.deduct(node);
    const walk = (text: string) =>
      Array.fromAsync(client.paginate(text, { hotelId: hotel.id }, pageOf));
    proxy.loseAnswers('"after"');
    expect(await walk(ENTRIES)).toEqual(nodes);
    await expect(walk(ENTRIES.replaceAll(/, \$?after: \S+?(?=[,)])/g, ''))).rejects.toThrow(
      '$after',
    );
    await expect(walk(ENTRIES.replace('endCursor', ''))).rejects.toThrow('endCursor');
  });

  it('are repeated as queries, whatever words they hold', async () => {
    using proxy = await cuttingProxy(on.a.url);
    const client = clientOf(proxy.url);
    for (const method of ['query', 'mutate'] as const) {
      proxy.loseAnswers('__typename }  ');
      const data = await client[method]('# mutation\n{ mutation: __typename }  ');
      expect(data).toEqual({ mutation: 'Query' });
    }
  });

  it('repeat a route that reads, and one that writes only if it never left', async () => {
    using proxy = await cuttingProxy(on.a.url);
    const client = clientOf([`http://127.0.0.1:${await freePort()}`, proxy.url]);
    const name = randomUUID();
    await client.route('tallies', { body: () => new Blob([name]).stream() });
    proxy.loseAnswers('GET /tallies');
    const reply = await client.route('/tallies', { query: { name, other: undefined } });
    expect(await reply.json()).toBe(1);
    proxy.loseAnswers('POST /tallies');
    expect(await failureOf(client.route('/tallies', { body: name }))).toMatchObject({
      outcomeUnknown: true,
    });
    expect(await countOf(name)).toBe(2);
    expect((await client.route('/nothing', { answers: [404] })).status).toBe(404);
    expect(await failureOf(client.route('/nothing'))).toMatchObject({
      code: 'NOT_FOUND',
      status: 404,
    });
  });

  it('refuse options that cannot work, and never quote a token', async () => {
    for (const url of [[], 'localhost:4000', 'http://user:secret@127.0.0.1'])
      expect(() => clientOf(url)).toThrow(/url/);
    const query = (options: Partial<ClientOptions>) =>
      clientOf(on.a.url, options).query('{ modules }');
    await expect(query({ deadlineMs: Number.NaN })).rejects.toThrow('deadlineMs');
    expect((await failureOf(query({ token: 'two\nlines' }))).message).not.toContain('lines');
  });
});
