/** A request gives way to waiters of a higher priority. Only HIGH may use the reserved capacity. */
export const PRIORITY = { BACKGROUND: 0, NORMAL: 1, HIGH: 2 } as const;
export type Priority = (typeof PRIORITY)[keyof typeof PRIORITY];

/** The longest that a refusal says to wait, unless the window is blocked. */
export const MAX_RETRY_MS = 1000;
/** When one that gave way should ask again. */
export const YIELD_RETRY_MS = 25;
/** How long a waiter still counts after it should have asked again. */
export const WAITER_GRACE_MS = 250;
/** How far a paced window may catch up after a late round. */
export const PACE_SLACK_MS = 20;
/** How long nothing is within a limit after the store has lost its contents. */
export const COLD_START_BLOCK_MS = 1100;

/** What one permit takes of one window: a slot, which counts until it expires. */
export interface Claim {
  /** Names the window. */
  key: string;
  /** The most slots that may be live. */
  limit: number;
  /** The most live slots that are not HIGH. */
  normalLimit: number;
  priority: Priority;
  /** If false, the window refuses nothing, and only tells what it would have refused. */
  enforced: boolean;
  /** A slot taken at `now` is live while the clock is below `now + holdMs`. */
  holdMs: number;
  /** The time between two paced permits. May be a fraction. */
  paceMs: number;
}

/** `count` requests that are alike, in the order in which they are to be served. */
export interface Ask {
  /** Names these waiters, among all instances. */
  lane: string;
  /** The carrier's window, and then the global one if there is one. */
  claims: Claim[];
  /** May be 0, which only takes the lane's waiter marks away. */
  count: number;
  /** If fewer than this are granted, somebody goes on waiting. */
  waitingUpTo: number;
  paced: boolean;
  /** Takes its slots whatever the windows say. */
  exempt: boolean;
}

export interface Round {
  /** Slots to free early. One that is not there is passed over. */
  returns: { key: string; expiresAt: number; high: boolean }[];
  /** Each window has no room for that long, or as long as it was blocked already. */
  blocks: { key: string; ms: number }[];
  asks: Ask[];
}

/** Why some of an ask were not within the limits. */
export interface Shortage {
  /** The room that each claim's window had for it. */
  rooms: number[];
  /** What `retryAfterMs` would be for the first that only `observe` let pass. 0 if none did. */
  observedWaitMs: number;
}

export interface Decision {
  /** The first so many may go. They have a slot in every enforced window. */
  granted: number;
  /** The first so many of those have a slot in the other windows too. */
  withinLimits: number;
  /** 0 if all were granted. Else a whole number above 0: when the next could be. */
  retryAfterMs: number;
  /** Only if `withinLimits` is below the ask's count. */
  shortage?: Shortage;
}

/**
 * Sliding windows that all instances share. A round is one round trip, and is atomic: its returns,
 * then its blocks, then its asks in order, all at one reading of the store's clock.
 *
 * The room of a window for a claim is 0 while it is blocked, within `COLD_START_BLOCK_MS` of the
 * store's finding its contents lost, or marked by another lane's waiter of a higher priority. Else
 * it is the least of `limit` less the live slots; `normalLimit` less those that are not HIGH,
 * unless the claim is HIGH; and, if the ask is paced, the number of beats up to now. Beats are
 * `paceMs` apart, from the later of the window's next beat and `now - PACE_SLACK_MS`; paced slots
 * use them up.
 *
 * If the clock shows less than at a window's last round, all that the window holds moves back by
 * the difference, as if no time had passed. The cold-start block never has more than
 * `COLD_START_BLOCK_MS` left.
 *
 * An ask first takes its lane's marks off its windows. If it leaves somebody waiting, it marks its
 * first window with its priority there, until `retryAfterMs + WAITER_GRACE_MS` from now. It marks
 * the global window too only if the first has room left or is not enforced, so that a carrier which
 * waits for its own limit holds up no other. Only enforced windows are marked.
 *
 * `retryAfterMs` is the longest wait among the enforced windows that are out of room: for enough
 * slots to expire (at most `MAX_RETRY_MS`), for either block to end, for the next beat, or
 * `YIELD_RETRY_MS` if it gave way.
 */
export interface WindowStore {
  /** Resolves when it can grant: on a new or emptied store, after `COLD_START_BLOCK_MS`. */
  open(): Promise<void>;
  /**
   * Answers each ask. `now` is the store's clock in whole milliseconds, and `clock` replaces it in
   * tests. Rejects while the store is unreachable.
   */
  decide(round: Round, clock?: number): Promise<{ now: number; decisions: Decision[] }>;
}
