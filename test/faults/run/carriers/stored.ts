import { ms } from '../time.ts';

export const EFFECTS = {
  rule: `
    select keyword as key, id::text, category
    from error_classification_rule where keyword like 'keyword %'`,
  switch: `
    select coalesce(request.request_id, bulk.request_id || '/' || iccid) as key, request.id,
           bulk_id as "bulkId", iccid, request.action
    from stop_resume_request as request left join stop_resume_bulk as bulk on bulk.id = bulk_id
    where request.scene is distinct from 'recheck' and request.origin <> 'BALLAST'`,
  switchReport: `
    select report_id as key, id, action, outcome from stop_resume_record where report_id is not null`,
  importedCards: `
    select labels ->> 0 as key, array_agg(iccid order by iccid) as iccids, count(*)::int
    from stop_resume_card where labels <> '[]' group by 1`,
  cardImportAudit: `select target as key from platform_audit_event where action = 'cardImport'`,
};

export const LISTS = {
  cards: `
    select iccid, state, allowance_bytes as "allowanceBytes", cycle_bytes as "cycleBytes",
           jsonb_path_query_array(stop_reasons, '$[*].kind') as reasons
    from stop_resume_card
    where carrier_id in (select id from gateway_carrier where base_url is not null)`,
  pools: `
    select id, allowance_bytes as "allowanceBytes", coalesce(totals -> 0 -> 'bytes', '0') as bytes
    from stop_resume_pool`,
  circuits: 'select carrier_id as "carrierId", opening_number as openings from gateway_circuit',
  quotaCounts: 'select used from gateway_quota_count',
  switchRequests: `
    select id, iccid, action, state, scene is not distinct from 'recheck' as "isRecheck",
           attempt_count as "attemptCount", resend_count as "resendCount",
           ${ms('created_at')} as "createdAt", ${ms('updated_at')} as "updatedAt",
           coalesce(outcomes, '{}') as outcomes
    from stop_resume_request left join (
      select switch_request_id as id, array_agg(outcome order by attempt) as outcomes
      from stop_resume_record group by 1) as records using (id)
    order by rank`,
};

export const UNFINISHED = {
  'switches to finish': `stop_resume_request where state in ('QUEUED', 'RUNNING', 'UNCONFIRMED')`,
  'cards to check again': 'stop_resume_card where recheck_at is not null',
  'pools to go through, or cards to tell of': `pgboss.job
    where name in ('stop-resume.pool-review', 'stop-resume.left-stopped-alert') and state < 'completed'`,
  'allowances to look at': `stop_resume_card
    where review_at is not null and review_at is distinct from cycle_ends_at`,
  'failed switches to tell of': 'stop_resume_failure',
  'allowances to tell of': 'stop_resume_crossing',
  'circuits to close': 'gateway_circuit where cause is not null',
};
