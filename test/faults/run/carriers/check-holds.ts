import { alertsOf } from './alerts.ts';
import type { History, Outage } from './history.ts';

/** In this time, every instance hears that a circuit has opened. */
export const SHARED_WITHIN_MS = 2000;
// These keep no instance from the database.
const HARMLESS_FAULTS = /Valkey|parties|killed/;
const RECONNECT_MS = 10_000;

/** Whether every instance could hear of the opening. */
export function isUndisturbed({ faults }: History, { heldAt, endedAt }: Outage) {
  return faults.every(
    (fault) =>
      HARMLESS_FAULTS.test(fault.kind) ||
      fault.beganAt > endedAt ||
      fault.endedAt + RECONNECT_MS < heldAt,
  );
}

export function* checkOpenCircuits(history: History) {
  const { outages, flakyCalls } = history.outside;
  for (const { heldAt, endedAt } of outages.filter((one) => isUndisturbed(history, one))) {
    const { length } = flakyCalls.filter(
      ({ askedAt, at }) => askedAt > heldAt + SHARED_WITHIN_MS && at < endedAt,
    );
    if (length > 0)
      yield `${length} calls passed a circuit that was open at ${new Date(heldAt).toISOString()}.`;
  }
}

/** After the alert that a circuit keeps opening, none is due until one tells of a closing. */
export function* checkCircuitAlerts(history: History) {
  const alerts = Map.groupBy(alertsOf(history, 'gateway.circuit-'), ({ key }) => key);
  for (const { carrierId, openings } of history.stored.circuits) {
    let isFlapping = false;
    for (let number = 1; number <= openings; number++) {
      const name = number > 1 ? `${carrierId}.${number}` : carrierId;
      const opened = alerts.get(`gateway.circuit-open.${name}`) ?? [];
      const closed = alerts.get(`gateway.circuit-closed.${name}`) ?? [];
      if (opened.length !== (isFlapping ? 0 : 1))
        yield `${opened.length} alerts tell that the circuit ${name} opened.`;
      isFlapping ||= opened.some(({ message }) => message.includes('keeps opening'));
      if (closed.length > 1 || (closed.length === 0 && !isFlapping))
        yield `${closed.length} alerts tell that the circuit ${name} closed.`;
      if (closed.length > 0) isFlapping = false;
    }
  }
}

export function* checkQuota({ outside, stored }: History) {
  const { rationedCalls: calls, quotaSizes } = outside;
  for (const [index, { at }] of calls.entries()) {
    const { maxCalls } = quotaSizes.findLast((size) => size.at <= at)!;
    if (index >= maxCalls) yield `Call ${index + 1} arrived under a quota of ${maxCalls}.`;
  }
  const used = stored.quotaCounts[0]?.used ?? 0;
  if (used < calls.length) yield `${calls.length} calls arrived, and ${used} are counted.`;
}

/** A client raises the quota only when it has been used up for a while. */
export function* checkQuotaAlerts(history: History) {
  const wasUsedUp = history.operations.some(({ kind }) => kind === 'limitGroupUpdate');
  if (wasUsedUp && alertsOf(history, 'gateway.quota.used-up.').length === 0)
    yield 'The quota was used up, and nobody was told.';
}
