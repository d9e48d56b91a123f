import {
  ConflictError,
  NotFoundError,
  type ObjectRef,
  type SchemaKit,
  type Types,
  ValidationError,
  visibleTenants,
} from '../../../server/index.ts';
import type { Night } from '../book.ts';
import { listOversold } from '../oversold.ts';
import { type Restricted, restrict } from '../restrict.ts';
import type { Inventory } from '../service.ts';

const MAX_LISTED_OVERSOLD = 100;

function optional(description: string): { required: false; description: string } {
  return { required: false, description };
}

export function addRestrictionSchema(
  { builder, platform, service }: SchemaKit<Inventory>,
  StockNight: ObjectRef<Types, Night>,
): void {
  const { Weekday } = platform;
  const StockRestrictionInput = builder.inputType('StockRestrictionInput', {
    description: 'Restrictions for a run of nights. What is left out or null stays as it is.',
    fields: (t) => ({
      hotelId: t.id({ description: 'The hotel.' }),
      roomTypeId: t.id({ description: 'A room type that has stock on some night.' }),
      from: t.field({ type: 'Date', description: 'The first night.' }),
      to: t.field({ type: 'Date', description: 'The last night, included.' }),
      weekdays: t.field({
        type: [Weekday],
        ...optional('Only the nights that begin on these days. Default: every day.'),
      }),
      closed: t.boolean(optional('True stops all sales, and false opens them again.')),
      outOfOrder: t.int(
        optional('The rooms that cannot be used, up to `total`. Above 0, it needs a `reason`.'),
      ),
      overbooking: t.int(optional('The rooms that may be sold beyond `total`.')),
      minNights: t.int(optional('The shortest stay that may arrive, up to 365. 0 or 1 lifts it.')),
      closedToArrival: t.boolean(optional('True refuses holds whose `checkIn` is such a date.')),
      closedToDeparture: t.boolean(optional('True refuses holds whose `checkOut` is such a date.')),
      reason: t.string(
        optional(
          "Why, in up to 256 characters. The empty text removes it, and so does lifting the night's " +
            'last restriction.',
        ),
      ),
    }),
  });

  const StockRestrictInput = builder.inputType('StockRestrictInput', {
    description: 'Restrictions to set or lift.',
    fields: (t) => ({
      ranges: t.field({
        type: [StockRestrictionInput],
        description:
          'Up to 50,000 nights in all. Where ranges overlap, the later one wins, field by field.',
      }),
    }),
  });

  const StockRestricted = builder.objectRef<Restricted>('StockRestricted').implement({
    description: 'Restrictions that were set or lifted.',
    fields: (t) => ({
      nights: t.exposeInt('nights', { description: 'The nights that the ranges cover.' }),
      changed: t.exposeInt('changed', { description: 'Those that had other restrictions.' }),
      oversoldCount: t.int({
        description: 'How many of the covered nights are oversold now.',
        resolve: ({ oversold }) => oversold.length,
      }),
      oversold: t.field({
        type: [StockNight],
        description: 'The first 100 of those.',
        cost: { items: MAX_LISTED_OVERSOLD },
        resolve: ({ oversold }) => oversold.slice(0, MAX_LISTED_OVERSOLD),
      }),
    }),
  });

  const StockRestrictResult = platform.result('StockRestrictResult', StockRestricted, [
    ValidationError,
    ConflictError,
    NotFoundError,
  ]);

  builder.mutationField('stockRestrict', (t) =>
    t.field({
      type: StockRestrictResult,
      description:
        'Sets or lifts restrictions, all or none. What is sold stays sold, so a night may become ' +
        'oversold. A night without stock gets a total of 0. Audited.',
      args: platform.inputArg(StockRestrictInput),
      access: {
        role: 'OPERATOR',
        tenants: ({ input }) => input.ranges.map(({ hotelId }) => hotelId),
      },
      cost: { own: 10_000 },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          restrict(transaction, request.caller, service.changes, input.ranges),
        ),
    }),
  );

  const OversoldNightFilter = builder.inputType('OversoldNightFilter', {
    description: 'Narrows the oversold nights. All conditions must hold.',
    fields: (t) => ({
      hotelId: t.id(optional('Only this hotel.')),
      roomTypeId: t.id(optional('Only this room type.')),
      firstDate: t.field({ type: 'Date', ...optional('Only from this night on.') }),
      lastDate: t.field({ type: 'Date', ...optional('Only up to this night, included.') }),
    }),
  });
  const StockNightConnection = platform.connection(StockNight);

  builder.queryField('oversoldNights', (t) =>
    t.field({
      type: StockNightConnection,
      description: 'The nights that have more rooms used than may be sold, by date.',
      args: { ...platform.filterArg(OversoldNightFilter), ...platform.pageArgs },
      access: { role: 'VIEWER', tenants: 'filtered' },
      resolve: (_, { filter, ...page }, { em, caller }) =>
        listOversold(em, { ...filter, hotelIds: visibleTenants(caller, filter?.hotelId) }, page),
    }),
  );
}
