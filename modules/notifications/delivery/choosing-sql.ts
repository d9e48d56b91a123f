// Which of a channel's waiting rows go next. Each choice is a query named `due`, for the channel $1
// and at most $2 rows, which it locks. `turn` is the place of a row's tenant in the round.

export interface Choice {
  sql: string;
  /** The value of $3. */
  parameter: string | null;
}

const LOCK = 'for no key update skip locked';

export const IS_DUE = 'channel = $1 and due_at <= statement_timestamp()';

/** A silence that held a CRITICAL one has said that it can wait. */
export const IS_URGENT = `severity = 'CRITICAL' and silence_id is null`;

/** One that may have arrived keeps the id by which its receiver drops duplicates. */
const GOES_ALONE = `(origin in ('TEST', 'SUMMARY') or in_doubt)`;

export const MAY_JOIN_SUMMARY = `not ${GOES_ALONE} and not (${IS_URGENT})`;

function oldest(condition: string, parameter: string | null = null): Choice {
  const sql = `due as (
    select id, state, 1 as turn from notifications_notification
    where ${condition} and ($3::uuid is null or id = $3) order by due_at limit $2 ${LOCK})`;
  return { sql, parameter };
}

export const anyDue = oldest(IS_DUE);
export const anyWaiting = oldest('channel = $1 and due_at is not null');
export const goingAlone = oldest(`${IS_DUE} and ${GOES_ALONE}`);

export function only(id: string): Choice {
  return oldest(IS_DUE, id);
}

/**
 * An equal share for each tenant, from the one after `lastTenantId`: one index probe for each.
 * `needs_review` marks a row that may turn out not to be sent, or to need another text.
 */
export function inTurns(lastTenantId: string, { urgent = false } = {}): Choice {
  const waiting = `from notifications_notification where ${IS_DUE} and ${urgent ? IS_URGENT : 'true'}`;
  const first = (tenants: string): string =>
    `(select tenant_id ${waiting} and ${tenants} order by tenant_id, due_at limit 1)`;
  const sql = `later (id) as (
      ${first('tenant_id > $3')}
      union all select next.* from later, lateral ${first('tenant_id > later.id')} as next
    ), earlier (id) as (
      ${first('tenant_id <= $3')}
      union all select next.* from earlier,
        lateral ${first('tenant_id > earlier.id and tenant_id <= $3')} as next
    ), tenants as (
      select id as tenant, row_number() over ()::int as turn
      from (select id from later union all select id from earlier limit $2) as round
    ), due as (
      select own.*, turn from tenants, lateral (
        select id, ctid as place, state, in_doubt or origin = 'SUMMARY' as needs_review
        ${waiting} and tenant_id = tenant order by due_at
        limit (select ceil($2::float8 / greatest(count(*), 1)) from tenants) ${LOCK}) as own
      limit $2)`;
  return { sql, parameter: lastTenantId };
}
