import type { Migration } from '../../server/index.ts';

export const polling: Migration = {
  name: '0003-polling',
  up: [
    `create table stop_resume_polling (
      carrier_id uuid not null,
      check_name text not null,
      interval_seconds integer,
      enabled_at timestamptz(3) not null default clock_timestamp(),
      holder uuid,
      lease_ends_at timestamptz(3),
      primary key (carrier_id, check_name)
    )`,
  ],
  down: ['drop table stop_resume_polling'],
};
