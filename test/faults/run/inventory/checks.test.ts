import { change, type Damage, describeChecks } from '../check/damage.ts';
import type { Facts } from '../history.ts';
import { domain } from './domain.ts';
import { EXPIRY, soundHistory } from './example.ts';

/** Changes the hold that the replay of this operation showed. */
const replayedHold =
  (name: string, changes: Facts): Damage =>
  ({ operations }) => {
    const { answers } = operations.find(({ kind, key }) => `${kind} ${key}` === name)!;
    return change(answers[1]?.results[0]?.hold as Facts, changes);
  };

describeChecks(domain, soundHistory, {
  'every replay equals its first answer': {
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
});
