import { LRUCache } from 'lru-cache';
import type { SeatClass } from '../seats/layout.ts';
import {
  BUCKET_LIFE_MS,
  type BucketStore,
  type Counts,
  type Draw,
  type DrawResult,
} from './store.ts';

const MAX_RUNS = 10_000;

interface Buckets {
  loader: string;
  counts?: Counts;
  holders: Set<string>;
}

function add(counts: Counts, needs: Counts, sign: number): void {
  for (const [name, count] of Object.entries(needs) as [SeatClass, number][]) {
    counts[name] = (counts[name] ?? 0) + sign * count;
  }
}

/** One instance's own buckets. */
export class MemoryBuckets implements BucketStore {
  readonly #runs = new LRUCache<string, Map<string, Buckets>>({
    max: MAX_RUNS,
    ttl: BUCKET_LIFE_MS,
  });

  async take({ runId, journey, holder, needs }: Draw): Promise<DrawResult> {
    let journeys = this.#runs.get(runId);
    if (!journeys) {
      journeys = new Map();
      this.#runs.set(runId, journeys);
    }
    const buckets = journeys.get(journey);
    if (!buckets) {
      journeys.set(journey, { loader: holder, holders: new Set() });
      return 'load';
    }
    const { counts, holders } = buckets;
    if (!counts) return 'loading';
    if (holders.has(holder)) return 'held';
    const short = (Object.keys(needs) as SeatClass[]).find(
      (name) => (counts[name] ?? 0) < (needs[name] ?? 0),
    );
    if (short) return short;
    add(counts, needs, -1);
    holders.add(holder);
    return 'taken';
  }

  async fill({ runId, journey, holder }: Draw, counts: Counts): Promise<void> {
    const buckets = this.#runs.get(runId)?.get(journey);
    if (buckets?.loader === holder) buckets.counts ??= counts;
  }

  async giveBack({ runId, journey, holder, needs }: Draw): Promise<void> {
    const buckets = this.#runs.get(runId)?.get(journey);
    if (buckets?.counts && buckets.holders.delete(holder)) add(buckets.counts, needs, 1);
  }

  async drop(runId: string): Promise<void> {
    this.#runs.delete(runId);
  }
}
