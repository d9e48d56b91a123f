import { hash } from 'node:crypto';
import type { PublicEvent } from '../../server/public/work.ts';

const BATCH_TYPE = 'webhooks.batch';
// More than a batch's own fields take.
const ENVELOPE_BYTES = 200;

export type SentEvent = Omit<PublicEvent, 'cursor'>;

/** A request's `webhook-id` and body, and how many of the events it holds. */
export interface Payload {
  id: string;
  body: string;
  count: number;
}

/** Endpoints that keep up get the same objects, and so share this work. */
const texts = new WeakMap<SentEvent, string>();

function textOf(event: SentEvent): string {
  const { id, type, timestamp, tenantId, data } = event;
  const text = texts.get(event) ?? JSON.stringify({ id, type, timestamp, tenantId, data });
  texts.set(event, text);
  return text;
}

/**
 * Packs the first of these events, or as many as fit. A batch's id is a hash of its events' ids: a
 * receiver that drops a known one must not lose the events that a retry has added.
 */
export function payloadOf(
  events: readonly SentEvent[],
  { batchSize, maxBytes }: { batchSize: number; maxBytes: number },
): Payload {
  const [first] = events;
  if (!first) throw new RangeError('A payload needs an event.');
  if (batchSize === 1) return { id: first.id, body: textOf(first), count: 1 };
  const packed: SentEvent[] = [];
  let bytes = ENVELOPE_BYTES;
  for (const event of events.slice(0, batchSize)) {
    bytes += Buffer.byteLength(textOf(event)) + 1;
    if (bytes > maxBytes && packed.length > 0) break;
    packed.push(event);
  }
  const id = `batch_${hash('sha256', packed.map((event) => event.id).join()).slice(0, 32)}`;
  const head = `"id":"${id}","type":"${BATCH_TYPE}","timestamp":"${first.timestamp}"`;
  const body = `{${head},"data":{"events":[${packed.map(textOf).join()}]}}`;
  return { id, body, count: packed.length };
}
