import type { Migration } from '../../server/index.ts';

export const quotas: Migration = {
  name: '0006-quotas',
  up: [
    `alter table gateway_carrier add column time_zone text not null default 'Asia/Shanghai'`,
    `alter table gateway_limit_group add column quotas jsonb not null default '[]'`,
    `create table gateway_quota_count (
      group_id uuid not null,
      period text collate "C" not null,
      used integer not null,
      normal integer not null,
      polled integer not null,
      first_at timestamptz(3) not null,
      last_at timestamptz(3) not null,
      low_alert_at timestamptz(3),
      used_up_alert_at timestamptz(3),
      primary key (group_id, period)
    )`,
    `create table gateway_quota_refusal (
      window_key uuid primary key,
      carrier_id uuid not null,
      message text not null,
      waits_until timestamptz(3) not null,
      alert_at timestamptz(3)
    )`,
  ],
  down: [
    'drop table gateway_quota_refusal',
    'drop table gateway_quota_count',
    'alter table gateway_limit_group drop column quotas',
    'alter table gateway_carrier drop column time_zone',
  ],
};
