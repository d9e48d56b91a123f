import assert from 'node:assert/strict';
import {
  type SandboxOptions,
  startSandboxCarrier,
} from '../../../../modules/gateway/sandbox/carrier.ts';
import type { SandboxCall } from '../../../../modules/gateway/sandbox/traffic.ts';
import { mutate, TestCarrier } from '../../../support/carrier.ts';
import type { Client } from '../../../support/client.ts';
import { noonZone } from '../../../support/quotas.ts';

const COLLECT_PAUSE_MS = 5000;
const DAY_MS = 86_400_000;

export type Carrier = Awaited<ReturnType<typeof startCarrier>>;

/** The clock of the sandbox's log, which is never set. */
export const steadyNow = () => performance.timeOrigin + performance.now();

/** A sandbox with a log that forgets nothing. Neither its day nor its billing cycle ends in a run. */
export async function startCarrier(admin: Client, options: SandboxOptions = {}) {
  const sandbox = await startSandboxCarrier(options);
  const carrier = await TestCarrier.create(admin, {
    baseUrl: sandbox.url,
    timeZone: noonZone(),
    billingDay: Math.min(new Date(Date.now() + 14 * DAY_MS).getUTCDate(), 28),
  });
  const log = new Set<SandboxCall>();
  const collect = () => {
    for (const call of sandbox.calls) log.add(call);
  };
  const collecting = setInterval(collect, COLLECT_PAUSE_MS);
  return {
    id: carrier.id,
    sandbox,
    async addGroup(input: Parameters<TestCarrier['group']>[0]): Promise<string> {
      const group = await carrier.group(input);
      assert.ok(group.id, group.message);
      return group.id;
    },
    /** Oldest first, with those that it throttled. */
    calls() {
      collect();
      return [...log];
    },
    [Symbol.asyncDispose]() {
      clearInterval(collecting);
      return sandbox.stop();
    },
  };
}

/** Registers the card that a client has under this number, from 0 to 99. */
export async function createCard(admin: Client, client: number, number: number, terms: object) {
  const iccid = `89861${String(client).padStart(13, '0')}${String(number).padStart(2, '0')}`;
  const made = await mutate(admin, 'cardCreate', { iccid, ...terms });
  assert.equal(made.__typename, 'Card', made.message);
  return iccid;
}
