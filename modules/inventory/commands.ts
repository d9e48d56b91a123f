import {
  NotAppliedFault,
  type Topic,
  type Transaction,
  together,
  ValidationError,
} from '../../server/index.ts';
import { type Blocked, type LockWaitPolicy } from '../../server/public/database.ts';
import { Book, type BookRules, holdKey, type NightName, nightKeys } from './book.ts';
import { lockNights, readDepartures, readRounds } from './book-sql.ts';
import { saveBook } from './book-writes.ts';
import { publishChanges, type StockChanges } from './changes.ts';
import { type HoldEvent, publishHoldEvents } from './hold-events.ts';
import { type ConfirmResult, confirm, extend } from './hold-expiry.ts';
import * as groups from './hold-groups.ts';
import { type MoveResult, move, nextRound, stayAfter } from './hold-move.ts';
import { finish, type ReleaseResult, release } from './hold-release.ts';
import { type PlaceResult, place } from './holds.ts';
import type { Extension, Move, Placement, RoundName } from './inputs.ts';
import { applyOps, type StockOpResult, unrecordedOps } from './ledger.ts';
import { readSharedUses, readUses, type SentOps, saveReaches } from './op-ids-sql.ts';
import { departureOf, isOver, nightsOfStay, type Round } from './rounds.ts';

/** One request's valid write. All kinds share batches, because they contend for the same nights. */
export type Command = { caller?: string } & (
  | ({ type: 'stock' } & SentOps)
  | { type: 'place'; holds: [Placement] }
  | { type: 'placeAll'; holds: Placement[] }
  | { type: 'move'; holds: [Move] }
  | { type: 'confirm'; holds: [RoundName] }
  | { type: 'confirmAll'; holds: RoundName[] }
  | { type: 'extend'; holds: [Extension] }
  | { type: 'release'; holds: [RoundName]; recordOnly: boolean }
  | { type: 'releaseAll'; holds: RoundName[]; recordOnly: boolean }
  | { type: 'finish'; holds: [RoundName]; version: number }
);

export interface Results {
  stock: StockOpResult[];
  place: PlaceResult;
  placeAll: groups.PlaceAllResult;
  move: MoveResult;
  confirm: ConfirmResult;
  confirmAll: groups.ConfirmAllResult;
  extend: ConfirmResult;
  release: ReleaseResult;
  releaseAll: groups.ReleaseAllResult;
  finish: boolean;
}

/** `NotAppliedFault` is to be thrown at the one request that it answers. */
export type Result = Results[Command['type']] | NotAppliedFault;

/** V8's own takes about 100 ns for each item, which is a tenth of what an operation costs here. */
function flatMap<Item, Part>(items: Item[], partsOf: (item: Item) => Part[]): Part[] {
  const parts: Part[] = [];
  for (const item of items) for (const part of partsOf(item)) parts.push(part);
  return parts;
}

function staysOf(command: Command): Placement[] {
  return command.type === 'place' || command.type === 'placeAll' ? command.holds : [];
}

/** The nights that a command names itself. Those of any other come from its holds' rounds. */
function namedNights(command: Command): NightName[] {
  return command.type === 'stock' ? command.ops : flatMap(staysOf(command), nightsOfStay);
}

/** The rows that a command is known to write before anything is read. */
export function rowsOf(command: Command): string[] {
  const nights = nightKeys(namedNights(command));
  return command.type === 'stock' ? nights : [...command.holds.map(holdKey), ...nights];
}

function roundsOf(command: Command): RoundName[] {
  if (command.type === 'stock') return [];
  return command.type === 'move' ? [...command.holds, nextRound(command.holds[0])] : command.holds;
}

function loadingHotelOf({ loadingHotels }: Book, command: Command): string | undefined {
  if (loadingHotels.size === 0) return undefined;
  const parts: { hotelId: string }[] = command.type === 'stock' ? command.ops : command.holds;
  return parts.find(({ hotelId }) => loadingHotels.has(hotelId))?.hotelId;
}

function liveRounds(book: Book, names: RoundName[]): Round[] {
  return names.flatMap((name) => book.round(name) ?? []).filter((round) => !isOver(round));
}

/** The stays that a command would begin. */
function newStays(book: Book, command: Command): Placement[] {
  if (command.type === 'place' || command.type === 'placeAll') {
    return command.holds.some((hold) => book.round(hold)) ? [] : command.holds;
  }
  if (command.type !== 'move') return [];
  return liveRounds(book, command.holds)
    .map((old) => stayAfter(old, command.holds[0]))
    .filter((stay): stay is Placement => !(stay instanceof ValidationError));
}

/** The rounds whose rooms a command would free. */
function endingRounds(book: Book, command: Command): Round[] {
  const releases = command.type === 'release' || command.type === 'releaseAll';
  const frees = command.type === 'finish' || command.type === 'move';
  return frees || (releases && !command.recordOnly) ? liveRounds(book, command.holds) : [];
}

function nightsToLock(book: Book, command: Command): NightName[] {
  if (loadingHotelOf(book, command)) return [];
  if (command.type === 'stock') return unrecordedOps(book, command.ops);
  return [...endingRounds(book, command), ...newStays(book, command)].flatMap(nightsOfStay);
}

function decide(book: Book, command: Command): Result | Blocked {
  const loading = loadingHotelOf(book, command);
  if (loading) return new NotAppliedFault(`Hotel ${loading} is being loaded from another system.`);
  book.caller = command.caller;
  switch (command.type) {
    case 'stock':
      return applyOps(book, command.ops, command.reach);
    case 'place':
      return place(book, ...command.holds);
    case 'placeAll':
      return groups.placeAll(book, command.holds);
    case 'move':
      return move(book, ...command.holds);
    case 'confirm':
      return confirm(book, ...command.holds);
    case 'confirmAll':
      return groups.confirmAll(book, command.holds);
    case 'extend':
      return extend(book, ...command.holds);
    case 'release':
      return release(book, ...command.holds, command.recordOnly);
    case 'releaseAll':
      return groups.releaseAll(book, command.holds, command.recordOnly);
    case 'finish':
      return finish(book, ...command.holds, command.version);
  }
}

/** Reads what the commands need, decides them in order in memory, and writes the outcome. */
export async function apply(
  transaction: Transaction,
  commands: Command[],
  options: BookRules & {
    locking: LockWaitPolicy;
    changes: StockChanges;
    holdEvents: Topic<HoldEvent>;
    onWriting?: () => void;
  },
): Promise<(Result | Blocked)[]> {
  const book = new Book(options);
  const requests = commands.filter((command) => command.type === 'stock');
  // Nights can be locked along with the read only if none is waited for: a replay must not wait.
  const isEarly = ({ type }: Command): boolean =>
    options.locking === 'skip' && (type === 'stock' || type === 'place' || type === 'placeAll');
  const early = commands.filter(isEarly);
  const late = commands.filter((command) => !isEarly(command));
  await together(
    readUses(transaction, book, requests),
    readRounds(transaction, book, flatMap(commands, roundsOf)),
    lockNights(transaction, book, flatMap(early, namedNights), 'skip'),
    readDepartures(transaction, book, flatMap(early, staysOf).map(departureOf)),
  );
  await readSharedUses(transaction, book, requests);
  const nights = flatMap(late, (command) => nightsToLock(book, command));
  const departures = flatMap(late, (command) => newStays(book, command)).map(departureOf);
  await together(
    lockNights(transaction, book, nights, options.locking),
    readDepartures(transaction, book, departures),
  );
  const results = commands.map((command) => decide(book, command));
  options.onWriting?.();
  await together(
    saveBook(transaction, book),
    saveReaches(
      transaction,
      requests.map(({ reach }) => reach),
    ),
    publishChanges(options.changes, transaction, book.changedNights),
    publishHoldEvents(options.holdEvents, transaction, book.holdEvents),
  );
  return results;
}
