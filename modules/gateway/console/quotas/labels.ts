import { figure, type Labels, labelOf, t } from 'ballast/console';
import type { QuotaInput, QuotaPeriod } from '../generated/graphql.ts';

export const QUOTA_PERIODS: Labels<QuotaPeriod> = {
  MINUTE: ['Each minute', '每分钟'],
  HOUR: ['Each hour', '每小时'],
  DAY: ['Each day', '每天'],
  MONTH: ['Each month', '每月'],
};

export function sizeOf({ period, maxCalls, reservedCalls }: QuotaInput): string {
  const [each, calls] = [labelOf(QUOTA_PERIODS, period), figure(maxCalls)];
  const kept = figure(reservedCalls ?? 0);
  const reserved = reservedCalls ? t(` (${kept} reserved)`, `（预留 ${kept}）`) : '';
  return t(`${calls} ${each.toLowerCase()}`, `${each} ${calls} 次`) + reserved;
}
