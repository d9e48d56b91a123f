import type { Migration } from '../../server/database/migrator.ts';

export const imports: Migration = {
  name: '0003-imports',
  up: [
    `create table platform_import (
      scope text collate "C" primary key,
      digest text not null,
      summary jsonb,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    `create table platform_staged_chunk (
      upload_id uuid not null,
      position integer not null,
      rows text not null,
      created_at timestamptz(3) not null default clock_timestamp(),
      primary key (upload_id, position)
    )`,
  ],
  down: ['drop table platform_staged_chunk', 'drop table platform_import'],
};
