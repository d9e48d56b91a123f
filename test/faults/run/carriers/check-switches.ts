import { runTimeOf } from '../time.ts';
import type { Action, CarrierCall, History, SwitchRequest } from './history.ts';

const WANTED = { STOP: 'STOPPED', RESUME: 'ACTIVE' };
const LIVE_STATES = ['QUEUED', 'RUNNING', 'UNCONFIRMED'];
// The database's times are rounded, and the carrier's clock is not adjusted while it runs.
const CLOCK_SLACK_MS = 100;

const byCard = <Item extends { iccid: string }>(items: Item[]) =>
  Map.groupBy(items, ({ iccid }) => iccid);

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
    if (last?.action === action && last.state === 'FAILED') continue;
    const atCarrier = outside.cardStates[iccid];
    const shown = cards.get(iccid)?.[0]?.state;
    if (atCarrier === WANTED[action] && shown === atCarrier) continue;
    yield `${iccid} should be ${WANTED[action]}, is ${atCarrier} and shows as ${shown}; its last request is a ${last?.action}, ${last?.state}.`;
  }
}
