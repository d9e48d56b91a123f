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
  /** Tokens that no purchase has spent, and how many of them are out with one. */
  counts?: Counts;
  out: Counts;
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
      journeys.set(journey, { loader: holder, out: {}, holders: new Set() });
      return 'load';
    }
    const { counts, out, holders } = buckets;
    if (!counts) return 'wait';
    if (holders.has(holder)) return 'held';
    const names = Object.keys(needs) as SeatClass[];
    const spare = (name: SeatClass): number => (counts[name] ?? 0) - (needs[name] ?? 0);
    const short = names.find((name) => spare(name) < 0);
    if (short) return short;
    if (names.some((name) => spare(name) < (out[name] ?? 0))) return 'wait';
    add(out, needs, 1);
    holders.add(holder);
    return 'taken';
  }

  async fill({ runId, journey, holder }: Draw, counts: Counts): Promise<void> {
    const buckets = this.#runs.get(runId)?.get(journey);
    if (buckets?.loader === holder) buckets.counts ??= counts;
  }

  async settle({ runId, journey, holder, needs }: Draw, isSold: boolean): Promise<void> {
    const buckets = this.#runs.get(runId)?.get(journey);
    if (!buckets?.counts || !buckets.holders.delete(holder)) return;
    add(buckets.out, needs, -1);
    if (isSold) add(buckets.counts, needs, -1);
  }

  async drop(runId: string): Promise<void> {
    this.#runs.delete(runId);
  }
}
