import { calendarDate, z } from '../../../server/index.ts';
import { type Finding, type FindingKind, LISTS, REASONS } from './findings.ts';

const text = z.string().nullable();
const day = calendarDate.nullable();
const number = z.int().nullable();

const finding = z
  .object({
    kind: z.enum(Object.keys(LISTS) as FindingKind[]),
    reason: z.enum(REASONS),
    hotelId: z.string(),
    key: z.string(),
    fields: text.describe('The columns that differ, with spaces between.'),
    similarKey: text.describe('A key in the opposite list that may be this one.'),
    line: number,
    bookingRoomTypeId: text,
    bookingCheckIn: day,
    bookingCheckOut: day,
    bookingQty: number,
    holdRoomTypeId: text,
    holdCheckIn: day,
    holdCheckOut: day,
    holdQty: number,
    holdId: text,
    round: number,
    expiresAt: z.date().nullable(),
    endedAt: z.date().nullable(),
  })
  .meta({
    id: 'BookingFinding',
    description: 'A booking, its hold, or both. The parts of the side that is missing are null.',
  }) satisfies z.ZodType<Finding>;

/** What a reconciliation adds to the reply of every comparison. */
export const details: Record<string, z.ZodType> = {
  asOf: z.date().describe('When the list was made.'),
  firstDate: calendarDate.describe('The first night that was compared.'),
  lastDate: day.describe('The last one. Null if there was no limit.'),
  listLimit: z.int().describe('Each list has at most this many. `counts` says how many there are.'),
  lists: z.object(Object.fromEntries(Object.values(LISTS).map((name) => [name, z.array(finding)]))),
};
