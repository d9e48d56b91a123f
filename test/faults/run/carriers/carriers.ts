import assert from 'node:assert/strict';
import type { SandboxCall } from '../../../../modules/gateway/sandbox/traffic.ts';
import { mutate, TestCarrier } from '../../../support/carrier.ts';
import { daily } from '../../../support/quotas.ts';
import { until } from '../../../support/until.ts';
import type { Party } from '../domain.ts';
import type { Effect } from '../history.ts';
import type { Site } from '../site.ts';
import { type Carrier, createCard, startCarrier } from './carrier.ts';
import type { Card, CarrierCall, Notes, Outside, TimedCall } from './history.ts';

/** What clients call through the gateway. None is safe to repeat. */
export const OWN_OPERATION = 'SET_SPEED_TIER';
export const STRICT_OPERATION = 'SEND_STRICTLY';
export const METERED_QPS = 3;
export const FIRST_QUOTA = 10;

const MAX_QPS = 60;
const POLL_INTERVAL_SECONDS = 60;
// Past the most clients that a run may have.
const OWNER_OF_SHARED_CARDS = 9999;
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

export type Carriers = Awaited<ReturnType<typeof startCarriers>>;

export async function startCarriers(
  { admin, instances, seed }: Site,
  started: AsyncDisposableStack,
) {
  const main = started.use(
    await startCarrier(admin, {
      seed,
      limit: MAX_QPS,
      faults: MISHAPS,
      refusal: { code: 77, message: 'The plan of this card forbids that.' },
      landAfterMs: 1500,
    }),
  );
  const metered = started.use(await startCarrier(admin));
  const rationed = started.use(await startCarrier(admin));
  const flaky = started.use(await startCarrier(admin));
  const wide = { maxQps: MAX_QPS, operations: [...Object.keys(ACTIONS), OWN_OPERATION] };
  await main.addGroup(wide);
  await flaky.addGroup(wide);
  await metered.addGroup({ maxQps: METERED_QPS, operations: [OWN_OPERATION] });
  await metered.addGroup({ maxQps: METERED_QPS, operations: [STRICT_OPERATION], strict: true });
  const quotaGroupId = await rationed.addGroup({ ...wide, quotas: daily(FIRST_QUOTA) });
  const polling = { carrierId: main.id, check: 'STATUS', intervalSeconds: POLL_INTERVAL_SECONDS };
  assert.equal((await mutate(admin, 'carrierPollingSet', polling)).__typename, 'Carrier');

  const reported = await TestCarrier.create(admin);
  for (const instance of instances) {
    await until('every instance knows the carriers', async () => {
      return (await reported.via(instance.admin).acquire()).__typename !== 'NotFoundError';
    });
  }
  const cardAt = ({ id }: Carrier, number: number) =>
    createCard(admin, OWNER_OF_SHARED_CARDS, number, { carrierId: id });
  const barredCard = await cardAt(main, 1);
  const barred = { operation: 'STOP_CARD', iccid: barredCard, times: 1_000_000 };
  main.sandbox.configure({ script: [{ kind: 'refuse', ...barred }] });
  return {
    /** Has most cards, and a few mishaps at all times. It refuses to stop one card. */
    main: { ...main, barredCard },
    /** Has a strict and an ordinary group, with low limits. */
    metered,
    /** Has a quota. */
    rationed: { ...rationed, card: await cardAt(rationed, 2), quotaGroupId },
    /** Has outages. */
    flaky: { ...flaky, card: await cardAt(flaky, 3) },
    /** Has no address: clients only import its cards, and report their switches. */
    reported,
  };
}

/** Those that the carriers acted on, or may have. */
function takenCalls({ main, metered, rationed, flaky }: Carriers) {
  return [main, metered, rationed, flaky]
    .flatMap((carrier) => carrier.calls())
    .filter(({ outcome, parameters }) => outcome !== 'throttled' && parameters)
    .sort((a, b) => a.at - b.at);
}

export function asParty(carriers: Carriers): Party {
  const { main, metered } = carriers;
  return {
    name: 'carrier',
    callCount() {
      const { STOP_CARD = 0, START_CARD = 0 } = main.sandbox.stats().byOperation;
      return STOP_CARD + START_CARD;
    },
    // A switch that gets no answer may have landed, land late or not at all.
    slowDown(ms) {
      const hangs = ms === Infinity;
      main.sandbox.configure(hangs ? { faults: HANGS } : { faults: MISHAPS, latencyMs: ms });
      metered.sandbox.configure(
        hangs ? { faults: { 'hang-after': 1 } } : { faults: {}, latencyMs: ms },
      );
    },
    sent: () =>
      takenCalls(carriers)
        .filter(({ operation }) => operation !== 'QUERY_STATUS')
        .map(({ operation, parameters, at }) => ({
          key: `${operation} ${String(parameters!.key ?? parameters!.iccid)}`,
          at,
        })),
  };
}

function timesOf(carrier: Carrier, counts: (call: SandboxCall) => boolean): TimedCall[] {
  return carrier
    .calls()
    .filter(counts)
    .map(({ at, parameters }) => ({ at, askedAt: Number(parameters?.askedAt ?? at) }));
}

export function received(
  carriers: Carriers,
  cards: Card[],
): Omit<Outside, keyof Notes> & { effects: Effect[] } {
  const { main, metered, rationed, flaky } = carriers;
  const calls = takenCalls(carriers);
  const stateOf = (iccid: string) =>
    ([rationed, flaky].find(({ card }) => card === iccid) ?? main).sandbox.stateOf(iccid);
  return {
    carrierCalls: calls.flatMap(({ operation, parameters, at }) => {
      const action = ACTIONS[operation];
      return action ? { iccid: String(parameters!.iccid), action, at } : [];
    }),
    effects: calls
      .filter(({ operation }) => !ACTIONS[operation])
      .map(({ parameters }) => ({ kind: 'call', key: String(parameters!.key), facts: {} })),
    cardStates: Object.fromEntries(cards.map(({ iccid }) => [iccid, stateOf(iccid)])),
    strictCalls: timesOf(metered, ({ operation }) => operation === STRICT_OPERATION),
    ordinaryCalls: timesOf(metered, ({ operation }) => operation === OWN_OPERATION),
    rationedCalls: timesOf(rationed, () => true),
    flakyCalls: timesOf(flaky, ({ operation }) => operation !== 'QUERY_STATUS'),
  };
}
