// Several holds of one hotel in one step: all of them, or none.
import { randomUUID } from 'node:crypto';
import { ConflictError, type NotFoundError } from '../../server/index.ts';
import type { Blocked } from '../../server/public/database.ts';
import type { Book } from './book.ts';
import { InsufficientStockError } from './errors.ts';
import { confirm, hadConfirm, refusalToConfirm } from './hold-expiry.ts';
import { refusalToRelease, release } from './hold-release.ts';
import {
  beginHeld,
  beginRefused,
  changeOf,
  frozenRefusal,
  type HoldChange,
  latestRoundOf,
  refusalToBegin,
  refusalToReplay,
} from './holds.ts';
import type { Placement, RoundName } from './inputs.ts';
import { isOver, nightsOfStay, type Round } from './rounds.ts';
import { addClaim, type Claims, refusalOfStay } from './stay-rules.ts';

/** Several rounds as they are after one operation, in the order of the request. */
export interface HoldsChange {
  changes: HoldChange[];
  /** True if it changed none of them. */
  duplicated: boolean;
}

export type PlaceAllResult = HoldsChange | InsufficientStockError | ConflictError;
export type ConfirmAllResult = HoldsChange | NotFoundError | ConflictError;
export type ReleaseAllResult = HoldsChange | ConflictError;

function joined(changes: HoldChange[]): HoldsChange {
  return { changes, duplicated: changes.every(({ duplicated }) => duplicated) };
}

/** The first line's refusal, with its key in the message. */
function firstRefusal<Line extends RoundName, Refused extends ConflictError | NotFoundError>(
  lines: Line[],
  refusalOf: (line: Line) => Refused | undefined,
): Refused | undefined {
  for (const line of lines) {
    const refusal = refusalOf(line);
    if (refusal) return Object.assign(refusal, { message: `Hold ${line.key}: ${refusal.message}` });
  }
  return undefined;
}

function answer(book: Book, rounds: Round[], duplicated: boolean): PlaceAllResult {
  const refused = rounds.find(({ state }) => state === 'REFUSED');
  if (!refused) return joined(rounds.map((round) => changeOf(book, round, duplicated)));
  const { refusal, hold } = frozenRefusal(refused);
  const index = rounds.findIndex(({ key }) => key === hold.key);
  const latestRound = latestRoundOf(book, rounds[index] ?? refused);
  return new InsufficientStockError(refusal, duplicated, { hold: { ...hold, index }, latestRound });
}

function replay(book: Book, lines: Placement[], first: Round): PlaceAllResult {
  const rounds = lines.flatMap((line) => book.round(line) ?? []);
  const conflict = firstRefusal(lines, (line) => {
    const round = book.round(line);
    return round && refusalToReplay(round, line);
  });
  if (conflict) return conflict;
  const isWhole = rounds.length === lines.length && rounds.length === first.groupSize;
  if (isWhole && rounds.every(({ groupId }) => groupId === first.groupId)) {
    return answer(book, rounds, true);
  }
  return new ConflictError(
    `Hold ${first.key}: Round ${first.round} was placed by another request. Repeat that one, or use the next round.`,
  );
}

/** A refusal uses up the round of every line, so that all of them go on with the next. */
export function placeAll(book: Book, lines: Placement[]): PlaceAllResult | Blocked {
  const known = lines.map((line) => book.round(line)).find(Boolean);
  if (known) return replay(book, lines, known);
  const obstacle =
    firstRefusal(lines, (line) => refusalToBegin(book, line)) ??
    book.blockage(lines.flatMap(nightsOfStay));
  if (obstacle) return obstacle;

  const group = { groupId: randomUUID(), groupSize: lines.length };
  const claims: Claims = new Map();
  for (const line of book.keepsStock ? lines : []) {
    const refusal = refusalOfStay(book, line, claims);
    if (refusal) {
      const facts = { ...group, refusedKey: line.key, refusedRoomTypeId: line.roomTypeId };
      const refused = lines.map((each) => beginRefused(book, each, refusal, facts));
      return answer(book, refused, false);
    }
    addClaim(claims, line, line.qty);
  }
  const rounds = lines.map((line) => beginHeld(book, line, group));
  return answer(book, rounds, false);
}

export function confirmAll(book: Book, lines: RoundName[]): ConfirmAllResult {
  // Only a repeat of the whole may show an ended round: otherwise part of a booking would be confirmed.
  const isRepeat = lines.every((line) => hadConfirm(book.round(line)));
  const refusal = isRepeat
    ? undefined
    : firstRefusal(lines, (line) => refusalToConfirm(book, line));
  return refusal ?? joined(lines.map((line) => confirm(book, line) as HoldChange));
}

export function releaseAll(
  book: Book,
  lines: RoundName[],
  recordOnly: boolean,
): ReleaseAllResult | Blocked {
  const live = lines.flatMap((line) => book.round(line) ?? []).filter((round) => !isOver(round));
  const freed = recordOnly ? [] : live.filter(({ releaseAnswer }) => !releaseAnswer);
  const obstacle =
    firstRefusal(lines, (line) => refusalToRelease(book, line)) ??
    book.blockage(freed.flatMap(nightsOfStay));
  return obstacle ?? joined(lines.map((line) => release(book, line, recordOnly) as HoldChange));
}
