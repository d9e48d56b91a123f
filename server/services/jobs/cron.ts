import { CronExpressionParser } from 'cron-parser';
import { messageOf } from '../../core/errors/inspect.ts';
import { StartupError } from '../../core/errors/startup-error.ts';
import { isTimeZone } from '../../core/input-rules.ts';
import type { Job } from './job.ts';

export interface Schedule {
  name: string;
  cron: string;
  timeZone: string;
}

export function scheduleOf({ name, cron, timeZone = 'UTC' }: Job): Schedule | undefined {
  return cron === undefined ? undefined : { name, cron: cron.trim(), timeZone };
}

export function nextTime({ name, cron, timeZone }: Schedule, after: Date): Date {
  // With a seed, `H` is the same time on every instance.
  const options = { tz: timeZone, currentDate: after, hashSeed: name };
  return CronExpressionParser.parse(cron, options).next().toDate();
}

function problemOf(job: Job): string | undefined {
  const schedule = scheduleOf(job);
  if (job.everySeconds && schedule) return 'has both everySeconds and cron: keep one';
  if (job.everySeconds && job.onFailure) {
    return 'has onFailure, but with everySeconds it never fails for good: use cron';
  }
  if (job.hasWork && !job.everySeconds) return 'has hasWork, but no everySeconds';
  if (!schedule) return job.timeZone === undefined ? undefined : 'has a timeZone, but no cron';
  const { cron, timeZone } = schedule;
  if (!isTimeZone(timeZone)) {
    return `has the unknown time zone "${timeZone}": use an IANA name, such as Asia/Shanghai`;
  }
  const advice = 'Write minute, hour, day, month and weekday, as in "30 3 * * *"';
  // The parser would fill in missing fields, and so run a mistyped schedule every minute.
  if (!/^@\w+$|^\S+(\s+\S+){4,5}$/.test(cron)) return `has the cron "${cron}". ${advice}`;
  try {
    nextTime(schedule, new Date());
    return undefined;
  } catch (error) {
    return `has the cron "${cron}" (${messageOf(error)}). ${advice}`;
  }
}

export function assertSoundSchedule(job: Job): void {
  const problem = problemOf(job);
  if (problem) throw new StartupError(`The job ${job.name} ${problem}.`);
}
