import { buildClientSchema, getIntrospectionQuery } from 'graphql';
import { describe, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { defineModule } from '../../server/index.ts';
import { ADMIN_TOKEN } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { createKey } from '../support/platform-api.ts';
import { head, openConnection, openSocket } from '../support/raw-connections.ts';
import { TRANSPORTS } from '../support/transports.ts';

const KIB = 1024;
const JSON_TYPE = { 'content-type': 'application/json' };
const UNKNOWN_KEY = `blst_${'a'.repeat(43)}`;
const padded = (bytes: number) => ({
  query: '{ __typename }',
  variables: { padding: 'x'.repeat(bytes) },
});
const times = (count: number, part: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => part(index)).join(' ');
const tooMuch = (complaint: string) => ({
  errors: [{ message: expect.stringContaining(complaint), extensions: { code: 'LIMIT_EXCEEDED' } }],
});

const hooks = defineModule({
  name: 'hooks',
  create: () => ({ begun: 0, released: Promise.withResolvers<void>() }),
  routes(state) {
    const route = { method: 'POST', access: 'open' } as const;
    const measure = async ({ body }: { body: string }) => ({ status: 200, body: body.length });
    return [
      { ...route, path: '/hooks/usual', handle: measure },
      { ...route, path: '/hooks/large', maxBodyBytes: 256 * KIB, handle: measure },
      {
        ...route,
        path: '/hooks/slow',
        async handle() {
          state.begun++;
          await state.released.promise;
          return { status: 200, text: 'done' };
        },
      },
    ];
  },
});

const on = deploy(anyDatabase(), [...bundledModules, hooks]);

describe('a caller without a good token', () => {
  it.for([
    ['/graphql', {}, 413],
    ['/graphql', { accept: 'text/event-stream' }, 413],
    ['/graphql', { authorization: 'Bearer wrong' }, 401],
    ['/graphql', { authorization: `Bearer ${UNKNOWN_KEY}`, accept: 'text/event-stream' }, 401],
    ['/hooks/usual', {}, 413],
  ] as const)(
    'is refused before its upload to %s is read, with %j',
    async ([path, headers, status]) => {
      const start = head(`POST ${path}`, { ...JSON_TYPE, ...headers, 'content-length': 4_000_000 });
      using upload = await openConnection(on.a.url, `${start}{`);
      await expect.poll(() => upload.received).toContain(`HTTP/1.1 ${status} `);
    },
  );

  it('may send 16 KiB to GraphQL, whether or not it announces its length', async () => {
    const send = async (bytes: number) => {
      const body = new Blob([JSON.stringify(padded(bytes))]).stream();
      const init = { method: 'POST', headers: JSON_TYPE, body, duplex: 'half' } as const;
      return (await fetch(`${on.a.url}/graphql`, init)).json();
    };
    expect(await send(15 * KIB)).toEqual({ data: { __typename: 'Query' } });
    expect(await send(16 * KIB)).toMatchObject(tooMuch('Without a token'));
  });

  it('has a body in tiny chunks read whole', async () => {
    const chunks = Array.from(JSON.stringify(padded(2000)), (letter) => `1\r\n${letter}\r\n`);
    for (const token of [
      undefined,
      { authorization: `Bearer ${(await createKey(on.a, 'VIEWER')).token}` },
    ]) {
      const start = head('POST /graphql', {
        ...JSON_TYPE,
        ...token,
        'transfer-encoding': 'chunked',
      });
      using upload = await openConnection(on.a.url, `${start}${chunks.join('')}0\r\n\r\n`);
      await expect.poll(() => upload.received).toContain('{"data":{"__typename":"Query"}}');
    }
  });

  it('may send an open route 64 KiB, or what the route declares', async () => {
    const send = async (path: string, bytes: number) =>
      (await on.a.as(null).post(path, 'x'.repeat(bytes))).json();
    expect(await send('/hooks/usual', 64 * KIB)).toBe(64 * KIB);
    expect(await send('/hooks/usual', 64 * KIB + 1)).toMatchObject({ code: 'LIMIT_EXCEEDED' });
    expect(await send('/hooks/large', 256 * KIB)).toBe(256 * KIB);
    expect(await send('/hooks/large', 256 * KIB + 1)).toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });

  it('is told of its token after a large upload, and keeps its connection', async () => {
    const body = JSON.stringify(padded(3_000_000));
    const headers = { ...JSON_TYPE, authorization: 'Bearer typo', 'content-length': body.length };
    using upload = await openConnection(on.a.url, head('POST /graphql', headers) + body);
    await expect.poll(() => upload.received).toContain('UNAUTHENTICATED');
    upload.socket.write(head('GET /healthz'));
    await expect.poll(() => upload.received).toContain('"ok"');
  });

  it('has its WebSocket closed for a large connection_init', async () => {
    using socket = await openSocket(on.a.url);
    await socket.init({ padding: 'x'.repeat(4_000_000) });
    expect(socket).toMatchObject({ closeCode: 1009, messages: [] });
  });

  it.for([{}, { authorization: `Bearer ${UNKNOWN_KEY}` }])(
    'has its WebSocket closed after 32 KiB in all, with %j',
    async (payload) => {
      using socket = await (await openSocket(on.a.url)).init(payload);
      const ping = { type: 'ping', payload: { padding: 'x'.repeat(20 * KIB) } };
      socket.send(ping);
      await expect.poll(() => socket.messages).toHaveLength(2);
      socket.send(ping);
      await expect.poll(() => socket.closeCode ?? socket.messages[2]).toBe(1009);
    },
  );

  it('has its connection closed for a long pipeline of requests', async () => {
    const pipeline = (count: number, headers = {}) =>
      openConnection(on.a.url, head('GET /auth/config', headers).repeat(count));
    const answers = ({ received }: { received: string }) => received.split('200 OK').length - 1;
    using short = await pipeline(8);
    using long = await pipeline(1000);
    using admin = await pipeline(100, { authorization: `Bearer ${ADMIN_TOKEN}` });
    await expect
      .poll(() => [answers(short), long.isClosed, answers(admin)])
      .toEqual([8, true, 100]);
    expect(answers(long)).toBeLessThanOrEqual(8);
  });

  it('waits its turn at a busy open route, and runs nothing if it leaves', async () => {
    const state = on.servers[0]!.application.serviceOf(hooks);
    const call = () => openConnection(on.a.url, head('POST /hooks/slow', { 'content-length': 0 }));
    const replies = () =>
      on.a.metric('ballast_route_replies_total{route="/hooks/slow",status="503"}');
    using calls = new DisposableStack();
    for (let count = 0; count < 32; count++) calls.use(await call());
    await expect.poll(() => state.begun).toBe(32);
    const [leaving, staying] = [await call(), calls.use(await call())];
    expect((await on.a.as(null).post('/hooks/usual', '')).status).toBe(200);
    expect(state.begun).toBe(32);
    leaving.socket.destroy();
    await expect.poll(replies).toBe(1);
    state.released.resolve();
    await expect.poll(() => staying.received).toContain('done');
    expect(state.begun).toBe(33);
  });
});

describe.each(Object.entries(TRANSPORTS))('over %s', (_, send) => {
  it('a key that the instance has not seen may send a large request at once', async () => {
    const { client } = await createKey(on.a, 'SERVICE');
    const { query, variables } = padded(3_000_000);
    expect(await send(client, query, variables)).toEqual({ data: { __typename: 'Query' } });
  });

  it('the whole schema may be read without a token', async () => {
    const query = getIntrospectionQuery({ inputValueDeprecation: true, specifiedByUrl: true });
    const { data } = await send(on.a.as(null), query);
    expect(buildClientSchema(data).getMutationType()?.getFields()).toHaveProperty('stockDeduct');
  });

  it('a document without a token has 1,000 tokens at most', async () => {
    const query = `{ ${times(400, (index) => `a${index}: __typename`)} }`;
    expect(await send(on.a.as(null), query)).toMatchObject(tooMuch('more than 1000 tokens'));
    expect((await send(on.a, query)).errors).toBeUndefined();
  });

  it.for([
    ['an alias', (name: string) => `{ ${name}: __typename }`],
    ['an operation', (name: string) => `query ${name} { __typename }`],
    ['a fragment', (name: string) => `{ ...${name} } fragment ${name} on Query { __typename }`],
    [
      'a variable',
      (name: string) => `query ($${name}: Boolean! = true) { __typename @include(if: $${name}) }`,
    ],
  ] as const)('the name of %s has 128 characters at most', async ([, queryWith]) => {
    for (const client of [on.a, on.a.as(null)]) {
      expect((await send(client, queryWith('n'.repeat(128)))).errors).toBeUndefined();
      expect(await send(client, queryWith('n'.repeat(129)))).toMatchObject(tooMuch('name'));
    }
  });

  it.for([
    [
      'long aliases',
      `{ __schema { types { fields { ${times(9, (n) => `${'a'.repeat(120)}${n}: name`)} } } } }`,
    ],
    [
      'repeats',
      `{ __schema { ${times(90, (n) => `t${n}: types { ...T }`)} } } fragment T on __Type { fields { type { kind } } }`,
    ],
    [
      'variables',
      `query ($n: String! = "Mutation") { ${times(70, (n) => `t${n}: __type(name: $n) { ...T }`)} } fragment T on __Type { fields { ${times(4, (n) => `${'a'.repeat(120)}${n}: description`)} } }`,
    ],
  ])('introspection cannot multiply the schema by %s', async ([, query]) => {
    for (const client of [on.a, on.a.as(null)]) {
      const { errors } = await send(client, query!);
      expect({ errors }).toMatchObject(tooMuch('twice the whole schema'));
    }
  });
});

describe("a WebSocket operation's id", () => {
  it('has 128 characters at most, as every result repeats it', async () => {
    using socket = await (await openSocket(on.a.url)).init({
      authorization: `Bearer ${ADMIN_TOKEN}`,
    });
    socket.send({ type: 'subscribe', id: 'i'.repeat(129), payload: { query: '{ __typename }' } });
    await expect.poll(() => socket.closeCode ?? socket.messages[1]).toBe(4400);
  });
});
