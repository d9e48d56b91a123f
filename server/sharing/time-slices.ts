const SLICE_MS = 3;
const LONGEST_SLICE_MS = 50;
/** A caller that overruns its slice by more rests afterwards, if others are there. */
const TOLERATED_MS = 10;
const LONGEST_REST_MS = 250;
/** How long a caller counts as present after it began a request. */
const PRESENCE_MS = 10_000;

interface Lane {
  sliceEndsAt: number;
  /** In order of arrival. Admission and the limits on a request bound them. */
  waiting: (() => void)[];
}

/** Calls back once all promise callbacks that are due have run, and those that they make due. */
export function afterMicrotasks(callback: () => void): void {
  queueMicrotask(() => process.nextTick(callback));
}

/** Not the clock's time, which also passes while the system runs other processes. */
function processorMs(): number {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

/**
 * Divides the event loop among callers. In each turn of the loop a caller's work runs for one slice,
 * and the rest waits in its own lane. A lone caller's lane is served in every turn, so it loses nothing.
 */
export class TimeSlices {
  readonly #lanes = new Map<string, Lane>();
  #latest = { callerId: '', at: -Infinity };
  /** When a caller other than the latest was last seen. */
  #otherAt = -Infinity;

  noteRequestOf(callerId: string): void {
    if (callerId !== this.#latest.callerId) this.#otherAt = this.#latest.at;
    this.#latest = { callerId, at: performance.now() };
  }

  /** Whether another caller has lately begun a request. */
  hasCompany(callerId: string): boolean {
    const seenAt = callerId === this.#latest.callerId ? this.#otherAt : this.#latest.at;
    return performance.now() - seenAt < PRESENCE_MS;
  }

  isSpent(callerId: string): boolean {
    return performance.now() > this.#laneOf(callerId).sliceEndsAt;
  }

  /** Shortens the slice, for work that has been started but will run later in this turn. */
  charge(callerId: string, ms: number): void {
    this.#laneOf(callerId).sliceEndsAt -= ms;
  }

  /** Resolves after the caller's earlier steps, within one of its slices. */
  next(callerId: string): Promise<void> {
    return new Promise((resume) => this.#laneOf(callerId).waiting.push(resume));
  }

  #laneOf(callerId: string): Lane {
    const known = this.#lanes.get(callerId);
    if (known) return known;
    const lane: Lane = { sliceEndsAt: performance.now() + SLICE_MS, waiting: [] };
    this.#lanes.set(callerId, lane);
    this.#serveInNextTurn(callerId, lane);
    return lane;
  }

  /** Writes and background work take no slices. Where they make a turn long, reads keep a part of it. */
  #serveInNextTurn(callerId: string, lane: Lane): void {
    const since = performance.now();
    setImmediate(() => {
      const partMs = (performance.now() - since) / (this.#lanes.size + 1);
      this.#serve(callerId, lane, Math.min(Math.max(partMs, SLICE_MS), LONGEST_SLICE_MS));
    });
  }

  #serve(callerId: string, lane: Lane, sliceMs: number): void {
    lane.sliceEndsAt = performance.now() + sliceMs;
    const usedBefore = processorMs();
    const step = (): void => {
      if (performance.now() > lane.sliceEndsAt) {
        this.#serveLater(callerId, lane, processorMs() - usedBefore - sliceMs);
      } else if (lane.waiting.length > 0) {
        lane.waiting.shift()?.();
        afterMicrotasks(step);
      } else {
        this.#lanes.delete(callerId);
      }
    };
    step();
  }

  /** Another's request takes several turns of the loop, and must not meet a long step in each. */
  #serveLater(callerId: string, lane: Lane, overrunMs: number): void {
    if (overrunMs > TOLERATED_MS && this.hasCompany(callerId)) {
      setTimeout(() => this.#serve(callerId, lane, SLICE_MS), Math.min(overrunMs, LONGEST_REST_MS));
    } else {
      this.#serveInNextTurn(callerId, lane);
    }
  }
}
