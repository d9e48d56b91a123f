// Which cards new terms would stop at once.
import { type EntityManager, parse } from '../../../server/index.ts';
import { databaseNow, type FilterQuery, raw } from '../../../server/public/database.ts';
import { givenTerms, noSuchPool } from '../card-terms.ts';
import { Card } from '../entities.ts';
import type { Pool } from '../pools/entity.ts';
import { findPool } from '../pools/pools.ts';
import { usedBytesOf } from '../pools/tally.ts';
import { wouldBeStoppedSql } from '../reasons/stoppable.ts';
import type { Billed, BillingCycles } from '../usage/billing.ts';
import type { Cycle } from '../usage/cycles.ts';
import { type BulkUpdate, countCards, differsFrom, type NewTerms, planOf } from './bulk-update.ts';

type Where = FilterQuery<Card>;

export interface Preview {
  stopped: Where[];
}

export interface BulkUpdatePreview extends Preview {
  cardCount: number;
  skippedCount: number;
}

const poolTerms = givenTerms.pick({
  allowanceBytes: true,
  cycleStartDay: true,
  cycleTimeZone: true,
});

function holds(sql: (card: string) => string, values: unknown[] = []): Where {
  return { [raw((card) => `(${sql(card)})`, values)]: [] };
}

function withTerms<Subject extends object>(subject: Subject, terms: NewTerms): Subject {
  const given = Object.entries(terms).filter(([, value]) => value !== undefined);
  return { ...subject, ...Object.fromEntries(given) };
}

/** Of the cards that meet any of these, the ones that `StopReasons.impose` would send a stop for. */
function stoppedAmong(cards: Where[]): Where[] {
  if (cards.length === 0) return [{ id: [] }];
  return [{ $or: cards }, holds((card) => wouldBeStoppedSql(card))];
}

/** A card's usage in a cycle, which may be another than its own. It takes `valuesOf` that. */
function bytesInCycle(card: string): string {
  return `case when cycle_starts_at = ? and cycle_ends_at = ? then cycle_bytes
    else (select coalesce(sum(used.bytes), 0) from stop_resume_usage_day as used
      where used.card_id = ${card}.id and used.day between ? and ?) end`;
}

function valuesOf({ startsAt, endsAt, firstDay, lastDay }: Cycle): string[] {
  return [startsAt.toISOString(), endsAt.toISOString(), firstDay, lastDay];
}

async function sumOf(em: EntityManager, where: Where[], cycle: Cycle): Promise<number> {
  const [sum] = await em
    .createQueryBuilder(Card, 'card')
    .select(raw(`coalesce(sum(${bytesInCycle('card')}), 0) as bytes`, valuesOf(cycle)))
    .where({ $and: where } as object)
    .execute<{ bytes: number }[]>();
  return sum?.bytes ?? 0;
}

/** Tells what new terms would do, and changes nothing. */
export class Previews {
  readonly #cycles: BillingCycles;

  constructor(cycles: BillingCycles) {
    this.#cycles = cycles;
  }

  async ofBulkUpdate(em: EntityManager, input: BulkUpdate): Promise<BulkUpdatePreview> {
    const { terms, pool, changing, skippedCount } = await planOf(em, input);
    const now = await databaseNow(em);
    const over = await this.#overTheirOwn(em, changing, terms, now);
    if (pool && (await this.#isUsedUpWith(em, pool, changing, now)))
      over.push({ $and: changing }, { poolId: pool.id });
    return { cardCount: await countCards(em, changing), skippedCount, stopped: stoppedAmong(over) };
  }

  async ofPool(em: EntityManager, input: NewTerms & { id: string }): Promise<Preview> {
    const terms = parse(poolTerms, input);
    const stored = await findPool(em, input.id);
    if (!stored) throw noSuchPool();
    const pool = withTerms(stored, terms);
    const { id: poolId, cycleStartDay, cycleTimeZone } = pool;
    const now = await databaseNow(em);
    const members = [{ poolId }];
    const keepsCycle =
      cycleStartDay === stored.cycleStartDay && cycleTimeZone === stored.cycleTimeZone;
    const usedBytes = keepsCycle
      ? usedBytesOf(pool.totals, now)
      : await sumOf(em, members, await this.#cycles.cycleOf(em, pool, now));
    if (usedBytes >= (pool.allowanceBytes ?? Infinity)) return { stopped: stoppedAmong(members) };
    // In another cycle, a card may be past its own allowance.
    const moved = { poolId: null, cycleStartDay, cycleTimeZone };
    const over = keepsCycle ? [] : await this.#overTheirOwn(em, members, moved, now);
    return { stopped: stoppedAmong(over) };
  }

  async #isUsedUpWith(em: EntityManager, pool: Pool, cards: Where[], now: Date): Promise<boolean> {
    if (pool.allowanceBytes == null) return false;
    const cycle = await this.#cycles.cycleOf(em, pool, now);
    const brought = await sumOf(em, [...cards, differsFrom('poolId', pool.id)], cycle);
    return usedBytesOf(pool.totals, now) + brought >= pool.allowanceBytes;
  }

  /** Those of the cards that would be past their own allowance: one condition for each cycle. */
  async #overTheirOwn(
    em: EntityManager,
    cards: Where[],
    terms: NewTerms,
    now: Date,
  ): Promise<Where[]> {
    if (terms.allowanceBytes === null) return [];
    const groups = await em
      .createQueryBuilder(Card)
      .select(['carrierId', 'poolId', 'cycleStartDay', 'cycleTimeZone'], true)
      .where({ $and: cards } as object)
      .execute<Billed[]>();
    const after = groups.map((group) => withTerms(group, terms));
    const cycleOf = await this.#cycles.cyclesAt(em, after, now);
    const byCycle = Map.groupBy(groups, (group) => cycleOf(withTerms(group, terms)));
    return [...byCycle].map(([cycle, alike]) => {
      const isOver = holds(
        (card) => `${bytesInCycle(card)} >= coalesce(?::double precision, allowance_bytes)`,
        [...valuesOf(cycle), terms.allowanceBytes ?? null],
      );
      return { $and: [...cards, { $or: alike }, isOver] };
    });
  }
}
