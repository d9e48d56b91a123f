import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  type AuditedChange,
  auditAll,
  type Caller,
  ConflictError,
  parse,
  type Transaction,
} from '../../server/index.ts';
import { withShortLocks } from '../../server/public/database.ts';
import { Book, type NightName, nightKey } from './book.ts';
import { createNights, inLockOrder, lockNights, saveLimits } from './book-sql.ts';
import { publishChanges, type StockChanges } from './changes.ts';
import { addDays, consecutiveDays } from './dates.ts';
import { nightsIn, type StockRange, stockRanges } from './inputs.ts';
import { mayHaveTotal } from './restrictions.ts';

const CHUNK_NIGHTS = 2000;

type Target = NightName & { total: number };

/** Where ranges overlap the later one wins, so that a holiday can follow its season. */
function targetsOf(ranges: StockRange[]): Target[] {
  const targets = ranges.flatMap((range) =>
    consecutiveDays(range.from, nightsIn(range)).map((date) => {
      return { hotelId: range.hotelId, roomTypeId: range.roomTypeId, date, total: range.total };
    }),
  );
  return inLockOrder(targets);
}

/** Joins neighbouring nights with one total, which keeps audit rows short. They must be sorted. */
function asRanges(nights: Target[]): Omit<StockRange, 'hotelId'>[] {
  const ranges: Omit<StockRange, 'hotelId'>[] = [];
  for (const { roomTypeId, date, total } of nights) {
    const last = ranges.at(-1);
    if (last?.roomTypeId === roomTypeId && last.total === total && addDays(last.to, 1) === date)
      last.to = date;
    else ranges.push({ roomTypeId, from: date, to: date, total });
  }
  return ranges;
}

/** A row for each hotel. */
export function auditOfTotals(action: string, before: Target[], after: Target[]): AuditedChange[] {
  const replaced = Map.groupBy(before, ({ hotelId }) => hotelId);
  return [...Map.groupBy(after, ({ hotelId }) => hotelId)].map(([hotelId, nights]) => ({
    action,
    target: hotelId,
    tenantId: hotelId,
    before: { ranges: asRanges(replaced.get(hotelId) ?? []) },
    after: { ranges: asRanges(nights) },
  }));
}

/** Returns the totals that it replaced. */
async function setChunk(
  transaction: Transaction,
  changes: StockChanges,
  targets: Target[],
): Promise<Target[]> {
  const created = new Set((await createNights(transaction, targets)).map(nightKey));
  const book = new Book();
  await lockNights(transaction, book, targets, 'wait');
  const before: Target[] = [];
  for (const target of targets) {
    const night = book.night(target);
    if (!night) continue;
    if (!mayHaveTotal(night, target.total)) {
      throw new ConflictError(
        `Room type ${night.roomTypeId} of hotel ${night.hotelId} has ${night.used} used on ${night.date}, ` +
          `so its total cannot be ${target.total}. No night was changed.`,
      );
    }
    const isNew = created.has(nightKey(night));
    if (!isNew) before.push({ ...night });
    if (isNew || night.total !== target.total)
      book.changedNights.add(Object.assign(night, { total: target.total }));
  }
  await saveLimits(transaction, [...book.changedNights]);
  await publishChanges(changes, transaction, book.changedNights);
  return before;
}

/** Sets all the totals or none, and returns the number of nights. */
export async function setTotals(
  transaction: Transaction,
  caller: Caller,
  changes: StockChanges,
  input: StockRange[],
): Promise<number> {
  const targets = targetsOf(parse(stockRanges, input, ['ranges']));
  const replaced = await withShortLocks(transaction, async () => {
    const before: Target[] = [];
    for (let start = 0; start < targets.length; start += CHUNK_NIGHTS) {
      before.push(
        ...(await setChunk(transaction, changes, targets.slice(start, start + CHUNK_NIGHTS))),
      );
      // The embedded database runs on the event loop.
      await nextTurn();
    }
    return before;
  });
  await auditAll(transaction, caller, auditOfTotals('stockSet', replaced, targets));
  return targets.length;
}
