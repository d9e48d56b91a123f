// The files of the `imports` benchmark, each with the same rows as COPY takes them.
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { addDays } from '../../modules/inventory/dates.ts';
import { timeOrderedId } from '../../server/index.ts';

const NIGHTS = 365;
const ROOM_TYPES = 10;
const TENANTS = 50;
const LINES_PER_WRITE = 5000;
const DATES = Array.from({ length: NIGHTS }, (_, day) => addDays('2031-01-01', day));

export const CARRIER_CODES = ['cmcc', 'unicom', 'telecom'];

export function writeLines(
  path: string,
  header: string,
  count: number,
  lineOf: (index: number) => string,
) {
  function* pieces() {
    yield `${header}\n`;
    for (let start = 0; start < count; start += LINES_PER_WRITE) {
      const length = Math.min(LINES_PER_WRITE, count - start);
      yield Array.from({ length }, (_, index) => `${lineOf(start + index)}\n`).join('');
    }
  }
  return pipeline(pieces, createWriteStream(path));
}

export const hotelOf = (index: number) =>
  `hotel-${String(Math.floor(index / NIGHTS / ROOM_TYPES)).padStart(4, '0')}`;

/** Hotel, room type and date, in the calendar's order. */
export const nightOf = (index: number) =>
  `${hotelOf(index)},room-${Math.floor(index / NIGHTS) % ROOM_TYPES},${DATES[index % NIGHTS]}`;

/** Each room type has one total, and another on two nights of the week. */
export const totalOf = (index: number) =>
  10 + (Math.floor(index / NIGHTS) % 23) + ((index % NIGHTS) % 7 < 2 ? 5 : 0);

export function shuffled(count: number) {
  const order = Uint32Array.from({ length: count }, (_, index) => index);
  for (let last = count - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    [order[last], order[other]] = [order[other]!, order[last]!];
  }
  return order;
}

export const CARD_COLUMNS = 'iccid,carrier,state,phone_number,tenant';
export const STORED_CARD_COLUMNS = 'iccid,carrier_id,state,phone_number,tenant_id';

/** `carriers` are their codes for a file, and their ids for COPY. The last digit is never 0. */
export function cardOf(card: number, carriers: string[]) {
  const iccid = `898600${String(card).padStart(13, '0')}${1 + (card % 9)}`;
  const state = card % 7 === 0 ? 'STOPPED' : 'ACTIVE';
  const carrier = carriers[card % carriers.length];
  return `${iccid},${carrier},${state},${1_440_000_000_000 + card},tenant-${card % TENANTS}`;
}

export const storedCardOf = (card: number, carrierIds: string[]) =>
  `${timeOrderedId()},${cardOf(card, carrierIds)}`;
