import type { Migration } from '../../server/index.ts';

export const opIdsByHotel: Migration = {
  name: '0003-op-ids-by-hotel',
  // Older code would not find an opId's later uses, and would apply their repeats again.
  breaking: true,
  up: [
    // Null is an unlimited caller, so earlier entries are right as they stand, however many.
    'alter table inventory_entry add reach_id text collate "C"',
    `create table inventory_reach (
      id text collate "C" primary key,
      hotel_ids jsonb not null
    )`,
  ],
  down: [
    // This fails if two hotels have used one opId, which older code cannot keep apart.
    `update inventory_entry set op_scope = '' where starts_with(op_scope, chr(10))`,
    'drop table inventory_reach',
    'alter table inventory_entry drop reach_id',
  ],
};
