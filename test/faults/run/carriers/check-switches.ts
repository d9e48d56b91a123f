import { runTimeOf } from '../time.ts';
import { alertsOf } from './alerts.ts';
import type { Action, CarrierCall, History, SwitchRequest } from './history.ts';

export const WANTED = { STOP: 'STOPPED', RESUME: 'ACTIVE' };
const LIVE_STATES = ['QUEUED', 'RUNNING', 'UNCONFIRMED'];
const UNSENT_STATES = ['SUPERSEDED', 'WITHHELD', 'CANCELLED'];
// The database's times are rounded, and the carrier's clock is not adjusted while it runs.
const CLOCK_SLACK_MS = 100;

export const byCard = <Item extends { iccid: string }>(items: Item[]) =>
  Map.groupBy(items, ({ iccid }) => iccid);

export const lastEffective = (requests: SwitchRequest[]) =>
  requests.findLast(({ state }) => !UNSENT_STATES.includes(state));

/** A request excuses one call, and one for each resend, and a card's requests are sent in their order. */
function* unexcusedCalls(calls: CarrierCall[], requests: SwitchRequest[]) {
  let left = requests
    .filter(({ attemptCount }) => attemptCount > 0)
    .flatMap((request) =>
      Array.from({ length: 1 + request.resendCount }, (_, index) => ({
        ...request,
        needsStatus: request.isRecheck || index > 0,
      })),
    );
  let wasAsked = false;
  for (const call of calls) {
    if (call.action === 'STATUS') {
      wasAsked = true;
      continue;
    }
    const index = left.findIndex(
      ({ action, createdAt, needsStatus }) =>
        action === call.action &&
        createdAt <= call.at + CLOCK_SLACK_MS &&
        // Ballast's own request, or a resend, rests on a status that is newer than the last switch.
        (wasAsked || !needsStatus),
    );
    if (index < 0) yield call;
    left = left.slice(index + 1);
    wasAsked = false;
  }
}

export function* checkSwitchCalls(history: History) {
  const { outside, stored } = history;
  const requests = byCard(
    stored.switchRequests.map((request) => ({
      ...request,
      createdAt: runTimeOf(history, request.createdAt).earliest,
    })),
  );
  for (const [iccid, calls] of byCard(outside.carrierCalls)) {
    for (const { action, at } of unexcusedCalls(calls, requests.get(iccid) ?? [])) {
      yield `${iccid} got a ${action} at ${new Date(at).toISOString()} that no request accounts for.`;
    }
  }
  for (const { id, attemptCount, resendCount, outcomes } of stored.switchRequests) {
    const repeated = outcomes.slice(0, -1).filter((outcome) => outcome !== 'FAILED');
    const isDoubt = (outcome: string) => outcome === 'UNKNOWN' || outcome === 'ACCEPTED';
    if (repeated.length > resendCount || !repeated.every(isDoubt)) {
      yield `Request ${id} was tried again after it may have worked: ${outcomes.join(', ')}.`;
    }
    if (outcomes.length !== attemptCount) {
      yield `Request ${id} has ${attemptCount} attempts, and ${outcomes.length} records.`;
    }
  }
}

function lastWanted({ operations }: History) {
  const wanted = new Map<string, Action>();
  for (const { kind, facts } of operations.flatMap(({ claims }) => claims)) {
    if (kind === 'switch' && typeof facts === 'object') {
      wanted.set(facts.iccid as string, facts.action as Action);
    }
  }
  return wanted;
}

export function* checkCards(history: History) {
  const { outside, stored } = history;
  const requests = byCard(stored.switchRequests);
  const cards = byCard(stored.cards);
  for (const { id, state } of stored.switchRequests) {
    if (LIVE_STATES.includes(state)) yield `Request ${id} is still ${state}.`;
  }
  for (const [iccid, action] of lastWanted(history)) {
    const last = requests.get(iccid)?.at(-1);
    const card = cards.get(iccid)?.[0];
    if (Boolean(card?.reasons.length) !== (action === 'STOP'))
      yield `${iccid} should be ${WANTED[action]}, and has the reasons [${String(card?.reasons)}].`;
    if (last?.action === action && last.state === 'FAILED') continue;
    const atCarrier = outside.cardStates[iccid];
    const shown = card?.state;
    if (atCarrier === WANTED[action] && shown === atCarrier) continue;
    yield `${iccid} should be ${WANTED[action]}, is ${atCarrier} and shows as ${shown}; its last request is a ${last?.action}, ${last?.state}.`;
  }
}

/** The failures that no later request has made good, with when they happened at the earliest. */
function standingFailures(history: History) {
  const { outside, stored } = history;
  const requests = byCard(stored.switchRequests);
  return stored.cards.flatMap(({ iccid, reasons }) => {
    const own = requests.get(iccid) ?? [];
    const isAsWanted = outside.cardStates[iccid] === WANTED[reasons.length > 0 ? 'STOP' : 'RESUME'];
    const last = isAsWanted ? own.at(-1) : lastEffective(own);
    if (last?.state !== 'FAILED') return [];
    return { iccid, at: runTimeOf(history, last.updatedAt).earliest - CLOCK_SLACK_MS };
  });
}

/** An alert only counts its failures. So those from each moment on must not outnumber what later alerts count. */
export function* checkFailureAlerts(history: History) {
  const alerts = alertsOf(history, 'stop-resume.failed.').map(({ raisedAt, message }) => ({
    at: runTimeOf(history, raisedAt).latest,
    count: Number.parseInt(message, 10),
  }));
  const newestFirst = standingFailures(history).sort((a, b) => b.at - a.at);
  for (const [index, { iccid, at }] of newestFirst.entries()) {
    const told = alerts.reduce((sum, alert) => sum + (alert.at >= at ? alert.count : 0), 0);
    if (told <= index)
      yield `From the failure of ${iccid} on, ${index + 1} stand, and alerts tell of ${told}.`;
  }
}
