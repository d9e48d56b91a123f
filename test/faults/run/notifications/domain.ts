import { changesOfState, type Domain } from '../domain.ts';
import { checkArrivals, checkFinalStates, checkSummaries } from './check-arrivals.ts';
import { checkAcknowledgements, checkSteps, stepsTaken } from './check-escalations.ts';
import { checkUndelivered, UNDELIVERED_ALERT } from './check-undelivered.ts';
import type { Outside, Stored } from './history.ts';
import { startReceivers } from './receivers.ts';
import { notificationWork } from './report-work.ts';
import { EFFECTS, LISTS, UNFINISHED } from './stored.ts';

/** Reports, their summaries and escalations, and the alerts about those that were not delivered. */
export const domain: Domain<Stored, Outside> = {
  name: 'notifications',
  settings: {
    'notifications.delivery.max_attempts': 3,
    'notifications.summaries.interval_seconds': 1,
    'notifications.alerts.undelivered_seconds': 1,
    'notifications.alerts.quiet_seconds': 2,
  },
  async start({ admin, seed }, started) {
    const receivers = started.use(await startReceivers(admin, seed));
    return {
      works: [notificationWork()],
      parties: [receivers],
      received: () => ({ arrivals: structuredClone(receivers.arrivals) }),
    };
  },
  operationKinds: ['failureReport', 'notificationAcknowledge', 'notifications export'],
  effects: EFFECTS,
  lists: LISTS,
  unfinished: UNFINISHED,
  feeds: [
    changesOfState(
      'notifications.state',
      'notificationChanged',
      'notificationId',
      `notifications_notification where origin <> 'SUMMARY'`,
    ),
  ],
  checks: {
    'no notification arrived twice': checkArrivals,
    'each notification is in a final state that agrees with its receiver': checkFinalStates,
    'a summary counts its notifications, and they take its outcome': checkSummaries,
    'a report takes each step whole, once and not early, unless it is acknowledged': checkSteps,
    'no step follows an acknowledgement': checkAcknowledgements,
    'a person was alerted to each undelivered notification': checkUndelivered,
  },
  *outcomes({ stored, alerts }) {
    for (const { channel, state, isSummary } of stored.notifications) {
      yield `${isSummary ? 'summary' : 'notification'} ${state}`;
      if (isSummary) yield `summary of ${channel === 'stormy' ? 'a storm' : 'a gathering'}`;
    }
    for (const report of stored.routedReports) {
      if (!report.isAcknowledged) yield 'report escalated to the end';
      else yield `report acknowledged ${stepsTaken(report) ? 'after a' : 'before any'} step`;
    }
    for (const { key } of alerts) {
      if (key === UNDELIVERED_ALERT) yield 'alert of undelivered notifications';
    }
  },
  neededOutcomes: [
    'notification ACCEPTED',
    'notification UNKNOWN',
    'notification FAILED_RETRYABLE',
    'summary of a storm',
    'summary of a gathering',
    'report escalated to the end',
    'report acknowledged before any step',
    'report acknowledged after a step',
    'alert of undelivered notifications',
  ],
};
