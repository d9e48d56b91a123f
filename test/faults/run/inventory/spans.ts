import type { History, Round, Span } from './history.ts';

export const ANY_TIME: Span = { startedAt: -Infinity, answeredAt: Infinity };

/** When each entry of a caller, and each round, can have been decided. */
export function spansOf({ operations }: History) {
  const spans = new Map<string, Span>();
  for (const operation of operations) {
    for (const { kind, key, facts } of operation.claims) {
      const name = `${kind} ${key}`;
      if (spans.has(name)) continue;
      // A stray send may take effect at any time.
      const isOpen = facts === 'unknown';
      spans.set(
        name,
        isOpen ? { startedAt: operation.startedAt, answeredAt: Infinity } : operation,
      );
    }
  }
  return {
    ofEntry: (opId: string) => spans.get(`entry ${opId}`) ?? ANY_TIME,
    ofRound: ({ name, movedFrom }: Round) =>
      spans.get(`${movedFrom ? 'move' : 'place'} ${name}`) ?? ANY_TIME,
  };
}

/**
 * The index of the version that was surely in force when `span` began, and of the last that may
 * have been before it ended. There is one version at least.
 */
export function versionsDuring(versions: Span[], span: Span) {
  const lastWhere = (fits: (version: Span) => boolean) => {
    let [low, high] = [0, versions.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (fits(versions[middle]!)) low = middle;
      else high = middle - 1;
    }
    return low;
  };
  return {
    first: lastWhere(({ answeredAt }) => answeredAt < span.startedAt),
    last: lastWhere(({ startedAt }) => startedAt <= span.answeredAt),
  };
}
