import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { payloadOf } from './payload.ts';

const lists = fc
  .array(fc.string({ unit: 'binary', maxLength: 200 }), { minLength: 1, maxLength: 30 })
  .map((texts) =>
    texts.map((data, index) => {
      const timestamp = '2031-05-01T00:00:00.000Z';
      return { id: `evt_${index}`, type: 'a.b', timestamp, tenantId: null, data };
    }),
  );
const limits = fc.record({
  batchSize: fc.integer({ min: 2, max: 40 }),
  maxBytes: fc.integer({ min: 300, max: 3000 }),
});

it('packs the first events within both limits, under an id that only the same events have', async () => {
  const property = fc.property(lists, limits, limits, (events, one, other) => {
    const [{ id, body, count }, second] = [payloadOf(events, one), payloadOf(events, other)];
    expect(JSON.parse(body)).toMatchObject({ id, data: { events: events.slice(0, count) } });
    expect(count).toBeLessThanOrEqual(one.batchSize);
    expect(count === 1 || Buffer.byteLength(body) <= one.maxBytes).toBe(true);
    expect(second.id === id).toBe(second.count === count);
  });
  await fc.assert(property, { seed: 1 });
});
