import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { WEEKDAYS, type Weekday } from '../../../server/index.ts';
import { isQuiet, nextChange, type QuietHours } from './quiet-hours.ts';

const STEP_MS = 15 * 60_000;
const NIGHT = { from: '22:00', to: '07:00', timeZone: 'Europe/Berlin' };
const WEEKEND: QuietHours = { ...NIGHT, from: '00:00', to: '00:00', days: ['SATURDAY', 'SUNDAY'] };
const FRIDAY_NIGHT: QuietHours = { ...NIGHT, days: ['FRIDAY'] };
const EARLY = { ...NIGHT, from: '01:00', to: '02:30' };

/** Moments at which a zone's clocks changed: by an hour, at midnight, by half an hour, by a day. */
const CHANGES = [
  ['Europe/Berlin', '2024-03-31T01:00Z'],
  ['Europe/Berlin', '2024-10-27T01:00Z'],
  ['America/St_Johns', '2024-11-03T04:30Z'],
  ['America/Santiago', '2024-04-07T03:00Z'],
  ['America/Santiago', '2024-09-08T04:00Z'],
  ['Australia/Lord_Howe', '2024-10-05T15:30Z'],
  ['Pacific/Apia', '2011-12-30T10:00Z'],
  ['Asia/Kathmandu', '2024-01-01T00:00Z'],
  ['UTC', '2024-01-01T00:00Z'],
] as const;

it.each<[string, QuietHours, string, boolean, string]>([
  ['begins on the minute', NIGHT, '2024-01-10T22:00+01:00', true, '2024-01-11T07:00+01:00'],
  ['ends on the minute', NIGHT, '2024-01-11T07:00+01:00', false, '2024-01-11T22:00+01:00'],
  ['has a short night', NIGHT, '2024-03-30T23:00+01:00', true, '2024-03-31T07:00+02:00'],
  ['has a long night', NIGHT, '2024-10-26T23:00+02:00', true, '2024-10-27T07:00+01:00'],
  ['ends at a skip', EARLY, '2024-03-31T01:10+01:00', true, '2024-03-31T03:00+02:00'],
  ['is quiet again at a repeat', EARLY, '2024-10-27T02:40+02:00', false, '2024-10-27T02:00+01:00'],
  ['runs into Saturday', FRIDAY_NIGHT, '2024-01-13T03:00+01:00', true, '2024-01-13T07:00+01:00'],
  [
    'spares Friday morning',
    FRIDAY_NIGHT,
    '2024-01-12T03:00+01:00',
    false,
    '2024-01-12T22:00+01:00',
  ],
  ['joins whole days', WEEKEND, '2024-01-13T09:00+01:00', true, '2024-01-15T00:00+01:00'],
])('%s', (_, hours, at, quiet, change) => {
  expect(isQuiet(hours, Date.parse(at))).toBe(quiet);
  expect(new Date(nextChange(hours, Date.parse(at)))).toEqual(new Date(change));
});

const clocks = new Map<string, Intl.DateTimeFormat>(
  CHANGES.map(([timeZone]) => [
    timeZone,
    new Intl.DateTimeFormat('en-GB', {
      timeZone,
      weekday: 'long',
      hour: '2-digit',
      minute: '2-digit',
    }),
  ]),
);

/** As a person decides it, who reads the day and the time off a clock. */
function looksQuiet({ from, to, days, timeZone }: QuietHours, at: number): boolean {
  const [day, time] = clocks.get(timeZone)!.format(at).toUpperCase().split(/,? /) as [
    Weekday,
    string,
  ];
  const begins = (one: Weekday) => days?.includes(one) ?? true;
  if (from < to) return begins(day) && from <= time && time < to;
  return (
    (begins(day) && time >= from) || (begins(WEEKDAYS.at(WEEKDAYS.indexOf(day) - 1)!) && time < to)
  );
}

it('agrees with the clock on the wall around changes of the clocks', () => {
  const time = fc.nat(95).map((steps) => new Date(steps * STEP_MS).toISOString().slice(11, 16));
  const cases = fc.record({
    change: fc.constantFrom(...CHANGES),
    steps: fc.integer({ min: -120, max: 8 }),
    lateMs: fc.nat(STEP_MS - 1),
    from: time,
    to: time,
    days: fc.option(fc.subarray([...WEEKDAYS], { minLength: 1, maxLength: 6 }), { freq: 2 }),
  });
  const agrees = fc.property(cases, ({ change: [timeZone, moment], steps, lateMs, ...rest }) => {
    fc.pre(rest.from !== rest.to || rest.days !== null);
    const hours = { ...rest, timeZone };
    const start = Date.parse(moment) + steps * STEP_MS;
    const quiet = looksQuiet(hours, start);
    let change = start;
    while (looksQuiet(hours, change) === quiet) change += STEP_MS;
    expect([isQuiet(hours, start + lateMs), nextChange(hours, start + lateMs)]).toEqual([
      quiet,
      change,
    ]);
  });
  return fc.assert(agrees, {
    seed: Number(process.env.SEED ?? 2031),
    numRuns: Number(process.env.RUNS ?? 500),
  });
});
