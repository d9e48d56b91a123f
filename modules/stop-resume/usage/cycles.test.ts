import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { dateAt } from '../../gateway/index.ts';
import { billingOf, cycleAt } from './cycles.ts';

it.each([
  ['UTC', 31, '2031-02-10T00:00Z', '2031-01-31T00:00Z', '2031-02-28T00:00Z'],
  ['UTC', 31, '2031-02-28T00:00Z', '2031-02-28T00:00Z', '2031-03-31T00:00Z'],
  ['UTC', 30, '2032-02-28T23:59Z', '2032-01-30T00:00Z', '2032-02-29T00:00Z'],
  ['Asia/Shanghai', 1, '2030-12-31T16:00Z', '2030-12-31T16:00Z', '2031-01-31T16:00Z'],
  ['Pacific/Kiritimati', 15, '2031-05-20T00:00Z', '2031-05-14T10:00Z', '2031-06-14T10:00Z'],
  ['Europe/Berlin', 15, '2031-04-01T00:00Z', '2031-03-14T23:00Z', '2031-04-14T22:00Z'],
  // That day had no midnight.
  ['America/Santiago', 8, '2024-09-20T00:00Z', '2024-09-08T04:00Z', '2024-10-08T03:00Z'],
])('in %s from day %i, holds %s', (timeZone, billingDay, at, start, end) => {
  expect(cycleAt({ billingDay, timeZone }, new Date(at))).toMatchObject({
    startsAt: new Date(start),
    endsAt: new Date(end),
  });
});

it("follows the last without a gap, from midnight on its day or the month's last", async () => {
  const billings = fc.record({
    billingDay: fc.oneof(fc.integer({ min: 1, max: 31 }), fc.integer({ min: 28, max: 31 })),
    timeZone: fc.constantFrom(...Intl.supportedValuesOf('timeZone')),
  });
  const times = fc.integer({ min: Date.UTC(2024, 0), max: Date.UTC(2036, 0) });
  const property = fc.property(billings, times, (billing, at) => {
    const { startsAt, endsAt, firstDay } = cycleAt(billing, new Date(at));
    expect(startsAt.getTime()).toBeLessThanOrEqual(at);
    expect(endsAt.getTime()).toBeGreaterThan(at);
    expect(cycleAt(billing, endsAt).startsAt).toEqual(endsAt);
    expect(dateAt(startsAt.getTime() - 1, billing.timeZone)).not.toBe(firstDay);
    const [year = 0, month, day] = firstDay.split('-').map(Number);
    expect(day).toBe(Math.min(billing.billingDay, new Date(Date.UTC(year, month, 0)).getUTCDate()));
  });
  await fc.assert(property, { seed: 21, numRuns: 200 });
});

it("takes the carrier's day or zone where none is set", () => {
  const carrier = { billingDay: 27, timeZone: 'Asia/Shanghai' };
  expect(billingOf({ cycleStartDay: 5 }, carrier)).toEqual({ ...carrier, billingDay: 5 });
  expect(billingOf({ cycleTimeZone: 'UTC' }, carrier)).toEqual({ ...carrier, timeZone: 'UTC' });
});
