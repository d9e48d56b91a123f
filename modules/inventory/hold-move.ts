import { check, type NotFoundError, ValidationError } from '../../server/index.ts';
import { Blocked } from '../../server/public/database.ts';
import { type Book, holdKey } from './book.ts';
import { InsufficientStockError } from './errors.ts';
import { holdEvent } from './hold-events.ts';
import { noSuchRound, refusalUnlessHeld } from './hold-expiry.ts';
import { begin, type PlaceResult, placeAnswer, postNights, STAY, wasMoved } from './holds.ts';
import { type Move, type Placement, placement, type RoundName } from './inputs.ts';
import { nightsOfStay, type Round, toHold } from './rounds.ts';
import { addClaim, refusalOfStay } from './stay-rules.ts';

export type MoveResult = PlaceResult | NotFoundError | ValidationError;

export function nextRound({ hotelId, key, round }: RoundName): RoundName {
  return { hotelId, key, round: round + 1 };
}

/** What the move leaves out stays as it was. */
export function stayAfter(old: Round, move: Move): Placement | ValidationError {
  const stay = Object.fromEntries(STAY.map((part) => [part, move[part] ?? old[part]]));
  return check(placement, { ...nextRound(move), ...stay });
}

function replay(book: Book, old: Round, move: Move): MoveResult {
  const next = book.round(nextRound(move));
  const isSame = next && STAY.every((part) => next[part] === (move[part] ?? old[part]));
  return isSame ? placeAnswer(book, next, true) : wasMoved(book, old);
}

/** Ends a live round and begins the next, under the locks of both stays. */
export function move(book: Book, input: Move): MoveResult | Blocked {
  const old = book.round(input);
  if (!old) return noSuchRound(input);
  if (old.moved) return replay(book, old, input);
  const refusal = refusalUnlessHeld(book, old, 'moved');
  if (refusal) return refusal;
  // It began in this batch, after the nights to lock were chosen.
  if (old.version === 0) return new Blocked([holdKey(old)]);
  const stay = stayAfter(old, input);
  if (stay instanceof ValidationError) return stay;
  const blocked = book.blockage([old, stay].flatMap(nightsOfStay));
  if (blocked) return blocked;

  const tookRooms = old.tookRooms || book.keepsStock;
  const givenBack = addClaim(new Map(), old, old.tookRooms ? -(old.qty ?? 0) : 0);
  const short = tookRooms && refusalOfStay(book, stay, givenBack, old);
  if (short) {
    // Saving it proves that it was not moved after the read, by a twin whose rooms are in the way.
    book.changeRound(old, {});
    const hold = { key: stay.key, roomTypeId: stay.roomTypeId };
    return new InsufficientStockError(short, false, {
      hold,
      latestRound: old.round,
      isFrozen: false,
    });
  }
  const { confirmed, pendingFrom, groupId, groupSize } = old;
  postNights(book, 'RELEASE', old);
  book.changeRound(old, { state: 'DONE', moved: true, pendingFrom: null });
  const facts = {
    state: 'HELD',
    tookRooms,
    confirmed,
    inheritedConfirmation: confirmed,
    groupId,
    groupSize,
    pendingFrom,
    expiresAt: pendingFrom,
  } as const;
  const next = begin(book, stay, { ...stay, ...facts });
  postNights(book, 'DEDUCT', next);
  book.holdEvents.push({ ...holdEvent('MOVED', next), movedFrom: toHold(old, 'DONE') });
  return placeAnswer(book, next, false);
}
