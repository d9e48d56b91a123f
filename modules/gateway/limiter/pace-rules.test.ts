import { describe, expect, it } from 'vitest';
import { afterSetback, freshRecord, type PaceRecord, paceAt, reservedAt } from './pace-rules.ts';

const START = 1_000_000;
const RAISE_MS = 10_000;

function throttled(record: PaceRecord, ms: number, retryAfterMs?: number, maxQps = record.maxQps) {
  const setback = { isThrottle: true, sentAt: START + ms, answeredAt: START + ms, retryAfterMs };
  return afterSetback(record, setback, maxQps, RAISE_MS);
}
const qpsAt = (record: PaceRecord, ms: number) => paceAt(record, START + ms, RAISE_MS).qps;

describe('the pace of a window', () => {
  it('halves once for a burst, and never falls below 1', () => {
    let record = throttled(freshRecord(10), 0)!;
    expect(throttled(record, 900)).toBeUndefined();
    const paces = [record.qps];
    for (const ms of [2000, 4000, 6000, 8000]) {
      record = throttled(record, ms)!;
      paces.push(record.qps);
    }
    expect(paces).toEqual([5, 3, 2, 1, 1]);
  });

  it('rises by a tenth up to the limit, from the end of a closure', () => {
    const record = throttled(freshRecord(100), 0, 60_000)!;
    const times = [69_999, 70_000, 80_000, 1e9];
    expect(times.map((ms) => qpsAt(record, ms))).toEqual([50, 55, 61, 100]);
  });

  it('starts afresh under another limit, and keeps a closure', () => {
    const record = throttled(throttled(freshRecord(10), 0, 60_000)!, 5, undefined, 100);
    expect(record).toMatchObject({ maxQps: 100, qps: 50, closedUntil: START + 60_000 });
  });

  it('keeps a reserve in proportion, and a slot for normal calls', () => {
    expect([100, 50, 2, 1].map((qps) => reservedAt(qps, 100, 20))).toEqual([20, 10, 1, 0]);
    expect(reservedAt(5, 100, 99)).toBe(4);
  });
});
