import type { Migration } from '../../server/index.ts';

export const finalRefunds: Migration = {
  name: '0002-final-refunds',
  up: [
    `alter table payments_refund
      add sent_at timestamptz(3),
      add lease_seconds integer not null default 0,
      add settled_at timestamptz(3),
      add note text`,
    // Its request may have left a moment ago, and the pause before a query counts from then.
    `update payments_refund set sent_at = clock_timestamp() where state = 'DOUBTFUL'`,
  ],
  down: [
    // Older code sends every refund that is not REFUNDED.
    `update payments_refund set state = 'REFUNDED', refunded_at = settled_at where state = 'SETTLED'`,
    `update payments_refund set state = 'OWED', waiting_since = clock_timestamp()
      where state = 'REFUSED'`,
    'alter table payments_refund drop sent_at, drop lease_seconds, drop settled_at, drop note',
  ],
};
