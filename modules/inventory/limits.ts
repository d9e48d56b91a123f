// How totals and restrictions are written, whoever changes them.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Transaction } from '../../server/index.ts';
import { withShortLocks } from '../../server/public/database.ts';
import { Book, type Night, type NightName, nightKey } from './book.ts';
import { createNights, lockNights, saveLimits } from './book-sql.ts';
import { publishChanges, type StockChanges } from './changes.ts';
import { changedRestrictions } from './restrictions.ts';

const CHUNK_NIGHTS = 2000;

export interface NightChange {
  /** A new night was empty. */
  before: Night;
  after: Night;
  isNew: boolean;
}

export function isChanged({ before, after, isNew }: NightChange): boolean {
  return isNew || before.total !== after.total || changedRestrictions(before, after).length > 0;
}

/**
 * Gives each target a row, locks it, and saves and streams what `change` makes of it. The targets
 * must be in lock order.
 */
export async function changeLimits<Target extends NightName>(
  transaction: Transaction,
  changes: StockChanges,
  targets: Target[],
  change: (night: Night, target: Target) => Night,
): Promise<NightChange[]> {
  const created = new Set((await createNights(transaction, targets)).map(nightKey));
  const book = new Book();
  await lockNights(transaction, book, targets, 'wait');
  const nights = targets.flatMap((target) => {
    const before = book.night(target);
    if (!before) return [];
    const isNew = created.has(nightKey(target));
    return { before, after: change(before, target), isNew };
  });
  const changed = nights.filter(isChanged).map(({ after }) => after);
  await saveLimits(transaction, changed);
  await publishChanges(changes, transaction, changed);
  return nights;
}

/** While one night is locked by others, this holds none of the rest, and tries again. */
export function inChunks<Target>(
  transaction: Transaction,
  targets: Target[],
  work: (chunk: Target[]) => Promise<NightChange[]>,
): Promise<NightChange[]> {
  return withShortLocks(transaction, async () => {
    const nights: NightChange[] = [];
    for (let start = 0; start < targets.length; start += CHUNK_NIGHTS) {
      nights.push(...(await work(targets.slice(start, start + CHUNK_NIGHTS))));
      // The embedded database runs on the event loop.
      await nextTurn();
    }
    return nights;
  });
}
