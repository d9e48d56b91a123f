import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { isChange, movesOf, planOf } from './plan.ts';
import { differences } from './values.ts';

const rankOf = (item: unknown): number => Number(item) % 2;
const part = { differences, rankOf };
const byRank = (items: unknown[]): unknown[] => items.toSorted((a, b) => rankOf(a) - rankOf(b));

it('reaches the order of the file by moves alone, and moves nothing that has it', async () => {
  const orders = fc
    .array(fc.nat(5))
    .chain((all) =>
      fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
    );
  const converges = fc.asyncProperty(orders, async ([stored, file]) => {
    const present = stored.map((item, at) => ({ id: String(at), key: String(item % 3), item }));
    const wanted = file.map((item) => ({ key: String(item % 3), item, path: [] }));
    const plan = planOf(part, wanted, present);
    expect([plan.pairs.filter(isChange), plan.extras]).toEqual([[], []]);
    const moved = movesOf(part, plan, present).map((pair) => pair.present!);
    const after = [...present.filter((one) => !moved.includes(one)), ...moved];
    expect(byRank(after.map(({ item }) => item))).toEqual(byRank(file));
    expect(movesOf(part, planOf(part, wanted, after), after)).toEqual([]);
  });
  await fc.assert(converges, { seed: 23 });
});
