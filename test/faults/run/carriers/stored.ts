import { ms } from '../time.ts';

export const EFFECTS = {
  rule: `
    select keyword as key, id::text, category
    from error_classification_rule where keyword like 'keyword %'`,
  switch: `
    select coalesce(request.request_id, bulk.request_id || '/' || iccid) as key, request.id,
           bulk_id as "bulkId", iccid, request.action
    from stop_resume_request as request left join stop_resume_bulk as bulk on bulk.id = bulk_id
    where request.scene is distinct from 'recheck'`,
  switchReport: `
    select report_id as key, id, action, outcome from stop_resume_record where report_id is not null`,
};

export const LISTS = {
  cards: 'select iccid, state from stop_resume_card',
  switchRequests: `
    select id, iccid, action, state, scene is not distinct from 'recheck' as "isRecheck",
           attempt_count as "attemptCount", resend_count as "resendCount",
           ${ms('created_at')} as "createdAt", coalesce(outcomes, '{}') as outcomes
    from stop_resume_request left join (
      select switch_request_id as id, array_agg(outcome order by attempt) as outcomes
      from stop_resume_record group by 1) as records using (id)
    order by rank`,
};
