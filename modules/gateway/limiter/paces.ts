import type { Transaction } from '../../../server/index.ts';
import type { Mirror } from '../../../server/public/database.ts';
import type { Directory } from '../config/directory.ts';
import type { HeldCall, Hold, HoldSource } from '../holds.ts';
import type { Context } from '../settings.ts';
import {
  afterSetback,
  CLOSURE_SLACK_MS,
  freshRecord,
  type PaceRecord,
  paceAt,
  type Setback,
} from './pace-rules.ts';
import { lockPace, PACE_TIMES, readPaces, resetPace, writePace } from './pace-store.ts';
import { type Need, ownWindow, qpsInForce, type Slowdowns, type Window } from './plan.ts';

/** A limit, and what its carrier's throttling has made of it for now. */
export interface Pace {
  maxQps: number;
  qpsInForce: number;
  closedUntil: Date | null;
}

interface Snapshot {
  records: Map<string, PaceRecord>;
  raiseMs: number;
  goodUntil: number;
  slowdowns: Slowdowns;
}

/**
 * The lowered paces and the waits that carriers asked for, among all instances. Only a setback is
 * written: each instance works out the rise from the time.
 */
export class Paces implements HoldSource {
  readonly #context: Context;
  readonly #directory: Mirror<Directory>;
  readonly #records: Mirror<Map<string, PaceRecord>>;
  /** One write at a time for each window. It gives false if it failed. */
  readonly #writing = new Map<string, Promise<boolean>>();
  #snapshot: Snapshot | undefined;

  constructor(context: Context, directory: Mirror<Directory>) {
    this.#context = context;
    this.#directory = directory;
    this.#records = context.mirror('gateway.pace', readPaces);
    context.clock.track(PACE_TIMES);
    context.clock.onStep((transaction) => this.#records.changed(transaction));
  }

  /** The same map until a pace changes. While nothing is slowed, it reads no clock. */
  get slowdowns(): Slowdowns {
    const last = this.#snapshot;
    const isGood =
      last?.records === this.#records.value &&
      (last.goodUntil === Infinity ||
        (last.raiseMs === this.#raiseMs && this.#context.clock.now() < last.goodUntil));
    if (isGood) return last.slowdowns;
    this.#snapshot = this.#takeSnapshot();
    return this.#snapshot.slowdowns;
  }

  of(window: Window): Pace {
    const until = this.#records.value.get(window.key)?.closedUntil ?? 0;
    return {
      maxQps: window.limit,
      qpsInForce: qpsInForce(window, this.slowdowns),
      closedUntil: until > this.#context.clock.now() ? new Date(until) : null,
    };
  }

  /** Other callers meet the limiter's block instead, where they can wait for its end. */
  holdOf(call: HeldCall): Hold | undefined {
    if (!call.canWait || this.slowdowns.size === 0) return undefined;
    if (call.exemption === 'MANUAL_SWITCH' || call.exemption === 'MANUAL_REFRESH') return undefined;
    const until = this.#records.value.get(this.#windowOf(call).key)?.closedUntil ?? 0;
    const retryAfterMs = until - this.#context.clock.now();
    return retryAfterMs > 0 ? { reason: 'LIMIT', retryAfterMs } : undefined;
  }

  /** For a call that has just ended. It never throws: the call's own result matters more. */
  async noteSetback(
    need: Need,
    durationMs: number,
    reply: Pick<Setback, 'isThrottle' | 'retryAfterMs'>,
  ): Promise<void> {
    const answeredAt = this.#context.clock.now();
    const setback = { ...reply, answeredAt, sentAt: answeredAt - durationMs };
    const { key, limit } = this.#windowOf(need);
    // Most of a burst finds that the first write has said it all.
    while (this.#writing.has(key)) if (!(await this.#writing.get(key))) return;
    const known = this.#records.value.get(key) ?? freshRecord(limit);
    if (!afterSetback(known, setback, limit, this.#raiseMs)) return;
    const writing = this.#write(key, limit, setback).finally(() => this.#writing.delete(key));
    this.#writing.set(key, writing);
    await writing;
  }

  /** For a group whose limit is being changed. */
  async reset(transaction: Transaction, groupId: string): Promise<void> {
    await resetPace(transaction, groupId);
    await this.#records.changed(transaction);
  }

  get #raiseMs(): number {
    return this.#context.settings.paceRaiseSeconds * 1000;
  }

  #windowOf(need: Pick<Need, 'carrierId' | 'operation'>): Window {
    return ownWindow(need, this.#directory.value, this.#context.settings);
  }

  async #write(key: string, limit: number, setback: Setback): Promise<boolean> {
    try {
      const isChanged = await this.#context.database.transaction(async (transaction) => {
        const stored = await lockPace(transaction, key, limit);
        const next = afterSetback(stored, setback, limit, this.#raiseMs);
        if (!next) return false;
        await writePace(transaction, key, next);
        await this.#records.changed(transaction);
        return true;
      });
      if (!isChanged) await this.#records.catchUp();
      return true;
    } catch (error) {
      this.#context.log.warn({ err: error }, "a carrier's lowered pace could not be stored");
      return false;
    }
  }

  #takeSnapshot(): Snapshot {
    const [records, raiseMs, now] = [this.#records.value, this.#raiseMs, this.#context.clock.now()];
    const slowdowns = new Map<string, { maxQps: number; qps: number }>();
    let goodUntil = Infinity;
    for (const [key, record] of records) {
      const { qps, risesAt } = paceAt(record, now, raiseMs);
      // A limit of 1 cannot be lowered, and is still to be kept after a throttle.
      const easesAt = Math.max(record.closedUntil + CLOSURE_SLACK_MS, record.loweredAt + raiseMs);
      const changesAt = Math.min(risesAt, easesAt > now ? easesAt : Infinity);
      if (changesAt < Infinity) slowdowns.set(key, { maxQps: record.maxQps, qps });
      goodUntil = Math.min(goodUntil, changesAt);
    }
    return { records, raiseMs, goodUntil, slowdowns };
  }
}
