import type { Migration } from '../../server/index.ts';

export const protocols: Migration = {
  name: '0003-protocols',
  up: [
    'alter table gateway_carrier add column protocol jsonb',
    `create table gateway_token (
      carrier_id uuid not null,
      fingerprint text collate "C" not null,
      sealed text,
      expires_at timestamptz(3),
      lease uuid,
      lease_ends_at timestamptz(3),
      primary key (carrier_id, fingerprint)
    )`,
    'create sequence gateway_request_number increment 1000',
    // From the time, so that a new database does not repeat numbers that a carrier has seen.
    `select setval('gateway_request_number', (extract(epoch from now()) * 1000000)::bigint)`,
  ],
  down: [
    'drop sequence gateway_request_number',
    'drop table gateway_token',
    'alter table gateway_carrier drop column protocol',
  ],
};
