import type { Migration } from '../../server/index.ts';

export const bulkFilters: Migration = {
  name: '0017-bulk-filters',
  up: [
    `alter table stop_resume_bulk
      add cancelled_by text,
      add is_cancelled_by_customer boolean not null default false,
      add tenant_ids jsonb,
      add id_space text collate "C" not null default '',
      add skip_already_in_state boolean not null default false,
      add is_chunked boolean not null default false`,
    `create table stop_resume_bulk_backlog (
      rank bigserial primary key,
      bulk_id uuid not null constraint stop_resume_bulk_backlog_bulk_id_unique unique,
      chunks_left integer not null default 0,
      cancelled_up_to bigint not null default 0
    )`,
    `create table stop_resume_bulk_target (
      card_id uuid not null,
      bulk_id uuid not null,
      chunk integer not null,
      primary key (card_id, bulk_id)
    )`,
    'create index stop_resume_bulk_target_chunk_index on stop_resume_bulk_target (bulk_id, chunk)',
    `create table stop_resume_bulk_skip (
      bulk_id uuid not null,
      iccid text collate "C" not null,
      reason text not null,
      primary key (bulk_id, iccid)
    )`,
  ],
  down: [
    ...['skip', 'target', 'backlog'].map((table) => `drop table stop_resume_bulk_${table}`),
    'alter table stop_resume_bulk drop cancelled_by, drop is_cancelled_by_customer, drop tenant_ids, drop id_space, drop skip_already_in_state, drop is_chunked',
  ],
};
