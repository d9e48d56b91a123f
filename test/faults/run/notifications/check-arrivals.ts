import type { History } from './history.ts';

const NOT_SENT = ['FAILED_RETRYABLE', 'PAUSED_CONFIGURATION'];

export function* checkArrivals({ outside }: History) {
  for (const [key, { length }] of Map.groupBy(outside.arrivals, (arrival) => arrival.key)) {
    if (length > 1) yield `${key} arrived ${length} times.`;
  }
}

export function* checkFinalStates({ outside, stored }: History) {
  const arrivals = Map.groupBy(outside.arrivals, ({ key }) => key);
  for (const { key, state } of stored.notifications) {
    const own = arrivals.get(key) ?? [];
    arrivals.delete(key);
    if (state === 'ACCEPTED') {
      if (!own.some(({ confirmed }) => confirmed))
        yield `${key} is ACCEPTED, and no receiver said so.`;
    } else if (NOT_SENT.includes(state)) {
      if (own.length > 0) yield `${key} is ${state}, and has arrived.`;
    } else if (state !== 'UNKNOWN') {
      yield `${key} is still ${state}.`;
    }
  }
  for (const key of arrivals.keys()) yield `${key} has arrived, and is not stored.`;
}
