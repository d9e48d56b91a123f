import type { Migration } from '../../server/index.ts';

const INDEXES = {
  turn: '(channel, tenant_id, due_at) where due_at is not null',
  urgent: `(channel, tenant_id, due_at)
    where due_at is not null and severity = 'CRITICAL' and silence_id is null`,
  gather: '(channel, due_at) where due_at is not null and gather_id is not null',
  release: '(silence_id, channel, held_until) where held_until is not null',
  report: '(report_id) where report_id is not null',
  summary: '(summary_id, created_at, id) where summary_id is not null',
  silence: '(silence_id, created_at, id) where silence_id is not null',
  severity: `(severity, created_at, id) where severity <> 'WARNING'`,
  origin: `(origin, created_at, id) where origin <> 'FAILURE'`,
};

export const indexTurnsAndSummaries: Migration = {
  name: '0007-index-turns-and-summaries',
  transaction: false,
  up: Object.entries(INDEXES).map(
    ([name, definition]) =>
      `create index concurrently notifications_${name}_index on notifications_notification ${definition}`,
  ),
  down: Object.keys(INDEXES).map(
    (name) => `drop index concurrently if exists notifications_${name}_index`,
  ),
};
