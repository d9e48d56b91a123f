import type { Migration } from '../../server/index.ts';

export const restrictionsAndGroups: Migration = {
  name: '0006-restrictions-and-groups',
  // Older code would sell closed nights, and rooms that are out of order.
  breaking: true,
  up: [
    `alter table inventory_stock
      add closed boolean not null default false,
      add out_of_order integer not null default 0,
      add overbooking integer not null default 0,
      add min_nights integer not null default 1,
      add closed_to_arrival boolean not null default false,
      add closed_to_departure boolean not null default false,
      add reason text,
      add used_at_change integer not null default 0,
      drop constraint inventory_stock_counts_check,
      add constraint inventory_stock_counts_check
        check (held >= 0 and used >= held and (total + overbooking >= used or used_at_change >= used))`,
    'alter table inventory_entry add cause text, add caller text',
    `alter table inventory_hold_round
      add refused_cause text,
      add refused_min_nights integer,
      add refused_key text collate "C",
      add refused_room_type_id text collate "C",
      add group_id uuid,
      add group_size integer,
      add confirmed_at timestamptz(3),
      add inherited_confirmation boolean not null default false,
      add extended_at timestamptz(3),
      add caller text`,
  ],
  down: [
    `alter table inventory_hold_round
      drop refused_cause, drop refused_min_nights, drop refused_key, drop refused_room_type_id,
      drop group_id, drop group_size, drop confirmed_at, drop inherited_confirmation,
      drop extended_at, drop caller`,
    'alter table inventory_entry drop cause, drop caller',
    // This fails while a night is overbooked, which older code cannot hold.
    `alter table inventory_stock
      drop constraint inventory_stock_counts_check,
      add constraint inventory_stock_counts_check check (held >= 0 and used >= held and total >= used),
      drop closed, drop out_of_order, drop overbooking, drop min_nights,
      drop closed_to_arrival, drop closed_to_departure, drop reason, drop used_at_change`,
  ],
};
