import type { History } from '../history.ts';
import { change, describeChecks } from './damage.ts';
import { historyOf, told } from './example.ts';

const NIGHT = 'h1 2031-05-01';

/** A replayed deduct, a doubtful call, a refused order, a close by Ballast, and two subscribers. */
function soundHistory(): History {
  const deducted = { __typename: 'StockChange', changed: 2, remain: 8 };
  return historyOf({
    operations: [
      told(
        'stockDeduct',
        100,
        { kind: 'entry', key: 'op', facts: { changed: 2, remain: 8 } },
        { ...deducted, duplicated: false },
        { ...deducted, duplicated: true },
      ),
      told('carrierCall', 1000, { kind: 'call', key: 'doubtful', facts: 'unknown' }, {}),
      told('ticketOrderCreate', 5000, { kind: 'order', key: 'sold out', facts: 'absent' }, {}),
    ],
    subscribers: [
      {
        name: 'orders',
        topic: 'orders',
        coalesces: false,
        resumes: 1,
        events: [
          { position: 3, states: { paid: 'PENDING_PAYMENT' }, previous: null },
          { position: 5, states: { refunded: 'REFUNDED' } },
          { position: 8, states: { paid: 'PAID' }, previous: 'PENDING_PAYMENT' },
        ],
      },
      {
        name: 'stock',
        topic: 'stock',
        coalesces: true,
        resumes: 1,
        events: [{ position: 2, states: { [NIGHT]: '3 1' } }],
      },
    ],
    outside: { effects: [{ kind: 'call', key: 'doubtful', facts: {} }] },
    stored: {
      effects: [
        { kind: 'entry', key: 'op', facts: { qty: 2, changed: 2, remain: 8 } },
        { kind: 'close', key: 'timed out', facts: {}, isOwn: true },
      ],
      feeds: {
        orders: { positions: [3, 5, 8], states: { paid: 'PAID' } },
        stock: { positions: [1, 2], states: { [NIGHT]: '3 1' } },
      },
    },
  });
}

describeChecks(undefined, soundHistory, {
  'every acknowledged operation is there once': {
    'a lost operation': ({ stored }) => stored.effects.shift(),
    'an operation stored twice': ({ stored }) => stored.effects.push(stored.effects[0]!),
    'another result than was told': ({ stored }) => change(stored.effects[0]?.facts, { remain: 7 }),
    'a refusal that took effect': ({ stored }) =>
      stored.effects.push({ kind: 'order', key: 'sold out', facts: {} }),
    'an effect that nobody asked for': ({ stored }) => change(stored.effects[1], { isOwn: false }),
    'a doubtful call that arrived twice': ({ outside }) =>
      outside.effects.push(outside.effects[0]!),
  },
  'every replay equals its first answer': {
    'a replay with other content': ({ operations }) =>
      change(operations[0]?.answers[1]?.results[0], { remain: 7 }),
    'a replay that ran as new': ({ operations }) =>
      change(operations[0]?.answers[1]?.results[0], { duplicated: false }),
  },
  'resumed subscriptions have no gap': {
    'a cursor that expired': ({ subscribers }) => change(subscribers[0], { isExpired: true }),
    'a skipped event': ({ subscribers }) => subscribers[0]?.events.splice(1, 1),
    'an event that the feed has lost': ({ stored }) => stored.feeds.orders?.positions.pop(),
    'a change between two events that was not published': ({ subscribers }) =>
      change(subscribers[0]?.events[2], { previous: 'CLOSED' }),
    'coalesced counts that end out of date': ({ subscribers }) => subscribers[1]?.events.pop(),
  },
  'resumed subscriptions have no repeat': {
    'an event that came again': ({ subscribers }) =>
      subscribers[0]?.events.push(subscribers[0].events[2]!),
    'a coalesced event that came again': ({ subscribers }) =>
      subscribers[1]?.events.push(subscribers[1].events[0]!),
  },
  'every alert reached the person on call': {
    'one that was given up': ({ alerts }) =>
      alerts.push({
        id: 'a',
        key: 'trouble',
        message: '',
        state: 'UNKNOWN',
        raisedAt: 1,
        arrivedAt: null,
      }),
  },
  'nothing was paused while no commit was lost': {
    'a pause after a clean failover': ({ stored }) => stored.pauses.push('FAILOVER'),
  },
  'all accepted work was finished': {
    'work that is left': ({ stored }) =>
      stored.unfinished.push({ what: 'holds to free', count: 1 }),
  },
});
