import { beforeAll, describe, expect, it } from 'vitest';
import { createGroup, mutate } from '../support/carrier.ts';
import { createStore, deploy, describeOnPostgres, startInstance } from '../support/deployment.ts';
import { auditEvents, setEverywhere } from '../support/platform-api.ts';
import { until } from '../support/until.ts';
import { createFleet, followChanges, heldFleet, sandboxFleet } from './polling-fleet.ts';

const HOUR = 3600;

describeOnPostgres('polling', () => {
  const deployment = deploy('PostgreSQL');
  beforeAll(() =>
    setEverywhere([deployment.a, deployment.b], 'stop_resume.polling.permit_wait_seconds', 1),
  );

  it.concurrent('spreads a round over the interval, oldest first', async ({ expect }) => {
    await using fleet = await sandboxFleet(deployment.a, 5);
    const [refreshed, retired, ...others] = fleet.iccids;
    await mutate(deployment.a, 'cardRetire', { iccid: retired });
    await fleet.refresh({ checks: ['USAGE'] });
    fleet.sandbox.reset();
    await Promise.all([fleet.poll('USAGE', 2), fleet.poll('USAGE', 2, deployment.b)]);

    const calls = await fleet.untilCalls(7);
    const order = calls.map(({ iccid }) => iccid);
    expect(new Set(order.slice(0, 3))).toEqual(new Set(others));
    expect(order[3]).toBe(refreshed);
    expect(new Set(order.slice(4, 7))).toEqual(new Set(others));
    // Six steps of 500 ms, less what the first call may have lost on its way.
    expect(calls[6]!.at - calls[0]!.at).toBeGreaterThan(2000);
    expect(Object.keys(fleet.sandbox.stats().byOperation)).toEqual(['QUERY_USAGE']);
  });

  it.concurrent('keeps to the limit in observe mode, and says that it lags', async ({ expect }) => {
    await using fleet = await sandboxFleet(deployment.a, 12);
    const operations = ['QUERY_STATUS', 'QUERY_USAGE'];
    await fleet.carrier.group({ operations, maxQps: 5, mode: 'OBSERVE', strict: true });
    await fleet.poll('STATUS', 1);
    // An instance that knows of that interval has read the events before it, the group's too.
    await until(
      'the second instance knows',
      async () => (await fleet.status(deployment.b))[0].intervalSeconds,
    );
    await fleet.poll('USAGE', 1, deployment.b);

    await fleet.untilCalls(12);
    expect(fleet.sandbox.stats().maxPerSecond).toBeLessThanOrEqual(5);
    const [status] = await fleet.status();
    expect(status.lagSeconds).toBeGreaterThan(0);
    expect(status.warning).toMatch(/cannot cover an interval of 1 s.* need 24 .* gives 4\.65/);
  });

  it.concurrent('gives way to waiters, and takes that for no failure', async ({ expect }) => {
    await using fleet = await sandboxFleet(deployment.a, 1);
    await fleet.carrier.group({ operations: ['QUERY_STATUS', 'SET_SPEED_TIER'], maxQps: 1 });
    const acquire = () => fleet.carrier.acquire({ operation: 'SET_SPEED_TIER', maxWaitMs: 30_000 });
    using changes = await followChanges(deployment.a, fleet.carrier.id);
    await acquire();
    // A second each, which leaves a busy machine the time to begin polling.
    const waiters = Promise.all(Array.from({ length: 6 }, acquire));
    fleet.sandbox.configure({ cards: { [fleet.iccid]: { state: 'STOPPED' } } });
    await fleet.poll('STATUS', HOUR);

    expect(await waiters).toMatchObject(Array(6).fill({ __typename: 'Permit' }));
    // Had the card lost its place, this would take an hour.
    expect((await changes.at(0)).data.cardChanged.changed).toEqual(['STATE']);
    await until('a refusal is counted', async () => (await fleet.carrier.stats('limited')).limited);
    expect(fleet.sandbox.stats().calls).toBe(1);
  });

  it.concurrent('stores an error until a success, and streams only changes', async ({ expect }) => {
    const refusal = { code: 'E7', message: '该SIM卡信息不存在' };
    await using fleet = await sandboxFleet(deployment.a, 1, {
      script: [{ kind: 'refuse', times: 2, ...refusal }],
    });
    using changes = await followChanges(deployment.b, fleet.carrier.id);
    await fleet.poll('USAGE', 1);

    expect(await fleet.untilCard('it fails', (card) => card.usageError)).toMatchObject({
      usageError: { category: 'CARD_NOT_FOUND', ...refusal, at: expect.any(String) },
      usageCheckedAt: null,
      statusError: null,
    });
    const cured = await fleet.untilCard('it works', (card) => card.usageCheckedAt);
    expect(cured).toMatchObject({ usageError: null, usedBytes: 1_048_576 });
    await fleet.refresh({ checks: ['USAGE'] });
    fleet.sandbox.configure({ cards: { [fleet.iccid]: { usedBytes: 5e12 } } });
    await changes.at(2);
    expect(changes.results.map(({ data }) => data.cardChanged)).toMatchObject([
      { changed: ['LAST_ERROR'], usedBytes: null },
      { changed: ['USAGE', 'LAST_ERROR'], usedBytes: 1_048_576 },
      { changed: ['USAGE'], usedBytes: 5e12 },
    ]);
  });

  it.concurrent('takes a success without the fact for a failure', async ({ expect }) => {
    await using fleet = await heldFleet(deployment.a);
    const [card] = await Promise.all([
      fleet.refresh({ checks: ['STATUS'] }),
      fleet.answer(0, { state: '02' }),
    ]);
    expect(card).toMatchObject({
      state: 'ACTIVE',
      statusCheckedAt: null,
      statusError: { category: 'UPSTREAM_FAULT', code: null },
    });
  });

  it.concurrent('refreshes past a full limit, and audits that', async ({ expect }) => {
    await using fleet = await sandboxFleet(deployment.a, 1);
    const operations = ['QUERY_STATUS', 'QUERY_USAGE', 'QUERY_REAL_NAME'];
    await fleet.carrier.group({ operations, maxQps: 1 });
    await fleet.carrier.acquire();
    const facts = { state: 'STOPPED', usedBytes: 7 } as const;
    fleet.sandbox.configure({ cards: { [fleet.iccid]: { ...facts, verified: false } } });

    expect(await fleet.refresh()).toMatchObject({ ...facts, realNameVerified: false });
    expect(await auditEvents(deployment.a, { target: fleet.iccid })).toMatchObject([
      { action: 'cardRefresh', before: { state: 'ACTIVE' }, after: facts },
    ]);
  });

  it.concurrent('refuses what it cannot refresh or set', async ({ expect }) => {
    const fleet = await createFleet(deployment.a, undefined, 2);
    const retired = fleet.iccids[1];
    await mutate(deployment.a, 'cardRetire', { iccid: retired });
    const answers = await Promise.all([
      fleet.refresh({ iccid: 'short' }),
      fleet.refresh({ checks: [] }),
      fleet.poll('STATUS', 0),
      fleet.refresh({ iccid: '0'.repeat(20) }),
      fleet.refresh({ iccid: retired }),
      fleet.refresh(),
    ]);
    expect(answers).toMatchObject([
      { __typename: 'ValidationError' },
      { __typename: 'ValidationError' },
      { __typename: 'ValidationError' },
      { __typename: 'NotFoundError' },
      { __typename: 'ConflictError', message: expect.stringContaining('retired') },
      { __typename: 'ConflictError', message: expect.stringContaining('baseUrl') },
    ]);
  });

  it.concurrent('lets automatic stops pass while it saturates the limit', async ({ expect }) => {
    await using fleet = await sandboxFleet(deployment.a, 20);
    await fleet.carrier.group({ operations: ['QUERY_USAGE', 'STOP_CARD'], maxQps: 5 });
    await fleet.poll('USAGE', 1);
    await fleet.untilCalls(5);

    const stopped = fleet.iccids.slice(0, 6);
    await Promise.all(stopped.map((iccid) => fleet.stop('AUTOMATIC', iccid)));
    await until('all are stopped', () =>
      stopped.every((iccid) => fleet.sandbox.stateOf(iccid) === 'STOPPED'),
    );
    expect(fleet.sandbox.stats().byOperation.STOP_CARD).toBe(6);
    expect((await fleet.cards()).filter((card) => card.usageError)).toEqual([]);
  });

  it.concurrent('drops a status that was asked for before a switch', async ({ expect }) => {
    await using fleet = await heldFleet(deployment.a);
    await fleet.poll('STATUS', 1);
    await fleet.arrival(0);
    await Promise.all([fleet.stop('MANUAL'), fleet.answer(1, {})]);
    await fleet.answer(0, { state: 'ACTIVE' });

    // A card is asked about again only once its last result has been dealt with.
    await fleet.arrival(2);
    expect(await fleet.cards()).toMatchObject([{ state: 'STOPPED', statusCheckedAt: null }]);
  });

  it.concurrent('drops a status that comes in the middle of a switch', async ({ expect }) => {
    await using fleet = await heldFleet(deployment.a);
    const stopping = fleet.stop('MANUAL');
    await fleet.arrival(0);
    const [card] = await Promise.all([
      fleet.refresh({ checks: ['STATUS'] }),
      fleet.answer(1, { state: 'ACTIVE' }),
    ]);
    expect(card.statusCheckedAt).toBeNull();
    await Promise.all([stopping, fleet.answer(0, {})]);
  });

  it.concurrent('lets no slow answer overwrite a newer one', async ({ expect }) => {
    await using fleet = await heldFleet(deployment.a);
    const slow = fleet.refresh({ checks: ['USAGE'] });
    await fleet.arrival(0);
    await Promise.all([fleet.refresh({ checks: ['USAGE'] }), fleet.answer(1, { usedBytes: '2' })]);
    await fleet.answer(0, { usedBytes: 1 });
    expect(await slow).toMatchObject({ usedBytes: 2 });
  });

  it.concurrent('writes other cards while one is locked, and that one after', async ({
    expect,
  }) => {
    await using fleet = await sandboxFleet(deployment.a, 3);
    await deployment.servers[0]!.application.database.transaction(async (transaction) => {
      await transaction.query('select from stop_resume_card where iccid = $1 for update', [
        fleet.iccid,
      ]);
      await fleet.poll('USAGE', 1);
      const calls = await fleet.untilCalls(5);
      expect(calls.filter(({ iccid }) => iccid === fleet.iccid)).toHaveLength(1);
    });
    await fleet.untilCard('it is written', (card) => card.iccid === fleet.iccid && card.usedBytes);
  });

  it.concurrent('adds up the checks that share a limit', async ({ expect }) => {
    await using fleet = await sandboxFleet(deployment.a, 4);
    await fleet.carrier.group({
      operations: ['QUERY_STATUS', 'QUERY_USAGE', 'STOP_CARD'],
      highPriorityOperations: ['STOP_CARD'],
      maxQps: 10,
      reservedQps: 5,
    });
    await fleet.poll('STATUS', 1);
    expect(await fleet.status()).toMatchObject([
      { neededPerSecond: 4, limitPerSecond: expect.closeTo(4.65), warning: null },
      { intervalSeconds: null, lagSeconds: null, neededPerSecond: 0, coversInterval: true },
      { limitPerSecond: expect.closeTo(9.3) },
    ]);
    await fleet.poll('USAGE', 2);
    expect(await fleet.status()).toMatchObject([
      { neededPerSecond: 4, totalNeededPerSecond: 6, coversInterval: false },
      { neededPerSecond: 2, totalNeededPerSecond: 6, coversInterval: false },
      { totalNeededPerSecond: 0, coversInterval: true },
    ]);
    await fleet.switchOff();
    expect((await fleet.status())[0].warning).toContain('switched off');
  });

  it.concurrent('audits an interval, and forgets it with its carrier', async ({ expect }) => {
    const fleet = await createFleet(deployment.a, undefined, 0);
    const { id } = fleet.carrier;
    await fleet.poll('USAGE', HOUR);
    expect((await fleet.status())[1]).toMatchObject({ intervalSeconds: HOUR, lagSeconds: 0 });
    expect(
      await auditEvents(deployment.a, { target: id, action: 'carrierPollingSet' }),
    ).toMatchObject([
      { before: { intervalSeconds: null }, after: { check: 'USAGE', intervalSeconds: HOUR } },
    ]);
    await mutate(deployment.a, 'carrierDelete', { id });
    const rows = await deployment.sql('select from stop_resume_polling where carrier_id = $1', [
      id,
    ]);
    expect(rows).toEqual([]);
  });

  it.concurrent('stops without waiting for a hung call, and another instance goes on', async ({
    expect,
  }) => {
    await using store = await createStore('PostgreSQL');
    await using first = await startInstance(store.env);
    await setEverywhere([first.client], 'gateway.call.timeout_seconds', 300);
    await using fleet = await heldFleet(first.client);
    await fleet.poll('USAGE', HOUR);
    await fleet.arrival(0);
    await using second = await startInstance(store.env);
    expect(fleet.held).toHaveLength(1);

    await first.stop();
    await fleet.answer(1, { usedBytes: 9 });
    const usage = `{ card(iccid: "${fleet.iccid}") { usedBytes } }`;
    await until(
      'it is written',
      async () => (await second.client.data(usage)).card.usedBytes === 9,
    );
  });
});

describe('polling, on the embedded database', () => {
  const deployment = deploy('embedded');

  it('is off until it is set, and then checks every card without an audit row', async () => {
    await using fleet = await sandboxFleet(deployment.a, 3);
    const off = { intervalSeconds: null, lagSeconds: null, warning: null };
    expect(await fleet.status()).toMatchObject([off, off, off]);
    expect(fleet.sandbox.stats().calls).toBe(0);
    fleet.sandbox.configure({
      cards: { [fleet.iccid]: { state: 'STOPPED', usedBytes: 0, verified: false } },
    });

    for (const check of ['STATUS', 'USAGE', 'REAL_NAME']) await fleet.poll(check, 1);
    await until('all are checked', async () =>
      (await fleet.cards()).every(
        (card) => card.statusCheckedAt && card.usageCheckedAt && card.realNameCheckedAt,
      ),
    );
    const untouched = { state: 'ACTIVE', usedBytes: 1_048_576, realNameVerified: true };
    expect(await fleet.cards()).toMatchObject([
      { state: 'STOPPED', usedBytes: 0, realNameVerified: false },
      untouched,
      untouched,
    ]);
    expect(await auditEvents(deployment.a, { target: fleet.iccid })).toEqual([]);
  });

  it('counts other carriers against a global limit', async () => {
    await using one = await sandboxFleet(deployment.a, 2);
    await using other = await sandboxFleet(deployment.a, 2);
    await createGroup(deployment.a, { operations: ['QUERY_STATUS'], maxQps: 3 });
    await one.poll('STATUS', 1);
    await other.poll('STATUS', 1);
    expect((await one.status())[0]).toMatchObject({
      neededPerSecond: 2,
      totalNeededPerSecond: 4,
      coversInterval: false,
    });
  });
});
