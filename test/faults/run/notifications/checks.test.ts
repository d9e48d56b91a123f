import { change, describeChecks } from '../check/damage.ts';
import { domain } from './domain.ts';
import { soundHistory } from './example.ts';

describeChecks(domain, soundHistory, {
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
});
