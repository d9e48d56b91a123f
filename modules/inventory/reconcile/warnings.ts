// What a reader must know before trusting the counts.
import type { ImportRun } from '../../../server/index.ts';

async function warnOfRepeats(run: ImportRun): Promise<void> {
  const [first] = await run.transaction.query<{ count: number; line: number; again: number }>(
    `select (count(*) over ())::int as count, min(line) as line, max(line) as again from staged
     group by hotel_id, key having count(*) > 1 order by 2 limit 1`,
  );
  if (!first) return;
  run.warnings.push(
    `Bookings on several lines: ${first.count}, such as lines ${first.line} and ${first.again}. ` +
      'Equal lines count once, and a live line outranks a cancelled one.',
  );
}

export async function warn(run: ImportRun, otherHotelRows: number): Promise<void> {
  const ifAny = async (from: string, text: (count: number) => string): Promise<void> => {
    const count = await run.count(from);
    if (count > 0) run.warnings.push(text(count));
  };
  await warnOfRepeats(run);
  await ifAny(
    `finding where reason = 'BOOKED'`,
    (count) => `Bookings whose holds will expire unless they are confirmed: ${count}.`,
  );
  await ifAny(
    'finding where similar_key is not null and line is not null',
    (count) =>
      `Bookings whose keys only resemble those of holds: ${count}. ` +
      'Check them before you release a hold: a spreadsheet drops leading zeros.',
  );
  await ifAny(
    `pair where kind in ('MATCHED', 'DIFFERENT', 'UNCONFIRMED')
       and line is not null and booking_qty is null and hold_qty > 1`,
    (count) => `Holds of several rooms whose bookings give no number of rooms: ${count}.`,
  );
  if (otherHotelRows > 0 && (await run.count('staged')) === 0) {
    run.warnings.push('The file has rows of other hotels only.');
  }
  const bookings = await run.count('booking');
  const left = `pair where line is not null and kind in ('PASSED_OVER', 'OUTSIDE_WINDOW')`;
  if (bookings > 0 && (await run.count(left)) === bookings) {
    run.warnings.push('No booking was compared: check the time of the list, and the nights.');
  }
}
