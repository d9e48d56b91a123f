import { startSandboxCarrier } from '../gateway/index.ts';
import type { Api } from './api.ts';
import { count } from './random.ts';

const CARDS = 20;
const STEP_MS = 45_000;
/** It is down for one step of so many. */
const STEPS = 4;

/** A carrier that goes down and comes back, with its circuit opening and closing behind it. */
export async function addCarrierThatGoesDown(
  api: Api,
  outsideParties: AsyncDisposableStack,
): Promise<void> {
  const sandbox = outsideParties.use(await startSandboxCarrier({ latencyMs: 40 }));
  const carrier = { code: 'island', name: 'Island Mobile', baseUrl: sandbox.url };
  const carrierId = await api.make('carrierCreate', carrier, 'Carrier');
  const rows = count(CARDS, (index) => `89997${27_182_818_200_000 + index * 7919}3,island,ACTIVE`);
  await api.post('/imports/cards', ['iccid,carrier,state', ...rows].join('\n'), 'text/csv');
  await api.make('carrierPollingSet', { carrierId, check: 'STATUS', intervalSeconds: 10 });
  api.repeat(STEP_MS, async (turn) =>
    sandbox.configure({ faults: turn % STEPS === 0 ? { 'error-before': 1 } : {} }),
  );
}
