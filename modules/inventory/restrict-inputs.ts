import { oneLine, trimmedLine, WEEKDAYS, wholeNumber, z } from '../../server/index.ts';
import { consecutiveDays, weekdayOf } from './dates.ts';
import {
  type DateRange,
  dateRange,
  ifPartsAreValid,
  MAX_STAY_NIGHTS,
  MAX_TOTAL,
  nightsIn,
  rangesOf,
} from './inputs.ts';
import { RESTRICTION_NAMES } from './restrictions.ts';

const reason = trimmedLine();

/** Whether any night of the range falls on one of these days. */
export function hasWeekday(range: DateRange, weekdays: readonly string[]): boolean {
  const firstWeek = consecutiveDays(range.from, Math.min(nightsIn(range), WEEKDAYS.length));
  return firstWeek.some((date) => weekdays.includes(weekdayOf(date)));
}

const restrictionRange = dateRange
  .safeExtend({
    hotelId: oneLine(),
    roomTypeId: oneLine(),
    weekdays: z
      .array(z.enum(WEEKDAYS))
      .transform((days) => [...new Set(days)])
      .nullish(),
    closed: z.boolean().nullish(),
    outOfOrder: wholeNumber(0, MAX_TOTAL).nullish(),
    overbooking: wholeNumber(0, MAX_TOTAL).nullish(),
    minNights: wholeNumber(0, MAX_STAY_NIGHTS).nullish(),
    closedToArrival: z.boolean().nullish(),
    closedToDeparture: z.boolean().nullish(),
    reason: z
      .string()
      .transform((text, context) => {
        if (text === '') return text;
        const { data, error } = reason.safeParse(text);
        for (const { message } of error?.issues ?? []) context.addIssue(message);
        return data;
      })
      .nullish(),
  })
  .refine((range) => RESTRICTION_NAMES.some((name) => range[name] != null), {
    ...ifPartsAreValid,
    message: 'must set or lift a restriction',
  })
  .refine((range) => !range.weekdays || hasWeekday(range, range.weekdays), {
    ...ifPartsAreValid,
    path: ['weekdays'],
    message: 'must have a day on which one of these nights falls',
  });
export type RestrictionRange = z.output<typeof restrictionRange>;

export const restrictionRanges = rangesOf(restrictionRange);
