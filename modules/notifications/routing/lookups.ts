import {
  type Caller,
  type EntityManager,
  PLATFORM_TENANT,
  visibleTenants,
} from '../../../server/index.ts';
import {
  type Filter,
  type FilterQuery,
  findPage,
  omitNullish,
  type Page,
  type PageRequest,
  raw,
  sortKey,
  uuidFilter,
} from '../../../server/public/database.ts';
import { NotificationRoute } from './entities.ts';

export type RouteFilter = Filter<{
  id: string;
  name: string;
  enabled: boolean;
  tenantId: string;
  channel: string;
}>;

type Where = FilterQuery<NotificationRoute>;

/** The routes that may match a report of one of these tenants. */
export function routesFor(tenantIds: readonly string[] | null | undefined): Where {
  if (!tenantIds) return {};
  const sql = 'jsonb_exists_any(tenant_ids, array(select json_array_elements_text(?::json)))';
  const isNamed = { [raw(sql, [JSON.stringify(tenantIds)])]: [] };
  const hasOrdinary = tenantIds.some((id) => id !== PLATFORM_TENANT);
  return hasOrdinary ? { $or: [{ tenantIds: null }, isNamed] } : isNamed;
}

function naming(channel: string): Where {
  const sql = '(channels @> ?::jsonb or escalation @> ?::jsonb)';
  const values = [[channel], [{ channels: [channel] }]].map((value) => JSON.stringify(value));
  return { [raw(sql, values)]: [] };
}

/** A key that is limited to tenants sees the routes that apply to one of them. */
export function listRoutes(
  em: EntityManager,
  caller: Caller,
  { filter, ...page }: PageRequest & { filter?: RouteFilter | null },
): Promise<Page<NotificationRoute>> {
  const { id, tenantId, channel, ...exact } = filter ?? {};
  return findPage(em, NotificationRoute, page, {
    where: [
      omitNullish({ ...exact, id: uuidFilter(id) }),
      routesFor(visibleTenants(caller, tenantId)),
      channel == null ? {} : naming(channel),
    ],
    keys: { name: sortKey.text },
    direction: 'asc',
  });
}
