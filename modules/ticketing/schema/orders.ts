import type { ObjectRef } from '../../../server/index.ts';
import {
  ConflictError,
  isUuid,
  NotFoundError,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import type { Passenger } from '../../passengers/index.ts';
import {
  Order,
  type OrderCause,
  type OrderState,
  type OrderStep,
  type Ticket,
} from '../entities.ts';
import { SoldOutError } from '../errors.ts';
import type { OrderChange } from '../orders/changes.ts';
import { listOrders, ordersById, ticketsByOrder } from '../orders/lookups.ts';
import type { NewOrder } from '../orders/sale-sql.ts';
import { runsById } from '../runs.ts';
import type { Ticketing } from '../service.ts';
import { stopAt } from '../timetable.ts';
import { READ, type RunTypes, SELL } from './runs.ts';

const STATES: Record<OrderState, string> = {
  PENDING_PAYMENT: 'It holds its seats until `expiresAt`.',
  PAID: 'It is paid.',
  PARTLY_REFUNDED: 'Some of its tickets are refunded, and their seats are free.',
  REFUNDED: 'All its tickets are refunded. Its `payments` say whether the money is back.',
  CLOSED: 'It was cancelled, or not paid in time. Its seats are free.',
};

const CAUSES: Record<OrderCause, string> = {
  CREATED: 'It was placed.',
  PAID: 'Its money arrived.',
  CANCELLED: 'A caller cancelled it.',
  TIMED_OUT: 'It was not paid in time.',
  REFUNDED: 'Tickets of it were refunded.',
};

const BUYER = 'Your own name for the buyer.';

type DependencyTypes = RunTypes & { Passenger: ObjectRef<Types, Passenger> };

function addTicketType(
  { builder, service }: SchemaKit<Ticketing>,
  types: DependencyTypes,
): ObjectRef<Types, Ticket> {
  return builder.objectRef<Ticket>('Ticket').implement({
    description: "One passenger's seat for its order's journey.",
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it for a refund.' }),
      passengerId: t.exposeID('passengerId', { description: "The passenger's id." }),
      passenger: t.field({
        type: types.Passenger,
        nullable: true,
        description: 'The passenger. Null once erased.',
        resolve: ({ passengerId }, _, { em }) => service.deps.passengers.find(em, passengerId),
      }),
      seatClass: t.expose('seatClass', { type: types.SeatClass, description: 'The class.' }),
      carriage: t.exposeInt('carriage', { description: "The carriage's number." }),
      row: t.exposeInt('row', { description: 'The row, from 1.' }),
      letter: t.exposeString('letter', { description: 'The place in the row.' }),
      price: t.exposeInt('price', { description: 'In minor units, as fixed at the sale.' }),
      refundedAt: t.expose('refundedAt', {
        type: 'DateTime',
        nullable: true,
        description: 'When its refund became owed. Null unless it is refunded.',
      }),
    }),
  });
}

function addBuying(
  { builder, platform, service }: SchemaKit<Ticketing>,
  types: DependencyTypes,
  order: ObjectRef<Types, Order>,
): void {
  platform.userError(SoldOutError, {
    description:
      'Too few seats are free. It is not stored: the same requestId may try again. Code: SOLD_OUT.',
    fields: (t) => ({
      seatClass: t.expose('seatClass', {
        type: types.SeatClass,
        description: 'The class that fell short.',
      }),
    }),
  });

  const TicketInput = builder.inputType('TicketInput', {
    description: 'One ticket to buy.',
    fields: (t) => ({
      passengerId: t.id({ description: 'Whom it is for.' }),
      seatClass: t.field({ type: types.SeatClass, description: 'The class.' }),
      letter: t.string({
        required: false,
        description: 'A place in the row, honoured where possible.',
      }),
    }),
  });

  const Input = builder.inputType('TicketOrderCreateInput', {
    description: 'Tickets for one journey.',
    fields: (t) => ({
      requestId: t.string({
        description: "Names the order among its caller's. A repeat gives it as it stands.",
      }),
      runId: t.id({ description: 'The run.' }),
      from: t.string({ description: 'The station at which the journey begins.' }),
      to: t.string({ description: 'The station at which it ends.' }),
      tickets: t.field({ type: [TicketInput], description: '1 to 5, of any classes.' }),
      buyerReference: t.string({ required: false, description: BUYER }),
    }),
  });

  builder.mutationField('ticketOrderCreate', (t) =>
    t.field({
      type: platform.result('TicketOrderCreateResult', order, [
        SoldOutError,
        ValidationError,
        ConflictError,
        NotFoundError,
      ]),
      description:
        'Takes a seat for every ticket or for none, and holds them until it is time to pay.',
      args: platform.inputArg(Input),
      access: SELL,
      commitsItself: 'repeatable',
      hasOwnId: true,
      resolve: (_, { input }, { em, caller }) => service.buying.buy(em, caller, input),
    }),
  );
}

export function addOrderSchema(
  kit: SchemaKit<Ticketing>,
  types: DependencyTypes,
): { TicketOrder: ObjectRef<Types, Order> } {
  const { builder, platform, service } = kit;
  const State = platform.enumOf('TicketOrderState', 'Where an order stands.', STATES);
  const Cause = platform.enumOf('TicketOrderCause', 'Why an order changed.', CAUSES);
  const TicketType = addTicketType(kit, types);

  const Step = builder.objectRef<OrderStep>('TicketOrderStep').implement({
    description: 'One change of an order.',
    fields: (t) => ({
      state: t.expose('state', { type: State, description: 'Its state afterwards.' }),
      cause: t.expose('cause', { type: Cause, description: 'Why.' }),
      at: t.field({ type: 'DateTime', description: 'When.', resolve: ({ at }) => new Date(at) }),
    }),
  });

  const TicketOrder = builder.objectRef<Order>('TicketOrder').implement({
    description: 'Up to 5 tickets for one journey. It is kept for good.',
    fields: (t) => {
      const stop = (end: 'fromStop' | 'toStop', description: string) =>
        t.field({
          type: types.TrainStop,
          description,
          resolve: async (order, _, request) =>
            stopAt(await request.load(runsById, order.runId), order[end]),
        });
      return {
        id: t.exposeID('id', { description: 'Names it for good.' }),
        requestId: t.exposeString('requestId', { description: "The caller's id for it." }),
        callerId: t.exposeString('callerId', {
          description: 'Who placed it: the `id` of that `caller`.',
        }),
        buyerReference: t.exposeString('buyerReference', {
          nullable: true,
          description: `${BUYER} Null without one.`,
        }),
        state: t.expose('state', { type: State, description: 'Where it stands.' }),
        run: t.field({
          type: types.TrainRun,
          description: 'The run.',
          resolve: ({ runId }, _, request) => request.load(runsById, runId),
        }),
        from: stop('fromStop', 'Where the journey begins.'),
        to: stop('toStop', 'Where it ends.'),
        tickets: t.field({
          type: [TicketType],
          description: 'In the order in which they were asked for.',
          cost: { items: 5 },
          // One that was sold just now has them with it.
          resolve: (order: Order & Partial<NewOrder>, _, request) =>
            order.tickets ?? request.load(ticketsByOrder, order.id),
        }),
        price: t.exposeInt('price', {
          description: 'Of all its tickets, in minor units, as fixed at the sale.',
        }),
        history: t.expose('history', {
          type: [Step],
          cost: { items: 7 },
          description: 'Its changes, oldest first.',
        }),
        expiresAt: t.expose('expiresAt', {
          type: 'DateTime',
          description: 'When it closes unless it is paid.',
        }),
        createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was placed.' }),
      };
    },
  });
  addBuying(kit, types, TicketOrder);

  const Filter = builder.inputType('TicketOrderFilter', {
    description: 'Narrows orders; the times are those of their placing. All conditions must hold.',
    fields: (t) => ({
      buyerReference: t.string({ required: false, description: "Only this buyer's." }),
      requestId: t.string({ required: false, description: 'Only with this id, of any caller.' }),
      passengerId: t.id({ required: false, description: 'Only with a ticket for this passenger.' }),
      runId: t.id({ required: false, description: 'Only on this run.' }),
      states: t.field({ type: [State], required: false, description: 'Only in these states.' }),
      ...platform.timeRangeFields(t),
    }),
  });
  const Connection = platform.connection(TicketOrder);

  builder.queryFields((t) => ({
    ticketOrder: t.field({
      type: TicketOrder,
      nullable: true,
      description: 'One order. Null if there is none with that id.',
      args: { id: t.arg.id({ description: 'Its id.' }) },
      access: READ,
      resolve: (_, { id }, { em }) => (isUuid(id) ? em.findOne(Order, id) : null),
    }),
    ticketOrders: t.field({
      type: Connection,
      description: 'Orders, newest first.',
      args: { ...platform.filterArg(Filter), ...platform.timePageArgs('LATEST_FIRST') },
      access: READ,
      resolve: (_, { filter, ...page }, { em }) => listOrders(em, filter ?? {}, page),
    }),
  }));

  const Change = platform.feedEvent<OrderChange>('TicketOrderChange', {
    description: 'One change of an order. All but `order` tell of that moment.',
    fields: (t) => ({
      orderId: t.id({ description: 'What changed.', resolve: ({ data }) => data.id }),
      state: t.field({
        type: State,
        description: 'Its new state.',
        resolve: ({ data }) => data.state,
      }),
      previousState: t.field({
        type: State,
        nullable: true,
        description: 'The state before. Null when it has just been placed.',
        resolve: ({ data }) => data.previousState,
      }),
      order: t.field({
        type: TicketOrder,
        description: 'The order as it is when this event is sent, which may be later.',
        resolve: ({ data }, _, request) => request.load(ordersById, data.id),
      }),
    }),
  });

  builder.subscriptionField('ticketOrderChanged', (t) =>
    t.field({
      type: Change,
      description: 'Every change of an order, on any instance, in order, each once.',
      args: {
        id: t.arg.id({ required: false, description: 'Only this order.' }),
        runId: t.arg.id({ required: false, description: 'Only on this run.' }),
        buyerReference: t.arg.string({ required: false, description: "Only this buyer's." }),
        ...platform.feedArgs,
      },
      access: READ,
      subscribe: (_, { after, ...matching }, { signal }) =>
        service.changes.orders.subscribe({ tenantIds: null, after, signal, matching }),
      resolve: (event) => event,
    }),
  );
  return { TicketOrder };
}
