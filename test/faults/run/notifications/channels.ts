import assert from 'node:assert/strict';
import { mutate } from '../../../support/carrier.ts';
import type { Client } from '../../../support/client.ts';

const CHANNELS = {
  webhook: { kind: 'WEBHOOK' },
  relay: { kind: 'RELAY', secret: 't'.repeat(32), configId: '7' },
  deduplicating: { kind: 'WEBHOOK', dropsDuplicates: true },
  /** Gets more than its rate can send. */
  stormy: { kind: 'WEBHOOK', dropsDuplicates: true, sendsSummaries: true },
  /** Gets only what the route gathers. */
  gathering: { kind: 'WEBHOOK', sendsSummaries: true },
  manager: { kind: 'WEBHOOK' },
  /** Its handshake fails, so what it gets is given up. */
  unreachable: { kind: 'WEBHOOK' },
};

export type Channel = keyof typeof CHANNELS;

export const ROUTED_TENANT = 'routed';
export const ROUTE = {
  channels: ['webhook', 'gathering'],
  gatherSeconds: 1,
  escalation: [
    { afterSeconds: 1, channels: ['relay', 'deduplicating'] },
    { afterSeconds: 3, channels: ['manager'] },
  ],
};

export const dropsDuplicates = (channel: string) =>
  'dropsDuplicates' in CHANNELS[channel as Channel];

/** Each leads to the path of its name at the receiver. */
export async function createChannels(admin: Client, receiverUrl: string) {
  for (const [name, configuration] of Object.entries(CHANNELS)) {
    const origin = name === 'unreachable' ? receiverUrl.replace('http', 'https') : receiverUrl;
    const input = { name, url: `${origin}/${name}`, ...configuration };
    const made = await mutate(admin, 'channelCreate', input);
    assert.equal(made.__typename, 'Channel', made.message);
  }
  const route = { name: 'escalating', tenantIds: [ROUTED_TENANT], ...ROUTE };
  const made = await mutate(admin, 'notificationRouteCreate', route);
  assert.equal(made.__typename, 'NotificationRoute', made.message);
}
