import {
  type Caller,
  type EntityManager,
  isUuid,
  spellingsOf,
  visibleTenants,
} from '../../server/index.ts';
import {
  type Filter,
  type FilterQuery,
  findPage,
  omitNullish,
  type Page,
  type PageRequest,
  raw,
  sortKey,
  timeRange,
  uuidFilter,
} from '../../server/public/database.ts';
import { ofReport, reportIdOf, whereAcknowledged } from './acknowledging/lookups.ts';
import { BulkAction, Channel, Notification, NotificationAttempt } from './entities.ts';
import type { HealthState } from './health.ts';
import type { Origin, Severity } from './matcher.ts';
import type { FailureReason } from './reasons.ts';
import type { NotificationState } from './states.ts';

export type NotificationFilter = Filter<{
  tenantId: string;
  states: NotificationState[];
  channel: string;
  reason: FailureReason;
  severities: Severity[];
  origin: Origin;
  acknowledged: boolean;
  reportId: string;
  summaryId: string;
  silenceId: string;
  recordId: string;
  idOrKey: string;
  bulkId: string;
  from: Date;
  to: Date;
}>;

export type ChannelFilter = Filter<{
  name: string;
  kind: string;
  enabled: boolean;
  healthStates: HealthState[];
  broken: boolean;
  includeRetired: boolean;
  tenantId: string;
}>;

export interface NotificationName {
  tenantId: string;
  id: string;
}

export const IS_NO_SUMMARY = { origin: { $ne: 'SUMMARY' } } as const;

function namedBy(text: string): FilterQuery<Notification> {
  const byId = isUuid(text) ? [{ id: text }] : [];
  return { $or: [...byId, { executionIdentity: text }, { recordId: text }] };
}

function takenBy(bulkId: string): FilterQuery<Notification> {
  if (!isUuid(bulkId)) return { id: [] };
  const sql = 'id in (select notification_id from notifications_bulk_action where bulk_id = ?)';
  return { [raw(sql, [bulkId])]: [] };
}

/** The filter, narrowed to what the caller may see. */
export function matching(
  caller: Caller,
  filter: NotificationFilter | null | undefined,
): FilterQuery<Notification> {
  const {
    tenantId,
    states,
    severities,
    acknowledged,
    reportId,
    summaryId,
    silenceId,
    idOrKey,
    bulkId,
    from,
    to,
    ...exact
  } = filter ?? {};
  const tenants = visibleTenants(caller, tenantId);
  return {
    $and: [
      IS_NO_SUMMARY,
      omitNullish({
        ...exact,
        tenantId: tenants,
        state: states,
        severity: severities,
        summaryId: uuidFilter(summaryId),
        silenceId: uuidFilter(silenceId),
        createdAt: timeRange(from, to),
      }),
      acknowledged == null ? {} : whereAcknowledged(acknowledged),
      reportId == null ? {} : ofReport(reportId),
      idOrKey == null ? {} : namedBy(idOrKey),
      bulkId == null ? {} : takenBy(bulkId),
    ],
  };
}

export async function findNotification(
  em: EntityManager,
  { tenantId, id }: NotificationName,
): Promise<Notification | null> {
  return isUuid(id)
    ? em.findOne(Notification, { tenantId, id, ...IS_NO_SUMMARY }, { refresh: true })
    : null;
}

/** The report of the notification with this id, if that is in one of the tenants. */
export async function findReportId(
  em: EntityManager,
  id: string,
  tenantIds: string[] | null,
): Promise<string | undefined> {
  const found = isUuid(id) ? await em.findOne(Notification, { id }) : null;
  return found && (tenantIds?.includes(found.tenantId) ?? true) ? reportIdOf(found) : undefined;
}

export function listNotifications(
  em: EntityManager,
  where: FilterQuery<Notification>,
  page: PageRequest,
): Promise<Page<Notification>> {
  return findPage(em, Notification, page, {
    where: [where],
    keys: { createdAt: sortKey.time, id: sortKey.uuid },
    direction: 'desc',
  });
}

export async function countByState(
  em: EntityManager,
  where: FilterQuery<Notification>,
): Promise<Map<NotificationState, number>> {
  const rows = await em
    .createQueryBuilder(Notification)
    .select(['state', raw('count(*)::int as count')])
    .where(where as object)
    .groupBy('state')
    .execute<{ state: NotificationState; count: number }[]>();
  return new Map(rows.map(({ state, count }) => [state, count]));
}

export function listAttempts(
  em: EntityManager,
  notificationId: string,
  page: PageRequest,
): Promise<Page<NotificationAttempt>> {
  return findPage(em, NotificationAttempt, page, {
    where: [{ notificationId }],
    keys: { number: sortKey.integer },
    direction: 'asc',
  });
}

export function listBulkActions(
  em: EntityManager,
  notificationId: string,
  page: PageRequest,
): Promise<Page<BulkAction>> {
  return findPage(em, BulkAction, page, {
    where: [{ notificationId }],
    keys: { createdAt: sortKey.time, bulkId: sortKey.uuid },
    direction: 'desc',
  });
}

/** A key that is limited to tenants sees the channels that are open to one of them. */
export function listChannels(
  em: EntityManager,
  caller: Caller,
  kinds: string[],
  { filter, ...page }: PageRequest & { filter?: ChannelFilter | null },
): Promise<Page<Channel>> {
  const { name, tenantId, healthStates, broken, includeRetired, ...exact } = filter ?? {};
  const tenantIds = visibleTenants(caller, tenantId);
  const isOpen = (): FilterQuery<Channel> => {
    const sql = 'jsonb_exists_any(tenant_ids, array(select json_array_elements_text(?::json)))';
    return { [raw(sql, [JSON.stringify(tenantIds)])]: [] };
  };
  const wanted = {
    ...exact,
    name: name && spellingsOf(name),
    healthState: healthStates,
    isBroken: broken,
  };
  return findPage(em, Channel, page, {
    where: [
      { kind: kinds },
      omitNullish(wanted),
      includeRetired ? {} : { retiredAt: null },
      tenantIds ? isOpen() : {},
    ],
    keys: { name: sortKey.text },
    direction: 'asc',
  });
}
