import { randomUUID } from 'node:crypto';
import { type Loop, startLoop, stopAll } from '../../../server/public/work.ts';
import type { Context } from '../settings.ts';
import { type CarrierCheck, keyOf } from './checks.ts';
import type { Intervals } from './intervals.ts';
import { Poller } from './poller.ts';
import { QuotaSharing } from './quota-sharing.ts';
import type { Outlets } from './results.ts';
import { holdLeases, releaseLeases } from './sql.ts';

const RENEW_MS = 1000;
const LEASE_SECONDS = 15;
// The rest of the lease is for the answers to calls that have left.
const SENDING_MS = 5000;

/** Runs a poller for each check whose lease this instance holds, so that no two instances do. */
export class Pollers {
  readonly #context: Context;
  readonly #outlets: Outlets;
  readonly #intervals: Intervals;
  readonly #sharing: QuotaSharing;
  readonly #holder = randomUUID();
  readonly #pollers = new Map<string, Poller>();
  readonly #sendsUntil = new Map<string, number>();
  readonly #loop: Loop;
  #hasLeased = false;

  constructor(context: Context, outlets: Outlets, intervals: Intervals) {
    this.#context = context;
    this.#outlets = outlets;
    this.#intervals = intervals;
    this.#sharing = new QuotaSharing(context, intervals);
    this.#loop = startLoop('leasing polls', RENEW_MS, context.log, () => this.#renew());
    this.wake();
  }

  wake(): void {
    this.#loop.wake();
  }

  async stop(): Promise<void> {
    await this.#loop.stop();
    await stopAll(this.#pollers.values());
    if (!this.#hasLeased) return;
    // Failing that, the leases run out by themselves.
    await releaseLeases(this.#context.database.upkeep(), this.#holder).catch(() => {});
  }

  #maySend(key: string): boolean {
    return performance.now() < (this.#sendsUntil.get(key) ?? 0);
  }

  async #renew(): Promise<void> {
    const { database, clock, outbound, stopping } = this.#context;
    if (stopping.aborted) return;
    const carrierChecks = outbound.isPaused ? [] : await this.#intervals.pollable();
    // After a step forward, another instance's lease only seems to have ended.
    if (carrierChecks.some((one) => !this.#pollers.has(keyOf(one)))) await clock.catchUp();
    const askedAt = performance.now();
    const held =
      carrierChecks.length > 0
        ? await holdLeases(database.upkeep(), this.#holder, carrierChecks, LEASE_SECONDS)
        : [];
    for (const carrierCheck of held) {
      const key = keyOf(carrierCheck);
      this.#hasLeased = true;
      this.#sendsUntil.set(key, askedAt + SENDING_MS);
      if (!this.#pollers.has(key)) this.#pollers.set(key, this.#startPoller(carrierCheck));
    }
    const wanted = new Set(carrierChecks.map(keyOf));
    const ended = [...this.#pollers].filter(([key]) => !wanted.has(key) || !this.#maySend(key));
    for (const [key] of ended) {
      this.#pollers.delete(key);
      this.#sendsUntil.delete(key);
    }
    await stopAll(ended.map(([, poller]) => poller));
  }

  #startPoller(carrierCheck: CarrierCheck): Poller {
    const { stopping } = this.#context;
    return new Poller(this.#context, this.#outlets, this.#sharing, carrierCheck, () =>
      this.#maySend(keyOf(carrierCheck)) && !stopping.aborted
        ? this.#intervals.of(carrierCheck)
        : undefined,
    );
  }
}
