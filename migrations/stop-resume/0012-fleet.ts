import type { Migration } from '../../server/index.ts';

const CARD = {
  tenant_id: 'text collate "C"',
  labels: `jsonb not null default '[]'`,
  stop_reasons: `jsonb not null default '[]'`,
  stopped_from: 'text',
  is_let_go: 'boolean not null default false',
  kept_on_until: 'timestamptz(3)',
  allowance_bytes: 'double precision',
  pool_id: 'uuid',
  cycle_start_day: 'smallint',
  cycle_time_zone: 'text',
  cycle_starts_at: 'timestamptz(3)',
  cycle_ends_at: 'timestamptz(3)',
  cycle_bytes: 'double precision not null default 0',
  review_at: 'timestamptz(3)',
};
const REQUEST = {
  tenant_id: 'text collate "C"',
  origin: `text not null default 'RESELLER'`,
  removed_reasons: 'jsonb',
};

function add(table: string, columns: Record<string, string>): string {
  const changes = Object.entries(columns).map(([name, type]) => `add ${name} ${type}`);
  return `alter table ${table} ${changes.join(', ')}`;
}

function drop(table: string, columns: Record<string, string>): string {
  const changes = Object.keys(columns).map((name) => `drop ${name}`);
  return `alter table ${table} ${changes.join(', ')}`;
}

export const fleet: Migration = {
  name: '0012-fleet',
  up: [
    add('stop_resume_card', CARD),
    add('stop_resume_request', REQUEST),
    `create table stop_resume_pool (
      id uuid primary key,
      name text collate "C" not null constraint stop_resume_pool_name_unique unique,
      carrier_id uuid not null,
      allowance_bytes double precision,
      cycle_start_day smallint,
      cycle_time_zone text,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
  ],
  down: [
    'drop table stop_resume_pool',
    drop('stop_resume_request', REQUEST),
    drop('stop_resume_card', CARD),
  ],
};
