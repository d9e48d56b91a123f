import type { ExemptionSource } from './figures/results.ts';

/** Why a call may not go now. */
export type WaitReason = 'LIMIT' | 'CIRCUIT' | 'QUOTA';

/** What keeps calls from a carrier for longer than a limit does. */
export interface Hold {
  /** LIMIT is the wait that a carrier asked for with `Retry-After`. */
  reason: WaitReason;
  /** When it is looked at next. It may end sooner, by an operator's probe or a change. */
  retryAfterMs: number;
}

/** A call, as far as a hold depends on it. */
export interface HeldCall {
  carrierId: string;
  operation: string;
  exemption?: ExemptionSource | null;
  /** Polls and the like, which stay out of what is reserved. */
  background?: boolean;
  /** Keeps to limits and quotas in `observe` mode too. */
  alwaysEnforced?: boolean;
  /** Work that can wait: it does so for an open circuit and a used quota in `observe` mode too. */
  canWait?: boolean;
  /** Set by the gateway for the one call that tries an open circuit. */
  isProbe?: boolean;
  /** The carrier has refused this work for its quota, so an exemption no longer passes that wait. */
  wasOverQuota?: boolean;
}

/** Knows from memory, and so without cost, whether calls are held. */
export interface HoldSource {
  holdOf(call: HeldCall): Hold | undefined;
}
