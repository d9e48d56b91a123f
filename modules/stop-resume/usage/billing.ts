import type { EntityManager } from '../../../server/index.ts';
import type { Billing, Gateway } from '../../gateway/index.ts';
import { Pool } from '../pools/entity.ts';
import { billingOf, type Cycle, type CycleTerms, cycleAt } from './cycles.ts';

/** A card, or a pool. */
export interface Billed extends CycleTerms {
  carrierId: string;
  poolId?: string | null;
}

/**
 * Tells the cycles of cards and pools. It reads the database: an instance whose memory was a second
 * behind would put a card back into the cycle that it has just left.
 */
export class BillingCycles {
  readonly #gateway: Gateway;

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
  }

  /** Gives the billing day and time zone of any of these, with at most two queries for all. */
  async billings(em: EntityManager, all: Billed[]): Promise<(one: Billed) => Billing> {
    const carrierIds = [...new Set(all.map(({ carrierId }) => carrierId))];
    const poolIds = [...new Set(all.flatMap(({ poolId }) => poolId ?? []))];
    const carriers = await this.#gateway.readBillings(em, carrierIds);
    const pools =
      poolIds.length > 0 ? await em.find(Pool, { id: poolIds }, { disableIdentityMap: true }) : [];
    const byId = new Map(pools.map((pool) => [pool.id, pool]));
    return (one) => billingOf(byId.get(one.poolId ?? '') ?? one, carriers.get(one.carrierId));
  }

  /** Gives the cycle at `at` of any of these. */
  async cyclesAt(em: EntityManager, all: Billed[], at: Date): Promise<(one: Billed) => Cycle> {
    const billings = await this.billings(em, all);
    const known = new Map<string, Cycle>();
    return (one) => {
      const billing = billings(one);
      const key = `${billing.billingDay} ${billing.timeZone}`;
      const cycle = known.get(key) ?? cycleAt(billing, at);
      known.set(key, cycle);
      return cycle;
    };
  }

  async cycleOf(em: EntityManager, one: Billed, at: Date): Promise<Cycle> {
    return (await this.cyclesAt(em, [one], at))(one);
  }
}
