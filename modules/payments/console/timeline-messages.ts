import type { Catalog } from 'ballast/console';

export const TIMELINE_MESSAGES: Catalog = {
  'A payment of {} was opened with {}.': '通过 {1} 发起支付 {0}。',
  'It still waits for the buyer.': '仍在等待买家付款。',
  'It has since been given up, and the provider is asked until it ends.':
    '此后已放弃，将持续向支付渠道查询直至结束。',
  'It has since been closed unpaid.': '此后未支付，已关闭。',
  'The money arrived: {} through {}.': '款项 {0} 已通过 {1} 到账。',
  "The provider's id for it is {}.": '渠道交易号：{0}。',
  'A refund of {} became owed.': '产生待退款 {0}。',
  'The payment came too late, or a second time, so {} became owed.':
    '支付过晚或重复，产生待退款 {0}。',
  'The refund was last sent to the provider. Its count of ended tries is {}.':
    '最近一次向支付渠道请求退款。已结束的尝试共 {0} 次。',
  'The refund is not made yet, and is tried again.': '尚未退款，将继续重试。',
  'The refund may have been made, and a query will settle that.': '可能已退款，等待查询确认。',
  'The provider refused the refund for good.': '支付渠道最终拒绝了退款。',
  'The provider made the refund of {}.': '支付渠道已退款 {0}。',
  'The refund was settled by hand.': '退款已人工处理。',
};
