import type { History } from './history.ts';

// The database's times are rounded, and a jump is noted just after it.
const SLACK_MS = 100;

/** SQL for a timestamp as a time of the history. */
export const ms = (time: string) => `(extract(epoch from ${time}) * 1000)::float8`;

/**
 * When, on the run's clock, the database's clock showed `storedAt`. The two ends differ if it showed
 * that twice, after a jump back, or never, as for a time that Ballast has moved.
 */
export function runTimeOf({ clockJumps }: Pick<History, 'clockJumps'>, storedAt: number) {
  let offsetMs = 0;
  const readings = [{ at: -Infinity, byMs: 0 }, ...clockJumps].map(({ at, byMs }, index) => {
    offsetMs += byMs;
    const time = storedAt - offsetMs;
    const until = clockJumps[index]?.at ?? Infinity;
    return { time, fits: time >= at - SLACK_MS && time <= until + SLACK_MS };
  });
  const fitting = readings.filter(({ fits }) => fits);
  const times = (fitting.length > 0 ? fitting : readings).map(({ time }) => time);
  return { earliest: Math.min(...times), latest: Math.max(...times) };
}
