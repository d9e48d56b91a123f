import { beforeAll, it } from 'vitest';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { alertKeys, circuitOf, circuitReaches, probe } from '../support/circuits.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { historyOf, startFleet, switchCard } from '../support/fleet.ts';
import { setEverywhere } from '../support/platform-api.ts';
import { connect, tokenCarrier } from '../support/protocol-carriers.ts';
import { daily, noonZone } from '../support/quotas.ts';
import { answer } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const DOWN = { faults: { 'error-before': 1 } };
const UP = { faults: {} };
const WRONG_PASSWORD = { faults: { refuse: 1 }, refusal: { code: 7, message: '密码错误' } };
const STRANGERS = [1, 2, 3, 4, 5].map((n) => `8986000000000000000${n}`);

describeOnBoth("a carrier's circuit", (kind) => {
  const on = deploy(kind);
  beforeAll(async () => {
    await setEverywhere([on.a, on.b], 'gateway.circuit.fault_pause_seconds', 1);
    await setEverywhere([on.a, on.b], 'gateway.call.timeout_seconds', 2);
  });
  const reaches = ({ id }: TestCarrier, state: string) => circuitReaches([on.a, on.b], id, state);
  async function fail(carrier: TestCarrier, operation = 'SET_SPEED_TIER', name = 'iccid') {
    for (const iccid of STRANGERS) await carrier.call({ operation, parameters: { [name]: iccid } });
  }
  async function refuseTwoCards(carrier: TestCarrier) {
    for (const iccid of STRANGERS.slice(0, 2)) await carrier.call({ parameters: { iccid } });
  }
  async function reportOne(carrier: TestCarrier, result: string, message?: string) {
    const { id: permitId } = await carrier.acquire();
    await mutate(on.a, 'permitReport', { permitId, result, message, durationMs: 0 });
  }
  const isTold = (carrier: TestCarrier, key: string) =>
    until(`people are told ${key}`, async () => (await alertKeys(on.a, carrier)).includes(key));

  it.concurrent('opens on faults, holds automatic work and enforced callers, and closes by itself', async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a, 2);
    const { sandbox, carrier, iccids } = fleet;
    await carrier.group({ operations: ['QUERY_USAGE'], maxQps: 100 });
    sandbox.configure(DOWN);
    await fail(carrier);
    await reaches(carrier, 'OPEN');
    expect(await circuitOf(on.b, carrier.id)).toMatchObject({ cause: 'FAULTS', awaitsCall: false });
    const refusal = '... on RateLimitedError { reason }';
    const enforced = { carrierId: carrier.id, operation: 'QUERY_USAGE' };
    for (const name of ['permitAcquire', 'carrierCall'])
      expect(await mutate(on.b, name, enforced, refusal)).toMatchObject({ reason: 'CIRCUIT' });
    expect(await carrier.acquire()).toMatchObject({ __typename: 'Permit' });

    await switchCard(on.b, 'STOP', { iccid: iccids[0]! });
    await switchCard(on.b, 'STOP', { iccid: iccids[1]!, source: 'MANUAL' });
    const probed = sandbox.calls.length + 2;
    await until('it has been probed twice more', () => sandbox.calls.length >= probed);
    expect(fleet.switches()).toMatchObject([{ parameters: { iccid: iccids[1] } }]);

    sandbox.configure(UP);
    await reaches(carrier, 'CLOSED');
    expect((await fleet.reaches('SUCCEEDED')).records).toMatchObject([{ attempt: 1 }]);
    expect(await alertKeys(on.a, carrier)).toEqual([
      'gateway.circuit-open',
      'gateway.circuit-closed',
    ]);
  });

  it.concurrent('stays closed for one bad card', async ({ expect }) => {
    await using fleet = await startFleet(on.a);
    fleet.sandbox.configure({ script: [{ kind: 'error-before', iccid: fleet.iccid, times: 100 }] });
    for (let n = 0; n < 3; n++) await fleet.carrier.call({ parameters: { iccid: fleet.iccid } });
    expect(fleet.sandbox.calls).toHaveLength(9);
    expect(await circuitOf(on.a, fleet.carrier.id)).toMatchObject({ state: 'CLOSED' });
  });

  it.concurrent('closes by another card if those that opened it stay bad', async ({ expect }) => {
    await using fleet = await startFleet(on.a);
    fleet.sandbox.configure({
      script: STRANGERS.map((iccid) => ({ kind: 'error-before', iccid, times: 100 })),
    });
    await fail(fleet.carrier);
    await until(
      'both alerts are out',
      async () => (await alertKeys(on.a, fleet.carrier)).length === 2,
    );
    expect(fleet.sandbox.calls.at(-1)).toMatchObject({
      operation: 'QUERY_STATUS',
      parameters: { iccid: fleet.iccid },
    });
  });

  it.concurrent.for(['an operator', 'a change'])(
    'opens at a refused account, and is probed at once by %s',
    async (by, { expect }) => {
      await using fleet = await startFleet(on.a);
      const { sandbox, carrier } = fleet;
      sandbox.configure(WRONG_PASSWORD);
      await Promise.all([on.a, on.b].map((via) => carrier.via(via).call()));
      await reaches(carrier, 'OPEN');
      expect(await circuitOf(on.b, carrier.id)).toMatchObject({
        cause: 'ACCOUNT',
        problem: '密码错误',
      });
      await on.sql(
        `update gateway_circuit set next_probe_at = now() + interval '1 hour' where carrier_id = $1`,
        [carrier.id],
      );
      sandbox.configure(UP);
      if (by === 'an operator') await probe(on.b, carrier.id);
      else await mutate(on.b, 'carrierUpdate', { id: carrier.id, name: 'mended' });
      await reaches(carrier, 'CLOSED');
      expect(await alertKeys(on.a, carrier)).toEqual(['gateway.account', 'gateway.circuit-closed']);
    },
  );

  it.concurrent('lets one real call be the probe where there is no safe one', async ({
    expect,
  }) => {
    const carrier = await TestCarrier.create(on.a);
    await carrier.group({ maxQps: 100 });
    const report = (permitId: string, result: string) =>
      mutate(on.a, 'permitReport', { permitId, result, durationMs: 0 });
    await report((await carrier.acquire()).id, 'SUCCEEDED');
    const permits = await Promise.all(STRANGERS.map(() => carrier.acquire()));
    for (const { id } of permits) await report(id, 'TIMEOUT');
    for (const client of [on.a, on.b])
      await until('it awaits a call', async () => (await circuitOf(client, carrier.id)).awaitsCall);
    const answers = await Promise.all(
      [on.a, on.b, on.a, on.b].map((via) => carrier.via(via).acquire()),
    );
    const granted = answers.filter(({ __typename }) => __typename === 'Permit');
    expect(granted).toHaveLength(1);
    await report(granted[0].id, 'SUCCEEDED');
    await reaches(carrier, 'CLOSED');
  });

  it.concurrent('stays open on a refusal that no rule explains, and then tries one real call', async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a);
    const { sandbox, carrier, iccid } = fleet;
    sandbox.configure(DOWN);
    await fail(carrier);
    sandbox.configure({
      ...UP,
      script: [{ kind: 'refuse', operation: 'QUERY_STATUS', message: 'Not offered', times: 1000 }],
    });
    await until('it awaits a call', async () => (await circuitOf(on.a, carrier.id)).awaitsCall);
    await switchCard(on.a, 'STOP', { iccid });
    await reaches(carrier, 'CLOSED');
    await fleet.reaches('SUCCEEDED');
    expect((await historyOf(on.a, iccid)).state).toBe('STOPPED');
  });

  it.concurrent('stays closed for one card that is refused as the account, and tells once', async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a, 2);
    const { sandbox, carrier, iccid, iccids } = fleet;
    sandbox.configure({ script: [{ kind: 'refuse', iccid, message: '密码错误', times: 100 }] });
    const unchecked =
      'select from gateway_circuit where carrier_id = $1 and refused_at is not null';
    for (let round = 0; round < 2; round++) {
      await carrier.call({ parameters: { iccid } });
      await expect.poll(() => on.sql(unchecked, [carrier.id])).toEqual([]);
    }
    expect(sandbox.calls.map(({ parameters }) => parameters?.iccid)).toEqual([
      ...iccids,
      ...iccids,
    ]);
    expect(await circuitOf(on.a, carrier.id)).toMatchObject({ state: 'CLOSED' });
    expect(await alertKeys(on.a, carrier)).toEqual(['gateway.account']);

    sandbox.configure({ ...WRONG_PASSWORD, script: [] });
    await carrier.call();
    await reaches(carrier, 'OPEN');
    expect(await alertKeys(on.a, carrier)).toEqual(['gateway.account', 'gateway.account.1']);
  });

  it.concurrent("keeps a refused switch waiting where no probe can confirm the account's refusal", async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a);
    const { sandbox, carrier, iccid } = fleet;
    sandbox.configure({
      ...WRONG_PASSWORD,
      script: [{ kind: 'refuse', operation: 'QUERY_STATUS', message: 'Not offered', times: 1000 }],
    });
    await switchCard(on.a, 'STOP', { iccid });
    await isTold(carrier, 'gateway.account');
    await reaches(carrier, 'OPEN');
    expect(await alertKeys(on.a, carrier)).toEqual(['gateway.account']);
    sandbox.configure({ ...UP, script: [] });
    await probe(on.a, carrier.id);
    expect(await fleet.reaches('SUCCEEDED')).toMatchObject({ state: 'STOPPED' });
  });

  it.concurrent("is neither opened nor closed for its account by a caller's report", async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a);
    const { sandbox, carrier } = fleet;
    for (let n = 0; n < 2; n++) await reportOne(carrier, 'REFUSED', '密码错误');
    await isTold(carrier, 'gateway.account');
    expect(await circuitOf(on.a, carrier.id)).toMatchObject({ state: 'CLOSED' });

    sandbox.configure(WRONG_PASSWORD);
    await refuseTwoCards(carrier);
    await reportOne(carrier, 'SUCCEEDED');
    await carrier.call();
    expect(await circuitOf(on.a, carrier.id)).toMatchObject({ state: 'OPEN', cause: 'ACCOUNT' });
    expect(await alertKeys(on.a, carrier)).toEqual(['gateway.account']);
  });

  it.concurrent('follows reports of the account where the carrier has no address', async ({
    expect,
  }) => {
    const carrier = await TestCarrier.create(on.a);
    for (let n = 0; n < 2; n++) await reportOne(carrier, 'REFUSED', '密码错误');
    await reaches(carrier, 'OPEN');
    await reportOne(carrier, 'SUCCEEDED');
    await reaches(carrier, 'CLOSED');
    expect(await alertKeys(on.a, carrier)).toEqual(['gateway.account', 'gateway.circuit-closed']);
  });

  it.concurrent('probes a sign-in at the pauses of faults until its refusal names the account', async ({
    expect,
  }) => {
    await using carrier = await connect(on.a, tokenCarrier());
    const { receiver } = carrier;
    await mutate(on.a, 'cardCreate', { iccid: '89860000000000000009', carrierId: carrier.id });
    receiver.respond = answer(200, { status: '9', text: '系统维护中' });
    await carrier.call();
    await until('it has been probed three times', () => receiver.requests.length > 3);
    receiver.respond = answer(200, { status: '9', text: '密码错误' });
    await until('the account is named', async () =>
      (await circuitOf(on.a, carrier.id)).problem.includes('密码错误'),
    );
    const pause = `select from gateway_circuit where carrier_id = $1 and not is_unexplained
      and next_probe_at > now() + interval '10 seconds'`;
    await expect.poll(() => on.sql(pause, [carrier.id])).toHaveLength(1);
    expect(await alertKeys(on.a, carrier)).toEqual(['gateway.account']);
  });

  it.concurrent('spends its real probe on no call that a quota holds back', async ({ expect }) => {
    const carrier = await TestCarrier.create(on.a, { timeZone: noonZone() });
    await carrier.group({ maxQps: 100 });
    await carrier.group({ maxQps: 100, operations: ['QUERY_USAGE'], quotas: daily(1) });
    const spent = { operation: 'QUERY_USAGE' };
    await carrier.acquire({ ...spent, maxWaitMs: 5000 });
    for (const _ of STRANGERS) await reportOne(carrier, 'TIMEOUT');
    await until('it awaits a call', async () => (await circuitOf(on.a, carrier.id)).awaitsCall);
    expect(await carrier.acquire(spent)).toMatchObject({ __typename: 'RateLimitedError' });
    expect(await carrier.acquire()).toMatchObject({ __typename: 'Permit' });
  });

  it.concurrent('tells of a refused account while it flaps on faults', async ({ expect }) => {
    await using fleet = await startFleet(on.a);
    const { sandbox, carrier } = fleet;
    for (let round = 0; round < 3; round++) {
      sandbox.configure(DOWN);
      await fail(carrier);
      sandbox.configure(UP);
      await carrier.call();
    }
    sandbox.configure(WRONG_PASSWORD);
    await refuseTwoCards(carrier);
    expect((await alertKeys(on.a, carrier)).slice(-2)).toEqual([
      'gateway.circuit-open.3',
      'gateway.account.4',
    ]);
  });

  it.concurrent('tells of each opening, until it flaps', async ({ expect }) => {
    await using fleet = await startFleet(on.a);
    const { sandbox, carrier } = fleet;
    for (let round = 0; round < 4; round++) {
      sandbox.configure(WRONG_PASSWORD);
      await refuseTwoCards(carrier);
      sandbox.configure(UP);
      await carrier.call();
    }
    const told = ['account', 'circuit-closed', 'account.2', 'circuit-closed.2', 'account.3'].map(
      (key) => `gateway.${key}`,
    );
    expect(await alertKeys(on.a, carrier)).toEqual(told);
    await on.sql(
      `update gateway_circuit set closed_at = closed_at - interval '5 minutes' where carrier_id = $1`,
      [carrier.id],
    );
    await until('it is told to be steady', async () =>
      (await alertKeys(on.a, carrier)).includes('gateway.circuit-closed.4'),
    );
  });
});
