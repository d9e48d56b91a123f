import type { Migration } from '../../server/index.ts';

export const records: Migration = {
  name: '0002-records',
  up: [
    `create table stop_resume_record (
      id uuid not null,
      created_at timestamptz(3) not null default clock_timestamp(),
      switch_request_id uuid,
      report_id text,
      card_id uuid not null,
      carrier_id uuid not null,
      action text not null,
      source text collate "C" not null,
      scene text,
      attempt integer not null,
      outcome text collate "C" not null,
      error_category text collate "C",
      carrier_code text,
      message text,
      duration_ms integer,
      actor text not null,
      primary key (id, created_at)
    ) partition by range (created_at)`,
    // The months depend on the date and on settings, so a job makes them.
    'create table stop_resume_record_default partition of stop_resume_record default',
    ...[
      ['time', '(created_at, id)'],
      ['card', '(card_id, created_at)'],
      ['carrier', '(carrier_id, created_at)'],
      ['outcome', '(outcome, created_at)'],
      ['category', '(error_category, created_at) where error_category is not null'],
      ['source', `(source, created_at) where source <> 'AUTOMATIC'`],
    ].map(
      ([name, definition]) =>
        `create index stop_resume_record_${name}_index on stop_resume_record ${definition}`,
    ),
  ],
  down: ['drop table stop_resume_record'],
};
