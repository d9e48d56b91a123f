import { PLATFORM_TENANT, query } from '../../../server/index.ts';
import type { Context } from '../settings.ts';

export interface PauseAlert {
  id: string;
  channel: string;
  alertKey: string;
}

/** The one message that may leave while outside calls are paused, as long as it waits to be sent. */
export async function waitingPauseAlert({
  database,
  outbound,
}: Context): Promise<PauseAlert | undefined> {
  if (!outbound.pauseAlertKey) return undefined;
  const [alert] = await query<PauseAlert>(
    database.fork(),
    `select id, channel, execution_identity as "alertKey" from notifications_notification
     where tenant_id = $1 and origin = 'ALERT' and execution_identity = $2 and due_at is not null`,
    [PLATFORM_TENANT, outbound.pauseAlertKey],
  );
  return alert;
}
