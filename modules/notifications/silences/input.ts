import {
  oneLine,
  timeZone,
  trimmedLine,
  ValidationError,
  WEEKDAYS,
  wholeNumber,
  z,
} from '../../../server/index.ts';
import { checkMatcher, filterOf, matcherRules } from '../matcher-input.ts';
import { nextStart, type Schedule, stateAt } from './schedule.ts';

const MAX_DURATION_SECONDS = 366 * 86_400;
// The times that follow from a start must still have a year of four digits.
const LAST_START = new Date('8999-12-31T23:59:59Z');

const TIME_OF_DAY = /^([01]\d|2[0-3]):[0-5]\d$/;
const timeOfDay = z
  .string()
  .trim()
  .overwrite((text) => text.replace(/^(?=\d:)/, '0').replace('24:00', '00:00'))
  .regex(TIME_OF_DAY, 'must be a time of day, such as 07:30 or 22:00');

const quietHours = z
  .object({ from: timeOfDay, to: timeOfDay, days: filterOf(z.enum(WEEKDAYS)).nullish(), timeZone })
  .refine(({ from, to, days }) => from !== to || (days && days.length < WEEKDAYS.length), {
    path: ['to'],
    error: 'must differ from the start, unless some days are left out: it would never end',
  });

export const newSilence = z
  .object({
    tenantIds: matcherRules.tenantIds.nullish(),
    severities: matcherRules.severities.nullish(),
    reasons: matcherRules.reasons.nullish(),
    origins: matcherRules.origins.nullish(),
    channels: filterOf(oneLine()).nullish(),
    reason: trimmedLine(1000),
    startsAt: z.date().max(LAST_START, 'must be before the year 9000').nullish(),
    endsAt: z.date().nullish(),
    durationSeconds: wholeNumber(1, MAX_DURATION_SECONDS).nullish(),
    quietHours: quietHours.nullish(),
  })
  .superRefine(checkMatcher);
export type NewSilence = z.input<typeof newSilence>;

/** When a new silence holds. Throws unless it ends or recurs, and holds at some time from `now` on. */
export function scheduleOf(input: z.output<typeof newSilence>, now: Date): Schedule {
  const { durationSeconds, quietHours = null } = input;
  if (input.endsAt && durationSeconds)
    throw ValidationError.at('durationSeconds', 'must be left out if an end is given');
  const startsAt = input.startsAt && input.startsAt > now ? input.startsAt : now;
  const endsAt = durationSeconds
    ? new Date((input.startsAt ?? now).getTime() + durationSeconds * 1000)
    : (input.endsAt ?? null);
  const refusal = (message: string): ValidationError =>
    ValidationError.at(durationSeconds ? 'durationSeconds' : 'endsAt', message);
  if (!endsAt && !quietHours)
    throw refusal('must be given, unless the silence has a duration or quiet hours');
  if (endsAt && endsAt <= now) throw refusal('must end the silence in the future');
  if (endsAt && endsAt <= startsAt) throw refusal('must end the silence after its start');
  const schedule = { startsAt, endsAt, quietHours };
  if (stateAt(schedule, now.getTime()) !== 'ACTIVE' && !nextStart(schedule, now.getTime()))
    throw refusal('must end the silence after its first quiet hours have begun');
  return schedule;
}
