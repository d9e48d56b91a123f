// What keeps a live round from expiring: a confirm for good, and an extension for a time.
import { ConflictError, NotFoundError } from '../../server/index.ts';
import type { Book } from './book.ts';
import { holdEvent } from './hold-events.ts';
import { leavePending } from './hold-release.ts';
import { changeOf, type HoldChange, secondsFromNow, wasMoved } from './holds.ts';
import type { Extension, RoundName } from './inputs.ts';
import { type Round, stateAt } from './rounds.ts';

export type ConfirmResult = HoldChange | NotFoundError | ConflictError;

export function noSuchRound({ round }: RoundName): NotFoundError {
  return new NotFoundError(`This hold has no round ${round}.`);
}

export function refusalUnlessHeld(
  book: Book,
  round: Round,
  wanted: 'confirmed' | 'extended' | 'moved',
): ConflictError | undefined {
  if (round.moved) return wasMoved(book, round);
  const state = book.forgivesExpiry ? round.state : stateAt(round, book.now);
  if (state === 'HELD') return undefined;
  // Saving the expiry defeats a stalled twin that read the round in time, and has not yet written.
  if (round.state === 'HELD') leavePending(book, round);
  return new ConflictError(
    `Round ${round.round} of this hold is ${state}: only a HELD one can be ${wanted}.`,
  );
}

/** Whether a confirm of it is a repeat. */
export function hadConfirm(round: Round | undefined): boolean {
  return Boolean(round?.confirmed && !round.inheritedConfirmation);
}

export function refusalToConfirm(
  book: Book,
  name: RoundName,
): NotFoundError | ConflictError | undefined {
  const round = book.round(name);
  return round ? refusalUnlessHeld(book, round, 'confirmed') : noSuchRound(name);
}

export function confirm(book: Book, name: RoundName): ConfirmResult {
  const refusal = !hadConfirm(book.round(name)) && refusalToConfirm(book, name);
  if (refusal) return refusal;
  const round = book.round(name) as Round;
  if (round.inheritedConfirmation) book.changeRound(round, { inheritedConfirmation: false });
  if (round.confirmed) return changeOf(book, round, true);
  book.changeRound(round, { confirmed: true, confirmedAt: book.now, pendingFrom: null });
  book.holdEvents.push(holdEvent('CONFIRMED', round));
  return changeOf(book, round, false);
}

export function extend(book: Book, input: Extension): ConfirmResult {
  const round = book.round(input);
  if (!round) return noSuchRound(input);
  const refusal = refusalUnlessHeld(book, round, 'extended');
  if (refusal) return refusal;
  const expiresAt = secondsFromNow(book, input.ttlSeconds);
  if (!round.pendingFrom || round.pendingFrom >= expiresAt) return changeOf(book, round, true);
  book.changeRound(round, { expiresAt, pendingFrom: expiresAt, extendedAt: book.now });
  book.holdEvents.push(holdEvent('EXTENDED', round));
  return changeOf(book, round, false);
}
