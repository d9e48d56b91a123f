import type { Migration } from '../../server/index.ts';

export const cutoverAndMoves: Migration = {
  name: '0002-cutover-and-moves',
  up: [
    `create table inventory_cutover (
      hotel_id text collate "C" not null primary key,
      state text not null,
      opening_rooms bigint not null,
      operations integer not null,
      holds integer not null,
      began_at timestamptz(3) not null default clock_timestamp(),
      ended_at timestamptz(3)
    )`,
    'alter table inventory_entry add loaded boolean not null default false',
    `alter table inventory_hold_round
      add moved boolean not null default false, add uncounted boolean not null default false`,
  ],
  down: [
    'alter table inventory_hold_round drop moved, drop uncounted',
    'alter table inventory_entry drop loaded',
    'drop table inventory_cutover',
  ],
};
