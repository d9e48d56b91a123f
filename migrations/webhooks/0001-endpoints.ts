import type { Migration } from '../../server/index.ts';

export const endpoints: Migration = {
  name: '0001-endpoints',
  up: [
    `create table webhooks_endpoint (
      id uuid primary key default gen_random_uuid(),
      name text collate "C" not null constraint webhooks_endpoint_name_unique unique,
      sealed_target text not null,
      topics jsonb not null,
      tenant_ids jsonb,
      batch_size integer not null,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
  ],
  down: ['drop table webhooks_endpoint'],
};
