import { decodeRow } from '../../../../server/services/events/encoding.ts';
import { wasAlerted } from '../alerts.ts';
import type { History } from './history.ts';

/** The cursor of each event of a row lies behind it. Within a batch, it is an offset from the row before. */
function placesOf({ position, batch }: History['stored']['publicRows'][number]) {
  const count = batch ? decodeRow(batch).length : 1;
  const inner = Array.from({ length: count - 1 }, (_, index) => `${position - 1}.${index + 1}`);
  return [...inner, `${position}`];
}

export function* checkPull({ stored, outside: { pulled } }: History) {
  const places = stored.publicRows.flatMap(placesOf);
  const at = [...places, undefined].findIndex((place, index) => place !== pulled[index]?.place);
  if (at >= 0) yield `The reader got event ${pulled[at]?.place} where the feed has ${places[at]}.`;
  const repeats = pulled.length - new Set(pulled.map(({ id }) => id)).size;
  if (repeats > 0) yield `${repeats} pulled events have the id of another.`;
}

/** Each endpoint with its requests, and by id the pulled events that it must get. */
function streamsOf({ outside: { endpoints, pulled, deliveries } }: History) {
  const requests = Map.groupBy(deliveries, ({ endpoint }) => endpoint);
  return endpoints.map((endpoint) => {
    const { name, topics, tenantIds, skipped } = endpoint;
    const own = pulled
      .slice(skipped)
      .filter(
        ({ type, tenantId }) => topics.includes(type) && (tenantIds?.includes(tenantId!) ?? true),
      );
    const due = new Map(own.map(({ id, digest }, index) => [id, { digest, index }]));
    return { ...endpoint, due, requests: requests.get(name) ?? [] };
  });
}

export function* checkSignatures({ outside }: History) {
  for (const { endpoint, isSigned, events } of outside.deliveries) {
    if (!isSigned) yield `${endpoint} could not verify the request with ${events[0]?.id}.`;
  }
}

export function* checkIds(history: History) {
  for (const { name, due, requests } of streamsOf(history)) {
    for (const { id, digest } of requests.flatMap(({ events }) => events)) {
      if (!due.has(id)) yield `${name} got ${id}, which is none of its events.`;
      else if (due.get(id)?.digest !== digest) yield `${name} got ${id} with other content.`;
    }
  }
}

/** A request may go back, but never past an event that the receiver has not taken. */
export function* checkOrder(history: History) {
  for (const { name, due, requests } of streamsOf(history)) {
    let next = 0;
    for (const { events, isTaken } of requests) {
      const indexes = events.flatMap(({ id }) => due.get(id)?.index ?? []);
      const [first] = indexes;
      if (first === undefined) continue;
      if (first > next) yield `${name} got its event ${first} before it had taken ${next}.`;
      if (indexes.some((index, place) => index !== first + place)) {
        yield `${name} got its events ${indexes.join()} in one batch.`;
      }
      if (isTaken) next = Math.max(next, ...indexes.map((index) => index + 1));
    }
  }
}

/** An alert excuses only an endpoint whose receiver stays broken. */
export function* checkDelivered(history: History) {
  for (const { name, breaksWith, due, requests } of streamsOf(history)) {
    const taken = requests.flatMap(({ isTaken, events }) => (isTaken ? events : []));
    const missing = new Set(due.keys()).difference(new Set(taken.map(({ id }) => id)));
    const alert = `webhooks.${breaksWith === 410 ? 'paused' : 'failing'}.${name}`;
    if (missing.size === 0 || (breaksWith && wasAlerted(history, ({ key }) => key === alert)))
      continue;
    yield `${name} never took ${missing.size} events, from ${[...missing][0]} on.`;
  }
}

/** Every file gives its endpoints one size. So each finds them alike, and changes all alike or none. */
export function* checkConfigurations({ operations }: History) {
  for (const { kind, key, answers } of operations) {
    if (kind !== 'configuration apply') continue;
    const { items, changes = [] } = answers[0]!.results[0] as { items: number; changes?: string[] };
    if (changes.length === 0 || (changes.length === items && new Set(changes).size === 1)) continue;
    yield `configuration ${key} for ${items} like endpoints changed ${changes.join(' and ')}.`;
  }
}
