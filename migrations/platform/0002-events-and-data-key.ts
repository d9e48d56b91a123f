import type { Migration } from '../../server/database/migrator.ts';

const EVENT_COLUMNS = `
  topic text collate "C" not null,
  tenant_id text collate "C",
  data text not null,
  created_at timestamptz(3) not null default clock_timestamp()`;

export const eventsAndDataKey: Migration = {
  name: '0002-events-and-data-key',
  up: [
    // Truncating it, as vacuum would whenever it is empty, locks out every writer.
    `create table platform_pending_event (id bigserial primary key, ${EVENT_COLUMNS})
      with (vacuum_truncate = false)`,
    `create table platform_event (position bigint primary key, ${EVENT_COLUMNS})`,
    `create table platform_event_feed (
      epoch text collate "C" primary key,
      last_position bigint not null,
      pruned_position bigint not null
    )`,
    'insert into platform_event_feed values (right(gen_random_uuid()::text, 12), 0, 0)',
    `create table platform_data_key (
      id integer primary key,
      sealed text not null,
      earlier jsonb not null default '[]'
    )`,
  ],
  down: [
    'drop table platform_data_key',
    'drop table platform_event_feed',
    'drop table platform_event',
    'drop table platform_pending_event',
  ],
};
