import { ROLES } from '../../core/caller.ts';
import { query } from '../../database/query.ts';
import type { TimelineEntry, TimelinePart, TimelineReading, TimelineReference } from './source.ts';

/** No index has a job's data, as it would slow each enqueue. So many are searched of a name and state. */
const SEARCHED_JOBS = 1000;
const STATES = ['created', 'retry', 'active', 'failed'] as const;
type State = (typeof STATES)[number];

// The list of states is that of pg-boss's index of live jobs.
const searchIn = (table: string): string => `
  with live as materialized (
    select job.* from json_to_recordset($1::text::json) as queue(name text, state text)
    cross join lateral (
      select id, name, state::text, created_on, completed_on, output,
             data #>> '{$deferred,cause}' as cause,
             case when jsonb_exists(data, '$deferred') then data -> 'data' else data end as data
      from ${table} as job
      where job.name = queue.name and job.state = queue.state::${table}_state
        and job.state in ('created', 'retry', 'active', 'failed')
      order by blocked desc, start_after desc limit ${SEARCHED_JOBS + 1}
    ) as job
  ), found as (
    select wanted.place, id, live.name, state, cause,
           case state when 'failed' then completed_on else created_on end as at,
           left(coalesce(output ->> 'message', output #>> '{value,message}'), 500) as problem
    from live join json_to_recordset($2::text::json)
      as wanted(place integer, name text, data jsonb, "onlyFailed" boolean)
      on live.name = wanted.name and live.data @> wanted.data
        and (state = 'failed' or "onlyFailed" is not true)
    limit $3
  )
  select (select coalesce(json_agg(found), '[]') from found) as jobs,
         (select coalesce(json_agg(queue), '[]') from (
            select name, state from live group by name, state having count(*) > ${SEARCHED_JOBS}
          ) as queue) as longer`;

interface Row {
  place: number;
  id: string;
  name: string;
  state: State;
  cause: string | null;
  at: string;
  problem: string | null;
}

interface Search {
  jobs: Row[];
  /** The queues that were not searched to their end. */
  longer: Pick<Row, 'name' | 'state'>[];
}

function summaryOf({ name, state }: Row): string {
  const summaries: Record<State, string> = {
    created: `The job ${name} was queued, and waits.`,
    retry: `The job ${name} has failed, and waits for another try.`,
    active: `The job ${name} is running.`,
    failed: `The job ${name} has failed for good.`,
  };
  return summaries[state];
}

/** The jobs of these things that have not ended well, for the callers of `failedJobs`. */
export async function jobPart(
  table: string,
  references: TimelineReference[],
  { em, caller, limit }: TimelineReading,
): Promise<TimelinePart> {
  const wanted = references.flatMap(({ jobs = [] }, place) =>
    jobs.map((job) => ({ ...job, place })),
  );
  if (caller.tenantIds || wanted.length === 0) return { entries: [] };
  const queues = [...Map.groupBy(wanted, ({ name }) => name)].flatMap(([name, jobs]) => {
    const states = jobs.every(({ onlyFailed }) => onlyFailed) ? ['failed'] : STATES;
    return states.map((state) => ({ name, state }));
  });
  const values = [JSON.stringify(queues), JSON.stringify(wanted), limit + 1];
  const [{ jobs, longer }] = (await query<Search>(em, searchIn(table), values)) as [Search];
  const mayBeMissed = wanted.some(
    ({ place, name, onlyFailed }) =>
      longer.some((queue) => queue.name === name && (queue.state === 'failed' || !onlyFailed)) &&
      !jobs.some((job) => job.place === place && job.name === name),
  );
  // It is an internal error's own message.
  const seesProblems = ROLES.indexOf(caller.role) >= ROLES.indexOf('OPERATOR');
  const entries = jobs.slice(0, limit).map((job): TimelineEntry => {
    const subject = references[job.place] as TimelineReference;
    return {
      key: `job ${job.id}`,
      at: new Date(job.at),
      kind: 'JOB',
      summary: summaryOf(job),
      detail: seesProblems ? job.problem : null,
      tenantId: subject.tenantId,
      subject,
      links: job.state === 'failed' ? [{ kind: 'failed-jobs', id: job.name }] : [],
      traceparent: job.cause,
    };
  });
  return { entries, isCut: mayBeMissed || jobs.length > limit };
}
