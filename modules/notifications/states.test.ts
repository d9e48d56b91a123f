import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type AttemptOutcome, RESTORABLE, type Step, stepAfter } from './states.ts';

const RUNS = { seed: 2031, numRuns: 500 };
const FRESH = { failureCount: 0, inDoubt: false, ageMs: 0 };

const policies = fc.record({
  retryBaseSeconds: fc.integer({ min: 1, max: 86_400 }),
  maxAttempts: fc.integer({ min: 1, max: 20 }),
  maxThrottledAgeSeconds: fc.integer({ min: 1, max: 200_000 }),
});
const waits = fc.option(fc.integer({ min: -10, max: 100_000 }), { nil: undefined });
const randoms = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true });
const histories = fc.record({
  failureCount: fc.nat(19),
  inDoubt: fc.boolean(),
  ageMs: fc.nat(100_000_000),
});
const outcomes = fc.constantFrom<AttemptOutcome>(
  'ACCEPTED',
  'NOT_SENT',
  'THROTTLED',
  'REFUSED',
  'UNKNOWN',
);

/** The sends of one notification, up to the first after which none is due. */
const lives = fc
  .record({
    verdicts: fc.array(fc.record({ outcome: outcomes, waitSeconds: waits }), { minLength: 1 }),
    dropsDuplicates: fc.boolean(),
    policy: policies,
  })
  .map(({ verdicts, dropsDuplicates, policy }) => {
    const sends: (Step & { outcome: AttemptOutcome })[] = [];
    let history = FRESH;
    for (const verdict of verdicts) {
      const step = stepAfter(verdict, history, dropsDuplicates, policy, 0);
      sends.push({ ...step, outcome: verdict.outcome });
      if (step.delayMs === null) break;
      history = { ...step, ageMs: history.ageMs + step.delayMs };
    }
    return { sends, last: sends.at(-1)!, dropsDuplicates, policy };
  });

describe('stepAfter', () => {
  it('sends again only what did not arrive, unless the receiver drops duplicates', async () => {
    const property = fc.property(lives, ({ sends, dropsDuplicates }) => {
      const repeatable = ['NOT_SENT', 'THROTTLED', ...(dropsDuplicates ? ['UNKNOWN'] : [])];
      for (const { state, outcome, delayMs } of sends) {
        expect(delayMs !== null).toBe(state === 'RETRY_WAIT');
        expect(delayMs === null || repeatable.includes(outcome)).toBe(true);
        expect(state === 'ACCEPTED').toBe(outcome === 'ACCEPTED');
      }
    });
    await fc.assert(property, RUNS);
  });

  it('gives up as UNKNOWN exactly what may have arrived, and as restorable the rest', async () => {
    const givenUp = lives.filter(({ last }) => last.delayMs === null && last.state !== 'ACCEPTED');
    const property = fc.property(givenUp, ({ sends, last }) => {
      const mayHaveArrived = sends.some(({ outcome }) => outcome === 'UNKNOWN');
      expect(mayHaveArrived ? ['UNKNOWN'] : RESTORABLE).toContain(last.state);
    });
    await fc.assert(property, RUNS);
  });

  it('never fails more often than the allowance', async () => {
    const property = fc.property(lives, ({ sends, policy }) => {
      const failures = sends.filter(({ outcome }) => ['NOT_SENT', 'UNKNOWN'].includes(outcome));
      expect(failures.length).toBeLessThanOrEqual(policy.maxAttempts);
    });
    await fc.assert(property, RUNS);
  });

  it('doubles the wait, adds up to a fifth, and gives up at the last attempt', async () => {
    const property = fc.property(policies, randoms, (policy, random) => {
      const after = (failureCount: number) =>
        stepAfter({ outcome: 'NOT_SENT' }, { ...FRESH, failureCount }, false, policy, random);
      let plainMs = policy.retryBaseSeconds * 1000;
      for (let failures = 0; failures < policy.maxAttempts - 1; failures++, plainMs *= 2) {
        expect(after(failures).failureCount).toBe(failures + 1);
        expect(after(failures).delayMs! / plainMs).toBeCloseTo(1 + random / 5);
      }
      expect(after(policy.maxAttempts - 1).state).toBe('FAILED_RETRYABLE');
    });
    await fc.assert(property, RUNS);
  });

  it('does not repeat what was refused for its content', async () => {
    const refused = { outcome: 'NOT_SENT', isContentRefused: true } as const;
    const property = fc.property(histories, policies, (history, policy) => {
      expect(stepAfter(refused, history, true, policy)).toMatchObject({
        state: history.inDoubt ? 'UNKNOWN' : 'FAILED_RETRYABLE',
        delayMs: null,
      });
    });
    await fc.assert(property, RUNS);
  });

  it('repeats what is in doubt no sooner than the receiver asks, nor past the maximum age', async () => {
    const property = fc.property(histories, fc.nat(100_000), policies, (history, wait, policy) => {
      const unavailable = { outcome: 'UNKNOWN', waitSeconds: wait } as const;
      expect(stepAfter(unavailable, history, false, policy).state).toBe('UNKNOWN');
      const { state, delayMs } = stepAfter(unavailable, history, true, policy);
      const mayRepeat =
        history.failureCount + 1 < policy.maxAttempts &&
        history.ageMs + Math.max(wait, 1) * 1000 <= policy.maxThrottledAgeSeconds * 1000;
      expect(state).toBe(mayRepeat ? 'RETRY_WAIT' : 'UNKNOWN');
      if (mayRepeat) expect(delayMs).toBeGreaterThanOrEqual(wait * 1000);
    });
    await fc.assert(property, RUNS);
  });

  it('waits out a throttle at no cost to the allowance, but not past the maximum age', async () => {
    const property = fc.property(histories, waits, policies, (history, waitSeconds, policy) => {
      const step = stepAfter({ outcome: 'THROTTLED', waitSeconds }, history, true, policy);
      const askedMs = Math.max(waitSeconds ?? policy.retryBaseSeconds, 1) * 1000;
      const isInTime = history.ageMs + askedMs <= policy.maxThrottledAgeSeconds * 1000;
      expect(step).toMatchObject({
        failureCount: history.failureCount,
        inDoubt: history.inDoubt,
        delayMs: isInTime ? askedMs : null,
      });
    });
    await fc.assert(property, RUNS);
  });
});
