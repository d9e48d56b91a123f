import type { Migration } from '../../server/index.ts';

const MATCHER = 'tenant_ids jsonb, severities jsonb, reasons jsonb, origins jsonb';

export const routesSummariesAndSilences: Migration = {
  name: '0006-routes-summaries-and-silences',
  // Older code would ignore routes and silences, and leave a summary's members behind.
  breaking: true,
  up: [
    `alter table notifications_notification
      add severity text not null default 'WARNING',
      add occurred_at timestamptz(3),
      add report_id uuid,
      add escalated_after_seconds integer,
      add gather_id uuid,
      add summary_id uuid,
      add member_count integer,
      add silence_id uuid,
      add held_until timestamptz(3)`,
    `alter table notifications_channel
      add sends_summaries boolean,
      add last_tenant_id text,
      add storm_ends_at timestamptz(3),
      add next_summary_at timestamptz(3),
      add retired_at timestamptz(3)`,
    `alter table notifications_channel
      add last_success_at timestamptz(3),
      add last_failure_at timestamptz(3),
      add last_failure_problem text,
      add failures_in_a_row integer not null default 0,
      add is_broken boolean not null default false,
      add last_break_at timestamptz(3),
      add recent_breaks integer not null default 0,
      add break_alerted_at timestamptz(3)`,
    `update notifications_channel
     set last_failure_at = health_since, last_failure_problem = health_problem
     where health_problem is not null`,
    `create table notifications_route (
      id uuid primary key default gen_random_uuid(),
      name text collate "C" not null constraint notifications_route_name_unique unique,
      enabled boolean not null,
      ${MATCHER},
      channels jsonb not null,
      gather_seconds integer,
      escalation jsonb not null,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    `create table notifications_silence (
      id uuid primary key,
      ${MATCHER},
      channels jsonb,
      starts_at timestamptz(3) not null,
      ends_at timestamptz(3),
      quiet_hours jsonb,
      reason text not null,
      author text not null,
      author_id text not null,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    'create index notifications_silence_end_index on notifications_silence (ends_at)',
    'create index notifications_silence_time_index on notifications_silence (created_at, id)',
    `create table notifications_escalation (
      report_id uuid not null,
      channel text collate "C" not null,
      after_seconds integer not null,
      due_at timestamptz(3) not null,
      primary key (report_id, channel)
    )`,
    'create index notifications_escalation_due_index on notifications_escalation (due_at)',
    `create table notifications_acknowledgement (
      report_id uuid primary key,
      author text not null,
      note text,
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
  ],
  down: [
    'drop table notifications_acknowledgement, notifications_escalation',
    'drop table notifications_silence, notifications_route',
    `alter table notifications_channel drop last_success_at, drop last_failure_at,
      drop last_failure_problem, drop failures_in_a_row, drop is_broken, drop last_break_at,
      drop recent_breaks, drop break_alerted_at`,
    // Older code would take a retired channel, which has no target, for the relay file's.
    `delete from notifications_channel where retired_at is not null and name <> 'default'`,
    `alter table notifications_channel drop sends_summaries, drop last_tenant_id,
      drop storm_ends_at, drop next_summary_at, drop retired_at`,
    // Older code knows no silence or summary. What has not ended is left to an operator.
    `update notifications_notification
     set state = case when state = 'SENDING' or in_doubt then 'UNKNOWN' else 'FAILED_RETRYABLE' end
     where state = 'HELD'
        or summary_id is not null and state in ('READY', 'RETRY_WAIT', 'CLAIMED', 'SENDING')`,
    `with gone as (delete from notifications_notification where origin = 'SUMMARY' returning id)
     delete from notifications_attempt where notification_id in (select id from gone)`,
    `update notifications_notification set origin = 'ALERT' where origin = 'MESSAGE'`,
    `alter table notifications_notification drop severity, drop occurred_at, drop report_id,
      drop escalated_after_seconds, drop gather_id, drop summary_id, drop member_count,
      drop silence_id, drop held_until`,
  ],
};
