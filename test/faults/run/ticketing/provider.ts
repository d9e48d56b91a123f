import type { AlipayStandIn } from '../../../support/alipay.ts';
import type { Party } from '../domain.ts';
import type { Trade } from './history.ts';

/** Refusals of a refund: one for good, and one that is tried again. */
export const FINISHED = 'ACQ.TRADE_HAS_FINISHED';
export const LOW_BALANCE = 'ACQ.SELLER_BALANCE_NOT_ENOUGH';

// Alipay's numbers are Ballast's ids, with `_` for `-`.
const idOf = (number: string) => number.replaceAll('_', '-');

export function tradesOf(alipay: AlipayStandIn): Trade[] {
  return [...alipay.trades.values()].map(({ number, paid, refunds, refusal }) => ({
    refusesRefunds: refusal === FINISHED,
    lacksBalance: refusal === LOW_BALANCE,
    paymentId: idOf(number),
    paid,
    refunds: [...refunds].map(([request, amount]) => ({ id: idOf(request), amount })),
  }));
}

export function partyOf(alipay: AlipayStandIn): Party {
  return {
    name: 'provider',
    slowDown(delayMs) {
      alipay.answerDelayMs = delayMs;
    },
    callCount: () => alipay.calls.length,
    sent: () =>
      alipay.calls
        .filter(({ method }) => method === 'alipay.trade.refund')
        .map(({ content, at }) => ({ key: `refund ${content.out_request_no}`, at })),
  };
}
