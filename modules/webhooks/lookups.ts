import {
  type Caller,
  type EntityManager,
  isUuid,
  NotFoundError,
  type Transaction,
} from '../../server/index.ts';
import {
  FOR_UPDATE,
  findPage,
  type Page,
  type PageRequest,
  sortKey,
} from '../../server/public/database.ts';
import { Endpoint } from './entities.ts';

const moduleOf = (topic: string): string => topic.slice(0, topic.lastIndexOf('.'));

/** A limited key has only the endpoints that get nothing beyond its tenants and modules. */
function isVisible({ tenantIds, modules }: Caller, endpoint: Endpoint): boolean {
  if (modules && !endpoint.topics.every((topic) => modules.includes(moduleOf(topic)))) return false;
  if (!tenantIds) return true;
  return Boolean(
    endpoint.tenantIds && new Set(tenantIds).isSupersetOf(new Set(endpoint.tenantIds)),
  );
}

/** By name. A setting bounds their number. */
export async function visibleEndpoints(em: EntityManager, caller: Caller): Promise<Endpoint[]> {
  const all = await em.find(Endpoint, {}, { orderBy: { name: 'asc' } });
  return all.filter((endpoint) => isVisible(caller, endpoint));
}

export async function listEndpoints(
  em: EntityManager,
  caller: Caller,
  request: PageRequest,
): Promise<Page<Endpoint>> {
  const isLimited = caller.tenantIds || caller.modules;
  const where = isLimited ? [{ id: (await visibleEndpoints(em, caller)).map(({ id }) => id) }] : [];
  return findPage(em, Endpoint, request, { where, keys: { name: sortKey.text }, direction: 'asc' });
}

export async function findEndpoint(
  em: EntityManager,
  caller: Caller,
  id: string,
  options?: typeof FOR_UPDATE,
): Promise<Endpoint | null> {
  const endpoint = isUuid(id) && (await em.findOne(Endpoint, id, options));
  return endpoint && isVisible(caller, endpoint) ? endpoint : null;
}

export async function lockEndpoint(
  { em }: Transaction,
  caller: Caller,
  id: string,
): Promise<Endpoint> {
  const endpoint = await findEndpoint(em, caller, id, FOR_UPDATE);
  if (!endpoint) throw new NotFoundError('There is no endpoint with that id.');
  return endpoint;
}
