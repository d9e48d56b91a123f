import type { Catalog } from 'ballast/console';

export const MESSAGES: Catalog = {
  // A route's refusal begins with the name of its option.
  'asOf: {}': ['The time of the list {0!}.', '清单生成时间{0!}。'],
  'hotelId: must be a hotel that has stock or holds': [
    'This hotel has no stock and no holds.',
    '此酒店没有库存，也没有占用。',
  ],
  'lastDate: {}': ['The last night {0!}.', '截止日期{0!}。'],
  'cancelledStatuses: {}': ['The words for cancelled {0!}.', '表示取消的状态{0!}。'],
  'must not be in the future: check its zone': '不能晚于当前时间，请检查时区',
  'must be a hotel that has stock or holds': '必须是有库存或占用的酒店',
  'must not be given with a hotel': '不能与指定酒店同时使用',
  'must not be before the first night, {}': '不能早于起始日期 {0}',
  'must not be before the arrival, {}': '不能早于入住日期 {0}',
  "must be {}, as the row's dates say": '应为 {0}，才与该行的入离日期一致',
  'must not have a word that is also named as live': '不能包含已列为有效的状态',
  'is not known as live or as cancelled: name it in --live-statuses or --cancelled-statuses (liveStatuses, cancelledStatuses)':
    [
      'is not known as live or as cancelled: add it to the words above',
      '无法判断是有效还是取消：请在上方补充这个状态',
    ],
  'the header lacks hotel_id. It must {} For a list of one hotel, give --hotel-id or hotelId.': [
    'the header lacks hotel_id. For a list of one hotel, choose the hotel above.',
    '表头缺少 hotel_id。如果清单只属于一家酒店，请在上方选择该酒店。',
  ],
  'The file has no booking, and so names no hotel: give --hotel-id or --all-hotels.': [
    'The file has no booking, and so names no hotel: choose one above.',
    '文件中没有订单，无法确定酒店：请在上方选择酒店。',
  ],
  'Bookings on several lines: {}, such as lines {} and {}. Equal lines count once, and a live line outranks a cancelled one.':
    '有 {0} 个订单出现在多行中，例如第 {1} 行和第 {2} 行。相同的行只算一次，有效的行优先于已取消的行。',
  'Bookings whose holds will expire unless they are confirmed: {}.':
    '有 {0} 个订单的占用尚未确认，不确认将会过期。',
  'Bookings whose keys only resemble those of holds: {}. Check them before you release a hold: a spreadsheet drops leading zeros.':
    '有 {0} 个订单号与占用的业务键只是相似。释放占用前请先核实：表格软件会去掉开头的 0。',
  'Holds of several rooms whose bookings give no number of rooms: {}.':
    '有 {0} 个占用包含多间房，而对应的订单没有给出间数。',
  'Hotels that have no stock: {}, such as {}.': '有 {0} 家酒店没有库存，例如 {1}。',
  'The file has rows of other hotels only.': '文件中只有其他酒店的行。',
  'No booking was compared: check the time of the list, and the nights.':
    '没有任何订单参与核对：请检查清单生成时间和日期范围。',
};
