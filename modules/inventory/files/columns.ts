import {
  type Caller,
  cellError,
  type DateOrder,
  Fault,
  FileError,
  KnownIds,
  type Row,
  readDate,
  readIdAsWritten,
} from '../../../server/index.ts';

const words = (...lists: string[]): string[] => lists.flatMap((list) => list.split(' '));

/** The other names of the columns that several files have. A name comes last: it stands in for an id. */
export const ROOM_COLUMNS = {
  hotel_id: words(
    'hotel hotel_code 酒店ID 酒店编号 酒店编码 酒店代码 酒店',
    'hotel_no hotel_number property_id property_code 酒店号 酒店編號 酒店代碼 门店ID 门店编号 门店编码 门店代码',
    'property 门店 hotel_name property_name 酒店名称 酒店名 酒店名稱 门店名称',
  ),
  room_type_id: words(
    'room_type room_type_code 房型ID 房型编号 房型编码 房型代码 房型',
    'room_type_no room_code 房型号 房型編號 房型代碼 房类代码',
    'room_category 房间类型 客房类型 房类 room_type_name 房型名称 房型名 房型名稱',
  ),
};

export const NIGHT_COLUMNS = {
  date: words(
    'night stay_date 日期 库存日期 房态日期 入住日期 住宿日期 营业日期 营业日 business_date',
  ),
  from: words('from_date date_from start start_date 开始日期 起始日期 开始 从 開始日期'),
  to: words('to_date date_to end end_date 结束日期 截止日期 结束 到 至 终止日期 結束日期'),
};

// Not 可售 or "available": those are what is left of the total.
export const TOTAL_NAMES = words(
  'total_rooms total_stock 总数 总量 总库存 库存总数 库存总量 总房量 总房数 房间总数',
  '总房间数 客房总数 总间数 总数量 總數 總房數',
);

/** These mean the total only in a file that has no other count. */
export const COUNT_NAMES = words(
  'stock 库存 库存数量 房量 数量',
  '库存数 库存量 房间数 房间数量 客房数 客房数量 房数 间数 庫存 房間數 數量',
  'inventory rooms room_count number_of_rooms quantity qty',
);

export const QTY_NAMES = words(
  'quantity rooms 数量 房间数 间数 房间数量 预订间数 房数 房間數 數量',
);

/** A hold's key, and its stay. */
export const STAY_COLUMNS = {
  key: words(
    'hold_key booking booking_id 订单号 预订号 业务键 订单编号 订单ID 预订编号',
    'booking_number booking_no booking_ref booking_reference order_id order_number order_no',
    'reservation_id reservation_number reservation_no 预订单号 訂單號 confirmation_number 确认号',
  ),
  check_in: words('arrival 入住日期 入住 入住时间 到店日期 抵店日期 check_in_date arrival_date'),
  check_out: words('departure 离店日期 离店 离店时间 退房日期 check_out_date departure_date'),
  qty: QTY_NAMES,
};

export const STAGED_ROOM = 'hotel_id text collate "C", room_type_id text collate "C"';

/** SQL for a message about the row's night. */
export const NIGHT_IN_WORDS = `format('room type %s of hotel %s on %s', room_type_id, hotel_id, date)`;

/** Makes a reader of a row's hotel as it is written, which refuses one that is not the caller's. */
export function hotelReader(
  { tenantIds }: Caller,
  undone: 'imported' | 'compared',
): (row: Row<'hotel_id'>) => string {
  const own = tenantIds && new KnownIds(tenantIds);
  return (row) => {
    const hotel = readIdAsWritten(row, 'hotel_id');
    const match = own?.match(hotel, { isClosed: true });
    if (match && 'problem' in match && !match.isAmbiguous) {
      throw cellError(row.line, 'hotel_id', hotel, match.problem);
    }
    if (own && !match) {
      const cause = `is not among the tenants of this key. Nothing was ${undone}`;
      throw new Fault('FORBIDDEN', cellError(row.line, 'hotel_id', hotel, cause).message);
    }
    return hotel;
  };
}

/** Makes a reader of a row's hotel and room type as they are written: `resolveRooms` must follow. */
export function roomReader(
  caller: Caller,
): (row: Row<keyof typeof ROOM_COLUMNS>) => { hotel_id: string; room_type_id: string } {
  const readHotel = hotelReader(caller, 'imported');
  return (row) => ({
    hotel_id: readHotel(row),
    room_type_id: readIdAsWritten(row, 'room_type_id'),
  });
}

/** The first and last night of a row that has either a `date`, or `from` and `to`. */
export function readNights(
  row: Row<keyof typeof NIGHT_COLUMNS>,
  order: DateOrder | undefined,
): { first: string; last: string } {
  const { line, cells } = row;
  if (cells.from === '' && cells.to === '') {
    const date = readDate(row, 'date', order);
    return { first: date, last: date };
  }
  if (cells.date !== '') {
    throw new FileError('the row has both a date and a range: keep one of them.', line);
  }
  const [first, last] = [readDate(row, 'from', order), readDate(row, 'to', order)];
  if (last < first) throw cellError(line, 'to', cells.to, `must not be before from, ${first}`);
  return { first, last };
}
