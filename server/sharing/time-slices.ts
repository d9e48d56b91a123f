const SLICE_MS = 3;
/** A step that overruns its slice by less is not made up for: it may have been a pause of the process. */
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

/**
 * Divides the event loop among callers. In each turn of the loop a caller's work runs for one slice,
 * and the rest waits in its own lane. The loop never idles for that, so a lone caller loses nothing.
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
    setImmediate(() => this.#serve(callerId, lane));
    return lane;
  }

  #serve(callerId: string, lane: Lane): void {
    lane.sliceEndsAt = performance.now() + SLICE_MS;
    const serveAgain = (): void => this.#serve(callerId, lane);
    const step = (): void => {
      const overrunMs = performance.now() - lane.sliceEndsAt;
      if (overrunMs > TOLERATED_MS && this.#hasCompany(callerId)) {
        // Another's request takes several turns, and would meet a long step in each of them.
        setTimeout(serveAgain, Math.min(overrunMs, LONGEST_REST_MS));
      } else if (overrunMs > 0) {
        setImmediate(serveAgain);
      } else if (lane.waiting.length > 0) {
        lane.waiting.shift()?.();
        afterMicrotasks(step);
      } else {
        this.#lanes.delete(callerId);
      }
    };
    step();
  }

  #hasCompany(callerId: string): boolean {
    const seenAt = callerId === this.#latest.callerId ? this.#otherAt : this.#latest.at;
    return performance.now() - seenAt < PRESENCE_MS;
  }
}
