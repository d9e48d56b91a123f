import type { CardState, SwitchOrigin } from '../states.ts';

export const STOP_REASON_KINDS = ['MANUAL', 'ALLOWANCE', 'POOL', 'REQUEST'] as const;
export type StopReasonKind = (typeof STOP_REASON_KINDS)[number];
/** Those that Ballast sets and lifts by itself. */
export type UsageReasonKind = Extract<StopReasonKind, 'ALLOWANCE' | 'POOL'>;

/** Why a card is to be stopped. It has at most one of each kind and origin. Times are in ISO form. */
export interface StopReason {
  kind: StopReasonKind;
  origin: SwitchOrigin;
  /** For a customer's: the card's tenant when it was set. */
  tenantId?: string;
  actor: string;
  note: string | null;
  at: string;
  /** The stop that was queued for it. Null if it was reported, or the card needed none. */
  switchRequestId: string | null;
  /** For an allowance or a pool: the end of the cycle in which it was reached. */
  endsAt?: string;
}

/** What a card was when Ballast stopped it. STOPPED: it was off already, or never activated. */
export type StoppedFrom = CardState;
