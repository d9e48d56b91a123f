// What may be sold. night-sql.ts has the same sums in SQL.

/** What an operator has ruled for one night. */
export interface Restrictions {
  closed: boolean;
  outOfOrder: number;
  overbooking: number;
  /** Of a stay that arrives on this night. */
  minNights: number;
  closedToArrival: boolean;
  /** Of a stay whose `checkOut` is this date. */
  closedToDeparture: boolean;
  reason: string | null;
}

export const UNRESTRICTED: Readonly<Restrictions> = {
  closed: false,
  outOfOrder: 0,
  overbooking: 0,
  minNights: 1,
  closedToArrival: false,
  closedToDeparture: false,
  reason: null,
};

export const RESTRICTION_NAMES = Object.keys(UNRESTRICTED) as (keyof Restrictions)[];

/** What it leaves out stays as it is. An empty `reason` removes the night's. */
export type RestrictionChange = Partial<Restrictions>;

export interface Counts {
  total: number;
  used: number;
  /** Unset on a night that has none, which keeps the ledger's reads and events short. */
  restrictions?: Restrictions | null;
}

export const REFUSAL_CAUSES = {
  TOO_FEW_ROOMS: 'The night has too few rooms left, or no calendar row.',
  CLOSED: 'The night is closed for sale.',
  OUT_OF_ORDER: 'The night would have enough rooms, but some are out of order.',
  MIN_NIGHTS: 'The stay is shorter than the minimum for its day of arrival.',
  CLOSED_TO_ARRIVAL: 'No stay may begin on that date.',
  CLOSED_TO_DEPARTURE: 'No stay may end on that date.',
};

/** Why rooms were not sold. */
export type RefusalCause = keyof typeof REFUSAL_CAUSES;

export function restrictionsOf(night: Counts | undefined): Readonly<Restrictions> {
  return night?.restrictions ?? UNRESTRICTED;
}

/** How many rooms may be used while the night is open. */
function capacityOf(night: Counts): number {
  const { overbooking, outOfOrder } = restrictionsOf(night);
  return Math.max(night.total + overbooking - outOfOrder, 0);
}

/** What may still be sold. */
export function remainOf(night: Counts | undefined): number {
  if (!night || night.restrictions?.closed) return 0;
  return Math.max(capacityOf(night) - night.used, 0);
}

/** The rooms that are used beyond what may be sold. */
export function oversoldOf(night: Counts): number {
  return Math.max(night.used - capacityOf(night), 0);
}

/** Why the night cannot sell `qty` more rooms, if it cannot. */
export function refusalOf(night: Counts | undefined, qty: number): RefusalCause | undefined {
  if (qty <= remainOf(night)) return undefined;
  if (!night?.restrictions) return 'TOO_FEW_ROOMS';
  const { closed, overbooking } = night.restrictions;
  if (closed) return 'CLOSED';
  return night.used + qty <= night.total + overbooking ? 'OUT_OF_ORDER' : 'TOO_FEW_ROOMS';
}

/** A total may rise or stay on an oversold night, but may not fall below what is used. */
export function mayHaveTotal(night: Counts, total: number): boolean {
  return total >= night.total || total + restrictionsOf(night).overbooking >= night.used;
}

/** Rooms that are out of order have a reason of their own, which no other restriction gives or takes. */
export function reasonAfter(
  before: RestrictionChange,
  change: RestrictionChange,
): RestrictionChange['reason'] {
  if (!before.outOfOrder && change.outOfOrder) return change.reason;
  const isAboutOthers =
    change.outOfOrder === undefined &&
    RESTRICTION_NAMES.some((name) => name !== 'reason' && change[name] !== undefined);
  return before.outOfOrder && isAboutOthers ? before.reason : (change.reason ?? before.reason);
}

/** On a night with no rooms, more overbooking would sell what nobody has stocked. */
export function withinStock(
  night: Counts | undefined,
  change: RestrictionChange,
): RestrictionChange {
  if (night?.total || !change.overbooking) return change;
  return {
    ...change,
    overbooking: Math.min(change.overbooking, restrictionsOf(night).overbooking),
  };
}

/** Null if none is left. A reason goes away with the night's last restriction. */
export function restrictionsAfter(
  night: Counts | undefined,
  change: RestrictionChange,
): Restrictions | null {
  const after = { ...restrictionsOf(night), ...change };
  after.minNights = Math.max(after.minNights, 1);
  after.reason = reasonAfter(restrictionsOf(night), change) || null;
  const restricts = (name: keyof Restrictions): boolean =>
    name !== 'reason' && after[name] !== UNRESTRICTED[name];
  return RESTRICTION_NAMES.some(restricts) ? after : null;
}

export function changedRestrictions(before: Counts, after: Counts): (keyof Restrictions)[] {
  const [old, now] = [restrictionsOf(before), restrictionsOf(after)];
  return old === now ? [] : RESTRICTION_NAMES.filter((name) => old[name] !== now[name]);
}

export function lacksReason(night: Counts): boolean {
  const { outOfOrder, reason } = restrictionsOf(night);
  return outOfOrder > 0 && reason === null;
}

/** A total of 0 may be one that has not arrived yet, so it sets no limit. */
export function takesTooManyOut(before: Counts, after: Counts): boolean {
  const { outOfOrder } = restrictionsOf(after);
  return after.total > 0 && outOfOrder > Math.max(after.total, restrictionsOf(before).outOfOrder);
}
