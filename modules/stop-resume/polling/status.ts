import type { EntityManager } from '../../../server/index.ts';
import type { Gateway } from '../../gateway/index.ts';
import { obstacleOf } from '../carriers.ts';
import { countsByCarrier } from '../counts/counts.ts';
import { type CarrierCheck, CHECK_NAMES, CHECKS, type Check, keyOf } from './checks.ts';
import { pollableOf, readSchedules } from './intervals.ts';
import { allowancesOf } from './quota-pace.ts';
import { readLags } from './sql.ts';

/** Of the window or quota that is the fullest among those that a check needs. */
interface Load {
  limitPerSecond: number;
  totalNeededPerSecond: number;
  isQuota: boolean;
}

export interface PollingStatus extends CarrierCheck {
  intervalSeconds: number | undefined;
  lagSeconds: number | undefined;
}

/** What a check asks of its limit. */
export interface PollingDemand extends Load {
  neededPerSecond: number;
  coversInterval: boolean;
  warning: string | undefined;
}

const WAITS_FOR_QUOTA =
  'Nothing is polled until the quota is reset, as it has no room for polling.';

const rounded = (value: number): number => Number(value.toPrecision(3));
// A quota may leave nothing.
const shareOf = (load: Load): number =>
  load.totalNeededPerSecond && load.totalNeededPerSecond / load.limitPerSecond;

function shortfall(
  { limitPerSecond, totalNeededPerSecond, isQuota }: Load,
  seconds: number,
): string {
  if (isQuota) {
    return (
      `The quota cannot cover an interval of ${seconds} s: the checks under it need ` +
      `${rounded(totalNeededPerSecond * 3600)} calls an hour, and it leaves them ` +
      `${rounded(limitPerSecond * 3600)}. Polling is spread over what is left until its reset. ` +
      'Raise the quota, or lengthen the intervals.'
    );
  }
  return (
    `The limit cannot cover an interval of ${seconds} s: the checks under it need ` +
    `${rounded(totalNeededPerSecond)} calls a second, and it gives ${rounded(limitPerSecond)}. ` +
    'Raise the limit, or lengthen the intervals.'
  );
}

/** From the database, as a mutation's result may be read before its change is in memory. */
export async function readStatuses(
  em: EntityManager,
  carrierIds: string[],
): Promise<Map<string, PollingStatus[]>> {
  const schedules = await readSchedules(em);
  const lags = await readLags(em, carrierIds);
  const statusOf = (carrierCheck: CarrierCheck): PollingStatus => ({
    ...carrierCheck,
    intervalSeconds: schedules.get(keyOf(carrierCheck))?.intervalSeconds,
    lagSeconds: lags.get(keyOf(carrierCheck)),
  });
  return new Map(
    carrierIds.map((id) => [id, CHECK_NAMES.map((check) => statusOf({ carrierId: id, check }))]),
  );
}

/** Apart from the statuses, as it counts the cards. It takes a fixed number of queries. */
export async function readDemands(
  em: EntityManager,
  gateway: Gateway,
  carrierIds: string[],
): Promise<Map<string, Record<Check, PollingDemand>>> {
  const schedules = await readSchedules(em);
  const intervalOf = (carrierCheck: CarrierCheck): number | undefined =>
    schedules.get(keyOf(carrierCheck))?.intervalSeconds;
  const windowsOf = (one: CarrierCheck): { key: string; perSecond: number; isQuota?: true }[] => [
    ...gateway.capacityOf(one.carrierId, CHECKS[one.check].operation),
    ...allowancesOf(gateway, one).map((allowance) => ({ ...allowance, isQuota: true as const })),
  ];
  const uses = (carrierCheck: CarrierCheck, key: string): boolean =>
    windowsOf(carrierCheck).some((one) => one.key === key);
  const carrierChecks = carrierIds.flatMap((id) =>
    CHECK_NAMES.map((check) => ({ carrierId: id, check })),
  );
  const keys = new Set(carrierChecks.flatMap(windowsOf).map(({ key }) => key));
  // A global group is shared with carriers that were not asked about.
  const rivals = (await pollableOf(gateway, schedules)).filter((carrierCheck) =>
    windowsOf(carrierCheck).some(({ key }) => keys.has(key)),
  );
  const polled = [...rivals, ...carrierChecks.filter(intervalOf)];
  const counts = await countsByCarrier(em, [
    ...new Set(polled.map((carrierCheck) => carrierCheck.carrierId)),
  ]);

  const needOf = (carrierCheck: CarrierCheck): number => {
    const cards = Object.values(counts.get(carrierCheck.carrierId) ?? {}).reduce(
      (a, b) => a + b,
      0,
    );
    return cards / (intervalOf(carrierCheck) ?? Infinity);
  };
  const loadOf = (carrierCheck: CarrierCheck): Load =>
    windowsOf(carrierCheck)
      .map(({ key, perSecond, isQuota = false }) => ({
        isQuota,
        limitPerSecond: perSecond,
        totalNeededPerSecond: rivals
          .filter((rival) => keyOf(rival) !== keyOf(carrierCheck) && uses(rival, key))
          .reduce((sum, rival) => sum + needOf(rival), needOf(carrierCheck)),
      }))
      .sort((a, b) => a.limitPerSecond - b.limitPerSecond)
      .reduce((fullest, load) => (shareOf(load) > shareOf(fullest) ? load : fullest));
  const demandOf = (carrierCheck: CarrierCheck, obstacle: string | undefined): PollingDemand => {
    const intervalSeconds = intervalOf(carrierCheck);
    const load = loadOf(carrierCheck);
    const neededPerSecond = needOf(carrierCheck);
    const coversInterval = neededPerSecond === 0 || shareOf(load) <= 1;
    const operation = CHECKS[carrierCheck.check].operation;
    const hold = gateway.holdOf({ ...carrierCheck, operation, background: true, canWait: true });
    const waits = intervalSeconds && hold?.reason === 'QUOTA' ? WAITS_FOR_QUOTA : undefined;
    const shortage = waits ?? (coversInterval ? undefined : shortfall(load, intervalSeconds ?? 0));
    return {
      ...load,
      neededPerSecond,
      coversInterval,
      warning: intervalSeconds && obstacle ? `Nothing is polled, as ${obstacle}.` : shortage,
    };
  };

  const demands = new Map<string, Record<Check, PollingDemand>>();
  for (const carrierId of carrierIds) {
    const obstacle = obstacleOf(await gateway.findCarrier(carrierId));
    const entries = CHECK_NAMES.map((check) => [check, demandOf({ carrierId, check }, obstacle)]);
    demands.set(carrierId, Object.fromEntries(entries) as Record<Check, PollingDemand>);
  }
  return demands;
}
