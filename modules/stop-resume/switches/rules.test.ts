import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { ERROR_CATEGORIES } from '../../error-classification/index.ts';
import { SWITCH_SOURCES } from '../states.ts';
import { endingOf, settlementOf, waitSeconds } from './rules.ts';

const SEED = { seed: 20311 };
const seconds = fc.integer({ min: 1, max: 2000 });
const now = new Date('2031-05-01T00:00:00Z');
const ago = (count: number) => new Date(now.getTime() - count * 1000);

it('sends again only what certainly did nothing', () => {
  const failures = ERROR_CATEGORIES.flatMap((category) =>
    [true, false].map((mayHaveArrived) => ({
      category,
      mayHaveArrived,
      message: '',
      carrierCode: null,
      durationMs: 1,
    })),
  );
  const arrived = (state: string) =>
    failures
      .filter((one) => one.mayHaveArrived && endingOf(one).state === state)
      .map(({ category }) => category);
  expect(new Set(arrived('QUEUED'))).toEqual(
    new Set(['RATE_LIMITED', 'UPSTREAM_THROTTLED', 'QUOTA_EXHAUSTED', 'ACCOUNT_CONFIGURATION']),
  );
  expect(arrived('UNCONFIRMED')).toEqual(['UPSTREAM_FAULT', 'TIMEOUT', 'NETWORK']);
  expect(arrived('SUCCEEDED')).toEqual(['ALREADY_IN_TARGET_STATE']);
  expect(
    failures.filter((one) => !one.mayHaveArrived && endingOf(one).state === 'UNCONFIRMED'),
  ).toEqual([]);
});

it('lets nothing pass a running switch, and only a MANUAL one pass a doubt or an interval', async () => {
  const source = fc.constantFrom(...SWITCH_SOURCES);
  await fc.assert(
    fc.property(
      source,
      seconds,
      seconds,
      seconds,
      (source, age, settleSeconds, leastIntervalSeconds) => {
        const waitBehind = (state: 'RUNNING' | 'UNCONFIRMED') =>
          waitSeconds(
            source,
            { others: [{ state, doubtSince: ago(age) }], lastSwitchAt: ago(age) },
            { settleSeconds, leastIntervalSeconds },
            now,
          );
        expect(waitBehind('RUNNING')).toBe(Infinity);
        const remaining = Math.max(settleSeconds, leastIntervalSeconds, age) - age;
        expect(waitBehind('UNCONFIRMED')).toBe(source === 'MANUAL' ? 0 : remaining);
      },
    ),
    SEED,
  );
});

it('fails a doubtful switch just when it can no longer land, and always comes to an end', async () => {
  const found = fc.constantFrom('ACTIVE' as const, 'UNKNOWN' as const, undefined);
  await fc.assert(
    fc.property(
      found,
      seconds,
      seconds,
      seconds,
      (found, confirmDelaySeconds, settleSeconds, giveUpSeconds) => {
        const policy = { confirmDelaySeconds, settleSeconds, giveUpSeconds };
        let age = confirmDelaySeconds;
        for (let asked = 0; ; asked++) {
          expect(asked).toBeLessThan(30);
          expect(settlementOf('STOPPED', 'STOPPED', age, policy).state).toBe('SUCCEEDED');
          const settlement = settlementOf('STOPPED', found, age, policy);
          expect(settlement.isOverdue).toBe(!found && age >= settleSeconds);
          if (settlement.state !== 'UNCONFIRMED') break;
          age += settlement.askAgainSeconds;
        }
        if (found) expect(age).toBe(Math.max(settleSeconds, confirmDelaySeconds));
        else expect(age).toBeGreaterThanOrEqual(settleSeconds + giveUpSeconds);
      },
    ),
    SEED,
  );
});
