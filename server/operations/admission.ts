import { Fault, REPEAT_ADVICE } from '../errors/fault.ts';
import type { LimitSettings } from './limit-settings.ts';

export function stoppingFault(): Fault {
  return new Fault('UNAVAILABLE', `This instance is stopping. ${REPEAT_ADVICE}`);
}

/** Bounds the requests under way, and knows when the last has finished. */
export class Admission {
  readonly #limits: LimitSettings;
  #running = 0;
  #idle: PromiseWithResolvers<void> | undefined;

  constructor(limits: LimitSettings) {
    this.#limits = limits;
  }

  get running(): number {
    return this.#running;
  }

  async run<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#running >= this.#limits.maxRunning) {
      throw new Fault('OVERLOADED', `Too many requests are under way. ${REPEAT_ADVICE}`);
    }
    this.#running++;
    try {
      return await work();
    } finally {
      if (--this.#running === 0) this.#idle?.resolve();
    }
  }

  async idle(): Promise<void> {
    while (this.#running > 0) {
      this.#idle = Promise.withResolvers();
      await this.#idle.promise;
    }
  }
}
