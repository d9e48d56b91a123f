import type { Migration } from '../../server/index.ts';

export const passengers: Migration = {
  name: '0001-passengers',
  up: [
    `create table passengers_passenger (
      id uuid primary key,
      username text not null,
      username_hash text collate "C" not null
        constraint passengers_passenger_username_hash_unique unique,
      name text not null,
      sealed_document text not null,
      document_hash text collate "C" not null
        constraint passengers_passenger_document_hash_unique unique,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
  ],
  down: ['drop table passengers_passenger'],
};
