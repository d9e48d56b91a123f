import type { Migration } from '../../server/index.ts';

export const recordTenants: Migration = {
  name: '0018-record-tenants',
  up: [
    `alter table stop_resume_record
      add tenant_id text collate "C", add origin text not null default 'RESELLER'`,
  ],
  down: ['alter table stop_resume_record drop tenant_id, drop origin'],
};
