import type { Migration } from '../../server/index.ts';

export const leaseTokens: Migration = {
  name: '0005-lease-tokens',
  up: ['alter table stop_resume_request add column lease_token uuid'],
  down: ['alter table stop_resume_request drop column lease_token'],
};
