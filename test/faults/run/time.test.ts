import { expect, it } from 'vitest';
import { runTimeOf } from './time.ts';

const clockJumps = [
  { at: 10_000, byMs: 30_000 },
  { at: 20_000, byMs: -5000 },
];

it.each([
  ['before any jump', 4000, 4000, 4000],
  ['after a jump forward', 42_000, 12_000, 12_000],
  ['that the clock showed twice', 47_000, 17_000, 22_000],
  ['that it never showed', 25_000, -5000, 25_000],
])('bounds a stored time %s', (_, storedAt, earliest, latest) => {
  expect(runTimeOf({ clockJumps }, storedAt)).toEqual({ earliest, latest });
});
