import {
  type AuditedChange,
  auditAll,
  type Caller,
  ConflictError,
  parse,
  type Transaction,
} from '../../server/index.ts';
import { withShortLocks } from '../../server/public/database.ts';
import type { Night, NightName } from './book.ts';
import { inLockOrder } from './book-sql.ts';
import type { StockChanges } from './changes.ts';
import { addDays, consecutiveDays } from './dates.ts';
import { nightsIn, type StockRange, stockRanges } from './inputs.ts';
import { changeLimits, inChunks } from './limits.ts';
import { mayHaveTotal } from './restrictions.ts';
import { admitRanges } from './similar-ids.ts';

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
export function asRanges(nights: Target[]): Omit<StockRange, 'hotelId'>[] {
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

export function withTotal(night: Night, { total }: { total: number }): Night {
  if (mayHaveTotal(night, total)) return { ...night, total };
  throw new ConflictError(
    `Room type ${night.roomTypeId} of hotel ${night.hotelId} ` +
      `has ${night.used} used on ${night.date}, so its total cannot be ${total}. No night was changed.`,
  );
}

/** Sets all the totals or none, and returns the number of nights. */
export async function setTotals(
  transaction: Transaction,
  caller: Caller,
  changes: StockChanges,
  input: { ranges: StockRange[]; allowSimilarIds?: boolean | null },
): Promise<number> {
  const ranges = parse(stockRanges, input.ranges, ['ranges']);
  await withShortLocks(transaction, () =>
    admitRanges(transaction, caller, ranges, input.allowSimilarIds ?? false),
  );
  const targets = targetsOf(ranges);
  const nights = await inChunks(transaction, targets, (chunk) =>
    changeLimits(transaction, changes, chunk, withTotal),
  );
  const replaced = nights.flatMap(({ before, isNew }) => (isNew ? [] : before));
  await auditAll(transaction, caller, auditOfTotals('stockSet', replaced, targets));
  return targets.length;
}
