import type { Migration } from '../../server/index.ts';

const LIVE = `('QUEUED', 'RUNNING', 'UNCONFIRMED')`;

// Every switch that has landed, or still may. `at` and `rank` order those of a card.
const SWITCHES = `
  select card_id, id, action, source, actor, scene, created_at, rank, state in ${LIVE} as is_live,
    case when state in ('QUEUED', 'RUNNING') then 'infinity' else coalesce(doubt_since, updated_at) end as at,
    state not in ('QUEUED', 'RUNNING') as was_sent,
    done.switch_request_id is not null as was_done
  from stop_resume_request left join (
    select distinct switch_request_id from stop_resume_record where outcome = 'ALREADY_DONE'
  ) as done on done.switch_request_id = id
  where (state = 'SUCCEEDED' or state in ${LIVE} or (state = 'FAILED' and action = 'STOP' and doubt_since is not null))
  union all
  -- A manual stop that another stop replaced while it waited.
  select card_id, id, action, source, actor, scene, created_at, rank, next.is_live, updated_at, false, false
  from stop_resume_request as replaced, lateral (
    select action = 'STOP' and (state = 'SUCCEEDED' or state in ${LIVE}) as is_stop, state in ${LIVE} as is_live
    from stop_resume_request
    where card_id = replaced.card_id and rank > replaced.rank and (state <> 'SUPERSEDED' or action = 'RESUME')
    order by rank limit 1) as next
  where state = 'SUPERSEDED' and action = 'STOP' and source = 'MANUAL' and next.is_stop
  union all
  select card_id, null, action, source, actor, scene, created_at, 0, false, created_at, true, outcome = 'ALREADY_DONE'
  from stop_resume_record
  where report_id is not null
    and (outcome in ('SUCCEEDED', 'ALREADY_DONE') or (action = 'STOP' and outcome <> 'FAILED'))`;

// A resume that has not ended takes the reasons that it may lift, so that cancelling it puts them back.
const GIVE_REASONS = `
  with switches as (${SWITCHES}),
  placed as (
    select *, max(at) filter (where action = 'RESUME' and not is_live) over (partition by card_id) as resumed_at
    from switches),
  stops as (
    select placed.*, case source when 'MANUAL' then 'MANUAL' else 'REQUEST' end as kind
    from placed join stop_resume_card as card on card.id = card_id
    where action = 'STOP' and at >= coalesce(resumed_at, '-infinity')
      and (is_live or card.state <> 'ACTIVE' or card.recheck_at is not null)),
  last_stops as (
    select distinct on (card_id, kind) * from stops order by card_id, kind, at desc, rank desc),
  reasons as (
    select distinct on (stop.card_id, stop.kind) stop.card_id, resume.id as lifted_by,
      jsonb_build_object('kind', stop.kind, 'origin', 'RESELLER', 'actor', stop.actor, 'note', stop.scene,
        'at', to_char(stop.created_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
        'switchRequestId', stop.id) as reason
    from last_stops as stop left join switches as resume
      on resume.card_id = stop.card_id and resume.action = 'RESUME' and resume.is_live
        and (resume.at, resume.rank) > (stop.at, stop.rank) and (resume.source = 'MANUAL' or stop.kind = 'REQUEST')
    order by stop.card_id, stop.kind, resume.rank),
  -- The earlier state was not kept. Only a resume before the stop shows that the card was active.
  first_stops as (
    select distinct on (card_id) card_id,
      case when was_done then 'STOPPED' when resumed_at is not null then 'ACTIVE' else 'UNKNOWN' end as stopped_from
    from stops where was_sent order by card_id, at, rank),
  lifted as (
    update stop_resume_request as request set removed_reasons = taken.reasons
    from (select lifted_by, jsonb_agg(reason) as reasons from reasons group by lifted_by) as taken
    where request.id = taken.lifted_by)
  update stop_resume_card as card set stop_reasons = coalesce(kept.reasons, '[]'), stopped_from = first_stops.stopped_from
  from (
    select card_id, jsonb_agg(reason) filter (where lifted_by is null) as reasons from reasons group by card_id
  ) as kept left join first_stops using (card_id)
  where card.id = kept.card_id`;

/** Gives a reason to each card that a stop has left stopped, or is about to stop. It sends nothing. */
export const stopReasons: Migration = { name: '0013-stop-reasons', up: [GIVE_REASONS], down: [] };
