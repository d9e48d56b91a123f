import { RateLimited } from '../errors/fault.ts';

// A few more than there are connections, so that a lone caller still keeps them all busy.
const SHARE = 16;
const PATIENCE_MS = 10_000;

interface Lane {
  running: number;
  /** In order of arrival. Admission bounds them. */
  waiting: Set<() => void>;
}

/**
 * Database connections go to whoever asked first, so one caller's backlog would stand before
 * everybody else's requests. While they are scarce, a backlog waits here, in its caller's own lane.
 */
export class Turns {
  readonly #areScarce: () => boolean;
  readonly #lanes = new Map<string, Lane>();

  constructor(areScarce: () => boolean) {
    this.#areScarce = areScarce;
  }

  async run<Result>(callerId: string, work: () => Promise<Result>): Promise<Result> {
    const lane = this.#lanes.get(callerId) ?? { running: 0, waiting: new Set() };
    this.#lanes.set(callerId, lane);
    if (lane.running >= SHARE && this.#areScarce()) await this.#wait(lane);
    else lane.running++;
    try {
      return await work();
    } finally {
      lane.running--;
      this.#advance(lane);
      if (lane.running === 0) this.#lanes.delete(callerId);
    }
  }

  #wait({ waiting }: Lane): Promise<void> {
    return new Promise((resolve, reject) => {
      const impatience = setTimeout(() => {
        waiting.delete(start);
        reject(new RateLimited('This caller has too many requests waiting for the database.', 0));
      }, PATIENCE_MS);
      const start = (): void => {
        clearTimeout(impatience);
        resolve();
      };
      waiting.add(start);
    });
  }

  /** With connections to spare, two start for each that ends: all at once would be a backlog again. */
  #advance(lane: Lane): void {
    if (lane.waiting.size === 0) return;
    const most = this.#areScarce() ? SHARE : Math.max(SHARE, lane.running + 2);
    for (const start of lane.waiting) {
      if (lane.running >= most) return;
      lane.waiting.delete(start);
      lane.running++;
      start();
    }
  }
}
