import type { Api } from './api.ts';
import { HOTELS } from './bookings.ts';

const EVERY_MS = 20_000;

/** Someone on call acknowledges one hotel's warnings. The other reports stay open, and escalate. */
export function acknowledgeWarnings(api: Api): void {
  const filter = { tenantId: Object.keys(HOTELS)[0], severities: ['WARNING'] };
  api.repeat(EVERY_MS, () =>
    api.make('notificationBulkAcknowledge', { filter, note: 'The front desk is on it.' }),
  );
}
