import { setTimeout as sleep } from 'node:timers/promises';
import { sharedLoad } from '../../../server/index.ts';
import { SoldOutError } from '../errors.ts';
import { type Occupancies, occupanciesByRun } from '../seats/classes.ts';
import type { Journey } from '../seats/occupancy.ts';
import type { Context } from '../settings.ts';
import { MemoryBuckets } from './memory-store.ts';
import { RedisBuckets } from './redis-store.ts';
import type { BucketStore, Counts, Draw } from './store.ts';

const PAUSE_MS = 10;
// Past this, a buyer is let through: the seats have the last word anyway.
const MAX_TRIES = 40;

/** Spends a purchase's tokens or, if it failed, gives them back. It never rejects. */
export type Settle = (isSold: boolean) => Promise<void>;

const NOTHING_TAKEN: Settle = async () => {};

/** Turns buyers away before they reach the seats. It is a filter: it may admit too many. */
export class Buckets {
  readonly #memory = new MemoryBuckets();
  readonly #shared: BucketStore | undefined;
  readonly #occupancies: (runId: string) => Promise<Occupancies | undefined>;

  constructor({ redis, database }: Context) {
    this.#shared = redis && new RedisBuckets(redis);
    this.#occupancies = sharedLoad(database, occupanciesByRun);
  }

  /** Throws `SoldOutError`. */
  async take(runId: string, journey: Journey, holder: string, needs: Counts): Promise<Settle> {
    const draw = { runId, journey: `${journey.from}-${journey.to}`, holder, needs };
    try {
      return await this.#take(this.#shared ?? this.#memory, draw, journey);
    } catch (error) {
      // A store that is away, full or read-only must not stop the sale.
      if (error instanceof SoldOutError || !this.#shared) throw error;
      return this.#take(this.#memory, draw, journey);
    }
  }

  /**
   * After seats were freed. Loading afresh returns their tokens to every journey that they serve, and
   * cannot do so twice. If it fails, the buckets run out by themselves.
   */
  async refill(runId: string): Promise<void> {
    await this.#memory.drop(runId);
    await this.#shared?.drop(runId).catch(() => {});
  }

  async #take(store: BucketStore, draw: Draw, journey: Journey): Promise<Settle> {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const result = await store.take(draw);
      if (result === 'taken') return (isSold) => store.settle(draw, isSold).catch(() => {});
      if (result === 'held') break;
      if (result === 'wait') await sleep(PAUSE_MS);
      else if (result === 'load') await store.fill(draw, await this.#count(draw.runId, journey));
      else throw new SoldOutError(result);
    }
    return NOTHING_TAKEN;
  }

  async #count(runId: string, journey: Journey): Promise<Counts> {
    const classes = Object.entries((await this.#occupancies(runId)) ?? {});
    return Object.fromEntries(
      classes.map(([name, occupancy]) => [name, occupancy.countFree(journey)]),
    );
  }
}
