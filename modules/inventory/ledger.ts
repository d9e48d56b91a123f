import { type Blocked, ConflictError } from '../../server/index.ts';
import { type Book, type Entry, remainOf } from './book.ts';
import { InsufficientStockError } from './errors.ts';
import type { StockOp } from './inputs.ts';

export interface StockChange {
  changed: number;
  remain: number;
  duplicated: boolean;
}

export type StockOpResult = StockChange | InsufficientStockError | ConflictError;

const FINGERPRINT = ['kind', 'hotelId', 'roomTypeId', 'date', 'qty'] as const;

function answer({ outcome, date, changed, remain }: Entry, duplicated: boolean): StockOpResult {
  if (outcome === 'REFUSED') return new InsufficientStockError(date, remain, duplicated);
  return { changed, remain, duplicated };
}

function post(book: Book, op: StockOp): Entry {
  const night = book.night(op);
  if (!book.keepsStock) return book.post(op, night, 'SKIPPED', 0);
  if (op.kind === 'RELEASE') {
    const usedOutsideHolds = night ? night.used - night.held : 0;
    return book.post(op, night, 'APPLIED', Math.min(op.qty, usedOutsideHolds));
  }
  if (remainOf(night) < op.qty) return book.post(op, night, 'REFUSED', 0);
  return book.post(op, night, 'APPLIED', op.qty);
}

function applyOp(book: Book, op: StockOp): StockOpResult {
  const first = book.entries.get(op.opId);
  if (!first) return answer(post(book, op), false);
  if (FINGERPRINT.every((part) => first[part] === op[part])) return answer(first, true);
  // The first may be another tenant's, so this says nothing about it.
  return new ConflictError('This opId was used for another operation: choose a new one.');
}

/** Replays need no night, so they work even while theirs is locked. */
export function unrecordedOps(book: Book, ops: StockOp[]): StockOp[] {
  return ops.filter(({ opId }) => !book.entries.has(opId));
}

/** Applies one request's operations in order, or none of them while a night is blocked. */
export function applyOps(book: Book, ops: StockOp[]): StockOpResult[] | Blocked {
  return book.blockage(unrecordedOps(book, ops)) ?? ops.map((op) => applyOp(book, op));
}
