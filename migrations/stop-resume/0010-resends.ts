import type { Migration } from '../../server/index.ts';

export const resends: Migration = {
  name: '0010-resends',
  up: [
    `alter table stop_resume_request
      add resend_count integer not null default 0,
      add refusal_count integer not null default 0,
      add held_seconds integer not null default 0,
      add retried_at timestamptz(3)`,
    `create table stop_resume_failure (
      id bigserial primary key,
      switch_request_id uuid not null,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
  ],
  down: [
    'drop table stop_resume_failure',
    'alter table stop_resume_request drop resend_count, drop refusal_count, drop held_seconds, drop retried_at',
  ],
};
