import type { Migration } from '../../server/database/migrator.ts';

export const clock: Migration = {
  name: '0007-clock',
  up: [
    `create table platform_clock (
      id integer primary key,
      step_count integer not null,
      seen_at timestamptz(3) not null
    )`,
    'insert into platform_clock values (1, 0, clock_timestamp())',
  ],
  down: ['drop table platform_clock'],
};
