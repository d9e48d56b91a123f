import { expect, it } from 'vitest';
import { assertSoundSchedule, nextTime } from './cron.ts';
import type { Job } from './job.ts';

/** As the scheduler asks: each time from a moment after the last run. */
function timesOf(cron: string, timeZone: string, from: string, count: number): string[] {
  let at = new Date(from);
  return Array.from({ length: count }, () => {
    at = nextTime({ name: 'a.job', cron, timeZone }, new Date(at.getTime() + 700));
    return at.toISOString().slice(5, 16);
  });
}

it('follows the time zone', () => {
  expect(timesOf('30 3 * * *', 'Asia/Shanghai', '2031-05-01', 1)).toEqual(['05-01T19:30']);
});

it('runs once on the days when the clocks change', () => {
  expect(timesOf('30 2 * * *', 'America/New_York', '2031-03-08', 3)).toEqual([
    '03-08T07:30',
    '03-09T07:30',
    '03-10T06:30',
  ]);
  expect(timesOf('30 1 * * *', 'America/New_York', '2031-11-01', 3)).toEqual([
    '11-01T05:30',
    '11-02T05:30',
    '11-03T06:30',
  ]);
});

it.for<[Partial<Job>, string]>([
  [{ cron: '' }, 'has the cron ""'],
  [{ cron: '30 3' }, 'Write minute, hour'],
  [{ cron: '61 * * * *' }, '61'],
  [{ cron: '0 0 31 2 *' }, 'has the cron "0 0 31 2 *"'],
  [{ cron: '@dayly' }, 'has the cron "@dayly"'],
  [{ cron: '@daily', timeZone: 'Asia/Shanghay' }, 'unknown time zone "Asia/Shanghay"'],
  [{ timeZone: 'UTC' }, 'no cron'],
  [{ cron: '@daily', everySeconds: () => 1 }, 'keep one'],
  [{ hasWork: async () => true }, 'no everySeconds'],
  [{ everySeconds: () => 1, onFailure() {} }, 'use cron'],
])('refuses %j', ([options, message]) => {
  const job = { name: 'a.job', async run() {}, ...options };
  expect(() => assertSoundSchedule(job)).toThrow(message);
});
