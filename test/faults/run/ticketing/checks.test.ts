import { change, type Damage, describeChecks } from '../check/damage.ts';
import type { RaisedAlert } from '../history.ts';
import { domain } from './domain.ts';
import { soundHistory } from './example.ts';
import type { History, Trade } from './history.ts';

const alertOf = (key: string): RaisedAlert => ({
  id: key,
  key: `payments.${key}`,
  message: '',
  state: 'ACCEPTED',
  raisedAt: 1,
  arrivedAt: 2,
});

/** The first refund is in this state, and the provider has not made it. */
const notMade =
  (state: string, trade: Partial<Trade>, ...alertKeys: string[]): Damage<History> =>
  ({ stored, outside, alerts }) => {
    change(stored.refunds[0], { state });
    change(outside.trades[0], { refunds: [], ...trade });
    alerts.push(...alertKeys.map(alertOf));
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
    'each refund is made, or a person was alerted': {
      'a refusal that nobody was told of': notMade('REFUSED', { refusesRefunds: true }),
      'a refusal whose alert is about another refund': notMade(
        'REFUSED',
        { refusesRefunds: true },
        'refused.other',
      ),
      'one that stays owed in silence': notMade('OWED', { lacksBalance: true }),
      'one that stays in doubt for no cause, though alerted': notMade(
        'DOUBTFUL',
        {},
        'refund.refund',
      ),
      'late money that nobody was told of': ({ stored }) =>
        change(stored.refunds[0], { isUnwanted: true }),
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
      'a refund that was given up with no refusal': notMade('REFUSED', {}, 'refused.refund'),
      'a ticket that was not paid in full': ({ stored }) =>
        change(stored.tickets[1], { price: 600 }),
      'money kept for a closed order'({ stored }) {
        change(stored.tickets[1], { freedAt: 6000 });
        stored.soldLegs.pop();
      },
    },
  },
  {
    'a refund that the provider refused': notMade(
      'REFUSED',
      { refusesRefunds: true },
      'refused.refund',
    ),
    'a refund that stays owed for a low balance': notMade(
      'OWED',
      { lacksBalance: true },
      'refund.refund',
    ),
    'a refund that was settled by hand': notMade('SETTLED', {}),
  },
);
