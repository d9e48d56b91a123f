import { randomUUID } from 'node:crypto';
import { ConflictError } from '../../server/index.ts';
import { type Blocked } from '../../server/public/database.ts';
import type { Book, OpKind } from './book.ts';
import { InsufficientStockError, type Refusal, type RefusedHold } from './errors.ts';
import { holdEvent } from './hold-events.ts';
import type { Placement, RoundName } from './inputs.ts';
import { type Hold, isOver, nightsOfStay, type Round, stateAt, toHold } from './rounds.ts';
import { refusalOfStay } from './stay-rules.ts';

/** A round as it is after an operation, and whether that was a repeat. */
export interface HoldChange {
  hold: Hold;
  duplicated: boolean;
  /** Of the key. It is above `hold.round` once the hold has been moved, or placed again. */
  latestRound: number;
}

export type PlaceResult = HoldChange | InsufficientStockError | ConflictError;

export const STAY = ['roomTypeId', 'checkIn', 'checkOut', 'qty'] as const;

function entryId(kind: OpKind, round: Round, nightSuffix: string): string {
  return kind === 'DEDUCT'
    ? `deduct-${round.key}-${round.round}${nightSuffix}`
    : `release-${round.holdId}-${round.round}${nightSuffix}`;
}

/** The reverse of `entryId`, for a deduct. */
export function keyOfDeduct(opId: string): string {
  return opId.slice('deduct-'.length).replace(/-\d+(-d\d+)?$/, '');
}

/** Takes or frees the rooms of a round, with an entry for each night. */
export function postNights(book: Book, kind: OpKind, round: Round): void {
  const nights = nightsOfStay(round);
  const qty = round.qty ?? 0;
  for (const [index, night] of nights.entries()) {
    const suffix = nights.length === 1 ? '' : `-d${kind === 'DEDUCT' ? index : night.date}`;
    const { hotelId, roomTypeId, date } = night;
    const op = { kind, hotelId, roomTypeId, date, qty, opId: entryId(kind, round, suffix) };
    const [outcome, changed] = round.tookRooms
      ? (['APPLIED', qty] as const)
      : (['SKIPPED', 0] as const);
    book.post(op, book.night(night), outcome, changed, round.holdId);
  }
}

/** Why this round cannot begin, if it cannot. */
export function refusalToBegin(book: Book, name: RoundName): ConflictError | undefined {
  const latest = book.latestRound(name);
  if (latest && !isOver(latest)) {
    return new ConflictError(
      `Round ${latest.round} of this hold is ${stateAt(latest, book.now)}: no other can begin until it is DONE.`,
    );
  }
  const next = latest ? latest.round + 1 : 0;
  if (name.round !== next) return new ConflictError(`The next round of this hold is ${next}.`);
  return undefined;
}

export function begin(book: Book, name: RoundName, facts: Partial<Round>): Round {
  const round: Round = {
    hotelId: name.hotelId,
    key: name.key,
    round: name.round,
    holdId: book.latestRound(name)?.holdId ?? randomUUID(),
    version: 0,
    state: 'DONE',
    tookRooms: false,
    confirmed: false,
    inheritedConfirmation: false,
    moved: false,
    caller: book.caller,
    createdAt: book.now,
  };
  book.addRound(round);
  book.changeRound(round, facts);
  return round;
}

export function latestRoundOf(book: Book, round: Round): number {
  return (book.latestRound(round) ?? round).round;
}

/** A repeat too shows the round as it is now: a caller that trusted an old HELD would oversell. */
export function changeOf(book: Book, round: Round, duplicated: boolean): HoldChange {
  const hold = toHold(round, stateAt(round, book.now));
  return { hold, duplicated, latestRound: latestRoundOf(book, round) };
}

/** What a REFUSED round has frozen. */
export function frozenRefusal(round: Round): { refusal: Refusal; hold: RefusedHold } {
  return {
    refusal: {
      cause: round.refusedCause ?? 'TOO_FEW_ROOMS',
      date: round.refusedDate as string,
      remain: round.refusedRemain ?? 0,
      minNights: round.refusedMinNights,
    },
    hold: {
      key: round.refusedKey ?? round.key,
      roomTypeId: (round.refusedRoomTypeId ?? round.roomTypeId) as string,
    },
  };
}

export function placeAnswer(book: Book, round: Round, duplicated: boolean): PlaceResult {
  if (round.state !== 'REFUSED') return changeOf(book, round, duplicated);
  const { refusal, hold } = frozenRefusal(round);
  const latestRound = latestRoundOf(book, round);
  return new InsufficientStockError(refusal, duplicated, { hold, latestRound });
}

export function wasMoved(book: Book, round: Round): ConflictError {
  return new ConflictError(
    `Round ${round.round} of this hold was moved: its current round is ${book.latestRound(round)?.round}.`,
  );
}

/** Why this place is no repeat of the one that began the round, if it is not. */
export function refusalToReplay(round: Round, input: Placement): ConflictError | undefined {
  if (!round.checkIn) {
    return new ConflictError(
      `Round ${round.round} was released before it was placed: use the next round.`,
    );
  }
  if (STAY.every((part) => round[part] === input[part])) return undefined;
  return new ConflictError(`Round ${round.round} of this hold was placed for another stay.`);
}

export function beginRefused(
  book: Book,
  input: Placement,
  refusal: Refusal,
  facts?: Partial<Round>,
): Round {
  const { roomTypeId, checkIn, checkOut, qty } = input;
  const round = begin(book, input, {
    roomTypeId,
    checkIn,
    checkOut,
    qty,
    state: 'REFUSED',
    refusedCause: refusal.cause,
    refusedDate: refusal.date,
    refusedRemain: refusal.remain,
    refusedMinNights: refusal.minNights,
    ...facts,
  });
  book.holdEvents.push(holdEvent('REFUSED', round));
  return round;
}

export function secondsFromNow(book: Book, seconds: number): Date {
  return new Date(book.now.getTime() + seconds * 1000);
}

export function beginHeld(book: Book, input: Placement, facts?: Partial<Round>): Round {
  const { roomTypeId, checkIn, checkOut, qty, ttlSeconds } = input;
  const expiresAt = ttlSeconds ? secondsFromNow(book, ttlSeconds) : null;
  const round = begin(book, input, {
    roomTypeId,
    checkIn,
    checkOut,
    qty,
    state: 'HELD',
    tookRooms: book.keepsStock,
    expiresAt,
    pendingFrom: expiresAt,
    ...facts,
  });
  postNights(book, 'DEDUCT', round);
  book.holdEvents.push(holdEvent('PLACED', round));
  return round;
}

export function place(book: Book, input: Placement): PlaceResult | Blocked {
  const known = book.round(input);
  if (known) return refusalToReplay(known, input) ?? placeAnswer(book, known, true);
  const obstacle = refusalToBegin(book, input) ?? book.blockage(nightsOfStay(input));
  if (obstacle) return obstacle;
  const refusal = book.keepsStock && refusalOfStay(book, input);
  const round = refusal ? beginRefused(book, input, refusal) : beginHeld(book, input);
  return placeAnswer(book, round, false);
}
