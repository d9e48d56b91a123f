import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { getIntrospectionQuery } from 'graphql';
import { ROOT } from '../support/process.ts';
import { head } from '../support/raw-connections.ts';

/** Keeps `connections` open, and opens another for each that is closed. None reads its replies. */
export interface Flood {
  connections: number;
  /** What each sends, with a pause between the parts. */
  parts: (string | Buffer)[];
}

const JSON_TYPE = { 'content-type': 'application/json' };
const CALLBACK = '/api/pay-service/callback/alipay';
const UPGRADE = head('GET /graphql', {
  connection: 'upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': 13,
  'sec-websocket-key': randomBytes(16).toString('base64'),
  'sec-websocket-protocol': 'graphql-transport-ws',
});

/** A text frame whose mask is zero. */
function frame(message: object) {
  const text = Buffer.from(JSON.stringify(message));
  const start = Buffer.alloc(14);
  start.writeUInt16BE(0x81ff);
  start.writeBigUInt64BE(BigInt(text.length), 2);
  return Buffer.concat([start, text]);
}

const init = (payload: object) => frame({ type: 'connection_init', payload });

function post(path: string, body: string, headers = {}) {
  return head(`POST ${path}`, { ...JSON_TYPE, ...headers, 'content-length': body.length }) + body;
}

const unfinished = (request: string) => Buffer.from(request.slice(0, -1));
const ask = (query: string, headers = {}) => post('/graphql', JSON.stringify({ query }), headers);
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
const emptyObjects = (bytes: number) => Array.from({ length: bytes / 3 }, () => ({}));
const assets = readdirSync(join(ROOT, 'dist/graphiql/graphql/assets'));
const INTROSPECTION = getIntrospectionQuery();
const UNKNOWN_KEY = bearer(`blst_${'a'.repeat(43)}`);

export const FLOODS: Record<string, Flood> = {
  'idle connections': { connections: 10_000, parts: [] },
  'unfinished headers': {
    connections: 5000,
    parts: [`GET / HTTP/1.1\r\nx: ${'x'.repeat(16_000)}`],
  },
  'unfinished uploads of 4 MB': {
    connections: 200,
    parts: [unfinished(post('/graphql', ' '.repeat(4_000_000)))],
  },
  'unfinished uploads at the limit': {
    connections: 2000,
    parts: [unfinished(post(CALLBACK, ' '.repeat(65_000)))],
  },
  'uploads in chunks of one byte, with an unknown key': {
    connections: 50,
    parts: [
      head('POST /graphql', { ...JSON_TYPE, ...UNKNOWN_KEY, 'transfer-encoding': 'chunked' }) +
        '1\r\n \r\n'.repeat(10_000),
    ],
  },
  'whole uploads at the limit': { connections: 1000, parts: [post(CALLBACK, ' '.repeat(60_000))] },
  'long bad tokens': {
    connections: 2000,
    parts: [ask('{ modules }', bearer('a.b.'.padEnd(15_000, 'c')))],
  },
  'pipelined requests': { connections: 500, parts: [head('GET /metrics').repeat(1500)] },
  'unread files': {
    connections: 1000,
    parts: [
      assets
        .slice(0, 8)
        .map((name) => head(`GET /graphql/assets/${name}`))
        .join(''),
    ],
  },
  'unread introspection': { connections: 1000, parts: [ask(INTROSPECTION).repeat(8)] },
  'introspection with a 600 KB alias': {
    connections: 20,
    parts: [ask(`{ __schema { types { fields { ${'a'.repeat(600_000)}: name } } } }`)],
  },
  'empty WebSockets': { connections: 10_000, parts: [UPGRADE, init({})] },
  'WebSockets with a 4 MB connection_init': {
    connections: 48,
    parts: [UPGRADE, init({ padding: emptyObjects(4_000_000) })],
  },
  'WebSockets with a connection_init at the limit': {
    connections: 1000,
    parts: [UPGRADE, init({ padding: emptyObjects(32_000) })],
  },
  'unread introspection over WebSockets': {
    connections: 500,
    parts: [
      UPGRADE,
      init({}),
      Buffer.concat(
        Array.from({ length: 12 }, (_, id) =>
          frame({ type: 'subscribe', id: `${id}`, payload: { query: INTROSPECTION } }),
        ),
      ),
    ],
  },
};
