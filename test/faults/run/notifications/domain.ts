import { ALERT_CHANNEL } from '../alerts.ts';
import { changesOfState, type Domain } from '../domain.ts';
import { checkArrivals, checkFinalStates } from './check-arrivals.ts';
import type { Outside, Stored } from './history.ts';
import { startReceivers } from './receivers.ts';
import { notificationWork } from './report-work.ts';

const NOTIFICATION_KEY = `case when origin = 'FAILURE' then record_id else id::text end`;

export const domain: Domain<Stored, Outside> = {
  name: 'notifications',
  settings: {
    'notifications.delivery.max_attempts': 3,
  },
  async start({ admin, seed }, started) {
    const receivers = started.use(await startReceivers(admin, seed));
    return {
      works: [notificationWork],
      parties: [receivers],
      received: () => ({ arrivals: structuredClone(receivers.arrivals) }),
    };
  },
  operationKinds: ['failureReport'],
  effects: {
    notification: `
    select record_id as key, id, channel, content from notifications_notification
    where origin = 'FAILURE'`,
  },
  lists: {
    notifications: `
      select ${NOTIFICATION_KEY} as key, state from notifications_notification
      where channel <> '${ALERT_CHANNEL}'`,
  },
  unfinished: {
    'notifications to send': `notifications_notification
      where state in ('READY', 'CLAIMED', 'SENDING', 'RETRY_WAIT')`,
  },
  feeds: [
    changesOfState(
      'notifications.state',
      'notificationChanged',
      'notificationId',
      'notifications_notification',
    ),
  ],
  checks: {
    'no notification arrived twice': checkArrivals,
    'each notification is in a final state that agrees with its receiver': checkFinalStates,
  },
  outcomes: ({ stored }) => stored.notifications.map(({ state }) => `notification ${state}`),
  neededOutcomes: ['notification ACCEPTED', 'notification UNKNOWN'],
};
