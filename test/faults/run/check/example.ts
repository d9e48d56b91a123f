import type { Claim, Effect, Facts, History, Operation } from '../history.ts';

const REPLAY_AFTER_MS = 1000;

/** An operation with its first result, and then those of its replays. */
export function told(
  kind: string,
  answeredAt: number,
  claim: Claim,
  ...results: Facts[]
): Operation {
  const answers = results.map((result, index) => {
    const at = answeredAt + index * REPLAY_AFTER_MS;
    return { results: [result], isStoredResponse: false, askedAt: at - 10, answeredAt: at };
  });
  return { kind, key: claim.key, answers, startedAt: answeredAt - 10, answeredAt, claims: [claim] };
}

/** A history that has these parts, and nothing else. */
export function historyOf<Stored, Outside>({
  stored,
  outside,
  ...parts
}: Partial<Omit<History, 'stored' | 'outside'>> & {
  stored: Stored & Partial<History['stored']>;
  outside: Outside & { effects?: Effect[] };
}): History<Stored, Outside> {
  return {
    operations: [],
    subscribers: [],
    faults: [],
    clockJumps: [],
    alerts: [],
    ...parts,
    stored: { effects: [], unfinished: [], pauses: [], feeds: {}, ...stored },
    outside: { effects: [], ...outside },
  };
}
