// About 70 full batches double the ceiling, so a receiver's limit is met only that seldom.
const CEILING_GROWTH = 1.01;

/** How many events to offer a receiver next. */
export class BatchSize {
  /** What the receiver is thought to take. It outlasts a turn. Null: no limit is known. */
  ceiling: number | null;
  #ramp: number;

  /** After a failure batches grow from one event, which finds the one that the receiver refuses. */
  constructor(from: { batchCeiling: number | null; failureCount: number }) {
    this.ceiling = from.batchCeiling;
    this.#ramp = from.failureCount > 0 ? 1 : Infinity;
  }

  upTo(most: number): number {
    return Math.min(most, this.#ramp, Math.floor(this.ceiling ?? Infinity));
  }

  taken(count: number): void {
    this.#ramp *= 2;
    if (this.ceiling !== null && count >= Math.floor(this.ceiling)) this.ceiling *= CEILING_GROWTH;
  }

  /** If even one event fails, the size was not at fault. */
  failed(count: number): void {
    this.ceiling = count > 1 ? count / 2 : null;
  }
}
