import type { Migration } from '../../server/database/migrator.ts';

export const outsideCalls: Migration = {
  name: '0004-outside-calls',
  up: [
    `create table platform_outside_calls (
      id integer primary key,
      database_identity text,
      paused_at timestamptz(3),
      cause text,
      backup_taken_at timestamptz(3),
      resumed_at timestamptz(3)
    )`,
    'insert into platform_outside_calls (id) values (1)',
  ],
  down: ['drop table platform_outside_calls'],
};
