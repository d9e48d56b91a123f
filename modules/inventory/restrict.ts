import {
  auditAll,
  type Caller,
  ConflictError,
  NotFoundError,
  parse,
  type Transaction,
  ValidationError,
} from '../../server/index.ts';
import { omitNullish } from '../../server/public/database.ts';
import { type Night, type NightName, nightKey } from './book.ts';
import { existingNights, inLockOrder } from './book-sql.ts';
import type { StockChanges } from './changes.ts';
import { consecutiveDays, weekdayOf } from './dates.ts';
import { nightsIn } from './inputs.ts';
import { changeLimits, inChunks, isChanged } from './limits.ts';
import { auditOfRestrictions } from './restrict-audit.ts';
import { type RestrictionRange, restrictionRanges } from './restrict-inputs.ts';
import {
  lacksReason,
  oversoldOf,
  type RestrictionChange,
  reasonAfter,
  restrictionsAfter,
  restrictionsOf,
  takesTooManyOut,
  withinStock,
} from './restrictions.ts';

export interface Restricted {
  nights: number;
  changed: number;
  /** Among the nights that were named. */
  oversold: Night[];
}

interface Target extends NightName {
  change: RestrictionChange;
  /** The range to name if the night is left with rooms out of order and no reason. */
  index: number;
}

/** Where ranges overlap the later one wins, field by field. */
function targetsOf(ranges: RestrictionRange[]): Target[] {
  const targets = new Map<string, Target>();
  for (const [index, { hotelId, roomTypeId, from, to, weekdays, ...given }] of ranges.entries()) {
    const change = omitNullish(given);
    const decidesReason = change.outOfOrder !== undefined || change.reason !== undefined;
    for (const date of consecutiveDays(from, nightsIn({ from, to }))) {
      if (weekdays && !weekdays.includes(weekdayOf(date))) continue;
      const night = { hotelId, roomTypeId, date };
      const earlier = targets.get(nightKey(night));
      targets.set(nightKey(night), {
        ...night,
        change: earlier
          ? { ...earlier.change, ...change, reason: reasonAfter(earlier.change, change) }
          : change,
        index: earlier && !decidesReason ? earlier.index : index,
      });
    }
  }
  return inLockOrder([...targets.values()]);
}

/** A mistyped id must not become stock, while the real room type stays on sale. */
async function requireRoomTypes(
  transaction: Transaction,
  ranges: RestrictionRange[],
): Promise<void> {
  const rooms = ranges.map(({ hotelId, roomTypeId }) => ({ hotelId, roomTypeId }));
  const [unknown] = await transaction.query<{ hotelId: string; roomTypeId: string }>(
    `select room.* from json_to_recordset($1::text::json) as room("hotelId" text, "roomTypeId" text)
     left join lateral (
       select true as known from inventory_stock
       where (hotel_id, room_type_id) = (room."hotelId", room."roomTypeId") limit 1
     ) as stock on true where known is null limit 1`,
    [JSON.stringify(rooms)],
  );
  if (!unknown) return;
  throw new NotFoundError(
    `Hotel ${unknown.hotelId} has no room type ${unknown.roomTypeId}: check both ids, or set its totals first.`,
  );
}

/** Lifting a restriction, or overbooking, makes no row for a night that has none. */
async function worthARow(transaction: Transaction, targets: Target[]): Promise<Target[]> {
  const lifts = new Set(
    targets.filter(({ change }) => !restrictionsAfter(undefined, withinStock(undefined, change))),
  );
  if (lifts.size === 0) return targets;
  const stored = new Set((await existingNights(transaction, [...lifts])).map(nightKey));
  return targets.filter((target) => !lifts.has(target) || stored.has(nightKey(target)));
}

function restricted(night: Night, { change, index }: Target): Night {
  const allowed = withinStock(night, change);
  const after = { ...night, restrictions: restrictionsAfter(night, allowed) };
  if (lacksReason(after)) {
    const message = 'is needed to take rooms out of order';
    throw new ValidationError([{ path: ['ranges', String(index), 'reason'], message }]);
  }
  if (takesTooManyOut(night, after)) {
    const { outOfOrder } = restrictionsOf(after);
    throw new ConflictError(
      `Room type ${night.roomTypeId} of hotel ${night.hotelId} ` +
        `has ${night.total} rooms on ${night.date}, so ${outOfOrder} cannot be out of order. No night was changed.`,
    );
  }
  return after;
}

/** Sets and lifts all the restrictions, or none. */
export async function restrict(
  transaction: Transaction,
  caller: Caller,
  changes: StockChanges,
  input: RestrictionRange[],
): Promise<Restricted> {
  const ranges = parse(restrictionRanges, input, ['ranges']);
  await requireRoomTypes(transaction, ranges);
  const targets = targetsOf(ranges);
  const nights = await inChunks(transaction, targets, async (chunk) =>
    changeLimits(transaction, changes, await worthARow(transaction, chunk), restricted),
  );
  await auditAll(transaction, caller, auditOfRestrictions('stockRestrict', nights));
  return {
    nights: targets.length,
    changed: nights.filter(isChanged).length,
    oversold: nights.map(({ after }) => after).filter((night) => oversoldOf(night) > 0),
  };
}
