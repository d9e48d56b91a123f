import { encodeData } from '../../../../server/services/events/encoding.ts';
import { NO_LIMITS } from '../../../inventory/model-calendar.ts';
import { historyOf, told } from '../check/example.ts';
import type { Facts } from '../history.ts';
import type { Entry, History, Limits, Round, Version } from './history.ts';
import { dateOf } from './hotels.ts';

export const [MOVED_NIGHT, KEPT_NIGHT, DEPARTURE, SOLD_NIGHT] = [1, 2, 3, 4].map(
  (night) => `h1 ${dateOf(night)}`,
) as [string, string, string, string];
export const EXPIRY = '2031-01-01T00:00:00.000Z';
export const LATER_EXPIRY = '2031-01-01T00:00:05.000Z';

function shown(key: string, round: number, state: string, expiresAt: string | null = null) {
  return { __typename: 'HoldChange', hold: { id: key, key, round, state, qty: 1, expiresAt } };
}

/**
 * The hold `k` is confirmed, moved and released, `kept` stays, and `late` is extended and expires.
 * Most are replayed after all that.
 */
function holdOperations() {
  const asked = (kind: string, key: string, at: number, first: Facts, replay?: Facts) => {
    const replays = replay ? [{ ...replay, duplicated: true }] : [];
    const claim = { kind: 'other', key, facts: 'unknown' } as const;
    return told(kind, at, claim, { ...first, duplicated: false }, ...replays);
  };
  const operations = [
    asked('holdPlace', 'k/0', 6000, shown('k', 0, 'HELD', EXPIRY), shown('k', 0, 'DONE')),
    asked('holdConfirm', 'k/0', 6100, shown('k', 0, 'HELD'), shown('k', 0, 'DONE')),
    asked('holdMove', 'k/0', 6200, shown('k', 1, 'HELD'), shown('k', 1, 'RELEASE_PENDING')),
    asked('holdRelease', 'k/1', 6300, shown('k', 1, 'RELEASE_PENDING'), shown('k', 1, 'DONE')),
    asked('holdPlace', 'kept/0', 6400, shown('kept', 0, 'HELD'), shown('kept', 0, 'HELD')),
    asked(
      'holdPlace',
      'late/0',
      6500,
      shown('late', 0, 'HELD', EXPIRY),
      shown('late', 0, 'DONE', LATER_EXPIRY),
    ),
    asked('holdExtend', 'late/0', 6600, shown('late', 0, 'HELD', LATER_EXPIRY)),
    asked('holdPlaceAll', 'g1/0', 7500, { __typename: 'InsufficientStockError' }),
  ];
  for (const operation of operations) {
    const { kind, key } = operation;
    if (kind.startsWith('holdPlace')) operation.claims = [{ kind: 'place', key, facts: {} }];
    if (kind === 'holdMove') operation.claims = [{ kind: 'move', key: 'k/1', facts: {} }];
  }
  return operations;
}

function rounds(): Round[] {
  const round = (name: string, night: number, state: string, rest?: Partial<Round>) => ({
    name,
    hotelId: 'h1',
    checkIn: dateOf(night),
    checkOut: dateOf(night + 1),
    qty: 1,
    state,
    isConfirmed: false,
    movedFrom: null,
    wasMoved: false,
    groupId: null,
    groupSize: null,
    refusal: null,
    ...rest,
  });
  const first = round('k/0', 1, 'DONE', { isConfirmed: true, wasMoved: true });
  const refusal = { name: 'g1/0', cause: 'CLOSED_TO_ARRIVAL', date: dateOf(2) };
  const group = { groupId: 'group', groupSize: 2, refusal };
  return [
    first,
    round('k/1', 1, 'DONE', { isConfirmed: true, movedFrom: first }),
    round('kept/0', 2, 'HELD'),
    round('late/0', 9, 'DONE'),
    round('g1/0', 2, 'REFUSED', group),
    round('g2/0', 9, 'REFUSED', group),
  ];
}

function published(name: string, state: string, expiry?: string) {
  const [key, round] = name.split('/');
  return { key, round: Number(round), state, expiresAt: expiry ? new Date(expiry) : null };
}

/** It comes a second after the hold's expiry. */
export function eventRow(kind: string, name: string, state: string, expiry?: string) {
  const movedFrom = kind === 'MOVED' ? published('k/0', 'DONE') : undefined;
  const data = encodeData({ kind, hold: published(name, state, expiry), movedFrom });
  return { at: Date.parse(expiry ?? EXPIRY) + 1000, data };
}

function holdEventRows() {
  return [
    eventRow('PLACED', 'k/0', 'HELD', EXPIRY),
    eventRow('CONFIRMED', 'k/0', 'HELD'),
    eventRow('MOVED', 'k/1', 'HELD'),
    eventRow('RELEASED', 'k/1', 'RELEASE_PENDING'),
    eventRow('FREED', 'k/1', 'DONE'),
    eventRow('PLACED', 'kept/0', 'HELD'),
    eventRow('REFUSED', 'g1/0', 'REFUSED'),
    eventRow('REFUSED', 'g2/0', 'REFUSED'),
    eventRow('PLACED', 'late/0', 'HELD', EXPIRY),
    eventRow('EXTENDED', 'late/0', 'HELD', LATER_EXPIRY),
    eventRow('EXPIRED', 'late/0', 'DONE', LATER_EXPIRY),
  ];
}

function entries(): Entry[] {
  const entry = (night: string, key: string, rooms: number, remain: number): Entry => {
    const isOfHold = night !== SOLD_NIGHT;
    const [kind, qty] = rooms < 0 ? (['RELEASE', -rooms] as const) : (['DEDUCT', rooms] as const);
    const heldRooms = isOfHold ? rooms : 0;
    return { night, key, isOfHold, kind, qty, rooms, heldRooms, remain, cause: null };
  };
  return [
    entry(SOLD_NIGHT, 'early', 2, 1),
    { ...entry(SOLD_NIGHT, 'refused', 0, 0), qty: 1, cause: 'CLOSED' },
    entry(SOLD_NIGHT, 'overbooked', 2, 0),
    entry(SOLD_NIGHT, 'back', -1, 1),
    entry(KEPT_NIGHT, 'deduct-kept-0', 1, 2),
    entry(MOVED_NIGHT, 'deduct-k-0', 1, 2),
    entry(MOVED_NIGHT, 'release-k-0', -1, 0),
    entry(MOVED_NIGHT, 'deduct-k-1', 1, 0),
    entry(MOVED_NIGHT, 'release-k-1', -1, 0),
  ];
}

function versions(): Record<string, Version[]> {
  const version = (answeredAt: number, limits?: Partial<Limits>) => ({
    total: 3,
    ...NO_LIMITS,
    ...limits,
    startedAt: answeredAt - 20,
    answeredAt,
  });
  return {
    // The move keeps a room and an arrival that no new stay could have.
    [MOVED_NIGHT]: [version(0), version(6150, { closed: true, closedToArrival: true })],
    [KEPT_NIGHT]: [version(0), version(7000, { closedToArrival: true })],
    [DEPARTURE]: [version(0), version(7000, { closedToDeparture: true })],
    [SOLD_NIGHT]: [version(0), version(2000, { closed: true }), version(3000, { overbooking: 1 })],
  };
}

/** Beside the holds, a night sells, is closed, and opens with one room of overbooking. */
export function soundHistory(): History {
  const sales = Object.entries({ early: 1000, refused: 2500, overbooked: 3500, back: 4000 });
  const operations = [
    ...sales.map(([key, at]) => told('stockDeduct', at, { kind: 'entry', key, facts: {} }, {})),
    ...holdOperations(),
  ];
  const counts = { [SOLD_NIGHT]: { used: 3 }, [KEPT_NIGHT]: { used: 1, held: 1 } };
  const nights = Object.entries(versions()).map(([night, all]) => {
    const { startedAt: _startedAt, answeredAt: _answeredAt, ...limits } = all.at(-1)!;
    return { night, used: 0, held: 0, ...limits, ...counts[night] };
  });
  const claims = operations.flatMap((operation) => operation.claims);
  return historyOf({
    operations,
    outside: {
      versions: versions(),
      readings: [{ what: '/exports/stock', shown: ['1', '2'], expected: ['1', '2'] }],
    },
    stored: {
      effects: claims.flatMap(({ kind, key }) =>
        kind === 'other' ? [] : { kind, key, facts: {} },
      ),
      nights,
      entries: entries(),
      heldNights: [{ night: KEPT_NIGHT, rooms: 1 }],
      rounds: rounds(),
      holdEventRows: holdEventRows(),
    },
  });
}
