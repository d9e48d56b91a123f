import type { Migration } from '../../server/index.ts';

export const indexUntold: Migration = {
  name: '0009-index-untold',
  transaction: false,
  up: [
    `create index concurrently notifications_untold_index on notifications_notification (updated_at)
     where (state = 'UNKNOWN' or state = 'FAILED_RETRYABLE') and not is_told
       and origin <> 'SUMMARY' and origin <> 'TEST'`,
  ],
  down: ['drop index concurrently if exists notifications_untold_index'],
};
