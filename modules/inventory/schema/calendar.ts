import type { ObjectRef } from '../../../server/index.ts';
import {
  ConflictError,
  type SchemaKit,
  type Types,
  ValidationError,
  visibleTenants,
} from '../../../server/index.ts';
import type { Night } from '../book.ts';
import * as calendar from '../calendar.ts';
import { latestCounts } from '../changes.ts';
import { oversoldOf, type Restrictions, remainOf, restrictionsOf } from '../restrictions.ts';
import type { Inventory } from '../service.ts';
import { setTotals } from '../totals.ts';

const HOTEL = { description: 'The hotel.' };
const ROOM_TYPE = { description: 'The room type.' };
const FROM = { type: 'Date', description: 'The first night.' } as const;
const TO = { type: 'Date', description: 'The last night, included.' } as const;

function restriction<Name extends keyof Restrictions>(
  name: Name,
  description: string,
): { description: string; resolve: (night: Night) => Restrictions[Name] } {
  return { description, resolve: (night) => restrictionsOf(night)[name] };
}

export function addCalendarSchema({ builder, platform, service }: SchemaKit<Inventory>): {
  StockNight: ObjectRef<Types, Night>;
} {
  const StockNight = builder.objectRef<Night>('StockNight').implement({
    description: 'The stock of one room type on one night.',
    fields: (t) => ({
      hotelId: t.exposeID('hotelId', HOTEL),
      roomTypeId: t.exposeID('roomTypeId', ROOM_TYPE),
      date: t.expose('date', { type: 'Date', description: 'The night.' }),
      total: t.exposeInt('total', { description: 'The rooms that there are.' }),
      used: t.exposeInt('used', { description: 'The rooms that deducts and holds have taken.' }),
      held: t.exposeInt('held', { description: 'The part of `used` that holds have taken.' }),
      remain: t.int({
        description:
          'What may still be sold: `total` and `overbooking`, less `outOfOrder` and `used`. ' +
          'It is never below 0, and is 0 while the night is closed.',
        resolve: remainOf,
      }),
      oversold: t.int({
        description: 'The rooms used beyond `total` and `overbooking`, less `outOfOrder`.',
        resolve: oversoldOf,
      }),
      closed: t.boolean(restriction('closed', 'True if the night sells nothing more.')),
      outOfOrder: t.int(restriction('outOfOrder', 'The rooms that cannot be used.')),
      overbooking: t.int(restriction('overbooking', 'The rooms that may be sold beyond `total`.')),
      minNights: t.int(restriction('minNights', 'The shortest stay that may arrive on this date.')),
      closedToArrival: t.boolean(
        restriction('closedToArrival', 'True if no hold may have this date as its `checkIn`.'),
      ),
      closedToDeparture: t.boolean(
        restriction('closedToDeparture', 'True if no hold may have this date as its `checkOut`.'),
      ),
      reason: t.string({
        ...restriction('reason', 'Why the night is restricted. Null if no reason was given.'),
        nullable: true,
      }),
    }),
  });

  const RoomTypeCalendar = builder
    .objectRef<calendar.RoomTypeCalendar>('RoomTypeCalendar')
    .implement({
      description: 'The nights of one room type within a range.',
      fields: (t) => ({
        roomTypeId: t.exposeID('roomTypeId', ROOM_TYPE),
        nights: t.expose('nights', {
          type: [StockNight],
          description: 'The nights that have stock, in order.',
          cost: { items: 'rows' },
        }),
      }),
    });

  const StockHotel = builder.objectRef<calendar.StockHotel>('StockHotel').implement({
    description: 'A hotel that has stock.',
    fields: (t) => ({ hotelId: t.exposeID('hotelId', HOTEL) }),
  });

  const StockRoomType = builder.objectRef<calendar.StockRoomType>('StockRoomType').implement({
    description: 'A room type that has stock.',
    fields: (t) => ({
      hotelId: t.exposeID('hotelId', HOTEL),
      roomTypeId: t.exposeID('roomTypeId', ROOM_TYPE),
      firstDate: t.expose('firstDate', {
        type: 'Date',
        description: 'Its first night with stock.',
      }),
      lastDate: t.expose('lastDate', { type: 'Date', description: 'Its last night with stock.' }),
    }),
  });

  const StockRangeInput = builder.inputType('StockRangeInput', {
    description: 'One total for a run of nights.',
    fields: (t) => ({
      hotelId: t.id(HOTEL),
      roomTypeId: t.id(ROOM_TYPE),
      from: t.field(FROM),
      to: t.field(TO),
      total: t.int({ description: 'The rooms on each night, from 0 to 1,000,000.' }),
    }),
  });

  const StockSetInput = builder.inputType('StockSetInput', {
    description: 'Totals to set.',
    fields: (t) => ({
      ranges: t.field({
        type: [StockRangeInput],
        description: 'Up to 50,000 nights in all. Where ranges overlap, the later one wins.',
      }),
      allowSimilarIds: t.boolean({
        required: false,
        defaultValue: false,
        description:
          'Without it, a new hotel or room type is refused if it differs from another only in ' +
          'case, spacing or invisible characters.',
      }),
    }),
  });

  const StockUpdated = builder.objectRef<{ nights: number }>('StockUpdated').implement({
    description: 'Totals that were set.',
    fields: (t) => ({ nights: t.exposeInt('nights', { description: 'On how many nights.' }) }),
  });

  const StockSetResult = platform.result('StockSetResult', StockUpdated, [
    ValidationError,
    ConflictError,
  ]);
  const StockHotelConnection = platform.connection(StockHotel);
  const StockRoomTypeConnection = platform.connection(StockRoomType);

  builder.queryFields((t) => ({
    stockCalendar: t.field({
      type: [StockNight],
      description:
        'The nights of a room type that have stock, in order. The range may span 731 nights.',
      args: {
        hotelId: t.arg.id(HOTEL),
        roomTypeId: t.arg.id(ROOM_TYPE),
        from: t.arg(FROM),
        to: t.arg(TO),
      },
      access: { role: 'VIEWER', tenants: ({ hotelId }) => hotelId },
      cost: { rows: calendar.calendarRows },
      resolve: (_, args, { em }) => calendar.readCalendar(em, args),
    }),
    hotelCalendar: t.field({
      type: [RoomTypeCalendar],
      description:
        "The calendars of all of a hotel's room types: a range of up to 731 nights, and 40,000 in all.",
      args: { hotelId: t.arg.id(HOTEL), from: t.arg(FROM), to: t.arg(TO) },
      access: { role: 'VIEWER', tenants: ({ hotelId }) => hotelId },
      // The rows are those of all room types together, so `nights` is charged for them, and once.
      cost: { rows: calendar.hotelCalendarRows, items: 1 },
      resolve: (_, args, { em }) => calendar.readHotelCalendar(em, args),
    }),
    stockHotels: t.field({
      type: StockHotelConnection,
      description: 'The hotels that have stock, by id.',
      args: platform.pageArgs,
      access: { role: 'VIEWER', tenants: 'filtered' },
      resolve: (_, args, { em, caller }) => calendar.listHotels(em, visibleTenants(caller), args),
    }),
    stockRoomTypes: t.field({
      type: StockRoomTypeConnection,
      description: "A hotel's room types that have stock, by id.",
      args: { hotelId: t.arg.id(HOTEL), ...platform.pageArgs },
      access: { role: 'VIEWER', tenants: ({ hotelId }) => hotelId },
      resolve: (_, args, { em }) => calendar.listRoomTypes(em, args.hotelId, args),
    }),
  }));

  builder.mutationField('stockSet', (t) =>
    t.field({
      type: StockSetResult,
      description: 'Sets totals, all or none. A total below what is used is a conflict. Audited.',
      args: platform.inputArg(StockSetInput),
      access: {
        role: 'OPERATOR',
        tenants: ({ input }) => input.ranges.map(({ hotelId }) => hotelId),
      },
      cost: { own: 10_000 },
      resolve: async (_, { input }, request) => ({
        nights: await request.transaction((transaction) =>
          setTotals(transaction, request.caller, service.changes, input),
        ),
      }),
    }),
  );

  const StockUpdate = platform.feedEvent<Night[]>('StockUpdate', {
    description: 'New counts for some nights of one hotel.',
    fields: (t) => ({
      hotelId: t.id({ ...HOTEL, resolve: ({ tenantId }) => tenantId as string }),
      nights: t.expose('data', { type: [StockNight], description: 'Up to 100 nights.' }),
    }),
  });

  builder.subscriptionField('stockChanged', (t) =>
    t.field({
      type: StockUpdate,
      description:
        'Counts as they change, on any instance. Changes of a night within a quarter of a second ' +
        'are coalesced, and the latest always arrives.',
      args: {
        hotelId: t.arg.id({
          required: false,
          description: 'Default: every hotel that the key may see.',
        }),
        ...platform.feedArgs,
      },
      access: { role: 'VIEWER', tenants: 'filtered' },
      subscribe: (_, { hotelId, after }, { caller, signal }) =>
        service.changes.subscribe({
          tenantIds: visibleTenants(caller, hotelId),
          after,
          signal,
          coalesce: latestCounts,
        }),
      resolve: (event) => event,
    }),
  );

  return { StockNight };
}
