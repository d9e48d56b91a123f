import { type EntityManager, NotFoundError } from '../../server/index.ts';
import { Channel } from './entities.ts';
import type { Settings } from './settings.ts';

/** Whether a channel may be named for a tenant, by a key that is or is not limited to tenants. */
export type MayName = (channel: string, tenantId: string, isLimited: boolean) => boolean;

/** The default channel is open to all, as any report can reach it by naming none. */
export async function readNamingRule(
  em: EntityManager,
  names: string[],
  settings: Settings,
): Promise<MayName> {
  const channels =
    names.length > 0 ? await em.find(Channel, { name: names }, { disableIdentityMap: true }) : [];
  const openTo = new Map(channels.map(({ name, tenantIds }) => [name, new Set(tenantIds)]));
  return (channel, tenantId, isLimited) => {
    const tenants = openTo.get(channel);
    if (!tenants) return false;
    return !isLimited || channel === settings.defaultChannel || tenants.has(tenantId);
  };
}

/** The same for a channel that is missing and one that is closed, which reveals nothing. */
export function noSuchChannel(): NotFoundError {
  return new NotFoundError('No channel of that name is open to this key: `channels` lists them.');
}
