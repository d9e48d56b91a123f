import type { Migration } from '../../server/index.ts';

const counted = (table: string, sign: number): string =>
  `select tenant_id, carrier_id, state, ${sign} as sign from ${table} where retired_at is null`;

// A statement that changes no count, as most polls do not, adds no row.
const appendDeltas = (rows: string): string => `
  insert into stop_resume_count_delta (tenant_id, carrier_id, state, count)
  select tenant_id, carrier_id, state, sum(sign) from (${rows}) as counted
  group by 1, 2, 3 having sum(sign) <> 0`;

const trigger = (event: string, tables: string): string => `
  create trigger stop_resume_count_${event} after ${event} on stop_resume_card
  referencing ${tables} for each statement execute function stop_resume_count_cards()`;

// Triggers, so that the counts also follow SQL by hand and instances that are not yet upgraded.
const COUNTS = [
  `create table stop_resume_count_delta (
    id bigserial primary key,
    tenant_id text collate "C",
    carrier_id uuid not null,
    state text collate "C" not null,
    count int not null
  )`,
  `create table stop_resume_count (
    tenant_id text collate "C" not null,
    carrier_id uuid not null,
    state text collate "C" not null,
    count int not null,
    primary key (tenant_id, carrier_id, state)
  )`,
  `create function stop_resume_count_cards() returns trigger language plpgsql as $$
  begin
    if tg_op = 'INSERT' then ${appendDeltas(counted('new_cards', 1))};
    elsif tg_op = 'DELETE' then ${appendDeltas(counted('old_cards', -1))};
    else ${appendDeltas(`${counted('new_cards', 1)} union all ${counted('old_cards', -1)}`)};
    end if;
    return null;
  end $$`,
  trigger('insert', 'new table as new_cards'),
  trigger('update', 'old table as old_cards new table as new_cards'),
  trigger('delete', 'old table as old_cards'),
  // Last: creating a trigger has locked out writers, so no card is missed or counted twice.
  appendDeltas(counted('stop_resume_card', 1)),
];

export const history: Migration = {
  name: '0014-history',
  up: [
    `create table stop_resume_history (
      id bigserial primary key,
      card_id uuid not null,
      tenant_id text collate "C",
      cause text not null,
      actor text,
      origin text,
      source text,
      switch_request_id uuid,
      state_before text not null,
      state text not null,
      carrier_state text,
      reasons_set jsonb,
      reasons_lifted jsonb,
      used_bytes double precision,
      cycle_bytes double precision,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    'create index stop_resume_history_card_index on stop_resume_history (card_id, id)',
    'create index stop_resume_history_time_index on stop_resume_history (created_at)',
    ...COUNTS,
  ],
  down: [
    'drop function stop_resume_count_cards cascade',
    'drop table stop_resume_count, stop_resume_count_delta, stop_resume_history',
  ],
};
