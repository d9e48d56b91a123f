import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Circuit } from './entity.ts';
import { confirmsRefusal, countsAtOpening, pauseSeconds, Streak } from './rules.ts';

const DEFAULTS = { faultPauseSeconds: 20, accountPauseSeconds: 900 };

it('probes at growing pauses, up to 20 s for faults and 15 minutes for an account', () => {
  const pauses = (cause: 'FAULTS' | 'ACCOUNT', isUnexplained = false) =>
    [0, 1, 2, 3, 4, 7, 5000].map((probeCount) =>
      pauseSeconds({ cause, isUnexplained, probeCount }, DEFAULTS),
    );
  expect(pauses('FAULTS')).toEqual([2, 4, 8, 16, 20, 20, 20]);
  expect(pauses('ACCOUNT')).toEqual([10, 20, 40, 80, 160, 900, 900]);
  expect(pauses('ACCOUNT', true)).toEqual(pauses('FAULTS'));
});

it("takes a refusal for the account's on a second card, a probe or a later try", () => {
  const circuit = { refusedAt: new Date(0), refusedCard: 'a' };
  const again = { card: 'a', isProbe: false, beganAt: new Date(100) };
  const witnesses = [
    {},
    { card: 'b' },
    { card: undefined },
    { isProbe: true },
    { beganAt: new Date(6000) },
  ];
  expect(witnesses.map((one) => confirmsRefusal(circuit, { ...again, ...one }))).toEqual([
    false,
    true,
    true,
    true,
    true,
  ]);
  expect(confirmsRefusal({ refusedAt: null }, { ...again, isProbe: true })).toBe(false);
});

it('opens at five faults on three cards, and never for fewer cards', async () => {
  const cards = fc.array(fc.constantFrom('a', 'a', 'a', 'b', 'c', undefined), { maxLength: 30 });
  const property = fc.property(cards, (faults) => {
    const streak = new Streak<null>();
    for (const [index, card] of faults.entries()) {
      const seen = new Set(faults.slice(0, index + 1).map((one, at) => one ?? at));
      expect(streak.add(card, null, index, 5)).toBe(index >= 4 && seen.size >= 3);
    }
  });
  await fc.assert(property, { seed: 1 });
});

it('forgets faults that are long past', () => {
  const streak = new Streak<null>();
  for (const card of 'abcd') streak.add(card, null, 0, 5);
  expect(streak.add('e', null, 3_600_000, 5)).toBe(false);
});

it('keeps its pauses only when it flaps', () => {
  const closed = {
    closedAt: new Date(0),
    openingNumber: 2,
    relapseCount: 1,
    probeCount: 4,
  } as Circuit;
  expect([1000, 600_000, 90_000_000].map((ms) => countsAtOpening(closed, new Date(ms)))).toEqual([
    { openingNumber: 3, relapseCount: 2, probeCount: 4 },
    { openingNumber: 3, relapseCount: 0, probeCount: 0 },
    { openingNumber: 1, relapseCount: 0, probeCount: 0 },
  ]);
});
