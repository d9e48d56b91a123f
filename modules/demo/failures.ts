import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import type { Api } from './api.ts';
import { HOTELS, TOUR_KEY } from './bookings.ts';
import { anyOf } from './random.ts';

const HANGS_EVERY = 7;
const THROTTLING_PATH = '/throttles';
const REVOKED_PATH = '/revoked';
const SUBJECTS = ['Booking import', 'Rate update', 'Invoice run', '订单同步', 'Guest e-mail'];
const REASONS = ['TIMEOUT', 'INVALID_RESPONSE', 'UPSTREAM_UNAVAILABLE', 'STORAGE_FAILURE'];
/** By a report's place among every nine. */
const RARE_CHANNELS: Record<number, string> = { 1: 'finance', 3: 'night-desk', 5: 'partner' };
const RARE_SEVERITIES: Record<number, string> = { 2: 'INFO', 7: 'CRITICAL' };

async function startReceiver(outsideParties: AsyncDisposableStack): Promise<string> {
  let requests = 0;
  // Not imported, for the sake of a quick start: see the host's listener.
  const server = process.getBuiltinModule('node:http').createServer((request, response) => {
    request.resume();
    if (request.url === THROTTLING_PATH) response.writeHead(429, { 'retry-after': '120' }).end();
    else if (request.url === REVOKED_PATH) response.writeHead(401).end();
    else if (++requests % HANGS_EVERY !== 2) response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  outsideParties.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Each hotel's desk hears of its own failures, and operations of all. Then the duty manager does. */
async function addRoutes(api: Api, webhook: object): Promise<void> {
  await api.make('channelCreate', { ...webhook, name: 'duty-manager' });
  await api.make('notificationRouteCreate', {
    name: 'Central operations',
    tenantIds: Object.keys(HOTELS),
    channels: ['operations'],
    escalation: [{ afterSeconds: 120, channels: ['duty-manager'] }],
  });
  for (const [tenantId, name] of Object.entries(HOTELS)) {
    const own = { tenantIds: [tenantId] };
    await api.make('channelCreate', { ...webhook, ...own, name: `${tenantId}-desk` });
    await api.make('notificationRouteCreate', {
      ...own,
      name,
      severities: ['WARNING', 'CRITICAL'],
      channels: [`${tenantId}-desk`],
    });
  }
}

/** One channel's receiver sometimes hangs, one's throttles, one's key is revoked, and one is off. */
export async function reportFailures(
  api: Api,
  outsideParties: AsyncDisposableStack,
): Promise<void> {
  const url = await startReceiver(outsideParties);
  const webhook = { kind: 'WEBHOOK', url, secret: `whsec_${randomBytes(24).toString('base64')}` };
  await api.make('channelCreate', { ...webhook, name: 'operations' });
  await api.make('channelCreate', { ...webhook, name: 'night-desk', enabled: false });
  await api.make('channelCreate', { ...webhook, name: 'partner', url: url + THROTTLING_PATH });
  await addRoutes(api, webhook);
  await api.make('channelCreate', { ...webhook, name: 'finance', url: url + REVOKED_PATH });
  await api.configure({
    'notifications.routing.default_channel': 'operations',
    'notifications.delivery.timeout_seconds': 3,
  });
  // It joins that hold's timeline, as its record is the hold's key in the same tenant.
  await api.make('failureReport', {
    tenantId: 'harbour',
    tenantName: HOTELS.harbour,
    recordId: TOUR_KEY,
    executionIdentity: 'agency-invoice',
    outcome: 'FINAL_TECHNICAL_FAILURE',
    subject: "The agency's invoice",
    stage: 'store',
    reason: 'TIMEOUT',
  });
  api.repeat(2500, (turn) => {
    const [tenantId, tenantName] = anyOf(Object.entries(HOTELS));
    const recordId = String(4000 + turn);
    return api.make('failureReport', {
      tenantId,
      tenantName,
      recordId,
      executionIdentity: recordId,
      outcome: 'FINAL_TECHNICAL_FAILURE',
      subject: `${anyOf(SUBJECTS)} ${recordId}`,
      stage: anyOf(['fetch', 'parse', 'store']),
      reason: anyOf(REASONS),
      severity: RARE_SEVERITIES[turn % 9],
      channel: RARE_CHANNELS[turn % 9],
    });
  });
}
