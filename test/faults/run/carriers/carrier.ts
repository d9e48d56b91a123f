import assert from 'node:assert/strict';
import { startSandboxCarrier } from '../../../../modules/gateway/sandbox/carrier.ts';
import type { SandboxCall } from '../../../../modules/gateway/sandbox/traffic.ts';
import { mutate, TestCarrier } from '../../../support/carrier.ts';
import type { Client } from '../../../support/client.ts';
import { until } from '../../../support/until.ts';
import type { Effect } from '../history.ts';
import type { CarrierCall, Outside } from './history.ts';

/** What clients call through the gateway. It is not safe to repeat. */
export const OWN_OPERATION = 'SET_SPEED_TIER';

const MAX_QPS = 60;
const POLL_INTERVAL_SECONDS = 60;
const COLLECT_PAUSE_MS = 5000;
const ACTIONS: Record<string, CarrierCall['action']> = {
  STOP_CARD: 'STOP',
  START_CARD: 'RESUME',
  QUERY_STATUS: 'STATUS',
};
const MISHAPS = {
  refuse: 0.02,
  'error-before': 0.01,
  'error-after': 0.01,
  'cut-before': 0.01,
  'cut-after': 0.01,
  broken: 0.01,
  pending: 0.02,
};
const HANGS = { 'hang-before': 0.3, 'hang-after': 0.4, 'hang-late': 0.3 };

export type Carrier = Awaited<ReturnType<typeof startCarrier>>;

/** The sandbox carrier, with a few mishaps at all times, and a log that forgets nothing. */
export async function startCarrier(admins: Client[], seed: number) {
  const admin = admins[0]!;
  const sandbox = await startSandboxCarrier({
    seed,
    limit: MAX_QPS,
    faults: MISHAPS,
    refusal: { code: 77, message: 'The plan of this card forbids that.' },
    landAfterMs: 1500,
  });
  const called = await TestCarrier.create(admin, { baseUrl: sandbox.url });
  const reported = await TestCarrier.create(admin);
  const group = await called.group({
    maxQps: MAX_QPS,
    operations: [...Object.keys(ACTIONS), OWN_OPERATION],
  });
  assert.ok(group.id, group.message);
  const polling = { carrierId: called.id, check: 'STATUS', intervalSeconds: POLL_INTERVAL_SECONDS };
  assert.equal((await mutate(admin, 'carrierPollingSet', polling)).__typename, 'Carrier');
  for (const other of admins) {
    await until('every instance knows the carriers', async () => {
      return (await reported.via(other).acquire()).__typename !== 'NotFoundError';
    });
  }

  const log = new Set<SandboxCall>();
  const collect = () => {
    for (const call of sandbox.calls) log.add(call);
    return [...log].filter(({ outcome, parameters }) => outcome !== 'throttled' && parameters);
  };
  const collecting = setInterval(collect, COLLECT_PAUSE_MS);
  return {
    id: called.id,
    /** Has no address: clients only report its switches. */
    reportedId: reported.id,
    name: 'carrier',
    callCount() {
      const { STOP_CARD = 0, START_CARD = 0 } = sandbox.stats().byOperation;
      return STOP_CARD + START_CARD;
    },
    /** With Infinity, it never answers a switch, which may have landed, land late or not at all. */
    slowDown(ms: number) {
      sandbox.configure(ms === Infinity ? { faults: HANGS } : { faults: MISHAPS, latencyMs: ms });
    },
    sent: () =>
      collect()
        .filter(({ operation }) => operation !== 'QUERY_STATUS')
        .map(({ operation, parameters, at }) => ({
          key: `${operation} ${String(parameters!.key ?? parameters!.iccid)}`,
          at,
        })),
    received(iccids: string[]): Outside & { effects: Effect[] } {
      const calls = collect();
      return {
        carrierCalls: calls.flatMap(({ operation, parameters, at }) => {
          const action = ACTIONS[operation];
          return action ? { iccid: String(parameters!.iccid), action, at } : [];
        }),
        effects: calls
          .filter(({ operation }) => operation === OWN_OPERATION)
          .map(({ parameters }) => ({ kind: 'call', key: String(parameters!.key), facts: {} })),
        cardStates: Object.fromEntries(iccids.map((iccid) => [iccid, sandbox.stateOf(iccid)])),
      };
    },
    [Symbol.asyncDispose]() {
      clearInterval(collecting);
      return sandbox.stop();
    },
  };
}
