import { describe, expect, it } from 'vitest';
import { ExcessJudge } from './excess.ts';
import { type Claim, PRIORITY } from './store.ts';

const claim: Claim = {
  key: 'group',
  limit: 10,
  normalLimit: 10,
  priority: PRIORITY.NORMAL,
  enforced: false,
  holdMs: 1000,
  paceMs: 25,
};

/** How many of these requests over the limit would have waited. */
function waiters(judge: ExcessJudge, now: number, count: number, maxWaitMs: number) {
  const shortage = { rooms: [0], observedWaitMs: 900 };
  const decision = { granted: count, withinLimits: 0, retryAfterMs: 0, shortage };
  return Array.from({ length: count }, () =>
    judge.judge([claim], decision, now + maxWaitMs, now),
  ).filter(({ result }) => result === 'WOULD_WAIT').length;
}

describe('requests over an observed limit', () => {
  it.each([
    [0, 0],
    [800, 0],
    [1000, 10],
    [3000, 30],
  ])('that may wait %i ms: %i of a rush would', (maxWaitMs, expected) => {
    expect(waiters(new ExcessJudge(), 0, 100, maxWaitMs)).toBe(expected);
  });

  it('would be refused under a lasting overload, and wait again after it', () => {
    const judge = new ExcessJudge();
    const seconds = [0, 1, 2, 3, 4, 5, 60];
    expect(seconds.map((at) => waiters(judge, at * 1000, 5, 2000))).toEqual([5, 5, 5, 5, 0, 0, 5]);
  });
});
