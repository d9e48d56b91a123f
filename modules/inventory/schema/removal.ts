import { ConflictError, type SchemaKit, ValidationError } from '../../../server/index.ts';
import { removeStock } from '../removal.ts';
import type { Inventory } from '../service.ts';

export function addRemovalSchema({ builder, platform, service }: SchemaKit<Inventory>): void {
  const StockRemoveInput = builder.inputType('StockRemoveInput', {
    description: 'Up to 50,000 nights of one hotel.',
    fields: (t) => ({
      hotelId: t.id({ description: 'The hotel.' }),
      roomTypeId: t.id({ required: false, description: 'Default: every room type.' }),
      from: t.field({
        type: 'Date',
        required: false,
        description: 'Default: from the first night.',
      }),
      to: t.field({
        type: 'Date',
        required: false,
        description: 'The last night, included. Default: all later nights.',
      }),
    }),
  });

  const StockRemoved = builder.objectRef<{ nights: number }>('StockRemoved').implement({
    description: 'Stock that was removed.',
    fields: (t) => ({
      nights: t.exposeInt('nights', {
        description: 'How many nights. It is 0 if there were none.',
      }),
    }),
  });

  const StockRemoveResult = platform.result('StockRemoveResult', StockRemoved, [
    ValidationError,
    ConflictError,
  ]);

  builder.mutationField('stockRemove', (t) =>
    t.field({
      type: StockRemoveResult,
      description:
        'Removes nights with their totals and restrictions, all or none. A night on which rooms ' +
        'were ever taken is a conflict. `stockChanged` shows them with a total of 0. Audited.',
      args: platform.inputArg(StockRemoveInput),
      access: { role: 'OPERATOR', tenants: ({ input }) => input.hotelId },
      cost: { own: 10_000 },
      resolve: async (_, { input }, request) => ({
        nights: await request.transaction((transaction) =>
          removeStock(transaction, request.caller, service.changes, input),
        ),
      }),
    }),
  );
}
