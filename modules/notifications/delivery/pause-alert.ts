import { PLATFORM_TENANT, query } from '../../../server/index.ts';
import type { Context } from '../settings.ts';

export interface PauseAlert {
  id: string;
  channel: string;
  alertKey: string;
}

/** By channel, the one message that may leave while outside calls are paused, as long as it waits. */
export async function waitingPauseAlerts({
  database,
  outbound,
}: Context): Promise<Map<string, PauseAlert>> {
  if (!outbound.pauseAlertKey) return new Map();
  const alerts = await query<PauseAlert>(
    database.fork(),
    `select id, channel, execution_identity as "alertKey" from notifications_notification
     where tenant_id = $1 and origin = 'ALERT' and execution_identity = $2 and due_at is not null
     order by due_at desc`,
    [PLATFORM_TENANT, outbound.pauseAlertKey],
  );
  return new Map(alerts.map((alert) => [alert.channel, alert]));
}
