import type { Transaction } from '../../../server/index.ts';
import { matches, type ReportFacts } from '../matcher.ts';
import type { Silence } from './entities.ts';
import { holdsUntil } from './schedule.ts';

/** Which silence holds a notification back, and until when. */
export interface Hold {
  silenceId: string;
  heldUntil: Date;
}

export type HoldRule = (notification: ReportFacts & { channel: string }) => Hold | undefined;

export const IS_LIVE = '(ends_at is null or ends_at > statement_timestamp())';

/** It has begun and not ended. If it has quiet hours, it holds only within them. */
export const IS_IN_FORCE = `starts_at <= statement_timestamp() and ${IS_LIVE}`;

type Scope = Pick<Silence, 'tenantIds' | 'severities' | 'reasons' | 'origins' | 'channels'>;
type Row = Scope & Pick<Silence, 'id' | 'quietHours'> & { endsAt: string | null; now: string };

const READ = `
  select id, tenant_ids as "tenantIds", severities, reasons, origins, channels, ends_at as "endsAt",
         quiet_hours as "quietHours", date_trunc('milliseconds', statement_timestamp()) as now
  from notifications_silence
  where ${IS_IN_FORCE}
    and ($1::text[] is null or tenant_ids is null or jsonb_exists_any(tenant_ids, $1))
  order by id`;

function covers(scope: Scope, notification: Parameters<HoldRule>[0]): boolean {
  const { severity, channel } = notification;
  if (severity === 'CRITICAL' && !scope.severities) return false;
  return (scope.channels?.includes(channel) ?? true) && matches(scope, notification);
}

/**
 * What the silences hold back just now. Of several, the one that lets go last holds. With `about`,
 * the rule is only for those notifications, and other tenants' silences are not read.
 */
export async function readHoldRule(
  transaction: Pick<Transaction, 'query'>,
  about?: { tenantId: string }[],
): Promise<HoldRule> {
  const tenantIds = about ? [...new Set(about.map(({ tenantId }) => tenantId))] : null;
  const active = (await transaction.query<Row>(READ, [tenantIds]))
    .flatMap(({ id: silenceId, quietHours, endsAt, now, ...scope }) => {
      const at = new Date(now);
      const schedule = { startsAt: at, endsAt: endsAt ? new Date(endsAt) : null, quietHours };
      const heldUntil = holdsUntil(schedule, at.getTime());
      return heldUntil ? [{ scope, hold: { silenceId, heldUntil } }] : [];
    })
    .sort((a, b) => b.hold.heldUntil.getTime() - a.hold.heldUntil.getTime());
  return (notification) => {
    if (notification.origin === 'TEST' || notification.origin === 'SUMMARY') return undefined;
    return active.find(({ scope }) => covers(scope, notification))?.hold;
  };
}
