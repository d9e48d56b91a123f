import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { readBookings } from './bookings.ts';

function read(rows: string[], only?: string) {
  const header = 'booking,hotel,room_type,check_in,nights,status';
  return readBookings(Readable.from([[header, ...rows].join('\n')]), only);
}

const FIRST = '1,old town,A,2031-05-01,2,Check-Out';

test('reads typed values as it does clean ones', async () => {
  const typed = ['1,Old  Town.,a,2031/5/1,2.0,CHECK OUT', '2,ＯＬＤ town,A,1 May 2031,1,cancelled'];
  expect(await read(typed, 'OLD TOWN')).toEqual(
    await read([FIRST, '2,old town,A,2031-05-01,1,Canceled']),
  );
});

test('lets two hotels use the same booking id', async () => {
  expect(await read([FIRST, '1,lake,A,2031-05-01,2,No-Show'])).toHaveLength(2);
});

test.each([
  ['2,old town,A,2031-05-01,2,In-House', 'Line 3: status "In-House" must be Check-Out,'],
  ['1,old town,B,2031-06-01,1,Canceled', 'Line 3: booking "1" is also on line 2'],
  ['2,old town,A,2031-05-01,-1,Canceled', 'Line 3: nights "-1" must be'],
  ['2,old town,A,2031-05-01,1.000,Canceled', 'Line 3: nights "1.000" is ambiguous'],
  ['2,old town,A,2031-05-01,,Canceled', 'Line 3: nights is empty'],
  ['2,old town,,2031-05-01,1,Canceled', 'Line 3: room_type is empty'],
])('refuses %s', async (row, message) => {
  await expect(read([FIRST, row])).rejects.toThrow(message);
});
