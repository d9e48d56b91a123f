import { graphql } from '../../../generated/gql.ts';
import { NO_LIMITS } from '../../../inventory/model-calendar.ts';
import { type Actor, tapering, type Work } from '../actor.ts';
import type { Calendar, Change } from './calendar.ts';
import { place } from './hold-work.ts';
import { dateOf, NIGHTS, nightsFrom, ROOM_TYPE, ROOMS } from './hotels.ts';
import { byRoute, newOp, single } from './stock-work.ts';

const LIFTED_SHARE = 0.6;

const RESTRICT = graphql(`
  mutation FaultRestrict($ranges: [StockRestrictionInput!]!) {
    result: stockRestrict(input: { ranges: $ranges }) {
      __typename ... on StockRestricted { changed oversoldCount }
    }
  }
`);

/** Leaves the hotel with these restrictions, and no other. */
async function restrict(actor: Actor, calendar: Calendar, hotelId: string, rules: Change[]) {
  const lifts = nightsFrom(1, NIGHTS).map((night) => ({ hotelId, night, ...NO_LIMITS }));
  const changes: Change[] = [...lifts, ...rules];
  const ranges = changes.map(({ night, ...rule }) => ({
    ...rule,
    roomTypeId: ROOM_TYPE,
    from: dateOf(night),
    to: dateOf(night),
    reason: rule.outOfOrder ? 'A leak' : undefined,
  }));
  const startedAt = Date.now();
  await actor.perform({
    kind: 'stockRestrict',
    key: actor.newKey(),
    document: RESTRICT,
    variables: { ranges },
    header: true,
    claims: () => [],
  });
  calendar.note(startedAt, changes);
}

/** Sets one restriction of each kind, and meets each at once, beside whoever else does. */
async function restrictAndSell(actor: Actor, calendar: Calendar, hotelId: string) {
  const { random } = actor;
  const nights = random.shuffled(nightsFrom(1, NIGHTS));
  const deductOf = (night: number, qty: number) =>
    newOp(actor, { kind: 'DEDUCT', hotelId, date: dateOf(night), qty });
  const deduct = (night: number, qty: number) => single(actor, deductOf(night, qty));
  const stay = (night: number) => {
    const terms = { checkIn: dateOf(night), checkOut: dateOf(night + 1), qty: 1, ttlSeconds: 1 };
    return place(actor, { hotelId, key: actor.newKey(), round: 0 }, terms);
  };
  const sellOut = async (night: number) => {
    const first = await deduct(night, 1);
    if (!('remain' in first) || first.remain === 0) return;
    const { remain: qty } = first;
    if ((await deduct(night, qty)).__typename !== 'StockChange') return;
    await single(actor, newOp(actor, { kind: 'RELEASE', hotelId, date: dateOf(night), qty }));
  };
  const trials: [rule: Partial<Change>, meet: (night: number) => Promise<unknown>][] = [
    [{ closed: true }, (night) => byRoute(actor, deductOf(night, 1))],
    [{ outOfOrder: random.between(10, ROOMS.least) }, (night) => deduct(night, 3)],
    [{ overbooking: random.between(2, 6) }, sellOut],
    [{ minNights: random.between(2, 3) }, stay],
    [{ closedToArrival: true }, stay],
    [{ closedToDeparture: true }, (night) => stay(night - 1)],
  ];
  const rules = trials.map(([rule], index) => ({ hotelId, night: nights[index]!, ...rule }));
  await restrict(actor, calendar, hotelId, rules);
  await Promise.all(trials.map(([, meet], index) => meet(nights[index]!)));
  if (random.chance(LIFTED_SHARE)) await restrict(actor, calendar, hotelId, []);
}

export function restrictionWork(calendar: Calendar): Work {
  const taper = tapering(15, 4);
  return async (actor) => {
    const step = (hotelId: string) => taper(() => restrictAndSell(actor, calendar, hotelId));
    return [[4, () => calendar.withHotel(actor.random, step)]];
  };
}
