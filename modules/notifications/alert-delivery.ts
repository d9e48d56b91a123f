import { PLATFORM_TENANT, type Transaction } from '../../server/index.ts';
import { raw } from '../../server/public/database.ts';
import type { AlertQueue } from './alerts.ts';
import type { Destinations } from './destinations.ts';
import { Channel } from './entities.ts';
import { DEFAULT_SEVERITY, matches } from './matcher.ts';
import { RelayOff, UnusableChannel } from './relay-file.ts';
import { NotificationRoute } from './routing/entities.ts';
import type { Context } from './settings.ts';
import { type Hold, readHoldRule } from './silences/active.ts';

export type AlertChannelState =
  'WORKING' | 'SILENCED' | 'BROKEN' | 'UNUSABLE' | 'OFF' | 'RETIRED' | 'MISSING';

export interface AlertChannel extends Partial<Hold> {
  name: string;
  state: AlertChannelState;
  problem?: string | null;
}

/** Where an alert would go now, and whether it would get there. */
export interface AlertDelivery {
  isWorking: boolean;
  channels: AlertChannel[];
  /** Routes that are on and name `_platform`, and whose other conditions no alert meets. */
  unmatchedRoutes: string[];
}

const ALERT = { tenantId: PLATFORM_TENANT, origin: 'ALERT', severity: DEFAULT_SEVERITY } as const;

async function troubleOf(
  destinations: Destinations,
  channel: Channel | null,
): Promise<Omit<AlertChannel, 'name'> | undefined> {
  const destination = await destinations.of(channel);
  if (!(destination instanceof UnusableChannel)) {
    const { isBroken, lastFailureProblem: problem } = destination.channel;
    return isBroken ? { state: 'BROKEN', problem } : undefined;
  }
  const problem = destination.message;
  if (!channel) return { state: 'MISSING', problem };
  if (channel.retiredAt) return { state: 'RETIRED', problem };
  const isOff = !channel.enabled || destination instanceof RelayOff;
  return { state: isOff ? 'OFF' : 'UNUSABLE', problem };
}

export function readAlertDelivery(
  { database }: Context,
  alerts: AlertQueue,
  destinations: Destinations,
): Promise<AlertDelivery> {
  return database.transaction((transaction) => read(transaction, alerts, destinations));
}

async function read(
  transaction: Transaction,
  alerts: AlertQueue,
  destinations: Destinations,
): Promise<AlertDelivery> {
  const { em } = transaction;
  const names = await alerts.channels(em);
  const rows = await em.find(Channel, { name: names }, { disableIdentityMap: true });
  const holdOf = await readHoldRule(transaction);
  const judge = async (name: string): Promise<AlertChannel> => {
    const trouble = await troubleOf(destinations, rows.find((row) => row.name === name) ?? null);
    if (trouble) return { name, ...trouble };
    const hold = holdOf({ ...ALERT, channel: name });
    return { name, state: hold ? 'SILENCED' : 'WORKING', ...hold };
  };
  const channels = await Promise.all(names.map(judge));
  const routes = await em.find(
    NotificationRoute,
    { enabled: true, [raw('jsonb_exists(tenant_ids, ?)', [PLATFORM_TENANT])]: [] },
    { orderBy: { name: 'asc' } },
  );
  return {
    isWorking: channels.some(({ state }) => state === 'WORKING'),
    channels,
    unmatchedRoutes: routes.filter((route) => !matches(route, ALERT)).map(({ name }) => name),
  };
}
