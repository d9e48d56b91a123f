import { type Authenticator, invalidToken } from '../access/authenticator.ts';
import type { Caller } from '../access/caller.ts';
import { Fault } from '../errors/fault.ts';
import type { Logger } from '../host/logger.ts';
import { type Loop, startLoop } from '../host/loop.ts';
import { stoppingFault } from './admission.ts';
import type { LimitSettings } from './limit-settings.ts';

const REVOCATION_PAUSE_MS = 500;

/** The open subscriptions of one instance. Aborting one with a `Fault` tells its client why. */
export class Subscriptions {
  readonly #limits: LimitSettings;
  readonly #byCaller = new Map<string, Set<AbortController>>();
  #count = 0;
  #stopped = false;

  constructor(limits: LimitSettings) {
    this.#limits = limits;
  }

  get count(): number {
    return this.#count;
  }

  /** Takes a place, which is given back when the returned controller aborts. */
  open(caller: Caller): AbortController {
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
    const subscription = new AbortController();
    this.#byCaller.set(caller.id, own.add(subscription));
    this.#count++;
    subscription.signal.addEventListener('abort', () => {
      this.#count--;
      own.delete(subscription);
      if (own.size === 0) this.#byCaller.delete(caller.id);
    });
    return subscription;
  }

  watchRevocations(authenticator: Authenticator, log: Logger): Loop {
    return startLoop('checking for revoked keys', REVOCATION_PAUSE_MS, log, async () => {
      for (const id of await authenticator.revokedAmong([...this.#byCaller.keys()])) {
        this.#end(id, invalidToken());
      }
    });
  }

  stop(): void {
    this.#stopped = true;
    for (const id of this.#byCaller.keys()) this.#end(id, stoppingFault());
  }

  #end(callerId: string, reason: Fault): void {
    for (const subscription of this.#byCaller.get(callerId) ?? []) subscription.abort(reason);
  }
}
