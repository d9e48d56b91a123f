import type { Migration } from '../../server/index.ts';

export const runsAndOrders: Migration = {
  name: '0001-runs-and-orders',
  up: [
    `create table ticketing_run (
      id uuid primary key,
      number text collate "C" not null,
      departs_at timestamptz(3) not null,
      stops jsonb not null,
      carriages jsonb not null,
      fares jsonb not null,
      on_sale boolean not null,
      constraint ticketing_run_number_departs_at_unique unique (number, departs_at)
    )`,
    'create index ticketing_run_time_index on ticketing_run (departs_at, id)',
    `create table ticketing_stop (
      run_id uuid not null,
      station text collate "C" not null,
      position integer not null,
      departs_at timestamptz(3) not null,
      primary key (run_id, station)
    )`,
    'create index ticketing_stop_departure_index on ticketing_stop (station, departs_at, run_id)',
    `create table ticketing_class (
      run_id uuid not null,
      seat_class text collate "C" not null,
      on_sale boolean not null,
      occupancy text not null,
      primary key (run_id, seat_class)
    ) with (fillfactor = 50)`,
    `create table ticketing_seat_leg (
      run_id uuid not null,
      seat_class text collate "C" not null,
      seat integer not null,
      leg integer not null,
      passenger_id uuid not null,
      primary key (run_id, seat_class, seat, leg),
      constraint ticketing_seat_leg_passenger_unique unique (run_id, passenger_id, leg)
    )`,
    `create table ticketing_order (
      id uuid primary key,
      caller_id text collate "C" not null,
      request_id text collate "C" not null,
      fingerprint text not null,
      run_id uuid not null,
      from_stop integer not null,
      to_stop integer not null,
      buyer_reference text collate "C",
      price integer not null,
      state text collate "C" not null,
      history jsonb not null,
      payment_id text,
      expires_at timestamptz(3) not null,
      created_at timestamptz(3) not null,
      constraint ticketing_order_caller_id_request_id_unique unique (caller_id, request_id)
    )`,
    'create index ticketing_order_run_index on ticketing_order (run_id, id)',
    'create index ticketing_order_state_index on ticketing_order (state, id)',
    `create index ticketing_order_buyer_index on ticketing_order (buyer_reference, id)
      where buyer_reference is not null`,
    `create table ticketing_ticket (
      order_id uuid not null,
      position integer not null,
      id uuid not null,
      passenger_id uuid not null,
      seat_class text not null,
      seat integer not null,
      carriage integer not null,
      row integer not null,
      letter text not null,
      price integer not null,
      refunded_at timestamptz(3),
      primary key (order_id, position)
    )`,
    'create index ticketing_ticket_passenger_index on ticketing_ticket (passenger_id, order_id)',
  ],
  down: ['ticket', 'order', 'seat_leg', 'class', 'stop', 'run'].map(
    (table) => `drop table ticketing_${table}`,
  ),
};
