import type { Migration } from '../../server/index.ts';

export const history: Migration = {
  name: '0014-history',
  up: [
    `create table stop_resume_history (
      id bigserial primary key,
      card_id uuid not null,
      tenant_id text collate "C",
      cause text not null,
      actor text,
      origin text,
      source text,
      switch_request_id uuid,
      state_before text not null,
      state text not null,
      carrier_state text,
      reasons_set jsonb,
      reasons_lifted jsonb,
      used_bytes double precision,
      cycle_bytes double precision,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    'create index stop_resume_history_card_index on stop_resume_history (card_id, id)',
    'create index stop_resume_history_time_index on stop_resume_history (created_at)',
  ],
  down: ['drop table stop_resume_history'],
};
