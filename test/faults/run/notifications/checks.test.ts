import { change, describeChecks } from '../check/damage.ts';
import { domain } from './domain.ts';
import { soundHistory, undeliveredAlert } from './example.ts';
import type { History } from './history.ts';

const escalationsOf = ({ stored }: History, index: number) =>
  stored.routedReports[index]!.escalations;
const escalateEarly = (history: History) =>
  change(escalationsOf(history, 0)[2], { createdAt: 3000 });
const doubtAlert = ({ alerts }: History) => change(alerts[0], { state: 'UNKNOWN' });

describeChecks(
  domain,
  soundHistory,
  {
    'no notification arrived twice': {
      'a second send of a doubtful one': ({ outside }) =>
        outside.arrivals.push({ key: 'unknown', confirmed: true }),
      'a second send of a summary': ({ outside }) => outside.arrivals.push(outside.arrivals[2]!),
    },
    'each notification is in a final state that agrees with its receiver': {
      'one left in mid-send': ({ stored }) => change(stored.notifications[0], { state: 'SENDING' }),
      'an accepted one that never arrived': ({ outside }) => outside.arrivals.shift(),
      'an accepted summary that never arrived': ({ outside }) => outside.arrivals.pop(),
      'an accepted one that got no answer': ({ outside }) =>
        change(outside.arrivals[0], { confirmed: false }),
      'an arrived one that is offered for a retry': ({ outside }) =>
        outside.arrivals.push({ key: 'given up', confirmed: true }),
      'an arrived one that is not stored': ({ stored }) => stored.notifications.shift(),
    },
    'a summary counts its notifications, and they take its outcome': {
      'one that its summary left behind': ({ stored }) =>
        change(stored.notifications[5], { state: 'SENDING' }),
      'one that its summary did not count': ({ outside }) =>
        change(outside.arrivals[2]?.summary, { count: 1 }),
      'one that was sent alone too': ({ outside }) =>
        outside.arrivals.push({ key: 'counted', confirmed: true }),
      'a summary that names another': ({ outside }) =>
        outside.arrivals[2]?.summary?.named.push('given up'),
    },
    'a report takes each step whole, once and not early, unless it is acknowledged': {
      'a step that was never taken': (history) => escalationsOf(history, 0).pop(),
      'half of a step': (history) => escalationsOf(history, 0).shift(),
      'a step that was taken twice': (history) =>
        escalationsOf(history, 0).push({ channel: 'manager', createdAt: 4100 }),
      'an early step': escalateEarly,
    },
    'no step follows an acknowledgement': {
      'a later step': (history) =>
        escalationsOf(history, 1).push({ channel: 'manager', createdAt: 4000 }),
    },
    'a person was alerted to each undelivered notification': {
      'no alert': ({ alerts }) => alerts.pop(),
      'one that no alert counted': ({ stored }) =>
        change(stored.notifications[0], { state: 'UNKNOWN' }),
      'one that is paused with no cause': ({ stored }) =>
        stored.notifications.push({
          key: 'paused',
          channel: 'relay',
          state: 'PAUSED_CONFIGURATION',
        }),
      'an alert that was raised twice': ({ alerts }) => alerts.push(alerts[0]!),
      'a doubtful alert that nobody was told of': doubtAlert,
    },
  },
  {
    'a doubtful alert that a later one tells of'(history) {
      doubtAlert(history);
      const message = '1 notification needs a person. UNKNOWN, to close or resend: 1 on on-call.';
      history.alerts.push(undeliveredAlert(message));
    },
    'an early step beside a jump of the clock'(history) {
      escalateEarly(history);
      history.clockJumps.push({ at: 5000, byMs: 90_000 });
    },
  },
);
