import type { Migration } from '../../server/index.ts';

export const reports: Migration = {
  name: '0004-reports',
  up: [
    `create table stop_resume_report (
      report_id text collate "C" primary key,
      fingerprint text not null,
      record_id uuid not null,
      ended_at timestamptz(3) not null,
      applied boolean not null
    )`,
    'create index stop_resume_report_time_index on stop_resume_report (ended_at)',
  ],
  down: ['drop table stop_resume_report'],
};
