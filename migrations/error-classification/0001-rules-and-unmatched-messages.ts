import type { Migration } from '../../server/index.ts';

export const rulesAndUnmatchedMessages: Migration = {
  name: '0001-rules-and-unmatched-messages',
  up: [
    `create table error_classification_rule (
      id bigserial primary key,
      keyword text not null,
      match_kind text not null,
      category text not null,
      operations jsonb not null,
      carrier_id text collate "C",
      priority integer not null,
      enabled boolean not null,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    `create table error_classification_unmatched (
      id text collate "C" primary key,
      message text not null,
      code text,
      operation text collate "C" not null,
      carrier_id text collate "C",
      count integer not null,
      weight integer not null,
      first_seen_at timestamptz(3) not null,
      last_seen_at timestamptz(3) not null
    )`,
  ],
  down: ['drop table error_classification_unmatched', 'drop table error_classification_rule'],
};
