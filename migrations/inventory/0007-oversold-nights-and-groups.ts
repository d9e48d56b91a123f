import type { Migration } from '../../server/index.ts';

export const oversoldNightsAndGroups: Migration = {
  name: '0007-oversold-nights-and-groups',
  transaction: false,
  up: [
    // It names no column that a sale changes, so sales still write to no index.
    `create index concurrently inventory_stock_oversold_index on inventory_stock (date, hotel_id, room_type_id)
      where used_at_change > greatest(total + overbooking - out_of_order, 0)`,
    // For searches and occupancy, which read a few dates of every hotel.
    'create index concurrently inventory_stock_date_index on inventory_stock (date, hotel_id, room_type_id)',
    `create index concurrently inventory_hold_round_group_index on inventory_hold_round (group_id)
      where group_id is not null`,
  ],
  down: [
    'drop index concurrently if exists inventory_hold_round_group_index',
    'drop index concurrently if exists inventory_stock_date_index',
    'drop index concurrently if exists inventory_stock_oversold_index',
  ],
};
