import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Meter, read } from './counter.ts';

const HOUR_MS = 3_600_000;
const CYCLE_HOURS = 720;
const SEEDED = { seed: 21, numRuns: 300 };

type Given = [hour: number, bytes: number, carrierId?: string];

const startOf = (at: number): number => at - (at % (CYCLE_HOURS * HOUR_MS));
const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

/** What each reading counts in the end. The second cycle starts at hour 720. */
function counts(readings: Given[], isPolled = true): number[] {
  let meter: Meter = { counter: null, readAt: -Infinity };
  const counted: number[] = [];
  for (const [hour, bytes, carrierId = 'east'] of readings) {
    const step = read(meter, { carrierId, bytes, at: hour * HOUR_MS, isPolled }, startOf);
    const { at, bytes: back = 0 } = step.takenBack ?? {};
    const place = readings.findIndex(([one], n) => one * HOUR_MS === at && counted[n]! >= back);
    if (back > 0) counted[place] = (counted[place] ?? Number.NaN) - back;
    expect(back === 0 || place >= 0).toBe(true);
    counted.push(step.countedBytes);
    meter = step;
  }
  return counted;
}

const parsed = (readings: string) =>
  readings.split(' ').map((pair) => pair.split(':').map(Number) as Given);

/** `readings` are written as `hour:bytes`. */
it.each([
  ['a first reading whole, and then increases', '1:500 2:700', [500, 200]],
  ['no repeat, and no late reading', '1:500 3:700 3:700 2:600 1:500', [500, 200, 0, 0, 0]],
  ['a higher value under the same time', '1:500 1:700 1:500', [500, 200, 0]],
  ['the new value after a reset', '1:1000 2:100 3:150', [1000, 100, 50]],
  ['only the increase until a late reset', '719:900 721:950 722:10 723:30', [900, 50, 10, 20]],
  ['no dip within a cycle', '1:1000 2:960 3:1010', [1000, 0, 10]],
  ['no slight dip over a boundary', '719:1000 721:995 722:1005', [1000, 0, 5]],
  ['a greater drop over a boundary as a reset', '1:1000 1400:970', [1000, 970]],
  ['no counter that shows 0 and comes back', '1:1000 2:0 3:0 90:1500', [1000, 0, 0, 500]],
  ['no 0 that comes back at a boundary', '719:1000 721:0 722:1000 723:5', [1000, 0, 0, 5]],
  ['a new cycle that outgrows the last', '719:1000 721:0 722:2000', [1000, 0, 2000]],
  ['no old value from a slow source', '719:1000 721:5 722:1002 723:9', [1000, 5, 0, 4]],
  ['no old value that returns a little lower', '719:1000 721:5 722:970', [1000, 5, 0]],
  ['no source that lags', '1:300 2:270 3:305 4:275 5:310', [300, 0, 5, 0, 5]],
  ['no reset that proves false', '1:1000 2:300 3:1010 4:2000', [1000, 0, 10, 990]],
  ['no dip at a boundary that proves false', '719:1000 721:970 722:1005', [1000, 0, 5]],
  ['a late reading from before a reset', '1:500 3:100 2:800', [500, 100, 300]],
  ['growth past the value before a reset', '1:1000 2:100 3:700 4:1010', [1000, 100, 600, 310]],
  [
    'the rest of the old cycle, once',
    '700:900 721:10 719:940 719:940 710:920',
    [900, 10, 40, 0, 0],
  ],
  ['a late reading in its own cycle alone', '100:100 721:1200 719:1190', [100, 10, 1090]],
  ['a late reading before the first', '721:1250 719:1200 719:1200', [50, 1200, 0]],
  ['a late reading before a first that was reset', '721:100 719:5000', [100, 5000]],
])('counts %s', (_, readings, expected) => {
  expect(counts(parsed(readings))).toEqual(expected);
});

it('takes a report, which has its own time, at its word', () => {
  expect(counts(parsed('719:1000 721:100 722:1000'), false)).toEqual([1000, 100, 900]);
  expect(counts(parsed('1:200 2:0 3:900'), false)).toEqual([200, 0, 900]);
});

it("starts anew with another carrier's counter", () => {
  expect(
    counts([
      [1, 500],
      [2, 600, 'west'],
      [3, 650, 'west'],
    ]),
  ).toEqual([500, 600, 50]);
});

describe('over any readings', () => {
  const anything = fc.array(
    fc.tuple(fc.nat(3 * CYCLE_HOURS), fc.oneof(fc.nat(2000), fc.constantFrom(0, 990, 1000))),
    { maxLength: 30 },
  );

  /** A true counter that is reset at each boundary, read in order. */
  const honest = fc
    .array(fc.tuple(fc.integer({ min: 1, max: 200 }), fc.nat(1000)), {
      minLength: 1,
      maxLength: 30,
    })
    .map((steps) => {
      let [hour, bytes] = [0, 0];
      return steps.map(([hours, used]): Given => {
        if (startOf((hour + hours) * HOUR_MS) > hour * HOUR_MS) bytes = 0;
        hour += hours;
        bytes += used;
        return [hour, bytes];
      });
    });
  const cycleOf = ([hour]: Given): number => Math.floor(hour / CYCLE_HOURS);

  it('counts nothing negative, and never more than the reading', async () => {
    const property = fc.property(anything, (readings) =>
      counts(readings).every((bytes, index) => bytes >= 0 && bytes <= readings[index]![1]),
    );
    await fc.assert(property, SEEDED);
  });

  it('counts nothing when all are sent again', async () => {
    const once = anything.map((all) => [...new Map(all)]);
    const property = fc.property(once, (readings) => {
      expect(sum(counts([...readings, ...readings]))).toBe(sum(counts(readings)));
    });
    await fc.assert(property, SEEDED);
  });

  it('gives no cycle more than was used in it, in any order and with repeats', async () => {
    const mixed = honest.chain((all) => fc.array(fc.constantFrom(...all), { maxLength: 60 }));
    const property = fc.property(mixed, (readings) => {
      const counted = counts(readings);
      for (const [cycle, own] of Map.groupBy(readings, cycleOf)) {
        const total = sum(counted.filter((_, index) => cycleOf(readings[index]!) === cycle));
        expect(total).toBeLessThanOrEqual(Math.max(...own.map(([, bytes]) => bytes)));
      }
    });
    await fc.assert(property, SEEDED);
  });

  it("counts exactly the highest value of one cycle's readings, in any order", async () => {
    const mixed = honest
      .map((all) => all.filter((one) => cycleOf(one) === 0))
      .chain((all) => fc.shuffledSubarray([...all, ...all], { minLength: 1 }));
    const property = fc.property(mixed, (readings) => {
      expect(sum(counts(readings))).toBe(Math.max(...readings.map(([, bytes]) => bytes)));
    });
    await fc.assert(property, SEEDED);
  });
});
