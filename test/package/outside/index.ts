// With booking.ts, this takes the place of a generated module's manifest, in a project outside.
import { ConflictError, defineModule } from 'ballast';
import { idempotency, inventory, notifications, ticketing } from 'ballast/modules';
import type { ChannelKind } from 'ballast/modules/notifications';
import { addBookingSchema, book, expiries } from './booking.ts';
import { Item } from './entities.ts';
import { migrations } from './migrations/index.ts';
import { publicEvents } from './public-events.ts';
import { addSchema } from './schema.ts';
import { Items, settings } from './service.ts';

const pager: ChannelKind = {
  mark: 'PAGER',
  description: 'The pagers of the front desk.',
  request: ({ subject }, { url }) => ({ url, body: JSON.stringify({ page: subject }) }),
  judge: ({ status }) => ({ outcome: status === 200 ? 'ACCEPTED' : 'UNKNOWN' }),
};

export const guestNotesModule = defineModule({
  name: 'guest-notes',
  requires: { idempotency, inventory, notifications, ticketing },
  entities: [Item],
  migrations,
  settings,
  create(context) {
    const { deps, alert, events } = context;
    events.consume(deps.inventory.holdEvents, expiries);
    deps.notifications.kinds.register(pager);
    deps.ticketing.buying.rules.add({
      name: 'guest-notes.reference',
      order: 150,
      description: 'A buyer gives a reference.',
      check: ({ input }) =>
        input.buyerReference ? undefined : new ConflictError('Give a reference.'),
    });
    const items = new Items(context);
    return { ...deps, items, book: book({ items, inventory: deps.inventory, alert }) };
  },
  schema(kit) {
    addSchema(kit);
    addBookingSchema(kit, kit.refs.inventory.Hold);
  },
  publicEvents: ({ items }) => publicEvents(items),
});
