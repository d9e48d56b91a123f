import type { Migration } from '../../server/database/migrator.ts';

export const mirrorsAndInstances: Migration = {
  name: '0006-mirrors-and-instances',
  up: [
    `create table platform_mirror_change (
      id uuid primary key default gen_random_uuid(),
      mirror text collate "C" not null
    )`,
    `create table platform_timeline (
      id integer primary key,
      database_identity text,
      timeline integer,
      paused_for text
    )`,
    'insert into platform_timeline (id) values (1)',
    `create table platform_instance (
      id uuid primary key,
      beat integer not null,
      timeline integer,
      seen_at timestamptz(3) not null
    )`,
  ],
  down: [
    'drop table platform_instance',
    'drop table platform_timeline',
    'drop table platform_mirror_change',
  ],
};
