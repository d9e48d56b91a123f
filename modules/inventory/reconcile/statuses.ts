import { cellError, keyword, type Row, ValidationError } from '../../../server/index.ts';
import type { ReconcileOptions } from './kind.ts';

// A stay that is over keeps its hold, so it counts as live: one that ended early then differs.
const LIVE = `held live active booked reserved confirmed guaranteed definite paid modified amended
  due-in checked-in check-in arrived in-house due-out checked-out check-out departed completed
  有效 正常 预订 已预订 确认 已确认 已担保 已支付 已付款 待入住 预抵 已入住 在住 预离 已离店 已退房 已完成`;

// The first three are the states in which an exported hold has given up its rooms.
const CANCELLED = `done refused release-pending cancelled canceled cancel cxl void voided deleted
  released expired rejected declined refunded no-show
  取消 已取消 作废 已作废 无效 已删除 已释放 已过期 已拒绝 已退款 已退订 已关闭`;

const UNKNOWN =
  'is not known as live or as cancelled: name it in --live-statuses or --cancelled-statuses ' +
  '(liveStatuses, cancelledStatuses)';

/** Makes a test of whether a row's booking is live. A word that it does not know is never guessed. */
export function statusReader({
  liveStatuses = [],
  cancelledStatuses = [],
}: ReconcileOptions): (row: Row<'status'>) => boolean {
  const meaning = (words: string[], isLive: boolean): [string, boolean][] =>
    words.map((word) => [keyword(word), isLive]);
  const ownLive = new Set(liveStatuses.map(keyword));
  if (cancelledStatuses.some((word) => ownLive.has(keyword(word)))) {
    throw ValidationError.at(
      'cancelledStatuses',
      'must not have a word that is also named as live',
    );
  }
  const known = new Map([
    ...meaning(['', ...LIVE.split(/\s+/)], true),
    ...meaning(CANCELLED.split(/\s+/), false),
    ...meaning(liveStatuses, true),
    ...meaning(cancelledStatuses, false),
  ]);
  return ({ line, cells }) => {
    const isLive = known.get(keyword(cells.status));
    if (isLive === undefined) throw cellError(line, 'status', cells.status, UNKNOWN);
    return isLive;
  };
}
