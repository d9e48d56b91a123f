import type { Parameters } from './cards.ts';
import type { FaultKind } from './config.ts';

const MOST_LOGGED_CALLS = 10_000;
const MOST_OPERATIONS = 1000;

export interface SandboxCall {
  operation: string;
  /** Null if they did not arrive, were no JSON object, or are too large to keep. */
  parameters: Parameters | null;
  /** When its headers arrived, in milliseconds since 1970, on a clock that never jumps. */
  at: number;
  /** `refused` is the carrier's own refusal, and `incomplete` a call whose body has not arrived. */
  outcome: 'ok' | 'refused' | 'throttled' | 'over-quota' | 'incomplete' | FaultKind;
  /** Whether it has taken effect. For a switch that lands late, this changes then. */
  applied: boolean;
}

export interface SandboxStats {
  /** Throttled ones included, here and in `maxPerSecond`. */
  calls: number;
  byOperation: Record<string, number>;
  throttled: number;
  /** The most calls that arrived in any sliding second. */
  maxPerSecond: number;
}

/** The times of the last second, in order. */
class SlidingSecond {
  readonly #times: number[] = [];
  #first = 0;

  countAt(now: number): number {
    while (now - (this.#times[this.#first] ?? now) >= 1000) this.#first += 1;
    if (this.#first > this.#times.length / 2) {
      this.#times.splice(0, this.#first);
      this.#first = 0;
    }
    return this.#times.length - this.#first;
  }

  add(now: number): void {
    this.#times.push(now);
  }
}

/** Counts and logs the calls that arrive, and judges them against the limit. */
export class Traffic {
  readonly #arrived = new SlidingSecond();
  readonly #served = new SlidingSecond();
  readonly #byOperation = new Map<string, number>();
  readonly #log: SandboxCall[] = [];
  #calls = 0;
  #throttled = 0;
  #maxPerSecond = 0;

  /** Throttled calls do not use up the limit. */
  arrive(operation: string, at: number, limit: number | null): SandboxCall {
    this.#maxPerSecond = Math.max(this.#maxPerSecond, this.#arrived.countAt(at) + 1);
    this.#arrived.add(at);
    const isThrottled = this.#served.countAt(at) >= (limit ?? Number.POSITIVE_INFINITY);
    if (isThrottled) this.#throttled += 1;
    else this.#served.add(at);

    const hasRoom = this.#byOperation.has(operation) || this.#byOperation.size < MOST_OPERATIONS;
    const name = hasRoom ? operation : '(other)';
    this.#byOperation.set(name, (this.#byOperation.get(name) ?? 0) + 1);
    const outcome = isThrottled ? 'throttled' : 'incomplete';
    const call: SandboxCall = { operation, parameters: null, at, outcome, applied: false };
    this.#log[this.#calls % MOST_LOGGED_CALLS] = call;
    this.#calls += 1;
    return call;
  }

  /** The latest calls, oldest first. */
  calls(): SandboxCall[] {
    const oldest = this.#calls % MOST_LOGGED_CALLS;
    return [...this.#log.slice(oldest), ...this.#log.slice(0, oldest)];
  }

  stats(): SandboxStats {
    return {
      calls: this.#calls,
      byOperation: Object.fromEntries(this.#byOperation),
      throttled: this.#throttled,
      maxPerSecond: this.#maxPerSecond,
    };
  }
}
