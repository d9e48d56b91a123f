import { describe, expect, it } from 'vitest';
import type { Facts, History } from '../history.ts';
import { check, type Guarantee } from './checker.ts';
import { CARD, EXPIRY, soundHistory } from './example.ts';

type Damage = (history: History) => unknown;

function brokenBy(damage: Damage) {
  const history = soundHistory();
  damage(history);
  return check(history)
    .filter(({ violations }) => violations.length > 0)
    .map(({ guarantee }) => guarantee);
}

const change = <Item extends object>(item: Item | undefined, changes: Partial<Item>) =>
  Object.assign(item!, changes);

/** Changes the hold that the replay of this operation showed. */
const replayedHold =
  (name: string, changes: Facts): Damage =>
  ({ operations }) => {
    const { answers } = operations.find(({ kind, key }) => `${kind} ${key}` === name)!;
    return change(answers[1]?.results[0]?.hold as Facts, changes);
  };

function sendAgainAfterStatus({ outside, stored }: History) {
  const [stop] = stored.switchRequests;
  const again = { id: 'again', isRecheck: true, attemptCount: 1, outcomes: ['SUCCEEDED'] };
  stored.switchRequests.push({ ...stop!, ...again, createdAt: 4200 });
  outside.carrierCalls.push({ iccid: CARD, action: 'STOP', at: 4300 });
}

function leaveActive({ outside, stored }: History) {
  outside.cardStates[CARD] = 'ACTIVE';
  change(stored.cards[0], { state: 'ACTIVE' });
}

const FAULTS: Record<Guarantee, Record<string, Damage>> = {
  'every acknowledged operation is there once': {
    'a lost operation': ({ stored }) => stored.effects.shift(),
    'an operation stored twice': ({ stored }) => stored.effects.push(stored.effects[0]!),
    'another result than was told': ({ stored }) => change(stored.effects[0]?.facts, { remain: 7 }),
    'a refusal that took effect': ({ stored }) =>
      stored.effects.push({ kind: 'order', key: 'sold out', facts: {} }),
    'an effect that nobody asked for': ({ stored }) => change(stored.effects[4], { isOwn: false }),
    'a doubtful call that arrived twice': ({ outside }) =>
      outside.effects.push(outside.effects[0]!),
  },
  'every replay equals its first answer': {
    'a replay with other content': ({ operations }) =>
      change(operations[0]?.answers[1]?.results[0], { remain: 7 }),
    'a replay that ran as new': ({ operations }) =>
      change(operations[0]?.answers[1]?.results[0], { duplicated: false }),
    'a replayed hold with another stay': replayedHold('holdPlace k/0', { qty: 2 }),
  },
  'a repeated hold shows its round as it is then': {
    'one that is HELD after its move': replayedHold('holdPlace k/0', { state: 'HELD' }),
    'one that is HELD after its release': replayedHold('holdMove k/0', { state: 'HELD' }),
    'one that is pending after it was DONE'(history) {
      replayedHold('holdMove k/0', { state: 'DONE' })(history);
      replayedHold('holdRelease k/1', { state: 'RELEASE_PENDING' })(history);
    },
    'one that expires after its confirm': replayedHold('holdPlace k/0', { expiresAt: EXPIRY }),
    'one that has gained an expiry': replayedHold('holdPlace kept/0', { expiresAt: EXPIRY }),
    'one that ended for no cause': replayedHold('holdPlace kept/0', { state: 'DONE' }),
  },
  'stock adds up': {
    'a lost update': ({ stored }) => change(stored.nights[0], { used: 2 }),
    'an oversold night': ({ stored }) => change(stored.nights[0], { total: 2 }),
    'rooms that no live hold has': ({ stored }) => stored.heldNights.pop(),
    'held rooms without an entry': ({ stored }) => change(stored.entries[1], { isOfHold: false }),
    'entries of a night that has gone': ({ stored }) => stored.nights.pop(),
  },
  'no notification arrived twice': {
    'a second send of a doubtful one': ({ outside }) =>
      outside.arrivals.push({ key: 'unknown', confirmed: true }),
  },
  'each notification is in a final state that agrees with its receiver': {
    'one left in mid-send': ({ stored }) => change(stored.notifications[1], { state: 'SENDING' }),
    'an accepted one that never arrived': ({ outside }) => outside.arrivals.shift(),
    'an accepted one that got no answer': ({ outside }) =>
      change(outside.arrivals[0], { confirmed: false }),
    'an arrived one that is offered for a retry': ({ outside }) =>
      outside.arrivals.push({ key: 'given up', confirmed: true }),
    'an arrived one that is not stored': ({ stored }) => stored.notifications.shift(),
  },
  'no switch was repeated on a guess': {
    'two calls for one request': ({ outside }) =>
      outside.carrierCalls.push({ iccid: CARD, action: 'STOP', at: 5000 }),
    'a call from before its request': ({ outside }) => change(outside.carrierCalls[0], { at: 500 }),
    'an attempt after a doubtful one': ({ stored }) =>
      change(stored.switchRequests[0], { outcomes: ['UNKNOWN', 'SUCCEEDED'] }),
    'an attempt without a record': ({ stored }) => stored.switchRequests[0]?.outcomes.pop(),
    'a recheck that asked for no status'(history) {
      history.outside.carrierCalls.pop();
      sendAgainAfterStatus(history);
    },
  },
  'each card is in its last wanted state or visibly failed': {
    'a success that did not land': leaveActive,
    'a card that shows another state than it has': ({ stored }) =>
      change(stored.cards[0], { state: 'UNKNOWN' }),
    'a doubt that was never settled': ({ stored }) =>
      change(stored.switchRequests[0], { state: 'UNCONFIRMED' }),
    'a failure of another request than the wanted one'(history) {
      leaveActive(history);
      const { switchRequests } = history.stored;
      switchRequests.push({ ...switchRequests[0]!, action: 'RESUME', state: 'FAILED' });
    },
  },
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
    'a ticket that was not paid in full': ({ stored }) => change(stored.tickets[1], { price: 600 }),
    'money kept for a closed order'({ stored }) {
      change(stored.tickets[1], { freedAt: 6000 });
      stored.soldLegs.pop();
    },
  },
  'resumed subscriptions have no gap': {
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
};

describe('the checker', () => {
  it('finds nothing in a sound history', () => {
    expect(brokenBy(() => {})).toEqual([]);
  });

  it('allows a switch that is sent again after a status, and one that visibly failed', () => {
    expect(brokenBy(sendAgainAfterStatus)).toEqual([]);
    const fail: Damage = (history) => {
      leaveActive(history);
      change(history.stored.switchRequests[0], { state: 'FAILED' });
    };
    expect(brokenBy(fail)).toEqual([]);
  });

  it.each(['REFUSED', 'SETTLED'])('allows a refund that was not made, and is %s', (state) => {
    const refuse: Damage = ({ stored, outside }) => {
      change(stored.refunds[0], { state });
      change(outside.trades[0], { refunds: [], refusesRefunds: true });
    };
    expect(brokenBy(refuse)).toEqual([]);
  });

  describe.each(Object.entries(FAULTS))('that %s', (guarantee, faults) => {
    it.each(Object.entries(faults))('fails, alone, for %s', (_, damage) => {
      expect(brokenBy(damage)).toEqual([guarantee]);
    });
  });
});
