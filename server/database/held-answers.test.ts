import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { HeldAnswers } from './held-answers.ts';

it('gives held answers in order and once, in the turn after their release', async () => {
  const held = new HeldAnswers();
  const given: number[] = [];
  for (const answer of [1, 2]) held.hold(() => given.push(answer));
  held.release();
  held.release();
  expect(given).toEqual([]);
  await nextTurn();
  expect(given).toEqual([1, 2]);
});

it('gives them by itself whenever no batch follows', async () => {
  const held = new HeldAnswers();
  for (const round of [1, 2]) {
    expect(await new Promise((resolve) => held.hold(() => resolve(round)))).toBe(round);
  }
});
