import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import type { Api } from './api.ts';
import { HOTELS } from './bookings.ts';
import { anyOf } from './random.ts';

const CHANNEL = 'on-call-group';
const FAILURES = 60;
const EVERY_MS = 180_000;

/** A WeCom bot that takes every message. */
async function startBot(outsideParties: AsyncDisposableStack): Promise<string> {
  const server = process.getBuiltinModule('node:http').createServer((request, response) => {
    request.resume();
    response.end('{"errcode":0}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  outsideParties.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Now and then many executions fail at once. A chat group gets a summary, and a CRITICAL before it. */
export async function raiseStorms(api: Api, outsideParties: AsyncDisposableStack): Promise<void> {
  const url = await startBot(outsideParties);
  const mentions = { userIds: ['duty-manager'] };
  await api.make('channelCreate', { name: CHANNEL, kind: 'WECOM', url, mentions });
  api.repeat(EVERY_MS, async (turn) => {
    const reports = Array.from({ length: FAILURES }, (_, n) => {
      const [tenantId, tenantName] = anyOf(Object.entries(HOTELS));
      const recordId = String(90_000 + turn * FAILURES + n);
      return api.make('failureReport', {
        tenantId,
        tenantName,
        recordId,
        executionIdentity: recordId,
        outcome: 'FINAL_TECHNICAL_FAILURE',
        subject: `Rate push ${recordId}`,
        stage: 'send',
        reason: anyOf(['UPSTREAM_UNAVAILABLE', 'TIMEOUT']),
        channel: CHANNEL,
      });
    });
    await Promise.all(reports);
    await api.make('messageSend', {
      tenantId: 'harbour',
      messageId: `outage-${turn}`,
      severity: 'CRITICAL',
      subject: 'The booking channel is down',
      text: 'No rates have reached it for five minutes.\nStop selling there until it is back.',
      channel: CHANNEL,
    });
  });
}
