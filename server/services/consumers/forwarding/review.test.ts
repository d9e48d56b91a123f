import { expect, it } from 'vitest';
import { review } from './review.ts';

const HOUR_MS = 3_600_000;
const NOW_MS = 1000 * HOUR_MS;
const LIMITS = { keepSeconds: 8 * 3600, failingSeconds: 60, maxBackoffSeconds: 60 };
const SOUND = {
  nowMs: NOW_MS,
  lagSeconds: 0,
  retryMs: null,
  pausedMs: null,
  deliveredMs: null,
  failedMs: null,
  failingSinceMs: null,
  missedUntilMs: null,
  failingAlertedMs: null,
  behindAlertedMs: null,
  missedAlertedMs: null,
  missedAlertedUntilMs: null,
  givesUpBeforeMs: null,
};
const reviewOf = (state: object) => review({ ...SOUND, ...state }, LIMITS);
const hoursAgo = (hours: number) => NOW_MS - hours * HOUR_MS;

it('gives up no event until a warning has stood for a quarter of the time that they are kept', () => {
  const lagSeconds = 100 * 3600;
  expect(reviewOf({ lagSeconds })).toMatchObject({ notices: ['behind'], givesUpBeforeMs: null });
  expect(reviewOf({ lagSeconds, behindAlertedMs: hoursAgo(1.9) }).givesUpBeforeMs).toBeNull();
  expect(reviewOf({ lagSeconds, behindAlertedMs: hoursAgo(2) }).givesUpBeforeMs).toBe(hoursAgo(8));
});

it('tells of failures and of losses at most once an hour, so that no alert feeds itself', () => {
  const troubled = { failingSinceMs: hoursAgo(0.1), missedUntilMs: hoursAgo(8) };
  const after = (hours: number) =>
    reviewOf({ ...troubled, failingAlertedMs: hoursAgo(hours), missedAlertedMs: hoursAgo(hours) });
  expect([after(0.9).notices, after(1).notices]).toEqual([[], ['failing', 'missed']]);
});
