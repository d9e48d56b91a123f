import { Random } from '../../../../server/testing/faults/random.ts';
import type { Client } from '../../../support/client.ts';
import { ACCEPTS } from '../../../support/outbox.ts';
import { answer, type Received, type Respond, startReceiver } from '../../../support/receiver.ts';
import type { Party } from '../domain.ts';
import { createChannels, dropsDuplicates } from './channels.ts';
import { type Arrival, keyOf } from './history.ts';

const THROTTLED_SHARE = 0.005;
const FAILING_SHARE = 0.02;

function arrivalOf(channel: string, { json, body }: Received): Arrival {
  const named = (body.match(/record-\d+-\d+/g) ?? []).map((id) => keyOf(channel, id));
  if (json.type !== 'notification.summary') return { key: named[0]!, confirmed: false };
  const { id, count } = json.data;
  return { key: keyOf(channel, id), confirmed: false, summary: { count, named } };
}

/** The far ends of the channels. Now and then they throttle, or fail after taking a message. */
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
    const earlier = byWebhookId.get(webhookId);
    const arrival = earlier ?? arrivalOf(channel, received);
    for (const key of arrival.summary?.named ?? [arrival.key]) sent.push({ key, at: Date.now() });
    if (!earlier) arrivals.push(arrival);
    if (dropsDuplicates(channel)) byWebhookId.set(webhookId, arrival);

    if (random.chance(FAILING_SHARE)) return answer(500)(response, received, count);
    if (answerDelayMs === Infinity) return;
    arrival.confirmed = true;
    const accept = channel === 'relay' ? ACCEPTS.RELAY : ACCEPTS.WEBHOOK;
    setTimeout(accept, answerDelayMs, response, received, count);
  };
  const receiver = await startReceiver(respond);
  await createChannels(admin, receiver.url);
  return {
    arrivals,
    name: 'receivers',
    slowDown(delayMs: number) {
      answerDelayMs = delayMs;
    },
    callCount: () => arrivals.length,
    sent: () => sent,
    [Symbol.asyncDispose]: () => receiver[Symbol.asyncDispose](),
  };
}
