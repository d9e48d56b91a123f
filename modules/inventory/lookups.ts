import { type EntityManager, ValidationError } from '../../server/index.ts';
import {
  databaseNow,
  type Filter,
  type FilterQuery,
  findPage,
  omitNullish,
  type Page,
  type PageRequest,
  raw,
  sortKey,
  timeRange,
  uuidFilter,
} from '../../server/public/database.ts';
import type { EntryOutcome, OpKind } from './book.ts';
import { HoldRound, LedgerEntry } from './entities.ts';
import { hotelsIn, nameOfHold } from './hold-search.ts';
import { type Hold, type HoldState, stateAt, toHold } from './rounds.ts';

/** Both nights are included. */
type Nights = Filter<{ firstDate: string; lastDate: string }>;

export type EntryFilter = Nights &
  Filter<{
    hotelId: string[];
    roomTypeId: string;
    date: string;
    opId: string;
    holdId: string;
    kind: OpKind;
    outcome: EntryOutcome;
    from: Date;
    to: Date;
  }>;

export type HoldFilter = Nights &
  Filter<{
    id: string;
    groupId: string;
    hotelId: string[];
    key: string;
    roomTypeId: string;
    state: HoldState;
    date: string;
    /** Only those whose release has been pending for this long. */
    pendingSeconds: number;
  }>;

function requireInOrder({ firstDate, lastDate }: Nights): void {
  if (firstDate && lastDate && lastDate < firstDate)
    throw ValidationError.at('lastDate', 'must not be before firstDate');
}

/** No index finds these, as it would slow every deduct. So one that has an index must narrow them. */
function requireBound(filter: EntryFilter): void {
  const { kind, outcome, firstDate, lastDate, date, opId, holdId, from } = filter;
  const isBounded = (firstDate && lastDate) || (date ?? opId ?? holdId ?? from) != null;
  if (isBounded || !(kind || outcome || firstDate || lastDate)) return;
  throw ValidationError.at(
    'from',
    'is needed to filter by kind, outcome or an open range of nights: or give date, opId, holdId, or both firstDate and lastDate',
  );
}

/** What the list of entries and its export both mean by a filter. */
export async function entryConditions(
  em: EntityManager,
  filter: EntryFilter,
): Promise<FilterQuery<LedgerEntry>[]> {
  requireInOrder(filter);
  requireBound(filter);
  const { from, to, holdId, firstDate, lastDate, ...exact } = filter;
  const nights = firstDate || lastDate ? omitNullish({ $gte: firstDate, $lte: lastDate }) : null;
  // The index of nights leads with the hotel.
  const needsHotels = (nights || exact.date) && !exact.hotelId && !exact.opId && !holdId;
  const hotelId = needsHotels ? await hotelsIn(em, 'inventory_entry') : exact.hotelId;
  return [
    omitNullish({ ...exact, hotelId, holdId: uuidFilter(holdId), createdAt: timeRange(from, to) }),
    omitNullish({ date: nights }),
  ];
}

export async function listEntries(
  em: EntityManager,
  filter: EntryFilter,
  page: PageRequest,
): Promise<Page<LedgerEntry>> {
  return findPage(em, LedgerEntry, page, {
    where: await entryConditions(em, filter),
    keys: { createdAt: sortKey.time, id: sortKey.serial },
    direction: 'desc',
  });
}

/** The given round of a hold, or else its latest. */
export async function findHold(
  em: EntityManager,
  name: { hotelId: string; key: string; round?: number | null },
): Promise<Hold | null> {
  // Read first, so that a hold that was confirmed in time is not shown as expired.
  const now = await databaseNow(em);
  const round = await em.findOne(HoldRound, omitNullish(name), {
    orderBy: { round: 'desc' },
    refresh: true,
  });
  return round && toHold(round, stateAt(round, now));
}

function inState(state: HoldState, now: Date): FilterQuery<HoldRound> {
  if (state === 'HELD')
    return { state, $or: [{ pendingFrom: null }, { pendingFrom: { $gt: now } }] };
  if (state !== 'RELEASE_PENDING') return { state };
  return { pendingFrom: { $ne: null }, $or: [{ state }, { pendingFrom: { $lte: now } }] };
}

function isLatestRound(): FilterQuery<HoldRound> {
  const hasNoSuccessor = raw(
    (round) => `not exists (
      select from inventory_hold_round as later
      where (later.hotel_id, later.key) = (${round}.hotel_id, ${round}.key) and later.round > ${round}.round)`,
  );
  return { [hasNoSuccessor]: [] };
}

function staysWithin({ firstDate, lastDate }: Nights): FilterQuery<HoldRound> {
  return {
    ...(firstDate && { checkOut: { $gt: firstDate } }),
    ...(lastDate && { checkIn: { $lte: lastDate } }),
  };
}

/** Names the hotels, as the indexes of keys and of stays lead with them. */
async function whereItIs(em: EntityManager, filter: HoldFilter): Promise<FilterQuery<HoldRound>> {
  if (filter.id != null) return (await nameOfHold(em, filter.id)) ?? { hotelId: [] };
  if (filter.hotelId || (filter.key ?? filter.firstDate ?? filter.date) == null) return {};
  return { hotelId: await hotelsIn(em, 'inventory_hold_round') };
}

/** What the list of holds and its export both mean by a filter. */
export async function holdConditions(
  em: EntityManager,
  filter: HoldFilter,
  now: Date,
): Promise<FilterQuery<HoldRound>[]> {
  requireInOrder(filter);
  const { hotelId, key, roomTypeId, state, date, pendingSeconds } = filter;
  return [
    omitNullish({ hotelId, key, roomTypeId, groupId: uuidFilter(filter.groupId) }),
    await whereItIs(em, filter),
    isLatestRound(),
    state ? inState(state, now) : {},
    staysWithin({ firstDate: date, lastDate: date }),
    staysWithin(filter),
    pendingSeconds ? { pendingFrom: { $lte: new Date(+now - pendingSeconds * 1000) } } : {},
  ];
}

/** Each hold in its latest round. */
export async function listHolds(
  em: EntityManager,
  filter: HoldFilter,
  request: PageRequest,
): Promise<Page<Hold>> {
  const now = await databaseNow(em);
  const page = await findPage(em, HoldRound, request, {
    where: await holdConditions(em, filter, now),
    keys: { hotelId: sortKey.text, key: sortKey.text },
    direction: 'asc',
  });
  return { ...page, nodes: page.nodes.map((round) => toHold(round, stateAt(round, now))) };
}
