import { randomUUID } from 'node:crypto';
import { beforeAll, describe, it } from 'vitest';
import { gateway } from '../../modules/gateway/index.ts';
import { createGroup, mutate, TestCarrier } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet, switchCard } from '../support/fleet.ts';
import { setEverywhere } from '../support/platform-api.ts';
import { answer, startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const OK = answer(200, { code: 0, data: {} });
const THROTTLE = { result: 'REFUSED', message: '已超出API最大流控限制', durationMs: 0 };
const PACE = 'qpsInForce closedUntil';

const on = deploy(anyDatabase());
const serviceOn = (index: number) => on.servers.at(index)!.application.serviceOf(gateway);

async function paceOf(client: Client, groupId: string) {
  return (await client.data(`{ limitGroup(id: "${groupId}") { ${PACE} } }`)).limitGroup;
}

async function defaultOf(client: Client, { id }: TestCarrier) {
  const { carrier } = await client.data(
    `{ carrier(id: "${id}") { defaultLimit { maxQps ${PACE} } } }`,
  );
  return carrier.defaultLimit;
}

function call(carrier: TestCarrier, input: object = {}) {
  const whole = { carrierId: carrier.id, operation: 'QUERY_STATUS', ...input };
  const selection =
    '... on CarrierCallError { category attempts retryAfterMs } ... on RateLimitedError { retryAfterMs }';
  return mutate(carrier.client, 'carrierCall', whole, selection);
}

describe.concurrent("a carrier's Retry-After", () => {
  it.for([
    [429, () => '120', 120_000, 10],
    [503, () => new Date(Date.now() + 121_000).toUTCString(), 120_000, 20],
    [429, () => '999999999', 3_600_000, 10],
  ] as const)(
    'with HTTP %i closes its group on all instances, and ends the call',
    async ([status, header, leastMs, qpsInForce], { expect }) => {
      await using receiver = await startReceiver((...all) =>
        answer(status, '', { 'retry-after': header() })(...all),
      );
      const carrier = await TestCarrier.create(on.a, { baseUrl: receiver.url });
      const group = await carrier.group({ maxQps: 20 });
      const failure = await call(carrier);
      expect(failure).toMatchObject({ __typename: 'CarrierCallError', attempts: 1 });
      expect(failure.retryAfterMs).toBeGreaterThanOrEqual(leastMs);
      expect(failure.retryAfterMs).toBeLessThanOrEqual(leastMs + 2000);
      await expect
        .poll(() => paceOf(on.b, group.id))
        .toEqual({ qpsInForce, closedUntil: expect.any(String) });
      const refusal = await call(carrier.via(on.b));
      expect(refusal.__typename).toBe('RateLimitedError');
      expect(refusal.retryAfterMs).toBeGreaterThan(leastMs - 60_000);
      receiver.respond = OK;
      expect((await call(carrier, { operation: 'OTHER' })).__typename).toBe('CarrierReply');
      expect(receiver.requests).toHaveLength(2);
    },
  );

  it('counts for nothing with another failure, or in a form that is not known', async ({
    expect,
  }) => {
    await using receiver = await startReceiver(answer(400, '', { 'retry-after': '120' }));
    const carrier = await TestCarrier.create(on.a, { baseUrl: receiver.url });
    expect(await call(carrier)).toMatchObject({ category: 'BAD_REQUEST', retryAfterMs: 0 });
    receiver.respond = answer(503, '', { 'retry-after': 'soon' });
    expect(await call(carrier)).toMatchObject({ attempts: 3, retryAfterMs: 0 });
    expect(await defaultOf(on.a, carrier)).toEqual({
      maxQps: 10,
      qpsInForce: 10,
      closedUntil: null,
    });
  });

  it('holds automatic switches in observe mode until its end, and lets a manual one pass', async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a, 2);
    const { carrier, iccids } = fleet;
    const { id: permitId } = await carrier.acquire();
    const report = (retryAfterMs: number) =>
      mutate(on.a, 'permitReport', { permitId, ...THROTTLE, retryAfterMs });
    expect((await report(-1)).__typename).toBe('ValidationError');
    await report(5000);
    const closedUntil = await until(
      'the other instance knows',
      async () => (await defaultOf(on.b, carrier)).closedUntil ?? undefined,
    );
    const work = { carrierId: carrier.id, operation: 'STOP_CARD', canWait: true };
    expect(serviceOn(-1).holdOf(work)).toMatchObject({ reason: 'LIMIT' });
    expect(serviceOn(-1).holdOf({ ...work, exemption: 'MANUAL_SWITCH' })).toBeUndefined();
    expect(await carrier.acquire()).toMatchObject({ wouldLimit: true });
    await switchCard(on.b, 'STOP', { iccid: iccids[0]! });
    await switchCard(on.b, 'STOP', { iccid: iccids[1]!, source: 'MANUAL' });
    const automatic = await until('both have gone', () => fleet.switches()[1]);
    expect(automatic.parameters).toEqual({ iccid: iccids[0] });
    expect(automatic.at).toBeGreaterThan(Date.parse(closedUntil) - 50);
  });
});

describe.concurrent("a group's figures", () => {
  /** The sums of the last five minutes. */
  async function countsOf(limitId: string) {
    const names = ['granted', 'limited', 'wouldLimit', 'wouldWait', 'wouldRefuse'];
    const { qpsSamples } = await on.b.data(
      `{ qpsSamples(limitIds: ["${limitId}"]) { groups { ${names.join(' ')} } } }`,
    );
    const seconds: Untyped[] = qpsSamples.flatMap(({ groups }: Untyped) => groups);
    return Object.fromEntries(
      names.map((name) => [name, seconds.reduce((sum, one) => sum + one[name], 0)]),
    );
  }

  /** One rush at a carrier's group under a global one. */
  async function rush(limits: [number, number], mode: 'ENFORCE' | 'OBSERVE', waitsMs: number[]) {
    const operation = randomUUID();
    const carrier = await TestCarrier.create(on.a);
    const own = await carrier.group({ maxQps: limits[0], operations: [operation], mode });
    const global = await createGroup(on.a, { maxQps: limits[1], operations: [operation], mode });
    const answers = await Promise.allSettled(
      waitsMs.map((maxWaitMs) =>
        serviceOn(0).acquire({ carrierId: carrier.id, operation, maxWaitMs }),
      ),
    );
    const granted = answers.filter(({ status }) => status === 'fulfilled').length;
    return { carrier, granted, ids: [own.id, global.id] as string[] };
  }

  it.for([
    ['its own', [2, 50], [4, 0]],
    ['the global', [50, 2], [0, 4]],
    ['each', [2, 2], [4, 4]],
  ] as const)('count only refusals by %s limit there', async ([, limits, limited], { expect }) => {
    const { carrier, granted, ids } = await rush([...limits], 'ENFORCE', Array(6).fill(0));
    expect(granted).toBe(2);
    await expect
      .poll(() => Promise.all(ids.map(countsOf)), { timeout: 15_000, interval: 500 })
      .toMatchObject(limited.map((count) => ({ granted: 2, limited: count })));
    expect(await carrier.stats('limited')).toEqual({ limited: 4 });
    const { busiestLimits } = await on.a.data('{ busiestLimits(count: 100) { limitIds } }');
    const [own, global] = ids.map((id) => busiestLimits.limitIds.indexOf(id) as number);
    if (limited[0] !== limited[1]) expect(own! < global!).toBe(limited[0] > 0);
  });

  it('keep what would wait apart from what would be refused', async ({ expect }) => {
    // Two fit. Of the patient ones, two are a second from a slot, and the next is two seconds.
    const waitsMs = [0, 0, 0, 2000, 2000, 2000, 30_000];
    const { carrier, ids } = await rush([50, 2], 'OBSERVE', waitsMs);
    const over = { granted: 7, limited: 0, wouldLimit: 5, wouldWait: 3, wouldRefuse: 2 };
    await expect
      .poll(() => Promise.all(ids.map(countsOf)), { timeout: 15_000, interval: 500 })
      .toEqual([{ granted: 7, limited: 0, wouldLimit: 0, wouldWait: 0, wouldRefuse: 0 }, over]);
    expect(await carrier.stats(Object.keys(over).join(' '))).toEqual(over);
  });
});

describe.concurrent('a carrier that throttles below its limit', () => {
  beforeAll(() => setEverywhere([on.a, on.b], 'gateway.limiter.pace_raise_seconds', 600));

  async function throttle(carriers: TestCarrier[]) {
    const permits = await Promise.all(carriers.map((one) => one.acquire()));
    await Promise.all(
      // All were sent before any was reported, however slow the reports are.
      permits.map(({ id }, at) =>
        mutate(carriers[at]!.client, 'permitReport', {
          permitId: id,
          ...THROTTLE,
          durationMs: 60_000,
        }),
      ),
    );
  }

  it('halves the pace once for a burst on two instances, until the limit is changed', async ({
    expect,
  }) => {
    const carrier = await TestCarrier.create(on.a);
    const { id } = await carrier.group({ maxQps: 40, reservedQps: 10 });
    await serviceOn(-1).refreshCarriers();
    await throttle([on.a, on.b, on.a, on.b, on.a, on.b].map((one) => carrier.via(one)));
    await expect.poll(() => paceOf(on.b, id)).toEqual({ qpsInForce: 20, closedUntil: null });
    const [capacity] = serviceOn(-1).capacityOf(carrier.id, 'QUERY_STATUS');
    expect(capacity?.perSecond).toBeCloseTo(15 / 1.075);
    const { qpsSamples } = await on.b.data(
      `{ qpsSamples(limitIds: ["${id}"]) { groups { limit qpsInForce } } }`,
    );
    expect(qpsSamples.at(-1).groups).toEqual([{ limit: 40, qpsInForce: 20 }]);
    for (const maxQps of [30, 40]) {
      await mutate(on.a, 'limitGroupUpdate', { id, maxQps });
      expect(await paceOf(on.a, id)).toMatchObject({ qpsInForce: maxQps });
    }
  });

  it('gets single automatic switches at the lowered pace, in observe mode too', async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a, 12);
    await throttle([fleet.carrier]);
    await expect.poll(() => defaultOf(on.b, fleet.carrier)).toMatchObject({ qpsInForce: 5 });
    await Promise.all(fleet.iccids.map((iccid) => switchCard(on.a, 'STOP', { iccid })));
    await until('all have gone', () => fleet.switches().length === 12);
    // Twelve calls at five a second reach into a third second.
    const times = fleet.switches().map(({ at }) => at);
    expect(times.at(-1)! - times[0]!).toBeGreaterThan(1500);
  });
});

describe('a sandbox carrier with a real limit under the configured one', () => {
  it('is throttled seldom once the pace has fallen, and gets the whole limit back', {
    timeout: 90_000,
  }, async ({ expect }) => {
    await using fleet = await startFleet(on.a);
    const { sandbox, carrier } = fleet;
    sandbox.configure({ limit: 25 });
    const { id } = await carrier.group({ maxQps: 80 });
    await serviceOn(-1).refreshCarriers();
    await setEverywhere([on.a, on.b], 'gateway.limiter.pace_raise_seconds', 10);
    const parameters = { iccid: fleet.iccid };
    const request = { carrierId: carrier.id, operation: 'QUERY_STATUS', parameters };
    const send = (count: number) =>
      Promise.allSettled(
        Array.from({ length: count }, (_, at) =>
          serviceOn(-(at % 2)).call({ ...request, maxWaitMs: 30_000 }),
        ),
      );
    for (let rushes = 0; (await paceOf(on.a, id)).qpsInForce > 25 && rushes < 6; rushes++) {
      await send(80);
    }
    expect(sandbox.stats().throttled).toBeGreaterThan(0);
    sandbox.reset();
    await send(100);
    expect(sandbox.stats().calls).toBe(100);
    expect(sandbox.stats().throttled).toBeLessThan(5);

    sandbox.configure({ limit: null });
    await setEverywhere([on.a, on.b], 'gateway.limiter.pace_raise_seconds', 1);
    await expect
      .poll(() => paceOf(on.b, id), { timeout: 30_000, interval: 250 })
      .toMatchObject({ qpsInForce: 80 });
  });
});
