import { type PublicTopic, publicTopic, z } from '../../server/index.ts';
import type { Night } from './book.ts';
import { HOLD_EVENT_KINDS, type HoldEventKind } from './hold-events.ts';
import { oversoldOf, remainOf, restrictionsOf } from './restrictions.ts';
import type { Hold } from './rounds.ts';
import type { Inventory } from './service.ts';

const hotelId = z.string().describe('The hotel, which is the tenant.');

// A restriction's reason is left out: it is free text, which may name a guest.
const NightForm = z.object({
  roomTypeId: z.string().describe('The room type.'),
  date: z.iso.date().describe('The night.'),
  total: z.int().describe('The rooms that there are.'),
  used: z.int().describe('The rooms that deducts and holds have taken.'),
  held: z.int().describe('The part of `used` that holds have taken.'),
  remain: z.int().describe('What may still be sold.'),
  oversold: z.int().describe('The rooms that are used beyond what may be sold.'),
  closed: z.boolean().describe('True if the night sells nothing more.'),
  outOfOrder: z.int().describe('The rooms that cannot be used.'),
  overbooking: z.int().describe('The rooms that may be sold beyond `total`.'),
  minNights: z.int().describe('The shortest stay that may arrive on this date.'),
  closedToArrival: z.boolean().describe('True if no stay may begin on this date.'),
  closedToDeparture: z.boolean().describe('True if no stay may end on this date.'),
});

const UNPLACED = 'Null if the round was released before it was placed.';

const HoldForm = z.object({
  id: z.string().describe('Names this round.'),
  holdId: z.string().describe('The same in every round of the key.'),
  groupId: z.string().nullable().describe('Shared by holds that were placed together, else null.'),
  hotelId,
  key: z.string().describe("The caller's name for the hold."),
  round: z.int().describe('Which life of the key this is, from 0.'),
  state: z.enum(['HELD', 'REFUSED', 'RELEASE_PENDING', 'DONE']).describe('Where the round stands.'),
  roomTypeId: z.string().nullable().describe(`The room type. ${UNPLACED}`),
  checkIn: z.iso.date().nullable().describe(`The first night. ${UNPLACED}`),
  checkOut: z.iso.date().nullable().describe(`The morning of departure. ${UNPLACED}`),
  qty: z.int().nullable().describe(`The rooms on each night. ${UNPLACED}`),
  expiresAt: z.iso.datetime().nullable().describe('When its time runs out. Null if it does not.'),
  createdAt: z.iso.datetime().describe('When the round began.'),
});

function nightForm(night: Night): z.infer<typeof NightForm> {
  const restrictions = restrictionsOf(night);
  return {
    roomTypeId: night.roomTypeId,
    date: night.date,
    total: night.total,
    used: night.used,
    held: night.held,
    remain: remainOf(night),
    oversold: oversoldOf(night),
    closed: restrictions.closed,
    outOfOrder: restrictions.outOfOrder,
    overbooking: restrictions.overbooking,
    minNights: restrictions.minNights,
    closedToArrival: restrictions.closedToArrival,
    closedToDeparture: restrictions.closedToDeparture,
  };
}

function holdForm(hold: Hold): z.infer<typeof HoldForm> {
  return {
    id: hold.id,
    holdId: hold.holdId,
    groupId: hold.groupId ?? null,
    hotelId: hold.hotelId,
    key: hold.key,
    round: hold.round,
    state: hold.state,
    roomTypeId: hold.roomTypeId ?? null,
    checkIn: hold.checkIn ?? null,
    checkOut: hold.checkOut ?? null,
    qty: hold.qty ?? null,
    expiresAt: hold.expiresAt?.toISOString() ?? null,
    createdAt: hold.createdAt.toISOString(),
  };
}

export function publicEvents(service: Inventory): PublicTopic[] {
  const access = { role: 'VIEWER', tenants: 'filtered' } as const;
  return [
    publicTopic({
      name: 'inventory.stock',
      description:
        'New counts for some nights of one hotel. Operations that commit together share an event.',
      source: service.changes,
      access,
      schema: z.object({ hotelId, nights: z.array(NightForm).describe('Up to 100 nights.') }),
      toPublic: ({ tenantId, data }) => ({
        hotelId: tenantId as string,
        nights: data.map(nightForm),
      }),
    }),
    publicTopic({
      name: 'inventory.hold',
      description: 'One change of a hold.',
      source: service.holdEvents,
      access,
      schema: z.object({
        kind: z.enum(Object.keys(HOLD_EVENT_KINDS) as HoldEventKind[]).describe('What happened.'),
        hold: HoldForm.describe('The round as the change left it.'),
        movedFrom: HoldForm.nullable().describe('For MOVED: the round that has ended. Else null.'),
      }),
      toPublic: ({ data: { kind, hold, movedFrom } }) => ({
        kind,
        hold: holdForm(hold),
        movedFrom: movedFrom ? holdForm(movedFrom) : null,
      }),
    }),
  ];
}
