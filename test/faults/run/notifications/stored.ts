import { ALERT_CHANNEL } from '../alerts.ts';
import { ms } from '../time.ts';
import { ROUTED_TENANT } from './channels.ts';

export const EFFECTS = {
  notification: `
    select channel || '/' || record_id as key, escalated_after_seconds is not null as "isOwn",
           id, channel, content
    from notifications_notification where origin = 'FAILURE'`,
  acknowledgement: `
    select record_id as key, acknowledgement.note
    from notifications_acknowledgement as acknowledgement
    join notifications_notification on id = acknowledgement.report_id`,
};

export const LISTS = {
  notifications: `
    select channel || '/' || coalesce(record_id, id::text) as key, channel, state,
           origin = 'SUMMARY' as "isSummary", channel || '/' || summary_id as "summaryKey"
    from notifications_notification where channel <> '${ALERT_CHANNEL}'`,
  routedReports: `
    select record_id as "recordId", ${ms('created_at')} as "createdAt",
           id in (select report_id from notifications_acknowledgement) as "isAcknowledged", (
      select coalesce(json_agg(json_build_object('channel', channel, 'createdAt', ${ms('created_at')})), '[]')
      from notifications_notification
      where report_id = first.id and escalated_after_seconds is not null) as escalations
    from notifications_notification as first
    where tenant_id = '${ROUTED_TENANT}' and report_id is null`,
};

export const UNFINISHED = {
  'notifications to send': `notifications_notification
    where state in ('READY', 'CLAIMED', 'SENDING', 'RETRY_WAIT')`,
  'escalations to make': 'notifications_escalation',
  'undelivered notifications to tell of': `notifications_notification
    where state in ('UNKNOWN', 'FAILED_RETRYABLE') and origin <> 'SUMMARY' and not is_told`,
};
