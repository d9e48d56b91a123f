import { historyOf, told } from '../check/example.ts';
import type { History } from './history.ts';

const SEAT = { runId: 'run', seat: 'SECOND 0' };

const order = (key: string, id: string, answeredAt: number) =>
  told('ticketOrderCreate', answeredAt, { kind: 'order', key, facts: { id } }, { id });

/** A seat that was refunded and sold again. */
export function soundHistory(): History {
  return historyOf({
    operations: [order('first', 'refunded', 2000), order('second', 'paid', 4000)],
    outside: {
      trades: [
        { paymentId: 'first', paid: 600, refunds: [{ id: 'refund', amount: 600 }] },
        { paymentId: 'second', paid: 300, refunds: [] },
      ],
    },
    stored: {
      effects: [
        { kind: 'order', key: 'first', facts: { id: 'refunded' } },
        { kind: 'order', key: 'second', facts: { id: 'paid' } },
      ],
      tickets: [
        { ...SEAT, orderId: 'refunded', legs: [0, 1], price: 600, freedAt: 3000 },
        { ...SEAT, orderId: 'paid', legs: [1], price: 300, freedAt: null },
      ],
      soldLegs: [{ ...SEAT, leg: 1 }],
      payments: [
        { id: 'first', orderId: 'refunded', state: 'PAID', amount: 600 },
        { id: 'second', orderId: 'paid', state: 'PAID', amount: 300 },
      ],
      refunds: [{ id: 'refund', paymentId: 'first', state: 'REFUNDED', amount: 600 }],
    },
  });
}
