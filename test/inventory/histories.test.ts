import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { setSetting } from '../support/platform-api.ts';
import { Model, type Step } from './model.ts';

const between = (min: number, max: number) => fc.integer({ min, max });
const [day, qty, round] = [between(1, 4), between(1, 2), between(0, 2)];
const key = fc.constantFrom('a', 'b');
const step: fc.Arbitrary<Step> = fc.oneof(
  { weight: 2, arbitrary: fc.record({ type: fc.constant('set'), day, total: between(0, 5) }) },
  {
    weight: 1,
    arbitrary: fc.record({
      type: fc.constant('switch'),
      enabled: fc.constantFrom(true, true, false),
    }),
  },
  {
    weight: 6,
    arbitrary: fc.record({
      type: fc.constantFrom('deduct', 'release'),
      opId: between(1, 15).map(String),
      day,
      qty,
    }),
  },
  {
    weight: 9,
    arbitrary: fc.record({
      type: fc.constantFrom('place', 'place', 'move'),
      key,
      round,
      day: between(1, 2),
      nights: between(1, 3),
      qty,
    }),
  },
  {
    weight: 4,
    arbitrary: fc.record({ type: fc.constantFrom('releaseHold', 'confirm'), key, round }),
  },
);
const history = fc.array(fc.record({ step, repeated: fc.boolean() }), {
  minLength: 30,
  maxLength: 40,
});

describeOnBoth('random histories', (kind) => {
  const on = deploy(kind);

  async function perform(hotel: Hotel, next: Step) {
    switch (next.type) {
      case 'switch':
        await setSetting(on.b, 'inventory.stock.enabled', next.enabled);
        return setSetting(on.a, 'inventory.stock.enabled', next.enabled);
      case 'set':
        return hotel.set({ from: may(next.day), total: next.total });
      case 'deduct':
      case 'release':
        return hotel[next.type]({
          opId: `${hotel.id}-${next.opId}`,
          date: may(next.day),
          qty: next.qty,
        });
      case 'place':
      case 'move':
        return hotel[next.type](next.key, {
          round: next.round,
          checkIn: may(next.day),
          checkOut: may(next.day + next.nights),
          qty: next.qty,
        });
      case 'releaseHold':
      case 'confirm':
        return hotel[next.type](next.key, next.round);
    }
  }

  it('get the answers and the stock of a model', async () => {
    const matches = fc.asyncProperty(history, async (moves) => {
      const [hotel, model] = [new Hotel(on.a), new Model()];
      const steps: Step[] = [
        { type: 'switch', enabled: true },
        ...[1, 2, 3].map((stocked): Step => ({ type: 'set', day: stocked, total: 3 })),
        ...moves.flatMap((move) => (move.repeated ? [move.step, move.step] : [move.step])),
        ...moves.slice(0, 10).map((move) => move.step),
      ];
      for (const [index, next] of steps.entries()) {
        const answer = await perform(hotel.via(index % 2 ? on.a : on.b), next);
        expect(answer, JSON.stringify(next)).toMatchObject(model.apply(next));
      }
      expect(await hotel.calendar()).toMatchObject(
        [...model.nights]
          .sort(([one], [other]) => one - other)
          .map(([stocked, { total, plain, held }]) => ({
            date: may(stocked),
            total,
            used: plain + held,
            held,
          })),
      );
      expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
    });
    await fc.assert(matches, {
      seed: 2031,
      numRuns: kind === 'embedded' ? 5 : 15,
      endOnFailure: true,
    });
  });
});
