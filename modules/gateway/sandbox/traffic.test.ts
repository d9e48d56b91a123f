import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Traffic } from './traffic.ts';

describe("the sandbox's count of calls", () => {
  it('agrees with a plain count over every sliding second', async () => {
    const gaps = fc.array(fc.constantFrom(0, 1, 100, 250, 500, 999, 1000), { size: 'medium' });
    await fc.assert(
      fc.property(gaps, fc.nat(6), (gapsMs, limit) => {
        const traffic = new Traffic();
        const [arrived, served]: [number[], number[]] = [[], []];
        let [now, most] = [0, 0];
        const recent = (times: number[]) => times.filter((at) => now - at < 1000).length;
        for (const gapMs of gapsMs) {
          now += gapMs;
          const hasRoom = recent(served) < limit;
          expect(traffic.arrive('A', now, limit).outcome !== 'throttled').toBe(hasRoom);
          if (hasRoom) served.push(now);
          arrived.push(now);
          most = Math.max(most, recent(arrived));
        }
        expect(traffic.stats()).toMatchObject({
          maxPerSecond: most,
          throttled: arrived.length - served.length,
        });
      }),
    );
  });

  it('keeps only the latest calls, and a bounded number of operations', () => {
    const traffic = new Traffic();
    for (let at = 0; at < 10_005; at += 1) traffic.arrive(`OP_${at}`, at, null);
    const calls = traffic.calls();
    expect([calls.length, calls[0]!.at, calls.at(-1)!.at]).toEqual([10_000, 5, 10_004]);
    expect(traffic.stats()).toMatchObject({ calls: 10_005, byOperation: { '(other)': 9005 } });
  });
});
