import type { Migration } from '../../server/database/migrator.ts';

export const keysSettingsAndAudit: Migration = {
  name: '0001-keys-settings-and-audit',
  up: [
    `create table platform_api_key (
      id uuid primary key default gen_random_uuid(),
      name text not null,
      role text not null,
      tenant_ids jsonb,
      modules jsonb,
      requests_per_second integer,
      token_hash text collate "C" not null constraint platform_api_key_token_hash_unique unique,
      created_at timestamptz(3) not null default clock_timestamp(),
      expires_at timestamptz(3),
      last_used_at timestamptz(3),
      overlap_ends_at timestamptz(3),
      revoked_at timestamptz(3)
    )`,
    `create table platform_replaced_token (
      token_hash text collate "C" primary key,
      key_id uuid not null constraint platform_replaced_token_key_id_foreign references platform_api_key,
      ends_at timestamptz(3) not null
    )`,
    'create index platform_replaced_token_key_id_index on platform_replaced_token (key_id)',
    `create table platform_setting (
      key text collate "C" primary key,
      value jsonb not null
    )`,
    `create table platform_audit_event (
      id bigserial primary key,
      action text collate "C" not null,
      actor text not null,
      target text collate "C" not null,
      tenant_id text collate "C",
      before jsonb,
      after jsonb,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    'create index platform_audit_event_tenant_id_id_index on platform_audit_event (tenant_id, id)',
    'create index platform_audit_event_action_id_index on platform_audit_event (action, id)',
  ],
  down: [
    'drop table platform_audit_event',
    'drop table platform_setting',
    'drop table platform_replaced_token',
    'drop table platform_api_key',
  ],
};
