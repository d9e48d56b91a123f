import { ConflictError } from '../../server/index.ts';
import { type Blocked } from '../../server/public/database.ts';
import type { Book, Entry } from './book.ts';
import { InsufficientStockError } from './errors.ts';
import { extendsTo, type HotelScope } from './hotel-scope.ts';
import type { StockOp } from './inputs.ts';
import { type RefusalCause, refusalOf } from './restrictions.ts';

/** The result of a deduct or a release. */
export interface StockChange {
  changed: number;
  remain: number;
  duplicated: boolean;
}

export type StockOpResult = StockChange | InsufficientStockError | ConflictError;

const FINGERPRINT = ['kind', 'roomTypeId', 'date', 'qty'] as const;

export function causeOf({ outcome, cause }: Pick<Entry, 'outcome' | 'cause'>): RefusalCause | null {
  return outcome === 'REFUSED' ? (cause ?? 'TOO_FEW_ROOMS') : null;
}

function answer(entry: Entry, duplicated: boolean): StockOpResult {
  const { date, changed, remain } = entry;
  const cause = causeOf(entry);
  if (cause) return new InsufficientStockError({ cause, date, remain }, duplicated);
  return { changed, remain, duplicated };
}

function post(book: Book, op: StockOp, reach: HotelScope): Entry {
  const night = book.night(op);
  if (!book.keepsStock) return book.post(op, night, 'SKIPPED', 0, reach);
  if (op.kind === 'RELEASE') {
    const usedOutsideHolds = night ? night.used - night.held : 0;
    return book.post(op, night, 'APPLIED', Math.min(op.qty, usedOutsideHolds), reach);
  }
  const cause = refusalOf(night, op.qty);
  if (cause) return Object.assign(book.post(op, night, 'REFUSED', 0, reach), { cause });
  return book.post(op, night, 'APPLIED', op.qty, reach);
}

/** Only where both callers may use both hotels. Any other could probe a hotel's ids, or take them. */
function conflictsElsewhere(book: Book, op: StockOp, reach: HotelScope): boolean {
  return book
    .usesOf(op.opId)
    .some((use) => extendsTo(reach, use.hotelId) && extendsTo(book.reachOf(use), op.hotelId));
}

function applyOp(book: Book, op: StockOp, reach: HotelScope): StockOpResult {
  const first = book.ownUse(op);
  if (first && FINGERPRINT.every((part) => first[part] === op[part])) return answer(first, true);
  if (first || conflictsElsewhere(book, op, reach)) {
    return new ConflictError('This opId was used for another operation: choose a new one.');
  }
  return answer(post(book, op, reach), false);
}

/** Replays need no night, so they work even while theirs is locked. */
export function unrecordedOps(book: Book, ops: StockOp[]): StockOp[] {
  return ops.filter((op) => !book.ownUse(op));
}

/** Applies one request's operations in order, or none of them while a night is blocked. */
export function applyOps(book: Book, ops: StockOp[], reach: HotelScope): StockOpResult[] | Blocked {
  if (reach.id) book.reaches.set(reach.id, reach);
  const blocked = book.skippedNights.size > 0 ? book.blockage(unrecordedOps(book, ops)) : undefined;
  return blocked ?? ops.map((op) => applyOp(book, op, reach));
}
