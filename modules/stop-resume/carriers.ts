import {
  audit,
  type Caller,
  ConflictError,
  type EntityManager,
  parse,
  type Transaction,
  wholeNumber,
  z,
} from '../../server/index.ts';
import { type Mirror } from '../../server/public/database.ts';
import type { Carrier, Gateway } from '../gateway/index.ts';
import { refuseDirectSwitch } from './direct-switches.ts';
import { Card, CarrierRule } from './entities.ts';
import type { Context } from './settings.ts';

export const MAX_SWITCH_INTERVAL_SECONDS = 30 * 86_400;

const interval = z.object({ seconds: wholeNumber(1, MAX_SWITCH_INTERVAL_SECONDS).nullish() });

/** Why a carrier cannot be called, if it cannot. */
export function obstacleOf(carrier: Carrier | undefined): string | undefined {
  if (!carrier?.enabled) return 'the carrier is switched off';
  return carrier.baseUrl ? undefined : 'the carrier has no baseUrl';
}

/** Of these carriers, or of all. */
export async function readLeastIntervals(
  em: EntityManager,
  ids?: string[],
): Promise<Map<string, number | undefined>> {
  const rules = await em.find(CarrierRule, ids ? { carrierId: ids } : {}, { refresh: true });
  return new Map(rules.map((rule) => [rule.carrierId, rule.leastSwitchIntervalSeconds]));
}

/** What this module adds to the gateway's carriers. */
export class Carriers {
  readonly list: Gateway['listCarriers'];
  readonly #gateway: Gateway;
  readonly #intervals: Mirror<Map<string, number | undefined>>;

  constructor({ deps: { gateway }, mirror }: Context) {
    this.#gateway = gateway;
    this.list = (...given) => gateway.listCarriers(...given);
    this.#intervals = mirror('stop-resume.carriers', (em) => readLeastIntervals(em));
    gateway.guardApiCalls(refuseDirectSwitch);
    gateway.onPresetChosen(
      async (transaction, { id: carrierId }, { leastSwitchIntervalSeconds }) => {
        if (!leastSwitchIntervalSeconds) return;
        const rule = { carrierId, leastSwitchIntervalSeconds };
        await transaction.em.upsert(CarrierRule, rule, { onConflictAction: 'ignore' });
        await this.#intervals.changed(transaction);
      },
    );
    gateway.beforeCarrierDeletion(async ({ em }, { id: carrierId }) => {
      if (await em.findOne(Card, { carrierId, retiredAt: null })) {
        throw new ConflictError('This carrier has cards: retire them, or move them to another.');
      }
      await em.nativeDelete(CarrierRule, { carrierId });
    });
  }

  leastIntervalSeconds(carrierId: string): number | undefined {
    return this.#intervals.value.get(carrierId);
  }

  async setLeastInterval(
    transaction: Transaction,
    caller: Caller,
    input: { carrierId: string; seconds?: number | null },
  ): Promise<Carrier> {
    const { em } = transaction;
    const { seconds = null } = parse(interval, input);
    const carrier = await this.#gateway.keepCarrier(transaction, input.carrierId);
    const carrierId = carrier.id;
    const before = (await em.findOne(CarrierRule, carrierId))?.leastSwitchIntervalSeconds ?? null;
    if (seconds === null) await em.nativeDelete(CarrierRule, { carrierId });
    else await em.upsert(CarrierRule, { carrierId, leastSwitchIntervalSeconds: seconds });
    await audit(transaction, caller, {
      action: 'carrierSwitchIntervalSet',
      target: carrierId,
      before: { seconds: before },
      after: { seconds },
    });
    await this.#intervals.changed(transaction);
    return carrier;
  }
}
