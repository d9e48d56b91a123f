import { wasAlerted } from '../alerts.ts';
import type { History } from './history.ts';

/** An alert excuses only a refund that the provider does refuse. */
export function* checkRefundsEnd(history: History) {
  const wasTold = (key: string) => wasAlerted(history, (alert) => alert.key === `payments.${key}`);
  const trades = new Map(history.outside.trades.map((trade) => [trade.paymentId, trade]));
  for (const { id, paymentId, state, isUnwanted } of history.stored.refunds) {
    if (isUnwanted && !wasTold(`unwanted.${paymentId}`)) {
      yield `The money of payment ${paymentId} came too late, and nobody was told.`;
    }
    if (state === 'REFUSED' && !wasTold(`refused.${id}`))
      yield `Refund ${id} is REFUSED, and nobody was told.`;
    if (state !== 'OWED' && state !== 'DOUBTFUL') continue;
    if (!trades.get(paymentId)?.lacksBalance)
      yield `Refund ${id} is still ${state}, and the provider would make it.`;
    else if (!wasTold(`refund.${id}`)) yield `Refund ${id} is still ${state}, and nobody was told.`;
  }
}
