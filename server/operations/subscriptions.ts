import { type Authenticator, invalidToken } from '../access/authenticator.ts';
import type { Caller } from '../access/caller.ts';
import { Fault } from '../errors/fault.ts';
import type { Logger } from '../host/logger.ts';
import { type Loop, startLoop } from '../host/loop.ts';
import { stoppingFault } from './admission.ts';
import type { LimitSettings } from './limit-settings.ts';

const WATCH_PAUSE_MS = 500;

/** Aborting it with a `Fault` tells its client why. */
export class Subscription extends AbortController {
  /** Since when the transport has been unable to take the next result. */
  stalledSince: number | undefined;
  readonly disconnect: () => void;

  constructor(disconnect: () => void) {
    super();
    this.disconnect = disconnect;
  }
}

/** The open subscriptions of one instance. */
export class Subscriptions {
  readonly #limits: LimitSettings;
  readonly #byCaller = new Map<string, Set<Subscription>>();
  #count = 0;
  #stopped = false;

  constructor(limits: LimitSettings) {
    this.#limits = limits;
  }

  get count(): number {
    return this.#count;
  }

  /** Takes a place, which is given back when the subscription aborts. */
  open(caller: Caller, disconnect: () => void): Subscription {
    if (this.#stopped) throw stoppingFault();
    const { maxSubscriptions, maxSubscriptionsPerKey } = this.#limits;
    const own = this.#byCaller.get(caller.id) ?? new Set();
    if (own.size >= maxSubscriptionsPerKey) {
      throw new Fault(
        'LIMIT_EXCEEDED',
        `A key may have ${maxSubscriptionsPerKey} subscriptions open: close one first.`,
      );
    }
    if (this.#count >= maxSubscriptions) {
      throw new Fault(
        'OVERLOADED',
        `This instance has its limit of ${maxSubscriptions} subscriptions open.`,
      );
    }
    const subscription = new Subscription(disconnect);
    this.#byCaller.set(caller.id, own.add(subscription));
    this.#count++;
    subscription.signal.addEventListener('abort', () => {
      this.#count--;
      own.delete(subscription);
      if (own.size === 0) this.#byCaller.delete(caller.id);
    });
    return subscription;
  }

  /** Ends those that have stopped reading, and those whose key was revoked. */
  watch(authenticator: Authenticator, log: Logger): Loop {
    return startLoop('watching subscriptions', WATCH_PAUSE_MS, log, async () => {
      this.#dropStalled();
      for (const id of await authenticator.revokedAmong([...this.#byCaller.keys()])) {
        this.#end(id, invalidToken());
      }
    });
  }

  stop(): void {
    this.#stopped = true;
    for (const id of this.#byCaller.keys()) this.#end(id, stoppingFault());
  }

  #dropStalled(): void {
    const cutoff = performance.now() - this.#limits.stalledSeconds * 1000;
    for (const subscription of this.#byCaller.values().flatMap((own) => own)) {
      if (subscription.stalledSince === undefined || subscription.stalledSince > cutoff) continue;
      subscription.abort();
      subscription.disconnect();
    }
  }

  #end(callerId: string, reason: Fault): void {
    for (const subscription of this.#byCaller.get(callerId) ?? []) subscription.abort(reason);
  }
}
