import type { Migration } from '../../server/database/migrator.ts';

export const forwarderBatches: Migration = {
  name: '0011-forwarder-batches',
  up: [
    `alter table platform_event_consumer add column batch_ceiling double precision,
      add column failed_size integer not null default 0`,
  ],
  down: ['alter table platform_event_consumer drop column batch_ceiling, drop column failed_size'],
};
