import type {
  PaymentRefundState,
  PaymentState,
  SeatClass,
  TicketOrderState,
} from '../../generated/graphql.ts';
import type { Labels } from '../../ui/values.tsx';

export const CLASSES: Labels<SeatClass> = {
  BUSINESS: ['Business', '商务座'],
  FIRST: ['First class', '一等座'],
  SECOND: ['Second class', '二等座'],
};

export const ORDER_STATES: Labels<TicketOrderState> = {
  PENDING_PAYMENT: ['Awaiting payment', '待支付', 'busy'],
  PAID: ['Paid', '已支付', 'good'],
  PARTLY_REFUNDED: ['Partly refunded', '部分退款', 'warn'],
  REFUNDED: ['Refunded', '已退款'],
  CLOSED: ['Closed', '已关闭'],
};

export const PAYMENT_STATES: Labels<PaymentState> = {
  OPEN: ['Open', '待支付', 'busy'],
  PAID: ['Paid', '已支付', 'good'],
  CLOSED: ['Closed', '已关闭'],
  ABANDONED: ['Abandoned', '已放弃', 'warn'],
};

export const REFUND_STATES: Labels<PaymentRefundState> = {
  OWED: ['Owed', '待退款', 'busy'],
  DOUBTFUL: ['In doubt', '结果未知', 'warn'],
  REFUNDED: ['Refunded', '已退款', 'good'],
  REFUSED: ['Refused', '退款被拒', 'bad'],
  SETTLED: ['Settled by hand', '已人工处理'],
};
