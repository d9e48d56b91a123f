import type { Migration } from '../../server/index.ts';

export const allowances: Migration = {
  name: '0016-allowances',
  up: [
    'alter table stop_resume_card add allowance_warning jsonb, add pool_share jsonb',
    `alter table stop_resume_pool add totals jsonb not null default '[]'`,
    `create table stop_resume_crossing (
      id bigserial primary key,
      kind text not null,
      count integer not null,
      names jsonb not null,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
  ],
  down: [
    'drop table stop_resume_crossing',
    'alter table stop_resume_pool drop totals',
    'alter table stop_resume_card drop allowance_warning, drop pool_share',
  ],
};
