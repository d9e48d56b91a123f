import { type Book, nightKey } from './book.ts';
import { daysBetween } from './dates.ts';
import type { Refusal } from './errors.ts';
import type { Placement } from './inputs.ts';
import { type RefusalCause, refusalOf, remainOf, restrictionsOf } from './restrictions.ts';
import { departureOf, nightsOfStay, type Stay } from './rounds.ts';

/** By night: what other holds of the request take or, if negative, what a move gives back. */
export type Claims = Map<string, number>;

export function addClaim(claims: Claims, stay: Stay & { hotelId: string }, qty: number): Claims {
  for (const key of nightsOfStay(stay).map(nightKey)) claims.set(key, (claims.get(key) ?? 0) + qty);
  return claims;
}

function firstShortNight(book: Book, stay: Placement, claims?: Claims): Refusal | undefined {
  for (const name of nightsOfStay(stay)) {
    const night = book.night(name);
    const claimed = claims?.get(nightKey(name)) ?? 0;
    const cause = refusalOf(night, stay.qty + claimed);
    if (cause) return { cause, date: name.date, remain: remainOf(night) - Math.max(claimed, 0) };
  }
  return undefined;
}

/** A move is not refused for an arrival, a departure or a length that its old stay had already. */
function brokenRule(book: Book, stay: Placement, old?: Stay): Refusal | undefined {
  const { hotelId, roomTypeId, checkIn, checkOut, qty } = stay;
  const kept = old?.roomTypeId === roomTypeId && (old.qty ?? 0) >= qty ? old : undefined;
  const arrival = book.night({ hotelId, roomTypeId, date: checkIn });
  const { closedToArrival, minNights } = restrictionsOf(arrival);
  const refusal = (cause: RefusalCause): Refusal => ({
    cause,
    date: checkIn,
    remain: remainOf(arrival),
  });

  const keepsArrival = kept?.checkIn === checkIn;
  if (closedToArrival && !keepsArrival) return refusal('CLOSED_TO_ARRIVAL');
  const keepsLength = keepsArrival && checkOut >= (kept?.checkOut ?? '');
  if (minNights > 1 && !keepsLength && daysBetween(checkIn, checkOut) < minNights) {
    return { ...refusal('MIN_NIGHTS'), minNights };
  }
  const departure = book.closedToDeparture(departureOf(stay));
  if (departure && kept?.checkOut !== checkOut) {
    return { cause: 'CLOSED_TO_DEPARTURE', date: checkOut, remain: remainOf(departure) };
  }
  return undefined;
}

/** Why this stay may not be held, if it may not. `old` is the stay that a move would give up. */
export function refusalOfStay(
  book: Book,
  stay: Placement,
  claims?: Claims,
  old?: Stay,
): Refusal | undefined {
  return firstShortNight(book, stay, claims) ?? brokenRule(book, stay, old);
}
