import type { Migration } from '../../server/index.ts';

const index = (name: string, definition: string): string =>
  `create index notifications_${name}_index on notifications_notification ${definition}`;

export const outboxAndChannels: Migration = {
  name: '0001-outbox-and-channels',
  up: [
    `create table notifications_channel (
      id uuid primary key default gen_random_uuid(),
      name text collate "C" not null constraint notifications_channel_name_unique unique,
      kind text not null,
      sealed_target text,
      enabled boolean not null,
      drops_duplicates boolean not null,
      tenant_ids jsonb not null,
      next_send_at timestamptz(3),
      revision integer not null,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    `insert into notifications_channel (name, kind, enabled, drops_duplicates, tenant_ids, revision)
      values ('default', 'RELAY', true, false, '[]', 0)`,
    `create table notifications_notification (
      id uuid primary key,
      tenant_id text collate "C" not null,
      origin text not null,
      dedupe_key text collate "C" constraint notifications_notification_dedupe_key_unique unique,
      execution_identity text,
      tenant_name text,
      subject text not null,
      stage text,
      reason text,
      record_id text collate "C",
      content text not null,
      channel text collate "C" not null,
      state text collate "C" not null,
      problem text,
      attempt_count integer not null,
      failure_count integer not null,
      in_doubt boolean not null,
      due_at timestamptz(3),
      lease_token uuid,
      lease_expires_at timestamptz(3),
      copy_of_id uuid,
      copy_id uuid,
      note text,
      queued_at timestamptz(3) not null,
      updated_at timestamptz(3) not null,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    index('due', '(channel, due_at) where due_at is not null'),
    index('lease', '(lease_expires_at) where lease_expires_at is not null'),
    index('time', '(created_at, id)'),
    index('tenant', '(tenant_id, created_at, id)'),
    index('state', '(state, created_at, id)'),
    index('channel', '(channel, created_at, id)'),
    index('record', '(record_id)'),
    `create table notifications_attempt (
      notification_id uuid not null,
      number integer not null,
      channel text not null,
      outcome text,
      problem text,
      http_status integer,
      vendor_code text,
      late boolean not null,
      started_at timestamptz(3) not null,
      finished_at timestamptz(3),
      primary key (notification_id, number)
    ) with (fillfactor = 90)`,
    `create table notifications_alert (
      key_hash text collate "C" primary key,
      queued_at timestamptz(3) not null
    )`,
  ],
  down: [
    'drop table notifications_alert',
    'drop table notifications_attempt',
    'drop table notifications_notification',
    'drop table notifications_channel',
  ],
};
