import { migrations } from '../../migrations/ticketing/index.ts';
import { defineModule } from '../../server/index.ts';
import { idempotency } from '../idempotency/index.ts';
import { passengers } from '../passengers/index.ts';
import { payments } from '../payments/index.ts';
import { Order, Run, RunClass, RunStop, SeatLeg, Ticket } from './entities.ts';
import { expose } from './exposed.ts';
import { publicEvents } from './public-events.ts';
import { addCheckoutSchema } from './schema/checkout.ts';
import { addOrderSchema } from './schema/orders.ts';
import { addRunSchema } from './schema/runs.ts';
import { addSeatSchema } from './schema/seats.ts';
import { Ticketing } from './service.ts';
import { checkSettings, settings } from './settings.ts';
import { timeline } from './timeline.ts';

export type { Ticketing } from './exposed.ts';
export type { Purchase } from './orders/purchase.ts';
export type { SeatingRequest, SeatingStrategy } from './seats/seating.ts';
export type { Order, Run };

/** The module that sells train seats, each once for each leg. */
export const ticketing = defineModule({
  name: 'ticketing',
  requires: { passengers, payments, idempotency },
  pages: import.meta.resolve('#console/ticketing'),
  entities: [Run, RunStop, RunClass, SeatLeg, Order, Ticket],
  migrations,
  settings,
  checkSettings,
  create: (context) => new Ticketing(context),
  expose,
  schema(kit) {
    const runTypes = addRunSchema(kit);
    addSeatSchema(kit, runTypes);
    const types = { ...runTypes, ...kit.refs.passengers, ...kit.refs.payments };
    const { TicketOrder } = addOrderSchema(kit, types);
    addCheckoutSchema(kit, { ...types, TicketOrder });
    return { TrainRun: runTypes.TrainRun, TicketOrder };
  },
  publicEvents,
  timeline: () => timeline,
  jobs: (service) => service.checkout.jobs(),
  stop: (service) => service.sales.drain(),
});
