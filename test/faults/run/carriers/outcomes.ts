import { METERED_QPS } from './carriers.ts';
import { isUndisturbed } from './check-holds.ts';
import { secondsOf } from './check-rates.ts';
import type { History } from './history.ts';

const ALERTS = /^(gateway\.(circuit-\w+|quota\.[\w-]+)|stop-resume\.[\w-]+)/;

export const NEEDED_OUTCOMES = [
  'switch SUCCEEDED',
  'switch FAILED',
  'switch call UNKNOWN',
  ...['LIMIT', 'CIRCUIT', 'QUOTA'].map((reason) => `call held by ${reason}`),
  ...['CIRCUIT', 'QUOTA'].map((reason) => `switch held by ${reason}`),
  ...['strict', 'ordinary'].map((group) => `second at the ${group} limit`),
  ...['an allowance', 'a pool'].flatMap((cause) => [`STOP by ${cause}`, `RESUME by ${cause}`]),
  'outage',
  'card file refused',
  'alert gateway.circuit-open',
  'alert gateway.circuit-closed',
  'alert gateway.quota.used-up',
  'alert stop-resume.allowance',
  'alert stop-resume.failed',
];

function* switchOutcomes({ stored, outside }: History) {
  const causes = new Map(
    outside.accounts.flatMap(({ poolId, bytesByCard }) =>
      Object.keys(bytesByCard).map((iccid) => [iccid, poolId ? 'a pool' : 'an allowance']),
    ),
  );
  for (const { iccid, action, state, isRecheck, outcomes } of stored.switchRequests) {
    yield `switch ${state}`;
    if (isRecheck) yield 'switch sent again after a status';
    if (state === 'SUCCEEDED' && causes.has(iccid)) yield `${action} by ${causes.get(iccid)}`;
    for (const outcome of outcomes) yield `switch call ${outcome}`;
  }
}

function* gatewayOutcomes(history: History) {
  const { operations, outside } = history;
  for (const { kind, answers } of operations) {
    const { reason, waitReason } = answers[0]?.results[0] ?? {};
    if (kind === 'carrierCall' && typeof reason === 'string') yield `call held by ${reason}`;
    if (kind === 'switchRequest' && typeof waitReason === 'string')
      yield `switch held by ${waitReason}`;
  }
  for (const group of ['strict', 'ordinary'] as const) {
    for (const { calls } of secondsOf(outside[`${group}Calls`])) {
      if (calls.length === METERED_QPS) yield `second at the ${group} limit`;
      if (calls.length > METERED_QPS) yield `second over the ${group} limit, by delays`;
    }
  }
  for (const outage of outside.outages)
    yield isUndisturbed(history, outage) ? 'outage' : 'outage beside another fault';
}

export function* outcomesOf(history: History) {
  yield* switchOutcomes(history);
  yield* gatewayOutcomes(history);
  for (const { kind, claims } of history.operations) {
    if (kind === 'cards import' && claims[0]?.facts === 'absent') yield 'card file refused';
  }
  for (const { key } of history.alerts) {
    const [trouble] = ALERTS.exec(key) ?? [];
    if (trouble) yield `alert ${trouble}`;
  }
}
