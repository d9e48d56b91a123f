import { sumOf } from './results.ts';

// Stored rows name their bucket by its bound, so these may change between releases.
const BOUNDS_MS = [
  1, 2, 5, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300, 400, 500, 750, 1000, 1500, 2000, 3000, 5000,
  7500, 10_000, 11_000, 15_000, 30_000, 60_000, 300_000,
];
const LONGEST_MS = 3_600_000;

export function bucketOf(durationMs: number): number {
  return BOUNDS_MS.find((bound) => durationMs <= bound) ?? LONGEST_MS;
}

/** Takes the calls of a bucket as spread evenly over it. Null without calls. */
export function percentileMs(
  rows: { upToMs: number; count: number }[],
  share: number,
): number | null {
  let rank = sumOf(rows) * share;
  for (const [bound, own] of [...Map.groupBy(rows, ({ upToMs }) => upToMs)].sort(
    ([a], [b]) => a - b,
  )) {
    const count = sumOf(own);
    const lower = BOUNDS_MS.findLast((other) => other < bound) ?? 0;
    if (rank <= count) return lower + ((bound - lower) * rank) / count;
    rank -= count;
  }
  return null;
}
