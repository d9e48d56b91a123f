import { AlipayStandIn } from '../../../support/alipay.ts';
import { changesOfState, type Domain, OUTSIDE_TIMEOUT_SECONDS } from '../domain.ts';
import { checkMoney } from './check-money.ts';
import { checkRefundsEnd } from './check-refunds.ts';
import { checkSeats } from './check-seats.ts';
import { ticketWork } from './checkout-work.ts';
import type { Outside, Stored } from './history.ts';
import { partyOf, tradesOf } from './provider.ts';
import { EFFECTS, LISTS } from './stored.ts';

// The second refusal follows a refund that a failover has made Ballast forget.
const LEFT_TO_A_PERSON = `
  coalesce(problem, '') ~ 'BALANCE_NOT_ENOUGH|AMT_NOT_EQUAL' and exists (
    select from notifications_notification
    where tenant_id = '_platform' and execution_identity = 'payments.refund.' || refund.id)`;

/** Passengers, their tickets, and the payments for those. */
export const domain: Domain<Stored, Outside> = {
  name: 'ticketing',
  settings: {
    'payments.provider.timeout_seconds': OUTSIDE_TIMEOUT_SECONDS,
    'payments.alert.overdue_seconds': 10,
    'payments.close.poll_seconds': 2,
    'payments.refund.max_retry_seconds': 2,
    'ticketing.order.payment_timeout_seconds': 6,
    'ticketing.order.provider_grace_seconds': 2,
  },
  async start({ admin }, started) {
    const alipay = await started.use(new AlipayStandIn()).start(admin);
    const { work, openLinks } = ticketWork(alipay);
    return {
      works: [work],
      calmDown: openLinks,
      parties: [partyOf(alipay)],
      received: () => ({ trades: tradesOf(alipay) }),
    };
  },
  operationKinds: [
    'passengerRegister',
    'trainRunCreate',
    'ticketOrderCreate',
    'ticketOrderPay',
    'ticketOrderCancel',
    'ticketOrderRefund',
  ],
  effects: EFFECTS,
  lists: LISTS,
  unfinished: {
    'orders to close': `ticketing_order where state = 'PENDING_PAYMENT'`,
    'payments to settle': `payments_payment
      where state in ('OPEN', 'ABANDONED') or (state = 'PAID' and verdict is null)`,
    'refunds to make': `payments_refund as refund
      where state in ('OWED', 'DOUBTFUL') and not (${LEFT_TO_A_PERSON})`,
  },
  feeds: [changesOfState('ticketing.order', 'ticketOrderChanged', 'orderId', 'ticketing_order')],
  checks: {
    'no seat is sold twice': checkSeats,
    'money balances': checkMoney,
    'each refund is made, or a person was alerted': checkRefundsEnd,
  },
  invariants: ['no seat is sold twice'],
  outcomes: ({ stored }) => [
    ...stored.effects
      .filter(({ kind, isOwn }) => kind === 'close' && isOwn)
      .map(() => 'order timed out'),
    ...stored.payments.map(({ state }) => `payment ${state}`),
    ...stored.refunds.map(
      ({ state }) => `refund ${state === 'OWED' || state === 'DOUBTFUL' ? 'still owed' : state}`,
    ),
  ],
  neededOutcomes: [
    'answer SoldOutError',
    'order timed out',
    'payment PAID',
    'refund REFUNDED',
    'refund REFUSED',
    'refund still owed',
  ],
};
