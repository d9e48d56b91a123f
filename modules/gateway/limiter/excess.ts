import { LRUCache } from 'lru-cache';
import { type Claim, type Decision, PRIORITY } from './store.ts';

const MAX_QUEUES = 10_000;

/** Which of a request's limits had no room for it: its carrier's, the global one, or both. */
export type OverLimit = 'OWN' | 'GLOBAL' | 'BOTH';

/** What `enforce` would have done with a request that `observe` let pass. */
export interface Excess {
  result: 'WOULD_WAIT' | 'WOULD_REFUSE';
  overLimit: OverLimit;
}

/** Requests that would be waiting at a window, if it enforced. */
interface Queue {
  length: number;
  /** Until then the window is taken to be full, so that the queue gets no shorter. */
  drainsFrom: number;
}

/** The enforced windows that refused, or else the observed ones that would have. */
export function fullClaims(claims: Claim[], decision: Decision, areEnforced: boolean): Claim[] {
  const room = areEnforced ? decision.granted : decision.withinLimits;
  // A store that is away tells no rooms, and has none.
  return claims.filter(
    ({ enforced }, at) => enforced === areEnforced && (decision.shortage?.rooms[at] ?? 0) <= room,
  );
}

export function overLimitOf(claims: Claim[], full: Claim[]): OverLimit {
  if (full.length > 1) return 'BOTH';
  return full[0] === claims[0] ? 'OWN' : 'GLOBAL';
}

/**
 * Tells "would wait" from "would be refused". An observed window has no queue, so this keeps count
 * of one: else the last of a long rush would seem to be as near to a free slot as the first.
 */
export class ExcessJudge {
  readonly #queues = new LRUCache<string, Queue>({ max: MAX_QUEUES });

  /** Call it for each request over an observed limit, in their order. Times are on one clock. */
  judge(claims: Claim[], decision: Decision, deadline: number, now: number): Excess {
    const full = fullClaims(claims, decision, false);
    const queued = full.map((claim) => ({ claim, queue: this.#queueOf(claim, now) }));
    const behindMs = Math.max(
      ...queued.map(({ claim, queue }) => Math.floor(queue.length / slotsOf(claim)) * claim.holdMs),
    );
    const waitMs = (decision.shortage?.observedWaitMs ?? decision.retryAfterMs) + behindMs;
    const wouldWait = now + waitMs <= deadline;
    if (wouldWait) for (const { queue } of queued) queue.length++;
    return {
      result: wouldWait ? 'WOULD_WAIT' : 'WOULD_REFUSE',
      overLimit: overLimitOf(claims, full),
    };
  }

  #queueOf(claim: Claim, now: number): Queue {
    const queue = this.#queues.get(claim.key) ?? { length: 0, drainsFrom: now };
    const served = (Math.max(now - queue.drainsFrom, 0) / claim.holdMs) * claim.limit;
    queue.length = Math.max(queue.length - served, 0);
    queue.drainsFrom = now + claim.holdMs;
    this.#queues.set(claim.key, queue);
    return queue;
  }
}

function slotsOf({ priority, limit, normalLimit }: Claim): number {
  return priority === PRIORITY.HIGH ? limit : normalLimit;
}
