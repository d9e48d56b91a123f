import type { History } from '../history.ts';

export function* checkRepeats({ subscribers }: History) {
  for (const { name, events } of subscribers) {
    let newest = 0;
    for (const { position } of events) {
      if (position <= newest) yield `${name} got event ${position} after ${newest}.`;
      newest = Math.max(newest, position);
    }
  }
}

export function* checkGaps({ subscribers, stored }: History) {
  for (const { name, topic, coalesces, events, isExpired } of subscribers) {
    if (isExpired) yield `${name} was told that its cursor has expired.`;
    const feed = stored.feeds[topic] ?? { positions: [], states: {} };
    const published = new Set(feed.positions);
    const once = new Map(events.map((event) => [event.position, event]));
    for (const position of once.keys()) {
      if (!published.has(Math.ceil(position)))
        yield `${name} got event ${position}, which the feed has lost.`;
    }
    for (const position of coalesces ? [] : published.difference(once)) {
      yield `${name} missed event ${position}.`;
    }

    // Against the tables too, which finds a change that never reached the feed.
    const seen = new Map<string, string>();
    for (const { states, previous } of once.values()) {
      for (const [subject, state] of Object.entries(states)) {
        const known = seen.get(subject) ?? null;
        if (previous !== undefined && previous !== known) {
          yield `${name} knew ${subject} as ${known}, and heard that it had been ${previous}.`;
        }
        seen.set(subject, state);
      }
    }
    for (const [subject, state] of Object.entries(feed.states)) {
      if (seen.get(subject) === state) continue;
      yield `${name} knows ${subject} as ${seen.get(subject)}, and it is ${state}.`;
    }
  }
}
