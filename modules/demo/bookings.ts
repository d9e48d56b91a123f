import { randomInt } from 'node:crypto';
import type { Api } from './api.ts';
import { anyOf, count } from './random.ts';

export const HOTELS = { harbour: 'Harbour Hotel', lakeside: '湖畔酒店' };
/** The hold whose timeline the demo links to. */
export const TOUR_KEY = 'tour-group';
const ROOMS = { single: 12, double: 30, twin: 20, family: 8, suite: 4 };
const NIGHTS = 42;
const SEASON_NIGHTS = 120;
const BATCH_OPS = 1000;
const LIVE_HOLDS = 150;

export function day(ahead: number): string {
  return new Date(Date.now() + ahead * 86_400_000).toLocaleDateString('sv');
}

/** Near nights and weekends are fuller, and a fair in the third month is booked early. */
function shareSold(ahead: number): number {
  const isWeekend = [5, 6].includes(new Date(day(ahead)).getUTCDay());
  const usual = Math.max(0.75 - ahead / 60, 0.1, 0.7 - Math.abs(ahead - 75) / 20);
  return Math.min(0.9, usual + (isWeekend ? 0.3 : 0) + (Math.random() - 0.5) * 0.3);
}

async function stock(api: Api): Promise<void> {
  const rooms = Object.keys(HOTELS).flatMap((hotelId) =>
    Object.entries(ROOMS).map(([roomTypeId, total]) => ({ hotelId, roomTypeId, total })),
  );
  await api.make('stockSet', {
    ranges: rooms.map((room) => ({ ...room, from: day(0), to: day(SEASON_NIGHTS) })),
  });
  const sales = rooms.flatMap(({ total, ...room }) =>
    count(SEASON_NIGHTS, (ahead) => ({
      ...room,
      date: day(ahead),
      qty: Math.round(total * shareSold(ahead)),
    })),
  );
  const ops = sales
    .filter(({ qty }) => qty > 0)
    .map((sale, index) => ({ ...sale, kind: 'DEDUCT', opId: `agency-${index}` }));
  for (let start = 0; start < ops.length; start += BATCH_OPS)
    await api.ask('stockApply', { ops: ops.slice(start, start + BATCH_OPS) });
}

/** Some of each restriction. A leak on a full night leaves that night oversold. */
async function restrict(api: Api): Promise<void> {
  const nights = (roomTypeId: string, first: number, last = first): object => {
    return { hotelId: 'harbour', roomTypeId, from: day(first), to: day(last) };
  };
  // Those that find the night full are refused. Unlike a guest's hold, the others stay.
  const ops = count(ROOMS.suite, (index) => {
    const night = { hotelId: 'harbour', roomTypeId: 'suite', date: day(2) };
    return { ...night, kind: 'DEDUCT', qty: 1, opId: `wedding-${index}` };
  });
  await api.ask('stockApply', { ops });
  await api.make('stockRestrict', {
    ranges: [
      { ...nights('suite', 2), outOfOrder: 1, reason: 'A pipe burst in room 501' },
      { ...nights('family', 18, 21), closed: true, reason: 'Kept for a school trip' },
      { ...nights('twin', 22, 26), outOfOrder: 2, reason: 'New carpets' },
      { ...nights('single', 0, 6), overbooking: 1 },
      { ...nights('double', 0, 27), weekdays: ['FRIDAY'], minNights: 2 },
      { ...nights('double', 0, 27), weekdays: ['SATURDAY'], closedToArrival: true },
      { ...nights('suite', 14), closedToDeparture: true },
    ],
  });
}

/** A hold with two rounds, which a person released: the ledger and the audit trail both lead to it. */
async function cancelTour(api: Api): Promise<void> {
  const name = { hotelId: 'harbour', key: TOUR_KEY };
  const stay = { roomTypeId: 'double', checkIn: day(NIGHTS), checkOut: day(NIGHTS + 1), qty: 4 };
  await api.make('holdPlace', { ...name, ...stay });
  await api.make('holdMove', { ...name, round: 0, qty: 6 });
  await api.make('holdRelease', { ...name, round: 1, note: 'The agency cancelled by phone.' });
}

/** Two room types in one booking, whose guests have asked for a day to decide. */
async function holdWedding(api: Api): Promise<void> {
  const stay = {
    hotelId: 'harbour',
    checkIn: day(NIGHTS - 2),
    checkOut: day(NIGHTS),
    ttlSeconds: 600,
  };
  const holds = [
    { ...stay, key: 'wedding-doubles', roomTypeId: 'double', qty: 5 },
    { ...stay, key: 'wedding-suite', roomTypeId: 'suite', qty: 1 },
  ];
  await api.make('holdPlaceAll', { holds });
  for (const { hotelId, key } of holds)
    await api.make('holdExtend', { hotelId, key, round: 0, ttlSeconds: 86_400 });
}

/** Guests hold rooms, and confirm, leave or let them expire. The oldest cancel, so it never fills up. */
export async function bookRooms(api: Api): Promise<void> {
  await api.configure({ 'inventory.compensation.grace_seconds': 30 });
  await stock(api);
  await restrict(api);
  await cancelTour(api);
  await holdWedding(api);
  const confirmed: object[] = [];
  api.repeat(700, async (turn) => {
    const name = { hotelId: anyOf(Object.keys(HOTELS)), key: `booking-${1000 + turn}` };
    const arrival = randomInt(24);
    const stay = {
      roomTypeId: anyOf(Object.keys(ROOMS)),
      checkIn: day(arrival),
      checkOut: day(arrival + randomInt(1, 4)),
    };
    const placed = await api.ask('holdPlace', {
      ...name,
      ...stay,
      qty: 1,
      ttlSeconds: 10,
    });
    if (placed.message || turn % 8 === 0) return;
    await api.ask('holdConfirm', name);
    if (confirmed.push(name) > LIVE_HOLDS) await api.make('holdRelease', confirmed.shift() ?? name);
  });
}
