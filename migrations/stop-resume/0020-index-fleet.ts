import type { Migration } from '../../server/index.ts';

/** Each is partial, so that a fleet which does not use the feature pays nothing for it. */
const INDEXES: [table: string, name: string, definition: string][] = [
  ['card', 'tenant', '(tenant_id, iccid) where tenant_id is not null'],
  ['card', 'label', `using gin (labels) where labels <> '[]'`],
  ['card', 'pool', '(pool_id, iccid) where pool_id is not null'],
  [
    'card',
    'joining',
    `(pool_id) where pool_id is not null and pool_id::text is distinct from pool_share ->> 'poolId'`,
  ],
  ['card', 'allowance', '(iccid) where allowance_bytes is not null'],
  ['card', 'review', '(review_at) where review_at is not null'],
  ['card', 'bytes', '(cycle_bytes, iccid) where cycle_bytes > 0'],
  [
    'card',
    'tenant_bytes',
    '(tenant_id, cycle_bytes, iccid) where cycle_bytes > 0 and tenant_id is not null',
  ],
  ['card', 'manual_reason', `(iccid) where stop_reasons @> '[{"kind": "MANUAL"}]'`],
  ['card', 'allowance_reason', `(iccid) where stop_reasons @> '[{"kind": "ALLOWANCE"}]'`],
  ['card', 'pool_reason', `(iccid) where stop_reasons @> '[{"kind": "POOL"}]'`],
  ['card', 'request_reason', `(iccid) where stop_reasons @> '[{"kind": "REQUEST"}]'`],
  ['request', 'tenant', '(tenant_id, rank) where tenant_id is not null'],
];

/** A customer's ids are unique within its tenant, and the reseller's among themselves. */
const REQUEST_IDS = `create unique index concurrently stop_resume_request_request_id_index
  on stop_resume_request (request_id, (case when origin = 'CUSTOMER' then tenant_id else '' end))
  where request_id is not null`;
const BULK_IDS = `create unique index concurrently stop_resume_bulk_request_id_index
  on stop_resume_bulk (request_id, id_space)`;

export const indexFleet: Migration = {
  name: '0020-index-fleet',
  transaction: false,
  up: INDEXES.map(
    ([table, name, definition]) =>
      `create index concurrently stop_resume_${table}_${name}_index on stop_resume_${table} ${definition}`,
  ).concat(REQUEST_IDS, BULK_IDS),
  down: INDEXES.map(
    ([table, name]) => `drop index concurrently if exists stop_resume_${table}_${name}_index`,
  ).concat(
    'drop index concurrently if exists stop_resume_request_request_id_index',
    'drop index concurrently if exists stop_resume_bulk_request_id_index',
  ),
};
