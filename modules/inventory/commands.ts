import type { Blocked, Locking, Transaction } from '../../server/index.ts';
import { Book, holdKey, type NightName, nightKey } from './book.ts';
import { lockNights, readEntries, readRounds, saveBook } from './book-sql.ts';
import { publishChanges, type StockChanges } from './changes.ts';
import * as holds from './holds.ts';
import type { Placement, RoundName, StockOp } from './inputs.ts';
import { applyOps, type StockOpResult, unrecordedOps } from './ledger.ts';
import { isOver, nightsOfStay } from './rounds.ts';

/** One request's valid write. All kinds share batches, because they contend for the same nights. */
export type Command =
  | { type: 'stock'; ops: StockOp[] }
  | { type: 'place'; hold: Placement }
  | { type: 'release'; hold: RoundName; recordOnly: boolean }
  | { type: 'confirm'; hold: RoundName }
  | { type: 'finish'; hold: RoundName; version: number };

export interface Results {
  stock: StockOpResult[];
  place: holds.PlaceResult;
  release: holds.ReleaseResult;
  confirm: holds.ConfirmResult;
  finish: boolean;
}

export type Result = Results[Command['type']];

/** The rows that a command is known to write before anything is read. */
export function rowsOf(command: Command): string[] {
  if (command.type === 'stock') return command.ops.map(nightKey);
  const nights = command.type === 'place' ? nightsOfStay(command.hold) : [];
  return [holdKey(command.hold), ...nights.map(nightKey)];
}

function nightsToLock(book: Book, command: Command): NightName[] {
  if (command.type === 'stock') return unrecordedOps(book, command.ops);
  const round = book.round(command.hold);
  if (command.type === 'place') return round ? [] : nightsOfStay(command.hold);
  const frees = command.type === 'finish' || (command.type === 'release' && !command.recordOnly);
  return frees && round && !isOver(round) ? nightsOfStay(round) : [];
}

function decide(book: Book, command: Command): Result | Blocked {
  switch (command.type) {
    case 'stock':
      return applyOps(book, command.ops);
    case 'place':
      return holds.place(book, command.hold);
    case 'release':
      return holds.release(book, command.hold, command.recordOnly);
    case 'confirm':
      return holds.confirm(book, command.hold);
    case 'finish':
      return holds.finish(book, command.hold, command.version);
  }
}

/** Reads what the commands need, decides them in order in memory, and writes the outcome. */
export async function apply(
  transaction: Transaction,
  commands: Command[],
  options: { locking: Locking; keepsStock: boolean; changes: StockChanges },
): Promise<(Result | Blocked)[]> {
  const book = new Book(options.keepsStock);
  const ops = commands.flatMap((command) => (command.type === 'stock' ? command.ops : []));
  const rounds = commands.flatMap((command) => (command.type === 'stock' ? [] : [command.hold]));
  await readEntries(
    transaction,
    book,
    ops.map(({ opId }) => opId),
  );
  await readRounds(transaction, book, rounds);
  const nights = commands.flatMap((command) => nightsToLock(book, command));
  await lockNights(transaction, book, nights, options.locking);
  const results = commands.map((command) => decide(book, command));
  await saveBook(transaction, book);
  await publishChanges(options.changes, transaction, book.changedNights);
  return results;
}
