import type { SeatClass } from '../seats/layout.ts';

/** All of a run's buckets are forgotten this long after the first of them began to load. */
export const BUCKET_LIFE_MS = 1000;

export type Counts = Partial<Record<SeatClass, number>>;

export interface Draw {
  runId: string;
  /** Names the journey within its run. */
  journey: string;
  /** The same for every repeat of one request. */
  holder: string;
  needs: Counts;
}

/**
 * - `taken`: the tokens of all its classes are the holder's;
 * - `held`: they were already, so nothing more was taken;
 * - `load`: the buckets are missing, and this caller has the lock to `fill` them;
 * - `wait`: another has that lock, or has the tokens for a purchase that may still fail;
 * - a class: too many of its tokens became seats, and nothing was taken.
 */
export type DrawResult = 'taken' | 'held' | 'load' | 'wait' | SeatClass;

/** A bucket of tokens for each run, class and journey. Each step is atomic. */
export interface BucketStore {
  take(draw: Draw): Promise<DrawResult>;
  /** Does nothing unless the holder still has the lock: the counts might be older than a `drop`. */
  fill(draw: Draw, counts: Counts): Promise<void>;
  /** Spends the holder's tokens or returns them: once, and not to buckets that were loaded since. */
  settle(draw: Draw, isSold: boolean): Promise<void>;
  drop(runId: string): Promise<void>;
}
