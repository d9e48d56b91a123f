// The notifications with an id, or about a thing, and what became of them.
import {
  isUuid,
  PLATFORM_TENANT,
  query,
  type TimelinePart,
  type TimelineReading,
  type TimelineReference,
  type TimelineSource,
} from '../../server/index.ts';
import { Acknowledgement } from './acknowledging/entities.ts';
import { reportIdOf } from './acknowledging/lookups.ts';
import { BulkAction, Notification, NotificationAttempt } from './entities.ts';
import { findReportId } from './lookups.ts';
import { bulkOf, entriesOf, notificationOf } from './timeline-entries.ts';

/** Their indexes have no order in time, so the latest are chosen among so many. */
const SEARCHED_ROWS = 2000;

/** One way to find notifications. */
interface Wanted {
  record?: string;
  execution?: string;
  report?: string;
  /** Only in this one. */
  tenant?: string | null;
}

const ROWS = 'select id, tenant_id, origin, created_at from notifications_notification where';

// OFFSET keeps the planner from reading all of a tenant's for one id.
const FIND = `
  select distinct id, created_at from (
    select found.* from json_to_recordset($1::text::json)
      as wanted(record text, execution text, report uuid, tenant text)
    cross join lateral (
      ${ROWS} record_id = wanted.record union all ${ROWS} execution_identity = wanted.execution
      union all ${ROWS} id = wanted.report union all ${ROWS} report_id = wanted.report offset 0
    ) as found
    where origin <> 'SUMMARY' and (wanted.tenant is null or tenant_id = wanted.tenant)
      and ($2::text[] is null or tenant_id = any($2::text[]))
    limit ${SEARCHED_ROWS}
  ) as found order by created_at desc, id desc limit $3`;

async function read(wanted: Wanted[], reading: TimelineReading): Promise<TimelinePart> {
  const { em, caller, tenantIds, limit } = reading;
  const values = [JSON.stringify(wanted), tenantIds, limit + 1];
  const found = await query<{ id: string }>(em, FIND, values);
  if (found.length === 0) return { entries: [] };
  const ids = found.slice(0, limit).map(({ id }) => id);
  const options = { limit: limit + 1, disableIdentityMap: true };
  const notifications = await em.find(Notification, ids, options);
  // A summary is sent in place of its members. It spans tenants, so its attempts are no tenant's.
  const summaries = notifications.flatMap(({ summaryId }) => summaryId ?? []);
  const senders = caller.tenantIds ? ids : [...ids, ...summaries];
  const attempts = await em.find(
    NotificationAttempt,
    { notificationId: senders },
    { ...options, orderBy: { startedAt: 'desc' } },
  );
  const reportId = notifications.map(reportIdOf);
  const acknowledgements = await em.find(Acknowledgement, { reportId }, options);
  const actions = await em.find(
    BulkAction,
    { notificationId: ids },
    { ...options, orderBy: { createdAt: 'desc' } },
  );
  const rows = {
    attempts: attempts.slice(0, limit),
    actions: actions.slice(0, limit),
    acknowledgements,
  };
  return {
    entries: notifications.flatMap((notification) => entriesOf(notification, rows)),
    references: notifications.flatMap((notification) => [
      notificationOf(notification),
      ...rows.actions
        .filter(({ notificationId }) => notificationId === notification.id)
        .map(({ bulkId }) => bulkOf(bulkId, notification)),
    ]),
    isCut: [found, attempts, actions].some(({ length }) => length > limit),
  };
}

/** A name that a caller chose means the same thing only within its tenant. */
function waysTo({ id, name, tenantId, alertKeys = [] }: TimelineReference): Wanted[] {
  return [
    { record: id, tenant: isUuid(id) ? null : tenantId },
    ...(name && tenantId ? [{ record: name, tenant: tenantId }] : []),
    ...alertKeys.map((execution) => ({ execution, tenant: PLATFORM_TENANT })),
  ];
}

export const timeline: TimelineSource = {
  access: { role: 'VIEWER', tenants: 'filtered' },
  cost: 12_000,
  async find(id, reading) {
    const report = await findReportId(reading.em, id, reading.tenantIds);
    return read([{ record: id, execution: id, report }], reading);
  },
  follow: (references, reading) => read(references.flatMap(waysTo), reading),
};
