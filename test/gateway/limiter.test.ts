import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, it } from 'vitest';
import { gateway } from '../../modules/gateway/index.ts';
import { startSandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import { ACQUIRE, createGroup, mutate, TestCarrier } from '../support/carrier.ts';
import {
  anyDatabase,
  createStore,
  type DatabaseKind,
  deploy,
  describeOnBoth,
  describeOnPrivateValkey,
  describeOnValkey,
  startInstance,
} from '../support/deployment.ts';
import { countTypes } from '../support/hotel.ts';
import { createKey, setEverywhere, setSetting } from '../support/platform-api.ts';
import type { Env } from '../support/process.ts';
import { watch } from '../support/stuck.ts';
import { startValkey } from '../support/valkey.ts';

const PATIENT = { maxWaitMs: 30_000 };

function limiterSuite(kind: DatabaseKind, variables?: Env) {
  const on = deploy(kind, undefined, variables);
  // The widest window, so that a slow machine cannot spread one burst over two.
  beforeAll(() => setEverywhere([on.a, on.b], 'gateway.limiter.guard_ms', 1000));

  async function carrierWith(group: Parameters<TestCarrier['group']>[0], baseUrl?: string) {
    const carrier = await TestCarrier.create(on.a, { baseUrl });
    const { id } = await carrier.group(group);
    // A change on the second instance makes it read all that came before.
    await mutate(on.b, 'carrierUpdate', { id: carrier.id, name: 'ready' });
    return Object.assign(carrier, { groupId: id });
  }
  const burst = <Result>(
    carrier: TestCarrier,
    count: number,
    ask: (one: TestCarrier) => Promise<Result>,
  ) =>
    Promise.all(
      Array.from({ length: count }, (_, index) => ask(carrier.via(index % 2 ? on.a : on.b))),
    );
  const permitsOf = async (carrier: TestCarrier, count: number, operation = 'QUERY_STATUS') =>
    countTypes(await burst(carrier, count, (one) => one.acquire({ operation }))).Permit ?? 0;

  it('grants exactly the limit among instances, and says when to ask again', async () => {
    const carrier = await carrierWith({ maxQps: 7 });
    const answers = await burst(carrier, 20, (one) => one.acquire());
    expect(countTypes(answers)).toEqual({ Permit: 7, RateLimitedError: 13 });
    for (const { id, retryAfterMs } of answers) if (!id) expect(retryAfterMs).toBeGreaterThan(0);
    expect(await carrier.acquire({ maxWaitMs: 30_001 })).toMatchObject({
      __typename: 'ValidationError',
    });
  });

  it('only marks and counts in observe mode, where operations share the default', async ({
    expect,
  }) => {
    const carrier = await carrierWith({ maxQps: 1, enabled: false });
    const answers = await burst(carrier, 14, (one) =>
      one.acquire({ operation: one.client === on.a ? 'QUERY_STATUS' : 'OTHER' }),
    );
    expect(countTypes(answers)).toEqual({ Permit: 14 });
    expect(answers.filter(({ wouldLimit }) => wouldLimit)).toHaveLength(4);
    await expect
      .poll(() => carrier.stats('granted wouldLimit limited'))
      .toEqual({ granted: 14, wouldLimit: 4, limited: 0 });
  });

  it("takes a carrier's group and the global one together or not at all", async () => {
    const operation = randomUUID();
    await createGroup(on.a, { maxQps: 3, operations: [operation] });
    const first = await carrierWith({ maxQps: 2, operations: [operation] });
    const second = await carrierWith({ maxQps: 4, operations: [operation, 'OWN'] });
    expect(await permitsOf(first, 6, operation)).toBe(2);
    expect(await permitsOf(second, 6, operation)).toBe(1);
    expect(await permitsOf(second, 6, 'OWN')).toBe(3);
  });

  it('keeps reserved capacity for a stop, and lets a waiting stop go first', async () => {
    const operations = ['QUERY_STATUS', 'STOP_CARD'];
    const carrier = await carrierWith({
      maxQps: 4,
      reservedQps: 1,
      operations,
      highPriorityOperations: ['STOP_CARD'],
    });
    expect(await permitsOf(carrier, 6)).toBe(3);
    expect(await permitsOf(carrier, 2, 'STOP_CARD')).toBe(1);
    const stopping = Promise.all(
      Array.from({ length: 4 }, () =>
        carrier.via(on.b).acquire({ operation: 'STOP_CARD', ...PATIENT }),
      ),
    );
    const queries = Array.from({ length: 3 }, () => watch(carrier.acquire(PATIENT)));
    expect(countTypes(await stopping)).toEqual({ Permit: 4 });
    expect(queries.filter(({ settled }) => settled)).toEqual([]);
    await mutate(on.a, 'limitGroupUpdate', { id: carrier.groupId, maxQps: 100 });
    expect(countTypes(await Promise.all(queries.map(({ promise }) => promise)))).toEqual({
      Permit: 3,
    });
  });

  it('lets exempt calls pass and fill the window, for an OPERATOR', async ({ expect }) => {
    const carrier = await carrierWith({ maxQps: 2 });
    const exempt = { exemption: 'MANUAL_REFRESH' } as const;
    expect(countTypes(await burst(carrier, 5, (one) => one.acquire(exempt)))).toEqual({
      Permit: 5,
    });
    expect(await permitsOf(carrier, 2)).toBe(0);
    const { client } = await createKey(on.a, 'SERVICE');
    await expect(carrier.via(client).acquire(exempt)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await expect
      .poll(() => carrier.stats('exempt exemptions { source count }'))
      .toMatchObject({
        exempt: 5,
        exemptions: expect.arrayContaining([{ source: 'MANUAL_REFRESH', count: 5 }]),
      });
  });

  it('keeps a strict limit where calls arrive, from the first call', async () => {
    await using sandbox = await startSandboxCarrier({ port: 0, latencyMs: 30 });
    const carrier = await carrierWith({ maxQps: 8, strict: true }, sandbox.url);
    expect(countTypes(await burst(carrier, 24, (one) => one.call(PATIENT)))).toEqual({
      CarrierReply: 24,
    });
    expect(sandbox.stats()).toMatchObject({ calls: 24, maxPerSecond: 8 });
  });

  it('takes a permit again that has gone stale before its call starts', async ({ expect }) => {
    await using sandbox = await startSandboxCarrier();
    const carrier = await carrierWith({ maxQps: 1 }, sandbox.url);
    let rival: { __typename: string } | undefined;
    const calling = on.servers[0]!.application.serviceOf(gateway).call({
      carrierId: carrier.id,
      operation: 'QUERY_STATUS',
      observer: {
        // Outlasts the permit's slot, which the rival then holds.
        async before() {
          rival = await carrier.acquire(PATIENT);
        },
      },
    });
    await expect(calling).rejects.toMatchObject({ code: 'RATE_LIMITED' });
    expect(rival).toMatchObject({ __typename: 'Permit' });
    expect(sandbox.stats().calls).toBe(0);
  });

  it.for([
    ['carrierUpdate', { enabled: false }, 'CONFLICT'],
    ['carrierDelete', {}, 'NOT_FOUND'],
  ] as const)(
    'refuses the waiters of a carrier after %s %o',
    async ([name, change, code], { expect }) => {
      const carrier = await carrierWith({ maxQps: 1 });
      await carrier.acquire();
      const service = on.servers[0]!.application.serviceOf(gateway);
      const waiters = Array.from({ length: 30 }, () =>
        service.acquire({ carrierId: carrier.id, operation: 'QUERY_STATUS', ...PATIENT }),
      );
      const settled = Promise.allSettled(waiters);
      await mutate(on.a, name, { id: carrier.id, ...change });
      expect((await settled).at(-1)).toMatchObject({ reason: { code } });
    },
  );

  it("keeps an exempt call's slot in a strict group until after its answer", async ({ expect }) => {
    await using sandbox = await startSandboxCarrier({ latencyMs: 1500 });
    const carrier = await carrierWith({ maxQps: 1, strict: true }, sandbox.url);
    const askedAt = performance.now();
    await carrier.call({ exemption: 'MANUAL_REFRESH' });
    expect(await carrier.acquire(PATIENT)).toMatchObject({ __typename: 'Permit' });
    expect(performance.now() - askedAt).toBeGreaterThan(2490);
  });

  it('serves waiters in order, and gives nothing to one that has gone', {
    concurrent: false,
  }, async ({ expect }) => {
    const carrier = await carrierWith({ maxQps: 3 });
    await burst(carrier, 3, (one) => one.acquire());
    const waiting = (count: number) =>
      expect.poll(() => on.a.metric('ballast_gateway_waiters')).toBe(count);
    const leaving = new AbortController();
    const variables = { input: { carrierId: carrier.id, operation: 'QUERY_STATUS', ...PATIENT } };
    const gone = on.a.post(
      '/graphql',
      { query: ACQUIRE.toString(), variables },
      {},
      leaving.signal,
    );
    await waiting(1);
    const served: number[] = [];
    const waiters: Promise<unknown>[] = [];
    for (const index of [0, 1, 2]) {
      waiters.push(carrier.acquire(PATIENT).then(() => served.push(index)));
      await waiting(index + 2);
    }
    leaving.abort();
    await expect(gone).rejects.toThrow('aborted');
    await Promise.all(waiters);
    expect(served).toEqual([0, 1, 2]);
    await expect.poll(() => carrier.stats('granted limited')).toEqual({ granted: 6, limited: 0 });
  });
}

// One store at a time: the embedded database would stall the others' instances past their windows.
describeOnBoth('the limiter', (kind) => describe.concurrent('permits', () => limiterSuite(kind)));
describeOnValkey('the limiter', (url) =>
  describe.concurrent('permits', () => limiterSuite(anyDatabase(), { REDIS_URL: url })),
);

describeOnPrivateValkey('a limiter in trouble', () => {
  it('refuses while its store is away, except what is observed or exempt, and recovers', async () => {
    await using valkey = await startValkey();
    await using store = await createStore(anyDatabase());
    await using server = await startInstance({ ...store.env, REDIS_URL: valkey.url });
    const carrier = await TestCarrier.create(server.client);
    await carrier.group({ maxQps: 1 });
    await valkey.stop();
    expect((await carrier.acquire()).retryAfterMs).toBeGreaterThan(0);
    expect(await carrier.acquire({ operation: 'OBSERVED' })).toMatchObject({
      __typename: 'Permit',
    });
    expect(await carrier.acquire({ exemption: 'MANUAL_SWITCH' })).toMatchObject({
      __typename: 'Permit',
    });
    const waiter = carrier.acquire(PATIENT);
    const restartedAt = performance.now();
    await valkey.start();
    expect(await waiter).toMatchObject({ __typename: 'Permit' });
    expect(performance.now() - restartedAt).toBeGreaterThan(1000);

    await setSetting(server.client, 'gateway.limiter.mode', 'enforce');
    await valkey.stop();
    const stranded = carrier.acquire({ operation: 'OBSERVED', ...PATIENT });
    await expect.poll(() => server.client.metric('ballast_gateway_waiters')).toBe(1);
    await server.stop();
    expect(await stranded).toMatchObject({ __typename: 'RateLimitedError' });
  });
});
