import type { Catalog } from 'ballast/console';
import { ORDER_STATES } from './labels.ts';

const STEPS = { paid: '支付', cancelled: '取消', refunded: '退票' };

// Spelt out, as other modules have states of the same names with other wordings.
const WRONG_STATES = Object.entries(ORDER_STATES).flatMap(([state, [english, chinese]]) =>
  Object.entries(STEPS).map(([step, named]): [string, Catalog[string]] => [
    `This order is ${state}, so it cannot be ${step}.`,
    [
      `This order is ${english.toLowerCase()}, so it cannot be ${step}.`,
      `订单状态为“${chinese}”，无法${named}。`,
    ],
  ]),
);

const TIMELINE: Catalog = {
  'The order was placed, and took its seats.': '已下单并占座。',
  'The order became paid.': '订单已支付。',
  'The order was cancelled, and its seats were freed.': '订单已取消，座位已释放。',
  'The order was not paid in time, and its seats were freed.': '订单超时未支付，座位已释放。',
  'Tickets of the order were refunded, and their seats were freed.': '订单已退票，相应座位已释放。',
};

export const MESSAGES: Catalog = {
  ...TIMELINE,
  ...Object.fromEntries(WRONG_STATES),
  'This order is {}, so it cannot be {}.': '订单状态为 {0}，无法执行此操作。',
  'The time to pay this order is up.': '该订单已超过支付期限。',
  'There is no order with that id.': '订单不存在。',
  'There is no run with that id.': '车次不存在。',
  'There is a run with this number and time of departure.': '已有车次号和发车时间都相同的车次。',
  'This run has left {}.': '列车已驶离{0}。',
  'This run is closed for sale.': '该车次已停售。',
  'There is no passenger with the id of ticket {}.': '第 {0} 张车票的乘车人不存在。',
  'The passenger of ticket {} has a seat on part of this journey.':
    '第 {0} 张车票的乘车人在此行程的部分区间已有座位。',
  'This requestId was used for another order: choose a new one.': [
    'This request id was used for another order: choose a new one.',
    '该请求 ID 已用于其他订单，请换一个。',
  ],
  'must be 1 to {}': '数量必须为 1 到 {0}',
  'must be 2 to {}': '数量必须为 2 到 {0}',
  'must name each station once': '中每个车站只能出现一次',
  'must have times that rise from stop to stop': '的时间必须逐站递增',
  'must each have a number of their own': '的编号不能重复',
  'must name each class once': '中每种席别只能出现一次',
  'must each have one fare for each leg between neighbouring stops': '必须覆盖每个相邻车站区间',
  'must cover every class that has a carriage': '必须覆盖所有车厢的席别',
  'must name tickets of this order, or be left out': [
    'must be tickets of this order',
    '必须是该订单的车票',
  ],
  "must be one of its class's: ACF in BUSINESS, ACDF in FIRST, ABCDF in SECOND":
    '必须是该席别的座位字母：商务座 ACF，一等座 ACDF，二等座 ABCDF',
  'must each be for another passenger': '的乘车人不能重复',
  'must be a class of this run': '必须是该车次的席别',
  'must be a stop of this run': '必须是该车次的经停站',
  'must be a later stop than from': ['must be a later stop than the first', '必须在出发站之后'],
  'must differ from from': ['must differ from the first station', '不能与出发站相同'],
  'After how long a new order closes unless it is paid.': '新订单未支付多久后自动关闭。',
  'How much longer it keeps its seats while its payment provider cannot be asked.':
    '无法查询支付渠道时，订单的座位再保留多久。',
  'The IANA time zone in which a search reads its day.': '按日期查询车次时使用的 IANA 时区。',

  'Departs at': ['Departs', '发车时间'],
  Fares: '票价',
  'Leg fares': ['Each leg', '各区间'],
  Number: '车次',
  'On sale': '在售',
  'Seat class': ['Class', '席别'],
  'Ticket ids': ['Tickets', '车票数'],
};
