import type { StoreClock } from '../../server/public/database.ts';

const SWITCHED = ['last_switch_at', 'switch_ended_at', 'stop_doubt_at', 'resume_doubt_at'];
const POLLED = ['status', 'usage', 'real_name'].flatMap((check) => [
  `${check}_polled_at`,
  `${check}_checked_at`,
]);

/** Keeps leases, doubts and least intervals through a step of the database's clock. */
export function trackTimes(clock: StoreClock): void {
  clock.track({
    table: 'stop_resume_request',
    where: `state in ('QUEUED', 'RUNNING', 'UNCONFIRMED')`,
    waits: ['feed_at', 'lease_ends_at', 'doubt_since'],
    past: ['doubt_since'],
  });
  clock.track({
    table: 'stop_resume_card',
    waits: [...SWITCHED, 'recheck_at'],
    // Ahead of the clock, these would make every poll and report seem old news.
    past: [...SWITCHED, ...POLLED, 'state_at', 'usage_measured_at'],
  });
  clock.track({
    table: 'stop_resume_card',
    // Any review but those for the end of a cycle was due at once.
    where: 'review_at is distinct from cycle_ends_at and review_at is distinct from kept_on_until',
    past: ['review_at'],
  });
  clock.track({ table: 'stop_resume_polling', waits: ['lease_ends_at'], past: ['enabled_at'] });
}
