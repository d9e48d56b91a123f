import type { SchemaKit } from '../../../server/index.ts';
import { type StockOffer, searchStock } from '../availability.ts';
import { type Occupancy, readOccupancy } from '../occupancy.ts';
import { occupancyCost, occupancyRows, searchCost } from '../scan-cost.ts';
import type { Inventory } from '../service.ts';

const HOTEL_IDS = {
  required: false,
  description: 'Only these hotels, up to 1,000. Default: every hotel that the key may see.',
} as const;

export function addSearchSchema({ builder, platform }: SchemaKit<Inventory>): void {
  const StockOfferType = builder.objectRef<StockOffer>('StockOffer').implement({
    description: 'A room type that can take a stay. It reserves nothing.',
    fields: (t) => ({
      hotelId: t.exposeID('hotelId', { description: 'The hotel.' }),
      roomTypeId: t.exposeID('roomTypeId', { description: 'The room type.' }),
      remain: t.exposeInt('remain', {
        description: 'The most rooms that the stay could take: the least `remain` of its nights.',
      }),
    }),
  });
  const StockOfferConnection = platform.connection(StockOfferType);

  builder.queryField('stockSearch', (t) =>
    t.field({
      type: StockOfferConnection,
      description:
        'The room types that can take a stay, by the rules of `holdPlace`, by hotel and room type. ' +
        'It leaves out hotels that a cut-over is loading.',
      args: {
        checkIn: t.arg({ type: 'Date', description: 'The first night.' }),
        checkOut: t.arg({
          type: 'Date',
          description: 'The morning of departure: 1 to 365 days after `checkIn`.',
        }),
        qty: t.arg.int({ description: 'The rooms on each night, from 1.' }),
        hotelIds: t.arg.idList(HOTEL_IDS),
        ...platform.pageArgs,
      },
      access: { role: 'VIEWER', tenants: 'filtered' },
      cost: { own: searchCost },
      resolve: (_, args, { em, caller }) => searchStock(em, args, caller),
    }),
  );
}

export function addOccupancySchema({ builder }: SchemaKit<Inventory>): void {
  const OccupancyPeriod = builder.enumType('OccupancyPeriod', {
    description: 'Which nights are summed in one row.',
    values: {
      DAY: { description: 'One night.' },
      WEEK: { description: 'An ISO week, from Monday to Sunday.' },
      MONTH: { description: 'A calendar month.' },
      RANGE: { description: 'All nights from `from` to `to`.' },
    },
  });
  const OccupancyGroup = builder.enumType('OccupancyGroup', {
    description: 'Which rooms are summed in one row.',
    values: {
      ALL: { description: 'Those of all hotels together.' },
      HOTEL: { description: 'Those of one hotel.' },
      ROOM_TYPE: { description: 'Those of one room type of one hotel.' },
    },
  });

  const OccupancyType = builder.objectRef<Occupancy>('Occupancy').implement({
    description:
      'Sums of room-nights over a period. They are whole, and may be too large for `Int`.',
    fields: (t) => ({
      hotelId: t.exposeID('hotelId', {
        nullable: true,
        description: 'The hotel. Null if all are summed together.',
      }),
      roomTypeId: t.exposeID('roomTypeId', {
        nullable: true,
        description: 'The room type. Null unless grouped by ROOM_TYPE.',
      }),
      periodStart: t.expose('periodStart', {
        type: 'Date',
        description: "The period's first day, such as its Monday. It may be before `from`.",
      }),
      from: t.expose('from', {
        type: 'Date',
        description: "The period's first night within the range that was asked for.",
      }),
      to: t.expose('to', { type: 'Date', description: 'Its last night within it, included.' }),
      total: t.exposeFloat('total', { description: 'The rooms that there are.' }),
      outOfOrder: t.exposeFloat('outOfOrder', {
        description: 'The part of `total` that cannot be used.',
      }),
      sold: t.exposeFloat('sold', { description: 'The rooms that deducts and holds have taken.' }),
      held: t.exposeFloat('held', {
        description: 'The part of `sold` that holds have taken, confirmed or not.',
      }),
      rate: t.exposeFloat('rate', {
        nullable: true,
        description:
          '`sold` over `total` less `outOfOrder`. It is above 1 if more is sold. Null if no room can be used.',
      }),
    }),
  });

  builder.queryField('occupancy', (t) =>
    t.field({
      type: [OccupancyType],
      description:
        'Occupancy by hotel, room type and period, in that order. A period with no stock has no row. ' +
        'The range may span 731 nights, and 500,000 of all room types together, in up to 10,000 rows.',
      args: {
        from: t.arg({ type: 'Date', description: 'The first night.' }),
        to: t.arg({ type: 'Date', description: 'The last night, included.' }),
        period: t.arg({
          type: OccupancyPeriod,
          required: false,
          defaultValue: 'DAY',
          description: 'The nights of one row.',
        }),
        groupBy: t.arg({
          type: OccupancyGroup,
          required: false,
          defaultValue: 'HOTEL',
          description: 'The rooms of one row.',
        }),
        hotelIds: t.arg.idList(HOTEL_IDS),
        roomTypeId: t.arg.id({ required: false, description: 'Only this room type.' }),
      },
      access: { role: 'VIEWER', tenants: 'filtered' },
      cost: { own: occupancyCost, rows: occupancyRows },
      resolve: (_, args, { em, caller }) => readOccupancy(em, args, caller),
    }),
  );
}
