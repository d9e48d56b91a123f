import type { Params } from 'ballast/console';

export const OUTBOX_VIEW: Params = { page: 'notifications' };
export const CHANNELS_VIEW: Params = { page: 'notifications', tab: 'channels' };

/** The parameters that open one notification over a view. */
export function opening({ id, tenantId }: { id: string; tenantId: string }): Params {
  return { open: id, of: tenantId, afterAttempt: '', afterBulk: '', afterDelivery: '' };
}
