import type { Migration } from '../../server/index.ts';

/** Each is partial, so that a fleet which does not use the feature pays nothing for it. */
const INDEXES: [table: string, name: string, definition: string][] = [
  ['card', 'tenant', '(tenant_id, iccid) where tenant_id is not null'],
  ['card', 'label', `using gin (labels) where labels <> '[]'`],
  ['request', 'tenant', '(tenant_id, rank) where tenant_id is not null'],
];

/** A customer's ids are unique within its tenant, and the reseller's among themselves. */
const REQUEST_IDS = `create unique index concurrently stop_resume_request_request_id_index
  on stop_resume_request (request_id, (case when origin = 'CUSTOMER' then tenant_id else '' end))
  where request_id is not null`;

export const indexFleet: Migration = {
  name: '0020-index-fleet',
  transaction: false,
  up: INDEXES.map(
    ([table, name, definition]) =>
      `create index concurrently stop_resume_${table}_${name}_index on stop_resume_${table} ${definition}`,
  ).concat(REQUEST_IDS),
  down: INDEXES.map(
    ([table, name]) => `drop index concurrently if exists stop_resume_${table}_${name}_index`,
  ).concat('drop index concurrently if exists stop_resume_request_request_id_index'),
};
