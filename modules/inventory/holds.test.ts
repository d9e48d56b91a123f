import { describe, expect, it } from 'vitest';
import { ConflictError } from '../../server/index.ts';
import { Book, nightKey } from './book.ts';
import { confirm } from './hold-expiry.ts';
import { finish, release } from './hold-release.ts';
import { place } from './holds.ts';

const night = { hotelId: 'h', roomTypeId: 'r', date: '2031-05-01' };
const first = { hotelId: 'h', key: 'k', round: 0 };
const stay = { roomTypeId: 'r', checkIn: '2031-05-01', checkOut: '2031-05-02', qty: 1 };

/** A book with one hold that expires at 1,000 ms, and whose clock stands at `ms`. */
function heldAt(ms: number) {
  const book = new Book();
  book.nights.set(nightKey(night), { ...night, total: 5, used: 0, held: 0 });
  book.now = new Date(0);
  place(book, { ...first, ...stay, ttlSeconds: 1 });
  book.now = new Date(ms);
  return book;
}

describe('the end of a round', () => {
  it('goes to a confirm until the instant of expiry, and then to the job', () => {
    const before = heldAt(999);
    expect(finish(before, first, 0)).toBe(false);
    expect(confirm(before, first)).toMatchObject({ duplicated: false });
    before.now = new Date(5000);
    expect(finish(before, first, 0)).toBe(false);

    const after = heldAt(1000);
    expect(confirm(after, first)).toBeInstanceOf(ConflictError);
    expect([finish(after, first, 0), finish(after, first, 0)]).toEqual([true, false]);
    expect(after.night(night)).toMatchObject({ used: 0, held: 0 });
  });

  it('is left alone by a job that scanned another version', () => {
    const book = heldAt(5000);
    expect(finish(book, first, 7)).toBe(false);
    expect(book.night(night)).toMatchObject({ used: 1 });
  });

  it('is left alone by a job that scanned an earlier round', () => {
    const book = heldAt(5000);
    release(book, first, false);
    place(book, { ...first, ...stay, round: 1, ttlSeconds: 1 });
    book.now = new Date(9000);
    expect(finish(book, first, 0)).toBe(false);
    expect(book.night(night)).toMatchObject({ used: 1 });
  });
});
