// What other pages need of routes: their kind, and their rows in the audit trail.
import {
  type AuditAction,
  type AuditRow,
  type Kind,
  Mention,
  query,
  readAll,
  t,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';

const NAMES = graphql(`
  query RouteChoices($after: String) {
    page: notificationRoutes(first: 100, after: $after) { nodes { id name } pageInfo { ...More } }
  }
`);

export const ROUTE_KIND: Kind = {
  async options() {
    const routes = await readAll((after) => query(NAMES, { after }));
    return routes.map(({ id, name }) => ({ value: id, label: name }));
  },
  to: (route) => ({ page: 'notifications', tab: 'routes', route }),
};

function routeOf({ target, before, after }: AuditRow): ReactNode {
  const { name }: { name?: string } = after ?? before ?? {};
  if (!after) return name;
  return (
    <Mention kind="route" id={target}>
      {name}
    </Mention>
  );
}

export function routeAuditActions(): Record<string, AuditAction> {
  return {
    notificationRouteCreate: { label: t('Route added', '添加路由'), target: routeOf },
    notificationRouteUpdate: { label: t('Route changed', '修改路由'), target: routeOf },
    notificationRouteDelete: { label: t('Route deleted', '删除路由'), target: routeOf },
  };
}
