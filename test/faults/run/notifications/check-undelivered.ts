import { Tally } from '../../../../server/testing/faults/tally.ts';
import { ALERT_CHANNEL } from '../alerts.ts';
import type { History } from './history.ts';

export const UNDELIVERED_ALERT = 'notifications.undelivered';
// No alert counts a paused one, and no channel of the run gives cause for one.
const UNDELIVERED = ['UNKNOWN', 'FAILED_RETRYABLE', 'PAUSED_CONFIGURATION'];

function countsIn(messages: string[]) {
  const counts = new Tally();
  for (const message of messages) {
    for (const [, state, list] of message.matchAll(/([A-Z_]+), to [a-z ]+: ([^.]+)\./g)) {
      for (const [, count, channel] of list!.matchAll(/(\d+) on ([^,]+)/g))
        counts.add(`${state} on ${channel}`, Number(count));
    }
  }
  return counts;
}

/** Each is counted once, and so is an alert that is itself in doubt. */
export function* checkUndelivered({ stored, alerts }: History) {
  const all = [
    ...stored.notifications.filter(({ isSummary }) => !isSummary),
    ...alerts.map(({ state }) => ({ state, channel: ALERT_CHANNEL })),
  ];
  const undelivered = Tally.of(
    all
      .filter(({ state }) => UNDELIVERED.includes(state))
      .map(({ state, channel }) => `${state} on ${channel}`),
  );
  const told = countsIn(
    alerts.filter(({ key }) => key === UNDELIVERED_ALERT).map(({ message }) => message),
  );
  for (const what of new Set([...undelivered.entries(), ...told.entries()].map(([name]) => name))) {
    if (undelivered.get(what) !== told.get(what))
      yield `${undelivered.get(what)} are ${what}, and alerts tell of ${told.get(what)}.`;
  }
}
