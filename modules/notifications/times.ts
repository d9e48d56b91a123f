import type { StoreClock } from '../../server/public/database.ts';

/** Keeps leases, retries, paces and quiet periods through a step of the database's clock. */
export function trackTimes(clock: StoreClock): void {
  clock.track({
    table: 'notifications_notification',
    where: 'due_at is not null or lease_expires_at is not null',
    waits: ['due_at', 'lease_expires_at', 'queued_at'],
  });
  clock.track({
    table: 'notifications_channel',
    waits: ['next_send_at', 'storm_ends_at', 'next_summary_at'],
  });
  clock.track({ table: 'notifications_alert', waits: ['queued_at'], past: ['queued_at'] });
}
