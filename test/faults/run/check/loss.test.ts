import { describe, expect, it } from 'vitest';
import type { Domain } from '../domain.ts';
import type { Claim, Loss } from '../history.ts';
import { change, type Damage } from './damage.ts';
import { historyOf, told } from './example.ts';
import { checkLoss, countHeldBack, countLost } from './loss.ts';

const entry = (key: string) => ({ kind: 'entry', key, facts: { qty: 1 } }) satisfies Claim;
const eventsAt = (...positions: number[]) =>
  positions.map((position) => ({ position, states: {} }));

const DOMAIN = {
  checks: {
    'no entry is negative': ({ stored }) =>
      stored.effects.filter(({ facts }) => Number(facts.qty) < 0).map(({ key }) => key),
    'what no loss keeps': () => ['is never asked'],
  } satisfies Domain['checks'],
  invariants: ['no entry is negative'],
} as Partial<Domain> as Domain;

/** One deduct is lost, and so is the news that a message left. It leaves again after the lift. */
function soundLoss(): Loss {
  const subscriber = { topic: 'orders', coalesces: false, resumes: 0, isExpired: true };
  const alert = { id: 'alert', message: '', state: 'ACCEPTED', raisedAt: 3400, arrivedAt: 3600 };
  return {
    ...historyOf({
      operations: [
        told('stockDeduct', 900, entry('replicated'), {}),
        told('stockDeduct', 1500, entry('lost'), {}),
      ],
      subscribers: [
        { ...subscriber, name: 'one that kept up', events: eventsAt(1, 3, 5) },
        { ...subscriber, name: 'one that lagged', events: eventsAt(1, 4) },
        { ...subscriber, name: 'one that coalesces', coalesces: true, events: eventsAt(3) },
      ],
      alerts: [{ ...alert, key: 'platform.failover.1' }],
      outside: {},
      stored: {
        effects: [entry('earlier'), entry('replicated')],
        feeds: { orders: { positions: [1, 4, 6], states: {} } },
      },
    }),
    cutAt: 1000,
    promotedAt: 3000,
    pausedAt: 3500,
    liftedAt: 8000,
    sent: [
      { key: 'message', at: 1200 },
      { key: 'new call', at: 3100 },
      { key: 'message', at: 8100 },
    ],
    oldFeeds: { orders: [1, 3, 5] },
  };
}

function verdictsOn(damage: Damage<Loss>) {
  const loss = soundLoss();
  damage(loss);
  return checkLoss(loss, [entry('earlier')], [DOMAIN]);
}

const brokenBy = (damage: Damage<Loss>) =>
  verdictsOn(damage).flatMap(({ guarantee, violations }) =>
    violations.length > 0 ? guarantee : [],
  );

const DAMAGES: Record<string, Record<string, Damage<Loss>>> = {
  'outside calls were paused, and a person was told': {
    'no pause': (loss) => change(loss, { pausedAt: null }),
    'an alert that came only after the lift': ({ alerts }) =>
      change(alerts[0], { arrivedAt: 8100 }),
    'only the alert of an earlier pause': ({ alerts }) => change(alerts[0], { arrivedAt: 100 }),
  },
  'nothing left twice, or during the pause, before the lift': {
    'a repeat before the pause began': ({ sent }) => sent.push({ key: 'message', at: 3200 }),
    'a repeat during the pause': ({ sent }) => change(sent[2], { at: 7900 }),
    'a new call during the pause': ({ sent }) => change(sent[1], { at: 3600 }),
  },
  'all that the replica had got is there': {
    'a loss from before the cut': ({ stored }) => stored.effects.pop(),
    'a loss from before an earlier failover': ({ stored }) => stored.effects.shift(),
  },
  'subscribers were told CURSOR_EXPIRED, and got no gap': {
    'one that was not told': ({ subscribers }) => change(subscribers[0], { isExpired: false }),
    'one that went from the old feed into the new': ({ subscribers }) =>
      subscribers[0]?.events.push(...eventsAt(6)),
    'one that skipped an event': ({ subscribers }) => subscribers[0]?.events.splice(1, 1),
    'coalesced events of both feeds': ({ subscribers }) =>
      subscribers[2]?.events.push(...eventsAt(4)),
  },
  'all work was finished after the lift': {
    'work that is left': ({ stored }) => stored.unfinished.push({ what: 'refunds', count: 1 }),
    'an alert that never left': ({ alerts }) => alerts.push({ ...alerts[0]!, arrivedAt: null }),
  },
  'no entry is negative': {
    "a domain's broken invariant": ({ stored }) =>
      stored.effects.push({ ...entry('new'), facts: { qty: -1 } }),
  },
};

describe('the checker of lost commits', () => {
  it('allows a sound history, and counts what was lost and held back', () => {
    expect(brokenBy(() => {})).toEqual([]);
    expect([countLost(soundLoss()), countHeldBack(soundLoss())]).toEqual([1, 1]);
  });

  it('has a failing history for each guarantee', () => {
    expect(verdictsOn(() => {}).map(({ guarantee }) => guarantee)).toEqual(Object.keys(DAMAGES));
  });

  describe.each(Object.entries(DAMAGES))('that %s', (guarantee, damages) => {
    it.each(Object.entries(damages))('fails, alone, for %s', (_, damage) => {
      expect(brokenBy(damage)).toEqual([guarantee]);
    });
  });
});
