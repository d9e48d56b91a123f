import {
  calendarDate,
  oneLine,
  storableText,
  trimmedLine,
  wholeNumber,
  z,
} from '../../server/index.ts';
import { daysBetween } from './dates.ts';

export const MAX_BATCH_OPS = 1000;
export const MAX_GROUP_HOLDS = 20;
export const MAX_STAY_NIGHTS = 365;
export const MAX_CALENDAR_NIGHTS = 731;
export const MAX_TOTAL = 1_000_000;
const MAX_RANGES = 10_000;
export const MAX_NIGHTS_SET = 50_000;

// A rule about two dates has nothing to add while one of them is not a date.
export const ifPartsAreValid = { when: ({ issues }: z.core.ParsePayload) => issues.length === 0 };

const id = oneLine();

export const stockOp = z.compile(
  z.object({
    kind: z.enum(['DEDUCT', 'RELEASE']),
    hotelId: id,
    roomTypeId: id,
    date: calendarDate,
    qty: wholeNumber(1),
    opId: storableText.regex(/^.{1,256}$/su, 'must have 1 to 256 characters'),
  }),
);
export type StockOp = z.output<typeof stockOp>;

export const roundName = z.object({ hotelId: id, key: id, round: wholeNumber(0) });
export type RoundName = z.output<typeof roundName>;

export const releaseNote = z.object({ note: trimmedLine(1000) });

export const extension = roundName.extend({ ttlSeconds: wholeNumber(1) });
export type Extension = z.output<typeof extension>;

export const STAY_LENGTH = `must be 1 to ${MAX_STAY_NIGHTS} days after`;

export function isStayLength({
  checkIn,
  checkOut,
}: {
  checkIn: string;
  checkOut: string;
}): boolean {
  return checkIn < checkOut && daysBetween(checkIn, checkOut) <= MAX_STAY_NIGHTS;
}

const stay = roundName.extend({
  roomTypeId: id,
  checkIn: calendarDate,
  checkOut: calendarDate,
  qty: wholeNumber(1),
  ttlSeconds: wholeNumber(1).nullish(),
});
export type Placement = z.output<typeof stay>;

// A pipe, as zod cannot compile `ifPartsAreValid`.
export const placement: z.ZodType<Placement> = z.compile(
  stay.pipe(
    z
      .custom<Placement>()
      .refine(isStayLength, { path: ['checkOut'], message: `${STAY_LENGTH} checkIn` }),
  ),
);

function groupOf<Line extends RoundName>(line: z.ZodType<Line>): z.ZodType<Line[]> {
  return z
    .array(line)
    .min(1, 'must have a hold')
    .max(MAX_GROUP_HOLDS, `must be at most ${MAX_GROUP_HOLDS}`)
    .refine((lines) => new Set(lines.map(({ hotelId }) => hotelId)).size === 1, {
      ...ifPartsAreValid,
      message: 'must all be of one hotel',
    })
    .refine((lines) => new Set(lines.map(({ key }) => key)).size === lines.length, {
      ...ifPartsAreValid,
      message: 'must each have a key of their own',
    });
}

export const placements = groupOf(placement);
export const roundNames = groupOf(roundName);

export const move = roundName
  .extend({
    round: wholeNumber(0, 2 ** 31 - 2),
    roomTypeId: id.nullish(),
    checkIn: calendarDate.nullish(),
    checkOut: calendarDate.nullish(),
    qty: wholeNumber(1).nullish(),
  })
  .refine(({ roomTypeId, checkIn, checkOut, qty }) => roomTypeId ?? checkIn ?? checkOut ?? qty, {
    ...ifPartsAreValid,
    message: 'must give a new roomTypeId, checkIn, checkOut or qty',
  });
export type Move = z.output<typeof move>;

export const dateRange = z
  .object({ from: calendarDate, to: calendarDate })
  .refine(({ from, to }) => from <= to, {
    ...ifPartsAreValid,
    path: ['to'],
    message: 'must not be before from',
  });
export type DateRange = z.output<typeof dateRange>;

export function nightsIn({ from, to }: DateRange): number {
  return daysBetween(from, to) + 1;
}

export const calendarRange = dateRange.refine((range) => nightsIn(range) <= MAX_CALENDAR_NIGHTS, {
  ...ifPartsAreValid,
  path: ['to'],
  message: `must make a range of at most ${MAX_CALENDAR_NIGHTS} nights`,
});

const stockRange = dateRange.safeExtend({
  hotelId: id,
  roomTypeId: id,
  total: wholeNumber(0, MAX_TOTAL),
});
export type StockRange = z.output<typeof stockRange>;

/** The ranges of one request. */
export function rangesOf<Range extends DateRange>(range: z.ZodType<Range>): z.ZodType<Range[]> {
  return z
    .array(range)
    .max(MAX_RANGES, `must be at most ${MAX_RANGES}`)
    .refine((ranges) => ranges.reduce((sum, one) => sum + nightsIn(one), 0) <= MAX_NIGHTS_SET, {
      ...ifPartsAreValid,
      message: `must cover at most ${MAX_NIGHTS_SET} nights together: send the rest in another request`,
    });
}

export const stockRanges = rangesOf(stockRange);
