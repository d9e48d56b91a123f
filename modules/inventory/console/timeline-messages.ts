import type { Catalog } from 'ballast/console';

export const MESSAGES: Catalog = {
  "A cut-over loaded the old system's count of {} for {}.":
    '系统切换载入了旧系统中 {0} 在 {1} 的已用房量。',
  'The old system had booked this: {} of {} for {}.': '旧系统已记账：{1}，{2}，{0} 间。',
  'Stock keeping was off, so {} of {} for {} changed no count.':
    '库存记账已关闭，{1} 在 {2} 的 {0} 间未改变房量。',
  'A request for {} of {} for {} was refused.': '请求被拒绝：{1}，{2}，{0} 间。',
  'The ledger took {} of {} for {}, which left {}.': '扣减 {1} 在 {2} 的 {0} 间，剩余 {3} 间。',
  'The ledger freed {} of {} for {}, which left {}.': '释放 {1} 在 {2} 的 {0} 间，剩余 {3} 间。',
  'Round {} was released before it was placed.': '第 {0} 轮在占用之前已被释放。',
  'Round {} was refused: {} of {} from {} to {}.': '第 {0} 轮被拒绝：{2} {1} 间，{3} 至 {4}。',
  'The hold was moved to round {}: {} of {} from {} to {}.':
    '占用改为第 {0} 轮：{2} {1} 间，{3} 至 {4}。',
  'Round {} was placed: {} of {} from {} to {}.': '第 {0} 轮已占用：{2} {1} 间，{3} 至 {4}。',
  'The hold {} of its group did not fit.': '同组的占用 {0} 无法满足。',
  'The date at fault is {}.': '受限的日期是 {0}。',
  'The expiry of round {} was put off.': '第 {0} 轮已延期。',
  'Round {} was confirmed.': '第 {0} 轮已确认。',
  'The time of round {} ran out.': '第 {0} 轮已到期。',
  'Round {} was released, and its rooms wait to be freed.': '第 {0} 轮已请求释放，房间等待归还。',
  'The night has too few rooms left, or no calendar row.': '该晚库存不足，或未设置房量。',
  'The night is closed for sale.': '该晚已关房。',
  'The night would have enough rooms, but some are out of order.': '该晚房量本来足够，但有维修房。',
  'The stay is shorter than the minimum for its day of arrival.': '未达到入住日的最少连住晚数。',
  'No stay may begin on that date.': '该日禁止入住。',
  'No stay may end on that date.': '该日禁止离店。',
};
