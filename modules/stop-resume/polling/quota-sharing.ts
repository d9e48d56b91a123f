import { countsByCarrier } from '../counts/counts.ts';
import type { Context } from '../settings.ts';
import type { Intervals } from './intervals.ts';
import { allowancesOf, type CheckNeed, paceUnderQuotas } from './quota-pace.ts';

const LEAST_RECOUNT_MS = 1000;
const RECOUNT_MS_PER_CARD = 0.1;

/** Shares quotas among the checks under them, whichever instances poll for those. */
export class QuotaSharing {
  readonly #context: Context;
  readonly #intervals: Intervals;
  #needs: Promise<CheckNeed[]> = Promise.resolve([]);
  #recountAt = 0;

  constructor(context: Context, intervals: Intervals) {
    this.#context = context;
    this.#intervals = intervals;
  }

  /** In calls a second. It asks the database nothing for a check under no quota. */
  async paceOf(need: CheckNeed): Promise<number> {
    const { gateway } = this.#context.deps;
    if (allowancesOf(gateway, need).length === 0) return need.perSecond;
    if (performance.now() >= this.#recountAt) {
      this.#recountAt = performance.now() + LEAST_RECOUNT_MS;
      this.#needs = this.#readNeeds();
    }
    return paceUnderQuotas(gateway, need, await this.#needs);
  }

  async #readNeeds(): Promise<CheckNeed[]> {
    const { database, deps } = this.#context;
    const schedules = (await this.#intervals.pollable()).filter(
      (schedule) => allowancesOf(deps.gateway, schedule).length > 0,
    );
    const carrierIds = [...new Set(schedules.map(({ carrierId }) => carrierId))];
    const counts = await countsByCarrier(database.fork(), carrierIds);
    const cardsOf = (id: string): number =>
      Object.values(counts.get(id) ?? {}).reduce((a, b) => a + b, 0);
    this.#recountAt += carrierIds.reduce((sum, id) => sum + cardsOf(id), 0) * RECOUNT_MS_PER_CARD;
    return schedules.map(({ carrierId, check, intervalSeconds }) => ({
      carrierId,
      check,
      perSecond: cardsOf(carrierId) / intervalSeconds,
    }));
  }
}
