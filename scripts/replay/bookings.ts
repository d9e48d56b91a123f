import { normalize, oneLine } from '../../server/core/input-rules.ts';
import { readWholeNumber } from '../../server/files/csv/cells.ts';
import { keyword } from '../../server/files/csv/column-names.ts';
import { readDate } from '../../server/files/csv/dates.ts';
import { cellError, FileError } from '../../server/files/csv/file-error.ts';
import { readId } from '../../server/files/csv/ids.ts';
import { type Row, readRows } from '../../server/files/csv/rows.ts';

export const COLUMNS = ['booking', 'hotel', 'room_type', 'check_in', 'nights', 'status'] as const;
type Column = (typeof COLUMNS)[number];
const LAYOUT = {
  columns: { booking: [], hotel: [], room_type: [], check_in: [], nights: [], status: [] },
  needs: [COLUMNS],
};

// Leaves room in the API's 256 characters for what a run adds to a hotel's name.
const MAX_NAME_LENGTH = 200;
const NAME = oneLine(MAX_NAME_LENGTH);

const CHECKED_OUT = new Map([
  ['checkout', true],
  ['checkedout', true],
  ['canceled', false],
  ['cancelled', false],
  ['noshow', false],
]);

export interface Booking {
  line: number;
  id: string;
  roomType: string;
  checkIn: string;
  nights: number;
  checkedOut: boolean;
}

/** Slips of typing must not make a second hotel or room type. */
function tidy(name: string): string {
  return normalize(name)
    .trim()
    .replaceAll(/\s+/g, ' ')
    .replace(/(?<=\S)\.$/, '');
}

function hotelName(text: string): string {
  return tidy(text).toLowerCase();
}

function readCheckedOut({ line, cells }: Row<Column>): boolean {
  const checkedOut = CHECKED_OUT.get(keyword(tidy(cells.status)));
  if (checkedOut !== undefined) return checkedOut;
  throw cellError(line, 'status', cells.status, 'must be Check-Out, Canceled or No-Show');
}

function toBooking(row: Row<Column>): Booking {
  return {
    line: row.line,
    id: readId(row, 'booking', NAME),
    roomType: tidy(readId(row, 'room_type', NAME)).toUpperCase(),
    checkIn: readDate(row, 'check_in'),
    nights: readWholeNumber(row, 'nights', 0),
    checkedOut: readCheckedOut(row),
  };
}

/** Checks the whole file, and gives the bookings of each hotel, or `only` those of one. */
export async function readBookings(
  text: AsyncIterable<string>,
  only?: string,
): Promise<[hotel: string, bookings: Booking[]][]> {
  const hotels = new Map<string, Map<string, Booking>>();
  for await (const row of readRows(text, LAYOUT)) {
    const hotel = hotelName(readId(row, 'hotel', NAME));
    const booking = toBooking(row);
    const bookings = hotels.get(hotel) ?? new Map<string, Booking>();
    const first = bookings.get(booking.id);
    if (first) {
      const cause = `is also on line ${first.line}: each booking of a hotel needs an id of its own`;
      throw cellError(row.line, 'booking', booking.id, cause);
    }
    hotels.set(hotel, bookings.set(booking.id, booking));
  }
  if (hotels.size === 0) throw new FileError('The file has no booking below its header.');

  const names = [...hotels.keys()].sort();
  if (only !== undefined && !hotels.has(hotelName(only))) {
    throw new FileError(`The file has no hotel "${only}": choose one of ${names.join(', ')}.`);
  }
  const chosen = only === undefined ? names : [hotelName(only)];
  return chosen.map((name) => [name, [...(hotels.get(name)?.values() ?? [])]]);
}
