import type { Migration } from '../../server/index.ts';

export const circuits: Migration = {
  name: '0005-circuits',
  up: [
    `create table gateway_circuit (
      carrier_id uuid primary key,
      cause text,
      problem text not null,
      opened_at timestamptz(3),
      closed_at timestamptz(3),
      opening_number integer not null,
      relapse_count integer not null,
      announced_cause text,
      is_unexplained boolean not null,
      sealed_probes text not null,
      probe_count integer not null,
      next_probe_at timestamptz(3),
      awaits_call boolean not null,
      refused_at timestamptz(3),
      refused_card text,
      untold_refusal text,
      lone_refusal_at timestamptz(3)
    )`,
  ],
  down: ['drop table gateway_circuit'],
};
