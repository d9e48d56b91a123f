import { change, type Damage, describeChecks } from '../check/damage.ts';
import { domain } from './domain.ts';
import { soundHistory } from './example.ts';
import type { History } from './history.ts';

const notMade =
  (state: string): Damage<History> =>
  ({ stored, outside }) => {
    change(stored.refunds[0], { state });
    change(outside.trades[0], { refunds: [], refusesRefunds: true });
  };

describeChecks(
  domain,
  soundHistory,
  {
    'no seat is sold twice': {
      'two live tickets on one leg': ({ stored }) =>
        stored.tickets.push({ ...stored.tickets[1]!, orderId: 'unanswered', price: 0 }),
      'a double sale that a refund has since ended': ({ stored }) =>
        change(stored.tickets[0], { freedAt: 4500 }),
      'a sold seat that is for sale': ({ stored }) => stored.soldLegs.pop(),
      'a freed seat that stays taken': ({ stored }) =>
        stored.soldLegs.push({ ...stored.soldLegs[0]!, leg: 0 }),
    },
    'money balances': {
      'money that was never recorded': ({ stored }) =>
        change(stored.payments[1], { state: 'CLOSED' }),
      'money for a payment that is not stored': ({ outside }) =>
        outside.trades.push({ paymentId: 'third', paid: 300, refunds: [] }),
      'a refund made twice': ({ outside }) =>
        outside.trades[0]?.refunds.push({ id: 'second refund', amount: 600 }),
      'a refund booked under another number': ({ stored }) =>
        change(stored.refunds[0], { id: 'other' }),
      'a refund that was settled by hand, and sent too': ({ stored }) =>
        change(stored.refunds[0], { state: 'SETTLED' }),
      'a refund that was given up with no refusal': ({ stored, outside }) => {
        change(stored.refunds[0], { state: 'REFUSED' });
        change(outside.trades[0], { refunds: [] });
      },
      'a refund that is still owed': ({ stored }) =>
        stored.refunds.push({ id: 'owed', paymentId: 'second', state: 'OWED', amount: 300 }),
      'a ticket that was not paid in full': ({ stored }) =>
        change(stored.tickets[1], { price: 600 }),
      'money kept for a closed order'({ stored }) {
        change(stored.tickets[1], { freedAt: 6000 });
        stored.soldLegs.pop();
      },
    },
  },
  {
    'a refund that the provider refused': notMade('REFUSED'),
    'a refund that was settled by hand': notMade('SETTLED'),
  },
);
