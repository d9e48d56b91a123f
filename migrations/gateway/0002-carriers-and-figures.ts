import type { Migration } from '../../server/index.ts';

export const carriersAndFigures: Migration = {
  name: '0002-carriers-and-figures',
  up: [
    `create table gateway_carrier (
      id uuid primary key default gen_random_uuid(),
      code text collate "C" not null constraint gateway_carrier_code_unique unique,
      name text not null,
      base_url text,
      safe_operations jsonb not null,
      enabled boolean not null,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    `create table gateway_limit_group (
      id uuid primary key default gen_random_uuid(),
      carrier_id uuid,
      code text collate "C" not null,
      name text not null,
      max_qps integer not null,
      reserved_qps integer not null,
      strict boolean not null,
      mode text,
      operations jsonb not null,
      high_priority_operations jsonb not null,
      enabled boolean not null,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    `create table gateway_permit_report (
      expires_at timestamptz(3) not null,
      nonce uuid not null,
      primary key (expires_at, nonce)
    )`,
    `create table gateway_minute (
      carrier_id text collate "C" not null,
      minute timestamptz(3) not null,
      operation text collate "C" not null,
      result text collate "C" not null,
      up_to_ms integer not null,
      count integer not null,
      primary key (carrier_id, minute, operation, result, up_to_ms)
    ) with (fillfactor = 80)`,
    'create index gateway_minute_minute_index on gateway_minute (minute)',
    `create table gateway_second (
      second timestamptz(3) not null,
      carrier_id text collate "C" not null,
      window_key text collate "C" not null,
      global_key text collate "C" not null,
      result text collate "C" not null,
      count integer not null,
      primary key (second, carrier_id, window_key, global_key, result)
    )`,
  ],
  down: [
    'drop table gateway_second',
    'drop table gateway_minute',
    'drop table gateway_permit_report',
    'drop table gateway_limit_group',
    'drop table gateway_carrier',
  ],
};
