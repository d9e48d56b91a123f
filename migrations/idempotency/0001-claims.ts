import type { Migration } from '../../server/index.ts';

export const claims: Migration = {
  name: '0001-claims',
  up: [
    `create table idempotency_claim (
      id text collate "C" primary key,
      fingerprint text not null,
      kind text not null,
      operation text not null,
      label text,
      actor text,
      token uuid not null,
      frees_on_loss boolean not null,
      lease_ends_at timestamptz(3),
      sealed_result text,
      expires_at timestamptz(3) not null,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    'create index idempotency_claim_expires_at_index on idempotency_claim (expires_at)',
    `create index idempotency_claim_open_index on idempotency_claim (created_at, id)
      where lease_ends_at is not null`,
  ],
  down: ['drop table idempotency_claim'],
};
