import { Webhook } from 'standardwebhooks';
import { Random } from '../../../../server/testing/faults/random.ts';
import type { Untyped } from '../../../support/client.ts';
import { type Received, startReceiver } from '../../../support/receiver.ts';
import type { Party } from '../domain.ts';
import { ENDPOINTS, SECRET, seen } from './endpoints.ts';
import type { Delivery } from './history.ts';

const REQUESTS_BEFORE_BREAKING = 3;
const FAILING_SHARE = 0.004;

const webhook = new Webhook(SECRET);

function isSigned({ body, headers }: Received) {
  try {
    return (
      (webhook.verify(body, headers as Record<string, string>) as Untyped).id ===
      headers['webhook-id']
    );
  } catch {
    return false;
  }
}

/** The far end of all endpoints. Now and then it fails, or drops the connection. */
export async function startWebhookReceiver(seed: number) {
  const random = new Random(seed, 'webhook receiver');
  const deliveries: Delivery[] = [];
  const counts = new Map<string, number>();
  let delayMs = 0;
  let slowable = 0;

  const receiver = await startReceiver((response, received) => {
    // The bodies of a long run would fill the memory.
    receiver.requests.length = 0;
    const { name, breaksWith } = ENDPOINTS.find((one) => received.url.pathname === `/${one.name}`)!;
    const { json } = received;
    const events = (json.type === 'webhooks.batch' ? json.data.events : [json]).map(seen);
    const delivery = {
      endpoint: name,
      at: Date.now(),
      isSigned: isSigned(received),
      isTaken: false,
      events,
    };
    deliveries.push(delivery);
    const count = counts.set(name, (counts.get(name) ?? 0) + 1).get(name)!;
    if (breaksWith && count > REQUESTS_BEFORE_BREAKING)
      return void response.writeHead(breaksWith).end();

    slowable++;
    if (random.chance(FAILING_SHARE)) {
      if (random.chance(0.5)) response.writeHead(500).end();
      else response.destroy();
      return;
    }
    if (delayMs === Infinity) return;
    delivery.isTaken = true;
    if (delayMs === 0) response.writeHead(204).end();
    else setTimeout(() => response.writeHead(204).end(), delayMs);
  });
  const party: Party = {
    name: 'webhook receiver',
    slowDown(ms) {
      delayMs = ms;
    },
    callCount: () => slowable,
    sent: () =>
      deliveries.map(({ endpoint, events, at }) => ({ key: `${endpoint} ${events[0]?.id}`, at })),
  };
  return {
    url: receiver.url,
    deliveries,
    party,
    [Symbol.asyncDispose]: () => receiver[Symbol.asyncDispose](),
  };
}
