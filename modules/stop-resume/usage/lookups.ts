import { type Caller, type EntityManager, query, ValidationError } from '../../../server/index.ts';
import { type BatchLoader, databaseNow } from '../../../server/public/database.ts';
import { cardsById } from '../card-lookups.ts';
import type { BillingCycles } from './billing.ts';
import { type Cycle, isInCycle } from './cycles.ts';
import { totalsOfDays } from './store.ts';

export const MAX_DAYS = 366;
export const MAX_PAST_CYCLES = 120;

export type CycleUsage = Omit<Cycle, 'timeZone'> & { bytes: number };

export interface DayUsage {
  day: string;
  bytes: number;
}

/** Both ends count. */
export function daysBetween(from: string, to: string): number {
  return (Date.parse(to) - Date.parse(from)) / 86_400_000 + 1;
}

export function refuseBackwards(from: string, to: string): void {
  if (to < from) throw ValidationError.at('to', 'must not be before from');
}

/** By card id. It is right for a card too whose cycle has ended, and that awaits its review. */
export function presentCycles(cycles: BillingCycles): BatchLoader<Cycle & CycleUsage> {
  return async (em, ids) => {
    const cards = [...(await cardsById(em, ids)).values()];
    const cycleOf = await cycles.cyclesAt(em, cards, await databaseNow(em));
    const totals = await totalsOfDays(
      em,
      cards
        .filter((card) => card.counter && !isInCycle(card, cycleOf(card)))
        .map((card) => ({ ...cycleOf(card), cardId: card.id })),
    );
    return new Map(
      cards.map((card) => [
        card.id,
        { ...cycleOf(card), bytes: totals.get(card.id) ?? card.cycleBytes },
      ]),
    );
  };
}

// A customer sees what a card used while it was its own.
const OF_CARD = 'card_id = $1::uuid and ($2::text[] is null or tenant_id = any($2::text[]))';

export function daysOfCard(
  em: EntityManager,
  { tenantIds }: Caller,
  cardId: string,
  { from, to }: { from: string; to: string },
): Promise<DayUsage[]> {
  refuseBackwards(from, to);
  if (daysBetween(from, to) > MAX_DAYS) {
    throw ValidationError.at(
      'to',
      `must be within ${MAX_DAYS} days of from: ask for less, or export`,
    );
  }
  return query(
    em,
    `select day::text, sum(bytes) as bytes from stop_resume_usage_day as used
     where ${OF_CARD} and used.day between $3::date and $4::date
     group by used.day order by used.day`,
    [cardId, tenantIds, from, to],
  );
}

export async function pastCyclesOfCard(
  em: EntityManager,
  { tenantIds }: Caller,
  cardId: string,
  count: number,
): Promise<CycleUsage[]> {
  if (count < 0 || count > MAX_PAST_CYCLES)
    throw ValidationError.at('last', `must be from 0 to ${MAX_PAST_CYCLES}`);
  const rows = await query<CycleUsage>(
    em,
    `select first_day::text as "firstDay", last_day::text as "lastDay", starts_at as "startsAt",
       ends_at as "endsAt", bytes
     from stop_resume_usage_cycle where ${OF_CARD} and ends_at <= now()
     order by first_day desc limit $3`,
    [cardId, tenantIds, count],
  );
  return rows.map((row) => ({
    ...row,
    startsAt: new Date(row.startsAt),
    endsAt: new Date(row.endsAt),
  }));
}
