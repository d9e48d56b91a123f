import { describe, it } from 'vitest';
import { exceed, raise } from '../stop-resume/reasons-api.ts';
import { mutate } from '../support/carrier.ts';
import { circuitReaches } from '../support/circuits.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet, switchCard } from '../support/fleet.ts';
import { createKey } from '../support/platform-api.ts';
import { until } from '../support/until.ts';

const CARDS = 5;
const LIMIT = { operations: ['STOP_CARD', 'START_CARD'], maxQps: 1, mode: 'OBSERVE' as const };

describe.concurrent("the carrier's limit, in observe mode", () => {
  const on = deploy(anyDatabase());

  async function limitedFleet() {
    const fleet = await startFleet(on.a, CARDS);
    await fleet.carrier.group(LIMIT);
    for (const client of [on.a, on.b])
      await mutate(client, 'carrierUpdate', { id: fleet.carrier.id, enabled: true });
    for (const iccid of fleet.iccids) await mutate(on.a, 'cardUpdate', { iccid, tenantId: 'acme' });
    return Object.assign(fleet, {
      all: (work: (iccid: string) => Promise<unknown>) => Promise.all(fleet.iccids.map(work)),
      /** From the first of these calls to the last. Load can only make it longer. */
      async spanMs(operation: string) {
        const times = () =>
          fleet.switches().flatMap((call) => (call.operation === operation ? call.at : []));
        await until(`each card has had its ${operation}`, () => times().length === CARDS);
        return Math.max(...times()) - Math.min(...times());
      },
    });
  }

  it("holds for an allowance's stops and resumes", async ({ expect }) => {
    await using fleet = await limitedFleet();
    await fleet.all((iccid) => exceed(on.a, iccid));
    expect(await fleet.spanMs('STOP_CARD')).toBeGreaterThan((CARDS - 2) * 1000);
    await fleet.all((iccid) => raise(on.a, iccid));
    expect(await fleet.spanMs('START_CARD')).toBeGreaterThan((CARDS - 2) * 1000);
    expect(await fleet.carrier.stats('exempt')).toEqual({ exempt: 0 });
  });

  it("exempts the reseller's switches from the same sources", async ({ expect }) => {
    await using fleet = await limitedFleet();
    await fleet.all((iccid) => switchCard(on.a, 'STOP', { iccid, source: 'CHANNEL_THRESHOLD' }));
    await fleet.spanMs('STOP_CARD');
    await fleet.all((iccid) => switchCard(on.a, 'RESUME', { iccid, source: 'AUTO_RENEWAL' }));
    await expect.poll(() => fleet.carrier.stats('exempt')).toEqual({ exempt: 2 * CARDS });
  });

  it.for(['MANUAL', 'CHANNEL_THRESHOLD'] as const)(
    "holds for a customer's %s switches",
    async (source, { expect }) => {
      await using fleet = await limitedFleet();
      const { client } = await createKey(on.a, 'OPERATOR', ['acme']);
      await fleet.all((iccid) => switchCard(client, 'STOP', { iccid, source }));
      expect(await fleet.spanMs('STOP_CARD')).toBeGreaterThan((CARDS - 2) * 1000);
      expect(await fleet.carrier.stats('exempt')).toEqual({ exempt: 0 });
    },
  );

  it("and an open circuit hold a customer's manual switch, but not the reseller's", async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a, 2);
    const { sandbox, carrier } = fleet;
    const [theirs, ours] = fleet.iccids as [string, string];
    await mutate(on.a, 'cardUpdate', { iccid: theirs, tenantId: 'acme' });
    const { client } = await createKey(on.a, 'OPERATOR', ['acme']);
    sandbox.configure({
      script: [{ kind: 'error-before', operation: 'SET_SPEED_TIER', times: 99 }],
    });
    for (const n of [1, 2, 3, 4, 5])
      await carrier.call({
        operation: 'SET_SPEED_TIER',
        parameters: { iccid: `8986000000000000000${n}` },
      });
    await circuitReaches([on.a, on.b], carrier.id, 'OPEN');
    const held = await switchCard(client, 'STOP', { iccid: theirs, source: 'MANUAL' });
    expect(held.state).toBe('QUEUED');
    expect(fleet.switches()).toEqual([]);
    const passed = await switchCard(on.a, 'STOP', { iccid: ours, source: 'MANUAL' });
    expect(passed.state).toBe('SUCCEEDED');
  });
});
