import type { Carrier, LimitGroup } from '../entities.ts';
import type { Context } from '../settings.ts';
import { type CountRow, claimAlert } from './counts-sql.ts';
import { type QuotaPeriod, spanAt, wallTime } from './periods.ts';
import { type QuotaInForce, resetOf, roomOf, tallyOf, usedShareOf } from './quota.ts';

export interface WatchedQuota {
  quota: QuotaInForce;
  group: LimitGroup;
  carrier: Carrier | undefined;
  count: CountRow;
}

/** An alert is raised once from this moment on. Quotas shorter than a day would be a flood. */
export function alertsSince(period: QuotaPeriod, timeZone: string, now: number): number {
  return spanAt(period === 'MONTH' ? 'MONTH' : 'DAY', timeZone, now).startsAt;
}

function wordsOf({ quota, group, carrier, count }: WatchedQuota, now: number): string {
  const whose = carrier
    ? `the group ${group.code} of the carrier ${carrier.code}`
    : `the global group ${group.code}`;
  const subject = `The quota of ${quota.maxCalls} calls for each ${quota.period.toLowerCase()} of ${whose}`;
  const reset = wallTime(resetOf(quota, now), quota.timeZone);
  const room = roomOf(quota, count, 'normal');
  const reserved = roomOf(quota, count, 'high') - room;
  if (room > 0) {
    const besides = reserved > 0 ? `, besides ${reserved} that are reserved,` : '';
    return `${subject} is running out: ${room} are left${besides} until ${reset}.`;
  }
  const except = reserved > 0 ? `, except for ${reserved} reserved calls` : '';
  return `${subject} is used up${except}. Work waits until ${reset}, or until the quota is raised.`;
}

/** Raises the alert that is due for a quota, if no instance has. */
export async function alertIfDue(context: Context, watched: WatchedQuota): Promise<void> {
  const { quota, count } = watched;
  const now = context.clock.now();
  const share = usedShareOf(quota, tallyOf(quota, count, now));
  const isUsedUp = share === 1;
  // Nobody can act within the rest of a minute.
  const isLow = share >= context.settings.quotaAlertPercent / 100 && quota.period !== 'MINUTE';
  if (!isUsedUp && !isLow) return;
  const since = alertsSince(quota.period, quota.timeZone, now);
  const [name, column, raisedAt] = isUsedUp
    ? (['used-up', 'used_up_alert_at', count.usedUpAlertAt] as const)
    : (['low', 'low_alert_at', count.lowAlertAt] as const);
  if ((raisedAt ?? 0) >= since) return;
  await context.database.transaction(async (transaction) => {
    if (!(await claimAlert(transaction, quota, column, { since, now }))) return;
    const key = `gateway.quota.${name}.${quota.groupId}.${quota.period}`;
    await context.alert(key, wordsOf(watched, now), transaction);
  });
}
