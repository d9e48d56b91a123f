import type { ConflictError } from '../../server/index.ts';
import type { Blocked } from '../../server/public/database.ts';
import type { Book } from './book.ts';
import { type HoldEventKind, holdEvent } from './hold-events.ts';
import { begin, changeOf, type HoldChange, postNights, refusalToBegin, wasMoved } from './holds.ts';
import type { RoundName } from './inputs.ts';
import { isOver, nightsOfStay, type Round, stateAt } from './rounds.ts';

export type ReleaseResult = HoldChange | ConflictError;

/** How a round that is stored as HELD ends now. Its expiry is published when it is first written. */
function endingOf(book: Book, round: Round): HoldEventKind {
  return stateAt(round, book.now) === 'HELD' || book.forgivesExpiry ? 'RELEASED' : 'EXPIRED';
}

/** Frees exactly what a live round took, unless one of its nights is blocked. */
function free(book: Book, round: Round, ending: HoldEventKind): Blocked | undefined {
  const blocked = book.blockage(nightsOfStay(round));
  if (blocked) return blocked;
  postNights(book, 'RELEASE', round);
  const kind = round.state === 'HELD' ? ending : 'FREED';
  book.changeRound(round, { state: 'DONE', pendingFrom: null });
  book.holdEvents.push(holdEvent(kind, round));
  return undefined;
}

export function leavePending(book: Book, round: Round): void {
  const hasExpired = stateAt(round, book.now) === 'RELEASE_PENDING';
  const pendingFrom = hasExpired ? round.pendingFrom : book.now;
  const ending = round.state === 'HELD' && endingOf(book, round);
  book.changeRound(round, { state: 'RELEASE_PENDING', pendingFrom });
  if (ending) book.holdEvents.push(holdEvent(ending, round));
}

export function refusalToRelease(book: Book, name: RoundName): ConflictError | undefined {
  const round = book.round(name);
  if (!round) return refusalToBegin(book, name);
  return round.moved ? wasMoved(book, round) : undefined;
}

/** With `recordOnly` it needs no night, and leaves the freeing to the compensation job. */
export function release(book: Book, name: RoundName, recordOnly: boolean): ReleaseResult | Blocked {
  const refusal = refusalToRelease(book, name);
  if (refusal) return refusal;
  const known = book.round(name);
  const round = known ?? begin(book, name, {});
  if (!known) book.holdEvents.push(holdEvent('RELEASED', round));
  if (round.releaseAnswer) return changeOf(book, round, true);
  if (!isOver(round)) {
    if (recordOnly) leavePending(book, round);
    const blocked = recordOnly ? undefined : free(book, round, endingOf(book, round));
    if (blocked) return blocked;
  }
  book.changeRound(round, { releaseAnswer: round.state });
  return changeOf(book, round, false);
}

/** Finishes a pending release, if its round is still as the job saw it. Says whether it did. */
export function finish(book: Book, name: RoundName, version: number): boolean | Blocked {
  const round = book.round(name);
  if (round?.version !== version || stateAt(round, book.now) !== 'RELEASE_PENDING') return false;
  return free(book, round, 'EXPIRED') ?? true;
}
