import { type Caller, type EntityManager, NotFoundError, spellingsOf } from '../../server/index.ts';
import { Channel } from './entities.ts';
import type { Settings } from './settings.ts';

export interface NamingRule {
  /** The name under which the channel that a caller means is stored. */
  storedName(given: string): string;
  /** Whether a channel may be named for a tenant, by a key that is or is not limited to tenants. */
  mayName(given: string, tenantId: string, isLimited: boolean): boolean;
}

/** The default channel is open to all, as any report can reach it by naming none. */
export async function readNamingRule(
  em: EntityManager,
  names: string[],
  settings: Settings,
): Promise<NamingRule> {
  const usable = { name: names.flatMap(spellingsOf), retiredAt: null };
  const channels =
    names.length > 0 ? await em.find(Channel, usable, { disableIdentityMap: true }) : [];
  const openTo = new Map(channels.map((one) => [one.name, new Set(one.tenantIds)]));
  const storedName = (given: string): string =>
    spellingsOf(given).find((one) => openTo.has(one)) ?? given;
  return {
    storedName,
    mayName(given, tenantId, isLimited) {
      const channel = storedName(given);
      const tenants = openTo.get(channel);
      if (!tenants) return false;
      return !isLimited || channel === settings.defaultChannel || tenants.has(tenantId);
    },
  };
}

/** The stored name of the channel, if one is given. Throws unless the caller may name it for all. */
export async function namedChannel(
  em: EntityManager,
  settings: Settings,
  caller: Caller,
  { channel, tenantIds }: { channel?: string | null; tenantIds: string[] },
): Promise<string | null | undefined> {
  if (channel == null) return channel;
  const naming = await readNamingRule(em, [channel], settings);
  const isLimited = caller.tenantIds !== null;
  if (!tenantIds.every((id) => naming.mayName(channel, id, isLimited))) throw noSuchChannel();
  return naming.storedName(channel);
}

/** The same for a channel that is missing and one that is closed, which reveals nothing. */
export function noSuchChannel(): NotFoundError {
  return new NotFoundError('No channel of that name is open to this key: `channels` lists them.');
}
