import { randomUUID } from 'node:crypto';
import type { Excess, OverLimit } from './excess.ts';
import type { Ask, Claim } from './store.ts';

// A rush that finds a window empty is let go at once, and its calls are the slowest to arrive.
export const RUSH_GUARD_MS = 100;

/** A `retake` replaces a permit that went stale: it has had its turn, and goes first. */
export type WaiterKind = 'ordinary' | 'retake' | 'exempt';

export interface Ticket {
  /** Asked again while it waits, so that a change of configuration reaches waiters too. */
  claims(): Claim[];
  /** True once it should have no permit after all. */
  isVoid(): boolean;
  standing: WaiterKind;
  /** On `performance.now()`. It is always asked for once. */
  deadline: number;
  signal: AbortSignal | undefined;
}

export interface Slot {
  claim: Claim;
  expiresAt: number;
}

export interface Granted {
  granted: true;
  claims: Claim[];
  /** Set if only `observe` mode let it pass. */
  excess: Excess | undefined;
  slots: Slot[];
  /** On `performance.now()`, from before the store read its clock. */
  askedAt: number;
}

export interface Refused {
  granted: false;
  claims: Claim[];
  retryAfterMs: number;
  /** Not set for one that left, or became void. */
  overLimit?: OverLimit;
}

export interface Waiter {
  ticket: Ticket;
  /** Its place among all of this instance's. */
  serial: number;
  hasWaited: boolean;
  settle: (verdict: Granted | Refused) => void;
}

const laneKeys = new WeakMap<Claim[], Record<WaiterKind, string>>();

export function laneKeyOf(claims: Claim[], standing: WaiterKind): string {
  let keys = laneKeys.get(claims);
  if (!keys) {
    const name = claims.map((claim) => Object.values(claim).join()).join(' ');
    keys = { ordinary: name, retake: `retake ${name}`, exempt: `exempt ${name}` };
    laneKeys.set(claims, keys);
  }
  return keys[standing];
}

/** This instance's requests that take the same of the same windows, in the order of their coming. */
export class Lane {
  readonly key: string;
  readonly claims: Claim[];
  readonly standing: WaiterKind;
  /** Higher goes first within a round. */
  readonly rank: number;
  readonly #id = randomUUID();
  waiters: Waiter[] = [];
  dueAt = 0;
  /** Whether the store counts it as waiting. */
  isMarked = false;

  constructor(key: string, claims: Claim[], standing: WaiterKind) {
    this.key = key;
    this.claims = claims;
    this.standing = standing;
    const priority = Math.max(...claims.map((claim) => claim.priority));
    this.rank = { exempt: 10, retake: priority + 0.5, ordinary: priority }[standing];
  }

  /** The key of the carrier's window. */
  get window(): string {
    return this.claims[0]?.key ?? '';
  }

  get isEnforced(): boolean {
    return this.standing !== 'exempt' && this.claims.some(({ enforced }) => enforced);
  }

  /** Until a window is saturated, those who could wait hold their slots longer: that costs it little. */
  ask(now: number, isSaturated: boolean): Ask {
    const waitingUpTo = this.waiters.findLastIndex(({ ticket }) => ticket.deadline > now) + 1;
    const mayBeRush = !isSaturated && waitingUpTo > 0 && this.isEnforced;
    const guarded = (claim: Claim): Claim =>
      claim.enforced ? { ...claim, holdMs: claim.holdMs + RUSH_GUARD_MS } : claim;
    return {
      lane: this.#id,
      claims: mayBeRush ? this.claims.map(guarded) : this.claims,
      count: this.waiters.length,
      waitingUpTo,
      paced: this.standing === 'ordinary' && this.waiters[0]?.hasWaited === true,
      exempt: this.standing === 'exempt',
    };
  }
}
