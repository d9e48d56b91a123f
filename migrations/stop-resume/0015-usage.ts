import type { Migration } from '../../server/index.ts';

export const usage: Migration = {
  name: '0015-usage',
  up: [
    'alter table stop_resume_card add counter jsonb, add usage_measured_at timestamptz(3)',
    // A stored counter becomes its card's first reading.
    'update stop_resume_card set review_at = now() where used_bytes is not null',
    `create table stop_resume_usage_day (
      card_id uuid not null,
      day date not null,
      tenant_id text collate "C" not null,
      carrier_id uuid not null,
      bytes double precision not null,
      primary key (card_id, day, tenant_id, carrier_id)
    ) partition by range (day)`,
    'create table stop_resume_usage_day_default partition of stop_resume_usage_day default',
    `create table stop_resume_usage_cycle (
      card_id uuid not null,
      first_day date not null,
      last_day date not null,
      starts_at timestamptz(3) not null,
      ends_at timestamptz(3) not null,
      tenant_id text collate "C" not null,
      bytes double precision not null,
      primary key (card_id, first_day)
    )`,
  ],
  down: [
    'drop table stop_resume_usage_cycle, stop_resume_usage_day',
    'alter table stop_resume_card drop counter, drop usage_measured_at',
  ],
};
