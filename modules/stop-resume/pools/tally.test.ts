import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  cardCountOf,
  judge,
  type PoolShare,
  type PoolTotal,
  usedBytesOf,
  withShare,
} from './tally.ts';

const NOW = new Date('2027-02-20T00:00:00Z');
const span = (from: string, to: string) => ({
  startsAt: `2027-${from}T00:00:00.000Z`,
  endsAt: `2027-${to}T00:00:00.000Z`,
});
const [PAST, PRESENT, OTHER] = [
  span('01-01', '02-01'),
  span('02-01', '03-01'),
  span('02-15', '03-15'),
];

const shareOf = (bytes: number, cycle = PRESENT, isInService = true): PoolShare => ({
  poolId: 'pool',
  ...cycle,
  bytes,
  isInService,
});
const sumOf = (...shares: PoolShare[]) =>
  shares.reduce<PoolTotal[]>((totals, share) => withShare(totals, share, 1), []);

describe("a pool's tally", () => {
  it("is the sum of its cards' last shares, and a second judgement changes nothing", async () => {
    const share = fc
      .tuple(fc.nat(1000), fc.constantFrom(PAST, PRESENT, OTHER))
      .chain(([bytes, cycle]) =>
        fc.boolean().map((is) => shareOf(bytes, cycle, is || cycle === PAST)),
      );
    const step = fc.tuple(
      fc.nat(4),
      fc.option(share),
      fc.option(fc.integer({ min: 1, max: 3000 })),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(step, { maxLength: 40 }), async (steps) => {
        const cards = new Map<number, PoolShare | null>();
        let totals: PoolTotal[] = [];
        for (const [card, after, allowanceBytes] of steps) {
          const before = cards.get(card);
          if (before) totals = withShare(totals, before, -1);
          if (after) totals = withShare(totals, after, 1);
          cards.set(card, after);
          ({ totals } = judge({ totals, allowanceBytes }, 80, NOW));
          const shares = [...cards.values()].flatMap((one) => one ?? []);
          const current = shares.filter(({ endsAt }) => endsAt !== PAST.endsAt);
          expect(usedBytesOf(totals, NOW)).toBe(current.reduce((sum, one) => sum + one.bytes, 0));
          expect(cardCountOf(totals)).toBe(shares.filter((one) => one.isInService).length);
          const again = judge({ totals, allowanceBytes }, 80, NOW);
          expect(again).toEqual({ totals, needsReview: false, news: null });
        }
      }),
      { seed: 21 },
    );
  });

  it('warns once, and again only under a higher allowance', () => {
    let totals = sumOf(shareOf(90));
    const news = [200, 100, 95, 100, 110, 90, 80].map((allowanceBytes) => {
      const judgement = judge({ totals, allowanceBytes }, 80, NOW);
      ({ totals } = judgement);
      return judgement.news;
    });
    expect(news).toEqual([null, 'WARNING', null, null, 'WARNING', 'USED_UP', null]);
  });

  it('lifts nothing while its cards are in two cycles, and reviews them when all have moved', () => {
    const moving = judge(
      { totals: sumOf(shareOf(60), shareOf(10, OTHER)), allowanceBytes: 100 },
      80,
      NOW,
    );
    expect(moving).toMatchObject({
      needsReview: false,
      totals: [{ verdict: 'MOVING' }, { verdict: 'MOVING' }],
    });
    const totals = withShare(withShare(moving.totals, shareOf(60), -1), shareOf(20, OTHER), 1);
    const moved = judge({ totals, allowanceBytes: 100 }, 80, NOW);
    expect(moved.needsReview).toBe(true);
    expect(moved.totals.at(-1)).toMatchObject({ ...OTHER, bytes: 30, verdict: 'OPEN' });
  });
});
