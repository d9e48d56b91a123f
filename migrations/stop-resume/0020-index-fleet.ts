import type { Migration } from '../../server/index.ts';

/** Each is partial, so that a fleet which does not use the feature pays nothing for it. */
const INDEXES: [table: string, name: string, definition: string][] = [
  ['card', 'tenant', '(tenant_id, iccid) where tenant_id is not null'],
  ['card', 'label', `using gin (labels) where labels <> '[]'`],
  ['request', 'tenant', '(tenant_id, rank) where tenant_id is not null'],
];

export const indexFleet: Migration = {
  name: '0020-index-fleet',
  transaction: false,
  up: INDEXES.map(
    ([table, name, definition]) =>
      `create index concurrently stop_resume_${table}_${name}_index on stop_resume_${table} ${definition}`,
  ),
  down: INDEXES.map(
    ([table, name]) => `drop index concurrently if exists stop_resume_${table}_${name}_index`,
  ),
};
