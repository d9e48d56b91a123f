// What the command prints.
import type { ComparisonResult } from '../../../server/index.ts';
import type { Finding, Findings, Reason, Scope } from './findings.ts';

const MAX_PRINTED = 20;

const HEADINGS: Record<keyof Findings['lists'], string> = {
  holdsWithoutBooking: 'Holds without a booking',
  bookingsWithoutHold: 'Bookings without a hold',
  different: 'Bookings that differ from their holds',
  unconfirmed: 'Unconfirmed holds, which are no difference',
};

const REASONS: Record<Reason, string> = {
  NOT_LISTED: 'not in the list',
  CANCELLED: 'cancelled in the list',
  NEVER_PLACED: 'no hold was ever placed',
  REFUSED: 'its hold was refused',
  RELEASED: 'its hold was released',
  EXPIRED: 'its hold expired',
  STAY: 'another stay',
  REPEATED: 'on several lines that disagree',
  BOOKED: 'booked, but it will expire',
};

const OTHER_COUNTS = {
  matched: 'Bookings that match their holds',
  passedOver: 'Passed over, as the hold changed after the list was made',
  outsideWindow: 'Bookings outside these nights',
  cancelledRows: 'Cancelled rows',
  otherHotelRows: 'Rows of other hotels',
};

function stay(
  side: string,
  ...[room, checkIn, checkOut, qty]: [string | null, string | null, string | null, number | null]
): string | null {
  return room && `${side} ${qty ? `${qty} x ` : ''}${room}, ${checkIn} to ${checkOut}`;
}

function lineOf(one: Finding): string {
  const parts = [
    REASONS[one.reason] + (one.fields ? ` (${one.fields.replaceAll(' ', ', ')})` : ''),
    stay('booked', one.bookingRoomTypeId, one.bookingCheckIn, one.bookingCheckOut, one.bookingQty),
    stay('hold', one.holdRoomTypeId, one.holdCheckIn, one.holdCheckOut, one.holdQty),
    one.similarKey && `may be ${one.similarKey}`,
  ];
  const line = one.line ? ` (line ${one.line})` : '';
  return `  ${one.hotelId} ${one.key}${line}: ${parts.filter(Boolean).join('; ')}`;
}

export function reportOf(result: ComparisonResult<Findings & Scope>): string[] {
  const { counts, lists, firstDate, lastDate } = result;
  const figure = (name: string): string => (counts[name] ?? 0).toLocaleString('en');
  const nights = `from ${firstDate} ${lastDate ? `to ${lastDate}` : 'on'}`;
  return [
    `Hotels compared: ${figure('hotels')}, for the nights ${nights}.`,
    ...Object.entries(OTHER_COUNTS)
      .filter(([name], index) => index < 2 || counts[name])
      .map(([name, label]) => `${label}: ${figure(name)}`),
    ...Object.entries(HEADINGS).flatMap(([name, heading]) => {
      const shown = lists[name as keyof typeof HEADINGS].slice(0, MAX_PRINTED);
      const more = (counts[name] ?? 0) - shown.length;
      const rest = more > 0 ? [`  and ${more.toLocaleString('en')} more: --output writes all`] : [];
      return [`${heading}: ${figure(name)}`, ...shown.map(lineOf), ...rest];
    }),
  ];
}
