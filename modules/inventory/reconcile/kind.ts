import {
  type ComparisonKind,
  calendarDate,
  oneLine,
  switchOption,
  z,
} from '../../../server/index.ts';
import { details } from './reply-schema.ts';

const ZONED_TIME = z.iso.datetime({ offset: true });
const TIME_RULE = 'must be a time with its zone, such as 2031-05-01T12:00:00+08:00';

/** It stays text, as its zone says which day it was at the hotel. */
const asOf = z
  .string(TIME_RULE)
  // A plus that was not escaped in a URL arrives as a space.
  .overwrite((text) => text.replace(/ (?=\d\d:\d\d$)/, '+'))
  .refine((text) => /^[1-9]/.test(text) && ZONED_TIME.safeParse(text).success, TIME_RULE);

const words = oneLine()
  .transform((text) => text.split(/[,，]/).filter((word) => word.trim() !== ''))
  .optional();

export const reconciliation = {
  name: 'bookings',
  description:
    'compare holds with a list of live bookings: hotel_id, key, room_type_id, check_in, ' +
    'check_out or nights, and optionally qty and status',
  // Each row's hotel is checked against the key as it is read.
  access: { role: 'VIEWER', tenants: 'filtered' },
  options: {
    asOf: asOf.describe('when the list was made, such as 2031-05-01T12:00:00+08:00'),
    hotelId: oneLine().optional().describe('only this hotel (default: those in the file)'),
    allHotels: switchOption.describe('also the hotels that the file does not name'),
    firstDate: calendarDate
      .optional()
      .describe('only stays with this night or a later one (default: the day of the list)'),
    lastDate: calendarDate.optional().describe('only stays with this night or an earlier one'),
    allowSimilarIds: switchOption.describe('take ids that look misspelt or damaged as they are'),
    liveStatuses: words.describe('your own words for a live booking, with commas between'),
    cancelledStatuses: words.describe('your own words for a cancelled booking'),
  },
  details,
} satisfies ComparisonKind;

export type ReconcileOptions = z.output<z.ZodObject<typeof reconciliation.options>>;
