import { expect, it } from 'vitest';
import { BatchSize } from './batch-size.ts';

/** The sizes of 2,000 requests, with a new turn after each failure. */
function sizesFor(limit: number, batchCeiling: number | null = null): number[] {
  let batch = new BatchSize({ batchCeiling, failureCount: 0 });
  return Array.from({ length: 2000 }, () => {
    const size = batch.upTo(1000);
    if (size <= limit) batch.taken(size);
    else {
      batch.failed(size);
      batch = new BatchSize({ batchCeiling: batch.ceiling, failureCount: 1 });
    }
    return size;
  });
}

it('seldom exceeds what a receiver takes, and stays near it', () => {
  const sizes = sizesFor(20);
  expect(sizes.filter((size) => size > 20).length).toBeLessThan(40);
  expect(sizes.filter((size) => size >= 10 && size <= 20).length).toBeGreaterThan(1800);
});

it('returns to full batches, and at once if a single event has failed too', () => {
  expect(sizesFor(1000, 1).at(-1)).toBe(1000);
  const batch = new BatchSize({ batchCeiling: 4, failureCount: 0 });
  batch.failed(1);
  expect(batch.upTo(1000)).toBe(1000);
});
