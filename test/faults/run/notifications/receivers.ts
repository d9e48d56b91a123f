import assert from 'node:assert/strict';
import { Random } from '../../../../server/testing/faults/random.ts';
import { mutate } from '../../../support/carrier.ts';
import type { Client } from '../../../support/client.ts';
import { ACCEPTS } from '../../../support/outbox.ts';
import { answer, type Respond, startReceiver } from '../../../support/receiver.ts';
import type { Party } from '../domain.ts';
import type { Arrival } from './history.ts';

export const CHANNELS = ['webhook', 'relay', 'deduplicating'] as const;

const CONFIGURATION = {
  webhook: { kind: 'WEBHOOK' },
  relay: { kind: 'RELAY', secret: 't'.repeat(32), configId: '7' },
  deduplicating: { kind: 'WEBHOOK', dropsDuplicates: true },
};
const THROTTLED_SHARE = 0.005;
const FAILING_SHARE = 0.02;

/** The far ends of three channels. Now and then they throttle, or fail after taking a message. */
export async function startReceivers(admin: Client, seed: number) {
  const random = new Random(seed, 'receivers');
  const arrivals: Arrival[] = [];
  const sent: ReturnType<Party['sent']> = [];
  let answerDelayMs = 0;
  const byWebhookId = new Map<string, Arrival>();

  const respond: Respond = (response, received, count) => {
    const channel = received.url.pathname.slice(1);
    if (channel !== 'relay' && random.chance(THROTTLED_SHARE)) {
      return answer(429, '', { 'retry-after': '0.2' })(response, received, count);
    }
    const webhookId = String(received.headers['webhook-id']);
    const key = /record-\d+-\d+/.exec(received.body)?.[0] ?? webhookId;
    sent.push({ key, at: Date.now() });
    const earlier = byWebhookId.get(webhookId);
    const arrival = earlier ?? { key, confirmed: false };
    if (!earlier) arrivals.push(arrival);
    if (channel === 'deduplicating') byWebhookId.set(webhookId, arrival);

    if (random.chance(FAILING_SHARE)) return answer(500)(response, received, count);
    if (answerDelayMs === Infinity) return;
    arrival.confirmed = true;
    const accept = channel === 'relay' ? ACCEPTS.RELAY : ACCEPTS.WEBHOOK;
    setTimeout(accept, answerDelayMs, response, received, count);
  };
  const receiver = await startReceiver(respond);
  const receivers = {
    arrivals,
    name: 'receivers',
    slowDown(delayMs: number) {
      answerDelayMs = delayMs;
    },
    callCount: () => arrivals.length,
    sent: () => sent,
    [Symbol.asyncDispose]: () => receiver[Symbol.asyncDispose](),
  };
  for (const name of CHANNELS) {
    const input = { name, url: `${receiver.url}/${name}`, ...CONFIGURATION[name] };
    const made = await mutate(admin, 'channelCreate', input);
    assert.equal(made.__typename, 'Channel', made.message);
  }
  return receivers;
}
