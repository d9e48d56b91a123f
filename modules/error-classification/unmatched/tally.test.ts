import * as fc from 'fast-check';
import { pino } from 'pino';
import { describe, expect, it } from 'vitest';
import { WriteBuffer } from '../../../server/public/work.ts';
import { type Counted, tally } from './tally.ts';

const RUNS = { seed: 2031, numRuns: 100 };
const SEEN = {
  message: '',
  code: null,
  operation: '',
  carrierId: null,
  httpStatus: null,
  fallback: null,
  count: 1,
  weight: 1,
};

describe('a tally', () => {
  it('stays bounded, never overcounts, and keeps whatever has more than its share', async () => {
    const ids = fc.array(fc.oneof(fc.nat(2), fc.nat(1000)).map(String), {
      maxLength: 200,
      size: 'max',
    });
    await fc.assert(
      fc.asyncProperty(ids, fc.nat(10), async (stream, room) => {
        const kept = new Map<string, number>();
        const buffer = new WriteBuffer<Counted>(
          { log: pino({ level: 'silent' }) },
          {
            ...tally(() => room),
            name: 'counting',
            write: async (entries) => entries.map(({ id, count }) => kept.set(id, count)),
          },
        );
        for (const id of stream) buffer.add({ ...SEEN, id });
        await buffer.flush();
        expect(kept.size).toBeLessThanOrEqual(2 * room);
        const wrong = [...Map.groupBy(stream, String)].filter(([id, all]) => {
          const missed = all.length - (kept.get(id) ?? 0);
          return missed < 0 || missed > stream.length / (room + 1);
        });
        expect(wrong).toEqual([]);
      }),
      RUNS,
    );
  });
});
