import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { Calls } from '../../modules/gateway/calls/calls.ts';
import { gateway } from '../../modules/gateway/index.ts';
import { startSandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import { sandboxFleet } from '../stop-resume/polling-fleet.ts';
import { createGroup, mutate, TestCarrier } from '../support/carrier.ts';
import { ALLOW_LOOPBACK, type Client, SECRETS, type Untyped } from '../support/client.ts';
import {
  anyDatabase,
  createStore,
  deploy,
  describeOnPostgres,
  describeOnPrivateValkey,
  startInstance,
} from '../support/deployment.ts';
import { alertsAbout, historyOf, startFleet, switchCard } from '../support/fleet.ts';
import { allPages, setEverywhere } from '../support/platform-api.ts';
import { freePort } from '../support/ports.ts';
import { sql, startPrivatePostgres } from '../support/postgres.ts';
import { connect, ICCID, tokenCarrier } from '../support/protocol-carriers.ts';
import { daily, noonZone, quotasOf } from '../support/quotas.ts';
import { until } from '../support/until.ts';
import { startValkey } from '../support/valkey.ts';

const timeZone = noonZone();
const ROOMY = { maxQps: 10_000 };

function acquire({ client, id }: TestCarrier, input: object = {}): Promise<Untyped> {
  return mutate(
    client,
    'permitAcquire',
    { carrierId: id, operation: 'QUERY_STATUS', maxWaitMs: 10_000, ...input },
    '... on Permit { wouldLimit } ... on RateLimitedError { reason retryAfterMs }',
  );
}

async function granted(count: number, carrier: TestCarrier, input: object = {}) {
  const all = await Promise.all(Array.from({ length: count }, () => acquire(carrier, input)));
  return all.filter(({ __typename }) => __typename === 'Permit').length;
}

const usedOf = async (client: Client, id: string) =>
  (await quotasOf(client, id)).map(({ usedCalls }) => usedCalls);

describe('quotas', () => {
  const on = deploy(anyDatabase());
  beforeAll(() => setEverywhere([on.a, on.b], 'gateway.quotas.time_zone', timeZone));

  const everywhere = () =>
    Promise.all(
      on.servers.map(({ application }) => application.serviceOf(gateway).refreshCarriers()),
    );
  const withGroup = async (input: Parameters<TestCarrier['group']>[0], baseUrl?: string) => {
    const carrier = await TestCarrier.create(on.a, { timeZone, baseUrl });
    const { id } = await carrier.group({ ...ROOMY, ...input });
    await everywhere();
    return { carrier, id: id as string };
  };

  it('give exactly their calls to a crowd on two instances, and the reserve only to high priority', async () => {
    const { carrier, id } = await withGroup({
      operations: ['QUERY_STATUS', 'START_CARD'],
      highPriorityOperations: ['START_CARD'],
      quotas: daily(50, 10),
    });
    const crowd = async (input?: object) => {
      const both = [on.a, on.b].map((client) => granted(45, carrier.via(client), input));
      return (await Promise.all(both)).reduce((a, b) => a + b);
    };
    expect(await crowd()).toBe(40);
    const [quota] = await quotasOf(on.b, id);
    expect(quota).toMatchObject({
      usedCalls: 40,
      remainingCalls: 10,
      remainingNormalCalls: 0,
      timeZone,
    });
    expect(new Date(quota.resetsAt).toLocaleTimeString('sv', { timeZone })).toBe('00:00:00');
    expect(await crowd({ operation: 'START_CARD' })).toBe(10);

    const { reason, retryAfterMs } = await acquire(carrier);
    expect(reason).toBe('QUOTA');
    expect(Math.abs(Date.now() + retryAfterMs - Date.parse(quota.resetsAt))).toBeLessThan(60_000);
  });

  it('keep their count when they are edited, and begin again with the next period', async () => {
    const quotas = [{ period: 'MONTH' as const, maxCalls: 7 }, ...daily(3)];
    const { carrier, id } = await withGroup({ quotas });
    expect(await granted(5, carrier)).toBe(3);
    await mutate(on.a, 'limitGroupUpdate', { id, quotas: [quotas[0], ...daily(5)] });
    expect(await granted(5, carrier)).toBe(2);
    await mutate(on.a, 'limitGroupUpdate', { id, name: 'renamed' });
    await on.sql(
      `update gateway_quota_count set last_at = last_at - interval '1 day'
       where group_id = $1 and period = 'DAY'`,
      [id],
    );
    await until('it is a new day', async () => (await granted(1, carrier)) === 1);
    expect(await granted(5, carrier)).toBe(1);
    expect(await usedOf(on.b, id)).toEqual([2, 7]);
  });

  it("count a call under its carrier's group and the global one, or under neither", async () => {
    const operation = randomUUID();
    const global = await createGroup(on.a, { ...ROOMY, operations: [operation], quotas: daily(5) });
    const east = await withGroup({ operations: [operation], quotas: daily(2) });
    const west = await withGroup({ operations: [operation], quotas: daily(9) });
    expect(await granted(6, east.carrier, { operation })).toBe(2);
    expect(await granted(6, west.carrier.via(on.b), { operation })).toBe(3);
    const counts = await Promise.all([east, west, global].map(({ id }) => usedOf(on.a, id)));
    expect(counts.flat()).toEqual([2, 3, 5]);
  });

  it('count observed and exempt calls, and let them pass', async () => {
    const { carrier, id } = await withGroup({ mode: 'OBSERVE', quotas: daily(1) });
    expect(await acquire(carrier)).toMatchObject({ __typename: 'Permit' });
    expect(await acquire(carrier)).toMatchObject({ wouldLimit: true });
    await mutate(on.a, 'limitGroupUpdate', { id, mode: 'ENFORCE' });
    expect(await acquire(carrier)).toMatchObject({ reason: 'QUOTA' });
    expect(await granted(2, carrier, { exemption: 'MANUAL_REFRESH' })).toBe(2);
    expect(await quotasOf(on.b, id)).toMatchObject([{ usedCalls: 4, remainingCalls: 0 }]);
  });

  it('count retries and token fetches, and nothing that did not leave', async () => {
    await using sandbox = await startSandboxCarrier({
      script: [{ kind: 'error-before', times: 2 }],
    });
    const { carrier, id } = await withGroup({ quotas: daily(50) }, sandbox.url);
    expect(await carrier.call({ maxWaitMs: 10_000 })).toMatchObject({ attempts: 3 });
    await mutate(on.a, 'carrierUpdate', {
      id: carrier.id,
      baseUrl: `http://127.0.0.1:${await freePort()}`,
    });
    expect(await carrier.call({ maxWaitMs: 10_000 })).toMatchObject({ mayHaveArrived: false });
    expect(await usedOf(on.a, id)).toEqual([3]);

    const slow = await withGroup({ maxQps: 1, quotas: daily(50) });
    const permits =
      (await granted(1, slow.carrier)) + (await granted(8, slow.carrier, { maxWaitMs: 0 }));
    expect(permits).toBeLessThan(9);
    expect(await usedOf(on.a, slow.id)).toEqual([permits]);

    await using signedIn = await connect(on.a, tokenCarrier());
    await mutate(on.a, 'carrierUpdate', { id: signedIn.id, timeZone });
    const group = await signedIn.group({ ...ROOMY, quotas: daily(50) });
    await signedIn.call({ parameters: { iccid: ICCID }, maxWaitMs: 10_000 });
    expect([signedIn.sent(), await usedOf(on.a, group.id)]).toEqual([['token', 'query'], [2]]);
  });

  it('raise one alert before they run out and one when they do', async () => {
    const { carrier, id } = await withGroup({ quotas: daily(10) });
    const alerts = async () =>
      (await alertsAbout(on.a, carrier.code)).map(({ content }) => content);
    await granted(8, carrier);
    await expect.poll(alerts).toEqual([expect.stringContaining('is running out: 2 are left')]);
    const { lowQuotas } = await on.b.data('{ lowQuotas { group { id } remainingCalls } }');
    expect(lowQuotas).toContainEqual({ group: { id }, remainingCalls: 2 });
    await Promise.all([on.a, on.b].map((client) => granted(5, carrier.via(client))));
    await expect.poll(alerts).toEqual([expect.stringContaining('is used up'), expect.any(String)]);
  });

  it('are optional, and refuse a list or a time zone that makes no sense', async () => {
    const { carrier, id } = await withGroup({});
    const listed = (hasQuotas: boolean) =>
      allPages(
        on.a,
        'limitGroups',
        `filter: { carrierId: "${carrier.id}", hasQuotas: ${hasQuotas} }`,
        'id',
      );
    expect([await listed(true), await listed(false)]).toEqual([[], [{ id }]]);
    const problemOf = async (quotas: object[]) =>
      (await mutate(on.a, 'limitGroupUpdate', { id, quotas })).message;
    expect(await problemOf(daily(0))).toContain('maxCalls: must be a whole number from 1');
    expect(await problemOf(daily(5, 5))).toContain('reservedCalls: must be less than maxCalls');
    expect(await problemOf([...daily(5), ...daily(6)])).toContain('each period at most once');
    expect(
      await mutate(on.a, 'carrierUpdate', { id: carrier.id, timeZone: 'Beijing' }),
    ).toMatchObject({
      message: expect.stringContaining('IANA'),
    });
  });

  it('hold automatic switches in observe mode, until the quota is raised', async () => {
    await using fleet = await startFleet(on.a, 5);
    await mutate(on.a, 'carrierUpdate', { id: fleet.carrier.id, timeZone });
    const terms = { ...ROOMY, mode: 'OBSERVE', operations: ['STOP_CARD'], quotas: daily(2) };
    const { id } = await fleet.carrier.group(terms as Untyped);
    await everywhere();
    const [urgent, ...rest] = fleet.iccids;
    const states = async () =>
      (await Promise.all(rest.map((iccid) => historyOf(on.a, iccid)))).flatMap((one) => one.states);
    for (const iccid of rest) await switchCard(on.b, 'STOP', { iccid });
    await expect.poll(() => alertsAbout(on.a, fleet.carrier.code)).toHaveLength(1);
    const manual = await switchCard(on.a, 'STOP', { iccid: urgent!, source: 'MANUAL' });
    expect(manual).toMatchObject({ state: 'SUCCEEDED' });
    expect(fleet.switches()).toHaveLength(3);

    await mutate(on.b, 'limitGroupUpdate', { id, quotas: daily(5) });
    await expect.poll(states).toEqual(Array(4).fill('SUCCEEDED'));
    expect([fleet.switches().length, await usedOf(on.a, id)]).toEqual([5, [5]]);
  });

  it("hold work at the carrier's word on all instances, a manual switch too, until a probe", async () => {
    await using fleet = await startFleet(on.a, 2);
    const { sandbox, carrier, iccid } = fleet;
    await mutate(on.a, 'carrierUpdate', { id: carrier.id, timeZone });
    await everywhere();
    sandbox.configure({ quota: 0 });
    expect(await switchCard(on.a, 'STOP', { iccid, source: 'MANUAL' })).toMatchObject({
      state: 'QUEUED',
      error: { category: 'QUOTA_EXHAUSTED' },
    });
    const read = `{ carrier(id: "${carrier.id}") { circuit { state } quotaRefusals { group { id } message waitsUntil } } }`;
    const { circuit, quotaRefusals } = (await on.b.data(read)).carrier;
    expect([circuit, quotaRefusals]).toMatchObject([
      { state: 'CLOSED' },
      [{ group: null, message: '今日调用次数已达上限' }],
    ]);
    expect(new Date(quotaRefusals[0].waitsUntil).toLocaleTimeString('sv', { timeZone })).toBe(
      '00:00:00',
    );
    await mutate(on.a, 'carrierPollingSet', {
      carrierId: carrier.id,
      check: 'USAGE',
      intervalSeconds: 3600,
    });
    const warnings = `{ carrier(id: "${carrier.id}") { polling { warning } } }`;
    await expect
      .poll(async () => (await on.b.data(warnings)).carrier.polling[1].warning)
      .toContain('until the quota is reset');
    await switchCard(on.b, 'STOP', { iccid: fleet.iccids[1]! });

    sandbox.configure({ quota: 10 });
    await on.b.data(`mutation { carrierProbe(input: { id: "${carrier.id}" }) { __typename } }`);
    await expect
      .poll(() => fleet.iccids.map((iccid) => sandbox.stateOf(iccid)))
      .toEqual(['STOPPED', 'STOPPED']);
    expect(fleet.switches().map(({ outcome }) => outcome)).toEqual(['over-quota', 'ok', 'ok']);

    sandbox.configure({ quota: 0 });
    expect(await carrier.call()).toMatchObject({ category: 'QUOTA_EXHAUSTED', attempts: 1 });
    expect(await alertsAbout(on.a, carrier.code)).toHaveLength(1);
  });

  it('spread polling over what is left, shared among the checks', async () => {
    await using fleet = await sandboxFleet(on.a, 30);
    await mutate(on.a, 'carrierUpdate', { id: fleet.carrier.id, timeZone });
    const operations = ['QUERY_STATUS', 'QUERY_USAGE'];
    // The checks want 60 calls a second, and this leaves them about three.
    await fleet.carrier.group({ ...ROOMY, mode: 'OBSERVE', operations, quotas: daily(170_000) });
    await everywhere();
    for (const check of ['STATUS', 'USAGE']) await fleet.poll(check, 1);
    const [status] = await fleet.status();
    expect(status).toMatchObject({
      coversInterval: false,
      warning: expect.stringContaining('spread'),
    });
    const calls = await fleet.untilCalls(16);
    const seconds = (calls.at(-1)!.at - calls[0]!.at) / 1000;
    expect(calls.length).toBeLessThan(status.limitPerSecond * (seconds + 1.5) + 2);
    expect(Object.keys(fleet.sandbox.stats().byOperation).sort()).toEqual(operations);
  });

  it("pause polling while the sign-in's quota is used up", async () => {
    await using carrier = await connect(on.a, tokenCarrier());
    const carrierId = carrier.id;
    await mutate(on.a, 'carrierUpdate', { id: carrierId, timeZone });
    await carrier.group({ ...ROOMY, operations: ['FETCH_TOKEN'], quotas: daily(1) });
    await everywhere();
    expect(await granted(1, carrier, { operation: 'FETCH_TOKEN' })).toBe(1);
    await mutate(on.a, 'cardCreate', { iccid: ICCID, carrierId });
    // A refused poll reaches neither the carrier nor the figures.
    using calls = vi.spyOn(Calls.prototype, 'call');
    const tries = () => calls.mock.calls.filter(([call]) => call.carrierId === carrierId).length;
    await mutate(on.a, 'carrierPollingSet', { carrierId, check: 'STATUS', intervalSeconds: 1 });
    await until('it has tried', () => tries() > 0);
    await using other = await sandboxFleet(on.a, 1);
    await other.poll('STATUS', 1);
    await other.untilCalls(4);
    expect(tries()).toBeLessThanOrEqual(2);
    expect(carrier.sent()).toEqual([]);
  });
});

describeOnPrivateValkey('a quota beside Valkey', () => {
  it('stays exact when Valkey loses everything', async () => {
    await using valkey = await startValkey();
    await using store = await createStore(anyDatabase());
    await using instance = await startInstance({ ...store.env, REDIS_URL: valkey.url });
    const carrier = await TestCarrier.create(instance.client, { timeZone });
    const { id } = await carrier.group({ ...ROOMY, quotas: daily(20) });
    expect(await granted(12, carrier)).toBe(12);

    await valkey.stop();
    expect(await granted(3, carrier, { maxWaitMs: 0 })).toBe(0);
    expect(await granted(1, carrier, { exemption: 'MANUAL_REFRESH' })).toBe(1);
    await valkey.start();
    expect(await granted(20, carrier)).toBe(7);
    expect(await usedOf(instance.client, id)).toEqual([20]);
  });
});

describeOnPostgres('a quota', () => {
  it('forgets no call in a crash of a database that does not flush its commits', async ({
    skip,
  }) => {
    await using postgres = await startPrivatePostgres({ fsync: false });
    if (!postgres) return skip();
    await using instance = await startInstance({
      ...SECRETS,
      ...ALLOW_LOOPBACK,
      DATABASE_URL: postgres.url,
    });
    const carrier = await TestCarrier.create(instance.client, { timeZone });
    const { id } = await carrier.group({ ...ROOMY, quotas: daily(20) });
    await sql(postgres.url, 'alter system set synchronous_commit = off');
    await sql(postgres.url, `alter system set wal_writer_delay = '10s'`);
    await sql(postgres.url, 'select pg_reload_conf()');
    expect(await granted(12, carrier)).toBe(12);

    await postgres.crash();
    await postgres.start();
    expect(
      await until('it is back', () => usedOf(instance.client, id).catch(() => undefined)),
    ).toEqual([12]);
  });
});
