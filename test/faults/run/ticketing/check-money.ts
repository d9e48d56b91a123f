import { isDeepStrictEqual } from 'node:util';
import { Tally } from '../../../../server/testing/faults/tally.ts';
import type { History } from './history.ts';

const amountsOf = (refunds: { id: string; amount: number }[]) =>
  Object.fromEntries(refunds.map(({ id, amount }) => [id, amount]));

export function* checkMoney({ outside, stored }: History) {
  const trades = new Map(outside.trades.map((trade) => [trade.paymentId, trade]));
  const refunds = Map.groupBy(stored.refunds, ({ paymentId }) => paymentId);
  const kept = new Tally();
  for (const { id, orderId, state, amount } of stored.payments) {
    const { paid, refunds: made, refusesRefunds } = trades.get(id) ?? { paid: 0, refunds: [] };
    trades.delete(id);
    if (paid !== (state === 'PAID' ? amount : 0)) {
      yield `Payment ${id} of ${amount} is ${state}, and the provider has taken ${paid}.`;
    }
    const inState = (...states: string[]) =>
      (refunds.get(id) ?? []).filter((one) => states.includes(one.state));
    const booked = amountsOf(inState('REFUNDED'));
    if (!isDeepStrictEqual(booked, amountsOf(made))) {
      yield `Payment ${id} has the refunds ${JSON.stringify(booked)}, and the provider has made ${JSON.stringify(made)}.`;
    }
    for (const refund of refusesRefunds ? [] : inState('REFUSED')) {
      yield `Refund ${refund.id} is REFUSED, and the provider would have made it.`;
    }
    // What is not refunded yet is still with the provider, but no longer pays for a ticket.
    kept.add(
      orderId,
      [...made, ...inState('REFUSED', 'SETTLED', 'OWED', 'DOUBTFUL')].reduce(
        (left, refund) => left - refund.amount,
        paid,
      ),
    );
  }
  for (const { paymentId, paid } of trades.values()) {
    if (paid > 0) yield `The provider has taken ${paid} for ${paymentId}, which is not stored.`;
  }

  const due = new Tally();
  for (const { orderId, price, freedAt } of stored.tickets)
    if (freedAt === null) due.add(orderId, price);
  for (const [orderId] of new Map([...due.entries(), ...kept.entries()])) {
    if (kept.get(orderId) === due.get(orderId)) continue;
    yield `Order ${orderId} has tickets for ${due.get(orderId)}, and ${kept.get(orderId)} was kept.`;
  }
}
