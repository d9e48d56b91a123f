import type { Topic, Transaction } from '../../../server/index.ts';
import type { Order, OrderState } from '../entities.ts';
import type { Context } from '../settings.ts';

/** An order at the moment that it changed. */
export interface OrderChange extends Pick<Order, 'id' | 'runId' | 'buyerReference' | 'state'> {
  previousState: OrderState | null;
}

export class Changes {
  readonly orders: Topic<OrderChange>;
  /** Says only that a run's seats have changed: each subscriber asks for its own journey. */
  readonly seats: Topic<{ runId: string }>;

  constructor({ events }: Context) {
    this.orders = events.topic('ticketing.order');
    this.seats = events.topic('ticketing.seats');
  }

  ofOrders(
    transaction: Transaction,
    orders: Order[],
    previousState: OrderState | null,
  ): Promise<void> {
    return this.orders.publish(
      transaction,
      orders.map(({ id, runId, buyerReference, state }) => {
        return { tenantId: null, data: { id, runId, buyerReference, state, previousState } };
      }),
    );
  }

  ofSeats(transaction: Transaction, runIds: string[]): Promise<void> {
    const events = [...new Set(runIds)].map((runId) => ({ tenantId: null, data: { runId } }));
    return this.seats.publish(transaction, events);
  }
}
