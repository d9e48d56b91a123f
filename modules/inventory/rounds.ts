import { derivedId } from '../../server/public/database.ts';
import { addDays } from './dates.ts';
import type { Placement, RoundName } from './inputs.ts';
import type { RefusalCause } from './restrictions.ts';

export type HoldState = 'HELD' | 'REFUSED' | 'RELEASE_PENDING' | 'DONE';

/** Unset in a round that was released before it was placed. */
export interface Stay {
  roomTypeId?: string | null;
  checkIn?: string | null;
  checkOut?: string | null;
  qty?: number | null;
}

/** One life of a hold, with all that is needed to replay its answers. */
export interface Round extends RoundName, Stay {
  /** The same in every round of a key. */
  holdId: string;
  /** As it was read; 0 until stored. A write succeeds only if nobody has raised it since. */
  version: number;
  /** As it was written: `stateAt` also knows of expiry. */
  state: HoldState;
  /** False if it was refused, or placed while stock keeping was off. */
  tookRooms: boolean;
  refusedDate?: string | null;
  refusedRemain?: number | null;
  /** Unset in a refusal, it is TOO_FEW_ROOMS. */
  refusedCause?: RefusalCause | null;
  refusedMinNights?: number | null;
  /** The hold that did not fit, if it was placed in a group. */
  refusedKey?: string | null;
  refusedRoomTypeId?: string | null;
  /** Shared by holds that were placed together, and kept through their moves. */
  groupId?: string | null;
  groupSize?: number | null;
  /** It stays once the round is confirmed. */
  expiresAt?: Date | null;
  /** When its expiry was last put off. */
  extendedAt?: Date | null;
  confirmed: boolean;
  confirmedAt?: Date | null;
  /** It is confirmed because the round that it replaced was, and has had no confirm of its own. */
  inheritedConfirmation: boolean;
  /** Who began it, as audit rows name a caller. */
  caller?: string | null;
  /** It is DONE because the next round took its place. */
  moved: boolean;
  /** From when it is RELEASE_PENDING: its expiry, or a release that could not finish. */
  pendingFrom?: Date | null;
  /** The state that its first release answered with. */
  releaseAnswer?: HoldState | null;
  createdAt: Date;
}

/** One round of a hold, as callers see it at one moment. */
export interface Hold extends RoundName, Stay {
  /** Names this round. That of round 0 equals `holdId`. */
  id: string;
  /** The same in every round, and in their ledger entries. */
  holdId: string;
  /** Shared by holds that were placed together. */
  groupId?: string | null;
  state: HoldState;
  expiresAt?: Date | null;
  createdAt: Date;
}

/** Expiry writes nothing: a hold is RELEASE_PENDING from the instant that its time runs out. */
export function stateAt({ state, pendingFrom }: Round, now: Date): HoldState {
  return state === 'HELD' && pendingFrom && pendingFrom <= now ? 'RELEASE_PENDING' : state;
}

export function isOver({ state }: Round): boolean {
  return state === 'DONE' || state === 'REFUSED';
}

/** Clients cache by `id`, so no two rounds may share one. */
function idOf({ holdId, round }: Round): string {
  return round === 0 ? holdId : derivedId(holdId, String(round));
}

/** SQL for the digits that `idOf` takes for a later round, exactly as their index has it. */
export const ROUND_ID_DIGITS = `left(encode(sha256(('["' || hold_id::text || '","' || round::text || '"]')::bytea), 'hex'), 30)`;

export function toHold(round: Round, state: HoldState): Hold {
  // Spelled out, as a spread is many times slower.
  return {
    id: idOf(round),
    holdId: round.holdId,
    groupId: round.groupId,
    hotelId: round.hotelId,
    key: round.key,
    round: round.round,
    roomTypeId: round.roomTypeId,
    checkIn: round.checkIn,
    checkOut: round.checkOut,
    qty: round.qty,
    state,
    expiresAt: round.confirmed ? null : round.expiresAt,
    createdAt: round.createdAt,
  };
}

export function nightsOfStay(
  stay: Stay & { hotelId: string },
): { hotelId: string; roomTypeId: string; date: string }[] {
  const { hotelId, roomTypeId, checkIn, checkOut } = stay;
  if (!roomTypeId || !checkIn || !checkOut) return [];
  const nights = [];
  for (let date = checkIn; date < checkOut; date = addDays(date, 1))
    nights.push({ hotelId, roomTypeId, date });
  return nights;
}

/** The calendar row of the day of departure. The stay does not hold it. */
export function departureOf({ hotelId, roomTypeId, checkOut }: Placement): {
  hotelId: string;
  roomTypeId: string;
  date: string;
} {
  return { hotelId, roomTypeId, date: checkOut };
}
