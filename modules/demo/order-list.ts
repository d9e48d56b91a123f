import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Api } from './api.ts';
import { day } from './bookings.ts';
import { count } from './random.ts';

// It has no other traffic, so the list stays true at any later time.
const HOTEL = 'willow';
const BOOKINGS = 12;

/** Writes an order system's list that differs from the holds in a few ways, and gives its path. */
export async function writeOrderList(api: Api, folder: string): Promise<string> {
  const room = { hotelId: HOTEL, roomTypeId: 'double' };
  await api.make('stockSet', { ranges: [{ ...room, from: day(0), to: day(30), total: 10 }] });
  const holds = count(BOOKINGS, (index) => ({
    ...room,
    key: `order-${101 + index}`,
    checkIn: day(2 + index),
    checkOut: day(4 + index),
    qty: 1,
  }));
  for (const hold of holds) await api.make('holdPlace', hold);
  await api.make('holdRelease', { hotelId: HOTEL, key: 'order-103' });
  await api.make('holdMove', { hotelId: HOTEL, key: 'order-105', round: 0, checkOut: day(10) });
  const rows = holds.slice(1).map(({ key, checkIn, checkOut }) => {
    const status = key === 'order-108' ? 'Cancelled' : 'Confirmed';
    return `${HOTEL},${key},double,${checkIn},${checkOut},1,${status}`;
  });
  const header = 'Hotel,Booking number,Room type,Arrival,Departure,Rooms,Status';
  const unheld = `${HOTEL},order-200,double,${day(5)},${day(6)},2,Confirmed`;
  const path = join(folder, 'bookings.csv');
  await writeFile(path, `${[header, ...rows, unheld].join('\n')}\n`);
  return path;
}
