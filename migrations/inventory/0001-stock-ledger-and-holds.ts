import type { Migration } from '../../server/index.ts';

export const stockLedgerAndHolds: Migration = {
  name: '0001-stock-ledger-and-holds',
  up: [
    // Free space on each page lets the constant updates skip the index.
    `create table inventory_stock (
      hotel_id text collate "C" not null,
      room_type_id text collate "C" not null,
      date date not null,
      total integer not null,
      used integer not null,
      held integer not null,
      primary key (hotel_id, room_type_id, date),
      constraint inventory_stock_counts_check check (held >= 0 and used >= held and total >= used)
    ) with (fillfactor = 80)`,
    `create table inventory_entry (
      created_at timestamptz(3) not null default clock_timestamp(),
      id bigserial not null,
      op_id text collate "C" not null,
      op_scope text collate "C" not null,
      kind text not null,
      outcome text not null,
      hotel_id text collate "C" not null,
      room_type_id text collate "C" not null,
      date date not null,
      qty integer not null,
      changed integer not null,
      remain integer not null,
      hold_id uuid,
      primary key (created_at, id),
      constraint inventory_entry_op_id_op_scope_unique unique (op_id, op_scope)
    )`,
    'create index inventory_entry_hotel_index on inventory_entry (hotel_id, created_at, id)',
    'create index inventory_entry_night_index on inventory_entry (hotel_id, date, created_at, id)',
    'create index inventory_entry_hold_index on inventory_entry (hold_id) where hold_id is not null',
    `create table inventory_hold_round (
      hotel_id text collate "C" not null,
      key text collate "C" not null,
      round integer not null,
      hold_id uuid not null,
      version integer not null,
      state text not null,
      room_type_id text collate "C",
      check_in date,
      check_out date,
      qty integer,
      took_rooms boolean not null,
      refused_date date,
      refused_remain integer,
      expires_at timestamptz(3),
      confirmed boolean not null,
      pending_from timestamptz(3),
      release_answer text,
      created_at timestamptz(3) not null,
      primary key (hotel_id, key, round)
    )`,
    'create index inventory_hold_round_stay_index on inventory_hold_round (hotel_id, check_out)',
    `create index inventory_hold_round_pending_index on inventory_hold_round (pending_from, hold_id)
      where pending_from is not null`,
  ],
  down: [
    'drop table inventory_hold_round',
    'drop table inventory_entry',
    'drop table inventory_stock',
  ],
};
