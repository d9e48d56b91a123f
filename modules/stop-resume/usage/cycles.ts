import { type Billing, billingPeriodAt, dateAt } from '../../gateway/index.ts';

/** What a card or a pool sets in place of its carrier's billing day and time zone. */
export interface CycleTerms {
  cycleStartDay?: number | null;
  cycleTimeZone?: string | null;
}

export interface Cycle {
  startsAt: Date;
  /** The next one's `startsAt`. */
  endsAt: Date;
  timeZone: string;
  /** Dates in `timeZone`, such as `2027-01-31`. */
  firstDay: string;
  lastDay: string;
}

// Only a retired card can have lost its carrier.
const CALENDAR: Billing = { billingDay: 1, timeZone: 'UTC' };

/** `terms` are the pool's for a card that is in one, and else the card's own. */
export function billingOf(terms: CycleTerms, carrier: Billing = CALENDAR): Billing {
  return {
    billingDay: terms.cycleStartDay ?? carrier.billingDay,
    timeZone: terms.cycleTimeZone ?? carrier.timeZone,
  };
}

export function cycleAt(billing: Billing, at: Date): Cycle {
  const { timeZone } = billing;
  const { startsAt, endsAt } = billingPeriodAt(at.getTime(), billing);
  return {
    startsAt: new Date(startsAt),
    endsAt: new Date(endsAt),
    timeZone,
    firstDay: dateAt(startsAt, timeZone),
    lastDay: dateAt(endsAt - 1, timeZone),
  };
}

/** Whether a card's `cycleBytes` is the total of this cycle. */
export function isInCycle(
  card: { cycleStartsAt?: Date | null; cycleEndsAt?: Date | null },
  { startsAt, endsAt }: Cycle,
): boolean {
  return (
    card.cycleStartsAt?.getTime() === startsAt.getTime() &&
    card.cycleEndsAt?.getTime() === endsAt.getTime()
  );
}
