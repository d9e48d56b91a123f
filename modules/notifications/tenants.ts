import { type Caller, type EntityManager, query } from '../../server/index.ts';
import { type Page, type PageRequest, readPage, sortKey } from '../../server/public/database.ts';

export interface NotificationTenant {
  tenantId: string;
  name: string | null;
}

// One probe of the index for each tenant, however many notifications it has.
const EVERY_TENANT = `
  select min(tenant_id) from notifications_notification where tenant_id > $1
  union all
  select (select min(tenant_id) from notifications_notification where tenant_id > tenant.id)
  from tenant where id is not null`;

// A message need not give the tenant's name, and an alert has none, so the search has a bound.
const LATEST_NAME = `
  select tenant_name from (
    select tenant_name from notifications_notification where tenant_id = page.id
    order by created_at desc, id desc limit 200) as latest
  where tenant_name is not null limit 1`;

const OWN_TENANTS = `
  select distinct own collate "C" from unnest($3::text[]) as own
  where own collate "C" > $1 and exists (select from notifications_notification where tenant_id = own)
  order by 1`;

/** The tenants that have notifications, as far as the caller may see them. */
export function listTenants(
  em: EntityManager,
  { tenantIds }: Caller,
  page: PageRequest,
): Promise<Page<NotificationTenant>> {
  return readPage<NotificationTenant>(page, { tenantId: sortKey.text }, (limit, after) =>
    query(
      em,
      `with recursive tenant (id) as (${tenantIds ? OWN_TENANTS : EVERY_TENANT})
       select page.id as "tenantId", (${LATEST_NAME}) as name
       from (select id from tenant where id is not null limit $2) as page order by page.id`,
      [after?.[0] ?? '', limit, ...(tenantIds ? [tenantIds] : [])],
    ),
  );
}
