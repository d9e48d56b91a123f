import { describe, expect, it } from 'vitest';
import { type QuotaPeriod, spanAt, wallTime } from './periods.ts';
import { NO_CALLS, roomOf } from './quota.ts';
import { refusalWaitOf } from './refusal-wait.ts';

const at = (time: string) => Date.parse(`${time}Z`);

describe("a quota's period", () => {
  it.each<[QuotaPeriod, string, string, string, string]>([
    ['MINUTE', 'Asia/Kathmandu', '2026-05-01T10:07:59.999', '2026-05-01T10:07', '2026-05-01T10:08'],
    ['HOUR', 'Asia/Kathmandu', '2026-05-01T10:07', '2026-05-01T09:15', '2026-05-01T10:15'],
    ['HOUR', 'America/New_York', '2026-11-01T05:30', '2026-11-01T05:00', '2026-11-01T06:00'],
    ['HOUR', 'America/New_York', '2026-11-01T06:00', '2026-11-01T06:00', '2026-11-01T07:00'],
    ['DAY', 'Asia/Shanghai', '2026-12-31T15:59:59.999', '2026-12-30T16:00', '2026-12-31T16:00'],
    ['DAY', 'Asia/Shanghai', '2026-12-31T16:00', '2026-12-31T16:00', '2027-01-01T16:00'],
    ['DAY', 'Europe/Berlin', '2026-03-29T12:00', '2026-03-28T23:00', '2026-03-29T22:00'],
    ['DAY', 'Europe/Berlin', '2026-10-25T12:00', '2026-10-24T22:00', '2026-10-25T23:00'],
    // That day has no midnight.
    ['DAY', 'America/Havana', '2026-03-08T12:00', '2026-03-08T05:00', '2026-03-09T04:00'],
    ['MONTH', 'UTC', '2028-02-29T23:59', '2028-02-01T00:00', '2028-03-01T00:00'],
    ['MONTH', 'Europe/Berlin', '2026-02-28T23:00', '2026-02-28T23:00', '2026-03-31T22:00'],
  ])('follows the clock on the wall: %s in %s at %s', (period, zone, now, from, to) => {
    expect(spanAt(period, zone, at(now))).toEqual({ startsAt: at(from), endsAt: at(to) });
  });

  it("is told in its zone's time", () => {
    expect(wallTime(at('2026-12-31T16:00'), 'Asia/Shanghai')).toBe(
      '2027-01-01 00:00 (Asia/Shanghai)',
    );
  });
});

it('leaves polling three quarters of what other calls and the reserve leave', () => {
  const quota = { period: 'DAY', maxCalls: 120, reservedCalls: 20 } as const;
  expect(roomOf(quota, NO_CALLS, 'poll')).toBe(75);
  expect(roomOf(quota, { used: 60, normal: 60, polled: 0 }, 'poll')).toBe(30);
  expect(roomOf(quota, { used: 75, normal: 75, polled: 75 }, 'poll')).toBe(0);
  expect(roomOf(quota, { used: 75, normal: 75, polled: 75 }, 'normal')).toBe(25);
  expect(roomOf(quota, { used: 130, normal: 0, polled: 0 }, 'poll')).toBe(0);
});

describe("the wait after a carrier's word that its quota is used up", () => {
  const untilOf = (now: string, used: Partial<Record<QuotaPeriod, number>> = {}) => {
    const quotas = Object.entries(used).map(([period, calls]) => ({
      quota: { period: period as QuotaPeriod, maxCalls: 100, reservedCalls: 0 },
      tally: { used: calls, normal: calls, polled: 0 },
    }));
    return refusalWaitOf(quotas, 'UTC', at(now)).until;
  };

  it('lasts until the fullest quota is reset, or else until midnight', () => {
    const now = '2026-05-10T10:30:30';
    expect(untilOf(now)).toBe(at('2026-05-11T00:00'));
    expect(untilOf(now, { HOUR: 90, DAY: 40 })).toBe(at('2026-05-10T11:00'));
    expect(untilOf(now, { HOUR: 9, MONTH: 90 })).toBe(at('2026-06-01T00:00'));
    expect(untilOf(now, { MONTH: 10 })).toBe(at('2026-05-11T00:00'));
  });

  it("is short just after a reset, as the carrier's clock may be behind", () => {
    expect(untilOf('2026-05-10T00:00:01')).toBe(at('2026-05-10T00:00:06'));
    expect(untilOf('2026-05-10T00:04')).toBe(at('2026-05-10T00:08'));
  });
});
