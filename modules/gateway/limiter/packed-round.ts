import { setTimeout as sleep } from 'node:timers/promises';
import {
  COLD_START_BLOCK_MS,
  type Decision,
  MAX_RETRY_MS,
  PACE_SLACK_MS,
  PRIORITY,
  type Round,
  WAITER_GRACE_MS,
  type WindowStore,
  YIELD_RETRY_MS,
} from './store.ts';

/** Sent with every round, so that the stores' programs hold no copy that could drift. */
const RULES = {
  high: PRIORITY.HIGH,
  maxRetryMs: MAX_RETRY_MS,
  yieldRetryMs: YIELD_RETRY_MS,
  waiterGraceMs: WAITER_GRACE_MS,
  paceSlackMs: PACE_SLACK_MS,
  // The stored SQL function knows it by this name.
  amnesiaMs: COLD_START_BLOCK_MS,
  /** How long a window is kept after the last thing in it has ended. */
  keepIdleMs: 60_000,
};

export interface PackedRound {
  /** Sorted, which is the order to lock them in. */
  keys: string[];
  /** The round, with each key as its `place` in `keys` counted from 1. */
  json: string;
}

/**
 * The clock, what is left of the cold-start block, and then the three numbers of each decision. One
 * with a shortage has its rooms and its wait after them.
 */
export type PackedAnswer = [now: number, blockLeftMs: number, ...decisions: number[]];

interface Returned {
  place: number;
  expires: number;
  normal: number;
  high: number;
}

function mergeReturns(returns: Round['returns'], placeOf: (key: string) => number): Returned[] {
  const runs = new Map<string, Returned>();
  for (const { key, expiresAt, high } of returns) {
    const [place, expires] = [placeOf(key), Math.ceil(expiresAt)];
    const name = `${place} ${expires}`;
    const run = runs.get(name) ?? { place, expires, normal: 0, high: 0 };
    run[high ? 'high' : 'normal']++;
    runs.set(name, run);
  }
  return [...runs.values()];
}

function pack({ returns, blocks, asks }: Round, clock: number | undefined): PackedRound {
  const named = [...returns, ...blocks, ...asks.flatMap(({ claims }) => claims)];
  const keys = [...new Set(named.map(({ key }) => key))].sort();
  const places = new Map(keys.map((key, index) => [key, index + 1]));
  const placeOf = (key: string): number => places.get(key) ?? 0;
  const json = JSON.stringify({
    ...RULES,
    clock,
    returns: mergeReturns(returns, placeOf),
    blocks: blocks.map(({ key, ms }) => ({ place: placeOf(key), ms: Math.ceil(ms) })),
    asks: asks.map(({ lane, claims, count, waitingUpTo, paced, exempt }) => ({
      lane,
      count,
      waitingUpTo: count > 0 ? waitingUpTo : 0,
      exempt,
      claims: claims.map(({ key, limit, normalLimit, priority, enforced, holdMs, paceMs }) => ({
        place: placeOf(key),
        limit,
        normalLimit,
        priority,
        enforced,
        holdMs: Math.ceil(holdMs),
        paceMs: paced ? paceMs : 0,
      })),
    })),
  });
  return { keys, json };
}

/** The half of a store that runs here. The other half is a program in the store, reached by `send`. */
export class PackedWindows implements WindowStore {
  readonly #send: (round: PackedRound) => Promise<PackedAnswer>;

  constructor(send: (round: PackedRound) => Promise<PackedAnswer>) {
    this.#send = send;
  }

  async open(): Promise<void> {
    const [, blockLeftMs] = await this.#send(
      pack({ returns: [], blocks: [], asks: [] }, undefined),
    );
    // A timer may fire a millisecond early.
    if (blockLeftMs > 0) await sleep(Math.min(blockLeftMs, COLD_START_BLOCK_MS) + 2);
  }

  async decide(round: Round, clock?: number): Promise<{ now: number; decisions: Decision[] }> {
    const [now, , ...numbers] = await this.#send(pack(round, clock));
    let read = 0;
    const next = (): number => numbers[read++] ?? 0;
    const decisions = round.asks.map(({ claims, count }): Decision => {
      const decision = { granted: next(), withinLimits: next(), retryAfterMs: next() };
      if (decision.withinLimits === count) return decision;
      return { ...decision, shortage: { rooms: claims.map(next), observedWaitMs: next() } };
    });
    return { now, decisions };
  }
}
