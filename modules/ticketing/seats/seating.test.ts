import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { boundsOfDay } from '../days.ts';
import { layoutOf } from './layout.ts';
import { type Journey, Occupancy } from './occupancy.ts';
import { seatTogether } from './seating.ts';

const SEED = { seed: 20313 };
const layout = layoutOf(
  [1, 2].map((number) => ({ number, seatClass: 'SECOND', rows: 2 })),
  'SECOND',
);
const nameOf = ({ carriage, row, letter }: (typeof layout.seats)[number]) =>
  `${carriage}${row}${letter}`;

/** `sold` names seats by carriage, row and letter, such as `12A`. */
function seat(
  wishes: string,
  sold: Record<string, Journey> | string = '',
  journey = { from: 1, to: 2 },
) {
  const occupancy = Occupancy.empty(layout.seats.length);
  for (const one of layout.seats) {
    const taken =
      typeof sold === 'string' ? sold.includes(nameOf(one)) && journey : sold[nameOf(one)];
    if (taken) occupancy.mark(one.index, taken, true);
  }
  const letters = wishes.split('').map((letter) => (letter === '.' ? null : letter));
  return seatTogether({ layout, occupancy, journey, legCount: 4, wishes: letters })
    ?.map(nameOf)
    .join(' ');
}

it('seats a group side by side, else in one carriage, else anywhere', () => {
  expect(seat('...', '11B 11D')).toBe('12A 12B 12C');
  expect(seat('...', '11A 11B 11C 11D 12A 12B 12C 12D 21C 22C')).toMatch(/^2.. 2.. 2..$/);
  const allBut = (free: string) =>
    layout.seats
      .map(nameOf)
      .filter((name) => !free.includes(name))
      .join();
  expect(seat('..', allBut('12F 21A'))).toBe('12F 21A');
  expect(seat('...', allBut('12F 21A'))).toBeUndefined();
});

it('honours letters where it can, and keeps them in one row', () => {
  expect(seat('FA', '11A')).toBe('12F 12A');
  expect(seat('.F')).toBe('11D 11F');
  expect(seat('AA', '11A')).toBe('21A 22A');
  expect(seat('A', '11A 12A 21A 22A')).toBe('11B');
});

it('prefers a seat that leaves long journeys free', () => {
  expect(seat('.', { '12C': { from: 0, to: 1 }, '22D': { from: 2, to: 4 } })).toBe('22D');
});

it('agrees with a plain model over 59 legs, and refuses only when too few seats are free', async () => {
  const journey = fc
    .uniqueArray(fc.integer({ min: 0, max: 59 }), { minLength: 2, maxLength: 2 })
    .map((ends) => ({ from: Math.min(...ends), to: Math.max(...ends) }));
  const wishes = fc.array(fc.constantFrom(null, 'A', 'C', 'F'), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.property(
      fc.array(fc.record({ journey, wishes }), { minLength: 20, maxLength: 40 }),
      (orders) => {
        let occupancy = Occupancy.empty(layout.seats.length);
        const sold = layout.seats.map((): Journey[] => []);
        for (const { journey, wishes } of orders) {
          const free = layout.seats.filter(({ index }) =>
            sold[index]!.every(({ from, to }) => to <= journey.from || from >= journey.to),
          );
          expect(occupancy.countFree(journey)).toBe(free.length);
          const seats = seatTogether({ layout, occupancy, journey, legCount: 59, wishes }) ?? [];
          expect(new Set(seats).intersection(new Set(free)).size).toBe(
            free.length < wishes.length ? 0 : wishes.length,
          );
          for (const letter of seats.length > 0 ? ['A', 'C', 'F'] : []) {
            const wanted = wishes.filter((wish) => wish === letter).length;
            const honoured = seats.filter(
              (one, position) => one.letter === letter && wishes[position] === letter,
            );
            expect(honoured).toHaveLength(
              Math.min(wanted, free.filter((one) => one.letter === letter).length),
            );
          }
          for (const { index } of seats) {
            occupancy.mark(index, journey, true);
            sold[index]!.push(journey);
          }
          occupancy = Occupancy.decode(occupancy.encode());
        }
      },
    ),
    { ...SEED, numRuns: 40 },
  );
});

it.for([
  ['2031-05-01', 'Asia/Shanghai', '2031-04-30T16:00', '2031-05-01T16:00'],
  ['2031-03-30', 'Europe/Lisbon', '2031-03-30T00:00', '2031-03-30T23:00'],
  ['2031-05-01', 'Pacific/Kiritimati', '2031-04-30T10:00', '2031-05-01T10:00'],
  ['2031-05-01', 'Pacific/Pago_Pago', '2031-05-01T11:00', '2031-05-02T11:00'],
] as const)('finds the day %s in %s', ([date, zone, ...bounds]) => {
  expect(boundsOfDay(date, zone).map((time) => time.toISOString().slice(0, 16))).toEqual(bounds);
});
