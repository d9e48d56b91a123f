import type { EntityManager } from '../../../server/index.ts';
import { type BatchLoader, raw } from '../../../server/public/database.ts';
import { Carrier, LimitGroup } from '../entities.ts';
import type { Context } from '../settings.ts';
import { readCounts } from './counts-sql.ts';
import { QuotaRefusal } from './entities.ts';
import { keyOf, type QuotaInForce, resetOf, roomOf, tallyOf, usedShareOf } from './quota.ts';

export const MAX_LISTED = 100;

/** A quota with what is left of it. */
export interface QuotaUsage extends QuotaInForce {
  usedCalls: number;
  remainingCalls: number;
  remainingNormalCalls: number;
  usedShare: number;
  isLow: boolean;
  resetsAt: Date;
}

/** Reads quotas from the database, as a mutation's result may be read before its change is in memory. */
export class QuotaUsages {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  readonly byGroup: BatchLoader<QuotaUsage[]> = async (em, ids) => {
    const usages = await this.#read(em, await em.find(LimitGroup, { id: ids }, { refresh: true }));
    const grouped = Map.groupBy(usages, ({ groupId }) => groupId);
    return new Map(ids.map((id) => [id, grouped.get(id) ?? []]));
  };

  readonly refusalsByCarrier: BatchLoader<QuotaRefusal[]> = async (em, ids) => {
    const refusals = await this.refusals(em, { carrierId: ids });
    const grouped = Map.groupBy(refusals, ({ carrierId }) => carrierId);
    return new Map(ids.map((id) => [id, grouped.get(id) ?? []]));
  };

  /** Of the groups that are on, the fullest first. */
  async low(em: EntityManager): Promise<QuotaUsage[]> {
    const groups = await em.find(LimitGroup, { enabled: true, [raw(`quotas <> '[]'`)]: [] });
    return (await this.#read(em, groups))
      .filter(({ isLow }) => isLow)
      .sort((a, b) => b.usedShare - a.usedShare)
      .slice(0, MAX_LISTED);
  }

  /** Those that still hold work back, the first to end first. */
  refusals(em: EntityManager, where: { carrierId?: string[] }): Promise<QuotaRefusal[]> {
    return em.find(
      QuotaRefusal,
      { ...where, waitsUntil: { $gt: new Date(this.#context.clock.now()) } },
      { refresh: true, orderBy: { waitsUntil: 'asc', windowKey: 'asc' } },
    );
  }

  async #read(em: EntityManager, all: LimitGroup[]): Promise<QuotaUsage[]> {
    const { clock, settings } = this.#context;
    const groups = all.filter(({ quotas }) => quotas.length > 0);
    if (groups.length === 0) return [];
    const carriers = await em.find(Carrier, {
      id: groups.flatMap(({ carrierId }) => carrierId ?? []),
    });
    const zones = new Map(carriers.map(({ id, timeZone }) => [id, timeZone]));
    const counts = await readCounts(
      em,
      groups.map(({ id }) => id),
    );
    const now = clock.now();
    return groups.flatMap(({ id: groupId, carrierId, quotas }) =>
      quotas.map((stored) => {
        const timeZone = zones.get(carrierId ?? '') ?? settings.quotaTimeZone;
        const quota = { ...stored, groupId, timeZone };
        const tally = tallyOf(quota, counts.get(keyOf(quota)), now);
        const usedShare = usedShareOf(quota, tally);
        return {
          ...quota,
          usedCalls: tally.used,
          remainingCalls: roomOf(quota, tally, 'high'),
          remainingNormalCalls: roomOf(quota, tally, 'normal'),
          usedShare,
          isLow: usedShare >= settings.quotaAlertPercent / 100,
          resetsAt: new Date(resetOf(quota, now)),
        };
      }),
    );
  }
}
