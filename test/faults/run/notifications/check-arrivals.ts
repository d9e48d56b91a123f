import type { History } from './history.ts';

const NOT_SENT = ['FAILED_RETRYABLE', 'PAUSED_CONFIGURATION'];

export function* checkArrivals({ outside }: History) {
  const keys = outside.arrivals.flatMap(({ key, summary }) => [key, ...(summary?.named ?? [])]);
  for (const [key, { length }] of Map.groupBy(keys, (one) => one)) {
    if (length > 1) yield `${key} arrived ${length} times.`;
  }
}

/** Of what is sent by itself: summaries, and notifications that are in none. */
export function* checkFinalStates({ outside, stored }: History) {
  const arrivals = Map.groupBy(outside.arrivals, ({ key }) => key);
  for (const { key, state, summaryKey } of stored.notifications) {
    const own = arrivals.get(key) ?? [];
    arrivals.delete(key);
    if (summaryKey) continue;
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

export function* checkSummaries({ outside, stored }: History) {
  const byKey = new Map(stored.notifications.map((one) => [one.key, one]));
  const members = Map.groupBy(stored.notifications, ({ summaryKey }) => summaryKey);
  for (const { key, state, summaryKey } of stored.notifications) {
    if (!summaryKey) continue;
    const ofSummary = byKey.get(summaryKey)?.state;
    if (state !== ofSummary) yield `${key} is ${state}, and its summary is ${ofSummary}.`;
  }
  for (const { key, summary } of outside.arrivals) {
    if (!summary) {
      if (byKey.get(key)?.summaryKey) yield `${key} is in a summary, and arrived alone.`;
      continue;
    }
    const count = members.get(key)?.length ?? 0;
    if (summary.count !== count) yield `${key} told of ${summary.count}, and has ${count}.`;
    for (const named of summary.named) {
      if (byKey.get(named)?.summaryKey !== key) yield `${key} named ${named}, which is not in it.`;
    }
  }
}
