import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { makeWebhookSecret, webhookHeaders } from '../../server/public/http.ts';
import type { Api } from './api.ts';

const FLAKY_PATH = '/crm';
const DOWN_MS = 25_000;
const DOWN_EVERY_MS = 90_000;

function isSigned({ headers }: IncomingMessage, body: string, secret: string): boolean {
  const atMs = Number(headers['webhook-timestamp']) * 1000;
  const expected = webhookHeaders([secret], String(headers['webhook-id']), atMs, body);
  const signatures = String(headers['webhook-signature']).split(' ');
  return signatures.includes(expected['webhook-signature'] ?? '');
}

/** It knows only this secret, so a rotation shows what a receiver that missed it does. */
async function startReceiver(
  secret: string,
  outsideParties: AsyncDisposableStack,
): Promise<string> {
  let firstAt: number | undefined;
  const statusOf = (request: IncomingMessage, body: string): number => {
    if (!isSigned(request, body, secret)) return 401;
    if (request.url !== FLAKY_PATH) return 204;
    firstAt ??= performance.now();
    return (performance.now() - firstAt) % DOWN_EVERY_MS < DOWN_MS ? 503 : 204;
  };
  const server = process.getBuiltinModule('node:http').createServer((request, response) => {
    text(request).then(
      (body) => response.writeHead(statusOf(request, body)).end(),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  outsideParties.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** One service takes the stock in batches. Another hears of holds, and is down now and then. */
export async function addEndpoints(api: Api, outsideParties: AsyncDisposableStack): Promise<void> {
  const secret = makeWebhookSecret();
  const url = await startReceiver(secret, outsideParties);
  await api.make('webhookEndpointCreate', {
    name: 'channel-manager',
    url,
    secret,
    topics: ['inventory.stock'],
    batchSize: 100,
  });
  await api.make('webhookEndpointCreate', {
    name: 'guest-relations',
    url: url + FLAKY_PATH,
    secret,
    topics: ['inventory.hold'],
  });
}
