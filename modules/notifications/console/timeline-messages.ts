import type { Catalog } from 'ballast/console';

export const TIMELINE_MESSAGES: Catalog = {
  'A failure was reported, and queued for {}.': '收到失败上报，已排队发往 {0}。',
  'An alert was queued for {}.': '告警已排队发往 {0}。',
  'A message was queued for {}.': '消息已排队发往 {0}。',
  'A copy of a doubtful notification was queued for {}.': '结果不明的通知已重新排队发往 {0}。',
  'Nobody had acknowledged the report, so it was queued for {}.':
    '无人确认，已升级并排队发往 {0}。',

  'Attempt {} went to {}. {}': '第 {0} 次发往 {1}。{2!}',
  "Its summary's attempt {} went to {}. {}": '其汇总第 {0} 次发往 {1}。{2!}',
  'The receiver took it.': '接收方已接收。',
  'It did not arrive.': '未送达。',
  'The receiver asked for a pause.': '接收方要求暂停发送。',
  "The channel's credential or address was refused.": '渠道的凭据或地址被拒绝。',
  'It may have arrived.': '可能已送达。',
  'It has no result yet.': '尚无结果。',

  'The receiver took the summary that stands for the notification.': '包含此通知的汇总已被接收。',
  'A silence holds the notification back.': '通知因静默而暂缓。',
  'The notification waits for another try.': '通知等待重试。',
  'The notification did not arrive, and was given up.': '通知未送达，已放弃发送。',
  'The notification waits for its channel to be mended.': '通知等待渠道修复。',
  'The notification may have arrived, so it is not sent again.': '通知可能已送达，因此不再发送。',
  'The doubt about the notification was closed.': '结果不明的通知已关闭。',
  'The notification was discarded.': '通知已丢弃。',

  'A bulk action retried the notification.': '通知被批量重试。',
  'A bulk action discarded the notification.': '通知被批量丢弃。',
  'A bulk action closed the notification.': '通知被批量关闭。',
  'A bulk action sent a copy of the notification.': '通知被批量重发。',
  'A bulk action acknowledged the notification.': '通知被批量确认。',
  'The report was acknowledged.': '上报已被确认。',
};
