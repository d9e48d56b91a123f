// The rows of an order system's list.
import {
  type Caller,
  cellError,
  type DateOrder,
  type Importer,
  idKey,
  looseIdKey,
  type Row,
  readDate,
  readIdAsWritten,
  readWholeNumber,
  tidyId,
} from '../../../server/index.ts';
import { daysBetween } from '../dates.ts';
import { hotelReader, ROOM_COLUMNS, STAGED_ROOM, STAY_COLUMNS } from '../files/columns.ts';
import type { ReconcileOptions } from './kind.ts';
import { statusReader } from './statuses.ts';

// Longer than any hold. Such a booking is listed, and does not stop the others from being compared.
const MAX_NIGHTS = 10_000;

const COLUMNS = {
  ...ROOM_COLUMNS,
  ...STAY_COLUMNS,
  nights: [
    'number_of_nights',
    'length_of_stay',
    'los',
    '晚数',
    '夜数',
    '入住晚数',
    '入住天数',
    '天数',
  ],
  status: [
    'booking_status',
    'reservation_status',
    'order_status',
    '订单状态',
    '预订状态',
    '状态',
    'state',
  ],
};
export type Column = keyof typeof COLUMNS;

export const STAGED_BOOKING = `${STAGED_ROOM}, key text collate "C", is_live boolean,
  tidy_key text, bare_key text, check_in date, check_out date, nights int, qty int`;

export function layoutOf({ hotelId }: ReconcileOptions): Importer<Column>['layout'] {
  const start: Column[] = [
    ...(hotelId ? [] : (['hotel_id'] as const)),
    'key',
    'room_type_id',
    'check_in',
  ];
  return {
    columns: COLUMNS,
    needs: [
      [...start, 'check_out'],
      [...start, 'nights'],
    ],
    advice: { hotel_id: 'For a list of one hotel, give --hotel-id or hotelId.' },
  };
}

function readStay(row: Row<Column>, order: DateOrder | undefined): object {
  const { line, cells } = row;
  const checkIn = readDate(row, 'check_in', order);
  const qty = cells.qty === '' ? null : readWholeNumber(row, 'qty', 0);
  const nights = cells.nights === '' ? null : readWholeNumber(row, 'nights', 0, MAX_NIGHTS);
  if (nights !== null && cells.check_out === '') return { check_in: checkIn, nights, qty };
  const checkOut = readDate(row, 'check_out', order);
  const length = daysBetween(checkIn, checkOut);
  if (length < 0) {
    throw cellError(
      line,
      'check_out',
      cells.check_out,
      `must not be before the arrival, ${checkIn}`,
    );
  }
  if (nights !== null && nights !== length) {
    throw cellError(line, 'nights', cells.nights, `must be ${length}, as the row's dates say`);
  }
  return { check_in: checkIn, check_out: checkOut, qty };
}

/** With the forms that it may be stored in, if they are others. */
function readKey(row: Row<Column>): object {
  const key = readIdAsWritten(row, 'key');
  const bare = idKey(key);
  return bare === key ? { key } : { key, tidy_key: tidyId(key), bare_key: bare };
}

/** Of a cancelled booking it reads only the name, and of another hotel's nothing. */
export function bookingReader(
  options: ReconcileOptions & { dateOrder?: DateOrder | undefined },
  caller: Caller,
): (row: Row<Column>) => object {
  const { hotelId, dateOrder } = options;
  const [readHotel, isLive] = [hotelReader(caller, 'compared'), statusReader(options)];
  const chosen = hotelId && looseIdKey(hotelId);
  return (row) => {
    const named = row.cells.hotel_id;
    // One that only looks like the chosen hotel goes on, so that it is matched or refused.
    if (hotelId && named !== '' && looseIdKey(named) !== chosen) return { hotel_id: null };
    const name = {
      hotel_id: hotelId && named === '' ? hotelId : readHotel(row),
      ...readKey(row),
    };
    if (!isLive(row)) return { ...name, is_live: false };
    const room = readIdAsWritten(row, 'room_type_id');
    return { ...name, is_live: true, room_type_id: room, ...readStay(row, dateOrder) };
  };
}
