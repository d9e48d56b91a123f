import { once } from 'node:events';
import { getIntrospectionQuery } from 'graphql';
import { createClient } from 'graphql-ws';
import { describe, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { anyDatabase, deploy, describeOnPostgres } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { WRITE_NOTE, withNotes } from '../support/notes-module.ts';
import { overrideSetting } from '../support/platform-api.ts';
import { lockNight } from '../support/stuck.ts';
import { TRANSPORTS } from '../support/transports.ts';

const times = (count: number, part: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => part(index)).join(' ');
const SET =
  'mutation ($value: JSON!) { settingSet(input: { key: "notes.page.layout", value: $value }) { __typename } }';

const REFUSED: [string, string, string, Record<string, unknown>?][] = [
  [
    'tokens',
    'more than 10000 tokens',
    `{ settings(module: [${times(10_000, () => '1')}]) { key } }`,
  ],
  [
    'depth',
    'depth is 22',
    `{ hold(hotelId: "h", key: "k") { note { ${'itself { '.repeat(19)} text ${'}'.repeat(22)}`,
  ],
  [
    'depth of introspection',
    'depth',
    `{ __type(name: "Hold") { ${'ofType { '.repeat(30)} name ${'}'.repeat(32)}`,
  ],
  ['depth of a literal', 'depth', `{ settings(module: ${'['.repeat(9000)}) { key } }`],
  ['fields', 'number of fields is 501', `{ ${times(501, () => '__typename')} }`],
  ['repeats of a field', 'is repeated is 51', `{ ${times(51, () => 'settings { key }')} }`],
  [
    'fields that fragments multiply',
    'number of fields',
    `{ ...F0 } ${times(40, (n) => `fragment F${n} on Query { ...F${n + 1} ...F${n + 1} }`)} fragment F40 on Query { __typename }`,
  ],
  ['cost', 'cost', `{ ${times(7, (n) => `c${n}: ledgerCheck { mismatchCount }`)} }`],
  ['page size', 'at most 100', '{ auditEvents(first: 101) { nodes { id } } }'],
  ['list length', 'more than 10000 items', SET, { value: Array(10_001).fill(0) }],
  ['nesting of variables', 'nested', SET, { value: JSON.parse('['.repeat(500) + ']'.repeat(500)) }],
];

describe('limits and errors', () => {
  const on = deploy(anyDatabase(), withNotes);
  const socketUrl = () => `${on.a.url.replace('http', 'ws')}/graphql`;

  describe.each(Object.entries(TRANSPORTS))('over %s', (_, send) => {
    it.each(REFUSED)('refuse too much of %s', async (...[, complaint, query, variables]) => {
      expect(await send(on.a, query, variables)).toMatchObject({
        errors: [
          {
            message: expect.stringContaining(complaint),
            extensions: { code: 'LIMIT_EXCEEDED', retryable: false },
          },
        ],
      });
    });

    it.each([
      ['{ settings {', 'GRAPHQL_PARSE_FAILED'],
      ['{ noSuchField }', 'GRAPHQL_VALIDATION_FAILED'],
      ['{ ...A } fragment A on Query { ...A }', 'GRAPHQL_VALIDATION_FAILED'],
      ['query ($n: Int!) { holds(first: $n) { __typename } }', 'VALIDATION_FAILED'],
      ['{ holds(first: -1) { __typename } }', 'VALIDATION_FAILED'],
      ['{ ledgerEntries(after: "WyJ4IiwieSJd") { __typename } }', 'VALIDATION_FAILED'],
      ['{ holds(filter: { date: "2031-02-30" }) { __typename } }', 'VALIDATION_FAILED'],
      ['{ hold(hotelId: "nul\\u0000", key: "k") { id } }', 'VALIDATION_FAILED'],
      [
        '{ auditEvents(filter: { from: "2031-02-30T00:00:00Z" }) { __typename } }',
        'GRAPHQL_VALIDATION_FAILED',
      ],
    ])('answer %s with %s and a request id', async (query, code) => {
      expect(await send(on.a, query)).toMatchObject({
        errors: [{ extensions: { code, requestId: expect.any(String) } }],
      });
    });

    it('mask internal errors', async () => {
      const reply = await send(on.a, '{ noteCrash(now: true) noteGreeting }');
      expect(reply).toMatchObject({
        data: { noteGreeting: 'hello' },
        errors: [{ extensions: { code: 'INTERNAL' } }],
      });
      expect(JSON.stringify(reply)).not.toContain('the_secret_table');
    });

    it('need a token, but allow full introspection', async () => {
      expect(await send(on.a.as(null), '{ noteGreeting }')).toMatchObject({
        errors: [{ extensions: { code: 'UNAUTHENTICATED' } }],
      });
      expect((await send(on.a, getIntrospectionQuery())).errors).toBeUndefined();
    });

    it('refuse unstorable text for a module that does not check it', async () => {
      const input = { tenantId: 't', id: 'nul\0', text: 'lone\ud800', holdNight: '2031-13-01' };
      expect((await send(on.a, WRITE_NOTE, { input })).data.noteWrite.issues).toEqual([
        { path: ['holdNight'] },
        { path: ['id'] },
        { path: ['text'] },
      ]);
    });
  });

  it('refuse a large body, whether or not it announces its length', async () => {
    const body = JSON.stringify({
      query: '{ __typename }',
      variables: { padding: 'x'.repeat(4_200_000) },
    });
    const headers = { 'content-type': 'application/json' };
    for (const sent of [body, new Blob([body]).stream()]) {
      const request = { method: 'POST', headers, body: sent, duplex: 'half' } as const;
      const response = await fetch(`${on.a.url}/graphql`, request);
      expect([response.status, await response.json()]).toMatchObject([
        413,
        { errors: [{ extensions: { code: 'LIMIT_EXCEEDED' } }] },
      ]);
    }
    const socket = new WebSocket(socketUrl(), 'graphql-transport-ws');
    await once(socket, 'open');
    socket.send(body);
    expect((await once(socket, 'close'))[0]).toBe(1009);
  });

  it('keep a socket open after a parse error', async () => {
    let connections = 0;
    const client = createClient({
      url: socketUrl(),
      lazy: false,
      retryAttempts: 0,
      on: { connected: () => connections++ },
    });
    await expect(client.iterate({ query: '{' }).next()).rejects.toMatchObject([
      { extensions: { code: 'GRAPHQL_PARSE_FAILED' } },
    ]);
    expect((await client.iterate({ query: '{ __typename }' }).next()).value).toEqual({
      data: { __typename: 'Query' },
    });
    expect(connections).toBe(1);
    await client.dispose();
  });

  it('answer bad JSON in a GET with 400', async () => {
    expect((await fetch(`${on.a.url}/graphql?query={__typename}&variables={`)).status).toBe(400);
  });
});

describeOnPostgres('the bound on running requests', () => {
  const on = deploy('PostgreSQL');

  it('refuses more with a retryable code, on every transport', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    await overrideSetting([on.a], 'platform.limits.max_running_requests', 1);
    await using stuck = await lockNight(on.databaseUrl, hotel.id, may(1));
    const running = hotel.deduct();
    await expect.poll(() => on.a.metric('ballast_running_requests')).toBe(1);
    const replies = await Promise.all(
      Object.values(TRANSPORTS).map((send) => send(on.a, '{ __typename }')),
    );
    await stuck.end();
    expect(replies).toMatchObject(
      Array(3).fill({ errors: [{ extensions: { code: 'OVERLOADED', retryable: true } }] }),
    );
    expect(await running).toMatchObject({ changed: 1 });
  });
});
