import type { Migration } from '../../server/index.ts';

const CONSTRAINT = 'stop_resume_request_request_id_unique';
const BULK_CONSTRAINT = 'stop_resume_bulk_request_id_unique';

/** The index that takes over is built before, so no repeat gets in meanwhile. */
export const requestIdsByTenant: Migration = {
  name: '0021-request-ids-by-tenant',
  // Older code would take a customer's request for the first answer to the reseller's.
  breaking: true,
  up: [
    `alter table stop_resume_request drop constraint ${CONSTRAINT}`,
    `alter table stop_resume_bulk drop constraint ${BULK_CONSTRAINT}`,
  ],
  down: [
    `update stop_resume_request set request_id = null where origin = 'CUSTOMER'`,
    `alter table stop_resume_request add constraint ${CONSTRAINT} unique (request_id)`,
    `update stop_resume_bulk set request_id = id::text where id_space <> ''`,
    `alter table stop_resume_bulk add constraint ${BULK_CONSTRAINT} unique (request_id)`,
  ],
};
