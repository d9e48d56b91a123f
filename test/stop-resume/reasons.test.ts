import { randomUUID } from 'node:crypto';
import { beforeAll, describe, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { alertsAbout, cancelSwitch, historyOf, startFleet, switchCard } from '../support/fleet.ts';
import { createKey, setEverywhere } from '../support/platform-api.ts';
import { until } from '../support/until.ts';
import { cancelBulk, startBulk } from './bulks-api.ts';
import { importCards } from './files-api.ts';
import { heldFleet } from './polling-fleet.ts';
import { exceed, kindsOf, raise, reasonsOf } from './reasons-api.ts';
import { newCard, report, secondsAgo } from './reports-api.ts';

const MANUAL = { source: 'MANUAL' } as const;
const BY_HAND = { __typename: 'ConflictError' };

describe.concurrent("a card's reasons for a stop", () => {
  const on = deploy(anyDatabase());
  let customer: Client;
  beforeAll(async () => {
    await setEverywhere([on.a, on.b], 'stop_resume.switch.failure_alert_seconds', 2);
    await setEverywhere([on.a, on.b], 'stop_resume.confirm.delay_seconds', 1);
    customer = (await createKey(on.a, 'OPERATOR', ['acme'])).client;
  });

  const give = (iccid: string, tenantId = 'acme') =>
    mutate(on.a, 'cardUpdate', { iccid, tenantId });
  const statesOf = async (iccid: string) => (await historyOf(on.a, iccid)).states;
  const reach = (iccid: string, ...states: string[]) =>
    until(
      `the requests are ${states.join()}`,
      async () => String(await statesOf(iccid)) === String(states),
    );
  async function enable({ carrier: { id } }: { carrier: { id: string } }, enabled: boolean) {
    for (const client of [on.a, on.b]) await mutate(client, 'carrierUpdate', { id, enabled });
  }

  it('keep a card that was stopped by hand off until it is resumed by hand', async ({ expect }) => {
    await using fleet = await startFleet(on.a, 2);
    const { iccid, carrier } = fleet;
    await give(iccid);
    await switchCard(on.a, 'STOP', { iccid, scene: 'stolen', ...MANUAL });
    await switchCard(customer, 'STOP', { iccid, scene: 'holiday' });
    await reach(iccid, 'SUCCEEDED', 'SUCCEEDED');
    expect(await reasonsOf(on.b, iccid)).toMatchObject([
      { kind: 'MANUAL', note: 'stolen', actor: expect.any(String), isOwn: true },
      { kind: 'REQUEST', note: 'holiday', isOwn: false },
    ]);
    expect(await reasonsOf(customer, iccid)).toMatchObject([
      { note: null, actor: null, isOwn: false },
      { note: 'holiday', actor: expect.any(String), isOwn: true },
    ]);
    const listed = async (filter: string) =>
      (
        await on.a.data(
          `{ cards(filter: { carrierId: "${carrier.id}", ${filter} }) { nodes { iccid } } }`,
        )
      ).cards.nodes.map((card: Untyped) => card.iccid);
    expect(await listed('stopReason: MANUAL')).toEqual([iccid]);
    expect(await listed('stopReason: POOL')).toEqual([]);
    expect(await listed('hasStopReason: false')).toEqual([fleet.iccids[1]]);

    expect(await switchCard(on.a, 'RESUME', { iccid, source: 'AUTO_RENEWAL' })).toMatchObject(
      BY_HAND,
    );
    expect(await switchCard(customer, 'RESUME', { iccid, ...MANUAL })).toMatchObject(BY_HAND);
    expect(await switchCard(on.a, 'RESUME', { iccid, ...MANUAL })).toMatchObject({
      card: { state: 'ACTIVE' },
    });
    expect(await kindsOf(on.a, iccid)).toEqual([]);
    expect(fleet.sent()).toEqual(['STOP_CARD', 'STOP_CARD', 'START_CARD']);
  });

  it("of a card's former customer become the reseller's", async ({ expect }) => {
    await using fleet = await startFleet(on.a);
    const { iccid } = fleet;
    const other = (await createKey(on.a, 'OPERATOR', ['globex'])).client;
    await give(iccid);
    await switchCard(customer, 'STOP', { iccid, scene: 'lost', ...MANUAL });
    await reach(iccid, 'SUCCEEDED');
    await give(iccid, 'globex');
    expect(await reasonsOf(other, iccid)).toMatchObject([{ note: null, isOwn: false }]);
    expect(await switchCard(other, 'RESUME', { iccid, ...MANUAL })).toMatchObject(BY_HAND);
  });

  it('come back when a resume is cancelled, also one that was superseded', async ({ expect }) => {
    await using fleet = await startFleet(on.a);
    const { iccid } = fleet;
    await switchCard(on.a, 'STOP', { iccid, scene: 'stolen', ...MANUAL });
    const stolen = await reasonsOf(on.a, iccid);
    await enable(fleet, false);
    for (const action of [null, 'STOP', 'RESUME'] as const) {
      const resume = await switchCard(on.a, 'RESUME', { iccid, ...MANUAL });
      expect(await kindsOf(on.a, iccid)).toEqual([]);
      await cancelSwitch(on.b, (action ? await switchCard(on.a, action, { iccid }) : resume).id);
      expect(await reasonsOf(on.a, iccid)).toEqual(stolen);
    }
  });

  it("keep a manual stop and an allowance's that a cancelled bulk had replaced", async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a, 3);
    const [stolen, over, plain] = fleet.iccids as [string, string, string];
    await enable(fleet, false);
    await switchCard(on.a, 'STOP', { iccid: stolen, ...MANUAL });
    await exceed(on.a, over);
    const input = { requestId: randomUUID(), action: 'STOP', iccids: fleet.iccids };
    const { id } = await mutate(on.a, 'cardBulkSwitch', input, '... on BulkSwitch { id }');
    await on.b.data(`mutation { cardBulkSwitchCancel(input: { id: "${id}" }) { __typename } }`);
    await enable(fleet, true);
    for (const iccid of [stolen, over]) await reach(iccid, 'SUPERSEDED', 'CANCELLED', 'SUCCEEDED');
    expect(await Promise.all([stolen, over, plain].map((iccid) => kindsOf(on.a, iccid)))).toEqual([
      ['MANUAL'],
      ['ALLOWANCE'],
      [],
    ]);
    expect(fleet.sandbox.stateOf(plain)).toBe('ACTIVE');
  });

  it('resume a card that was let go, whichever bulk is then cancelled', async ({ expect }) => {
    await using fleet = await startFleet(on.a, 3);
    const [lifted, unasked, declined] = fleet.iccids as [string, string, string];
    await switchCard(on.a, 'STOP', { iccid: unasked });
    await reach(unasked, 'SUCCEEDED');
    for (const iccid of fleet.iccids) await exceed(on.a, iccid);
    for (const iccid of fleet.iccids) await reach(iccid, 'SUCCEEDED');
    await switchCard(on.a, 'RESUME', { iccid: unasked });
    await enable(fleet, false);
    await raise(on.a, declined);
    await cancelSwitch(on.a, (await historyOf(on.a, declined)).requests[1]!.id);
    const stops = await startBulk(on.a, 'STOP', { iccids: [unasked, declined] });
    for (const iccid of [lifted, unasked]) await raise(on.a, iccid);
    const resumes = await startBulk(on.a, 'RESUME', { iccids: [lifted] });
    for (const { id } of [stops, resumes]) await cancelBulk(on.b, id);
    await enable(fleet, true);
    await reach(lifted, 'SUCCEEDED', 'SUPERSEDED', 'CANCELLED', 'SUCCEEDED');
    await reach(unasked, 'SUCCEEDED', 'WITHHELD', 'CANCELLED', 'SUCCEEDED');
    expect(await statesOf(declined)).toEqual(['SUCCEEDED', 'CANCELLED', 'CANCELLED']);
  });

  it("owe a stop through several cancellations, but not a cancelled bulk's", async ({ expect }) => {
    await using fleet = await startFleet(on.a, 2);
    const [stolen, spared] = fleet.iccids as [string, string];
    for (const iccid of fleet.iccids) await give(iccid);
    await enable(fleet, false);
    await switchCard(on.a, 'STOP', { iccid: stolen, ...MANUAL });
    await switchCard(customer, 'STOP', { iccid: stolen });
    const { id } = await startBulk(on.a, 'STOP', { iccids: fleet.iccids });
    await switchCard(customer, 'STOP', { iccid: spared });
    await cancelBulk(on.b, id);
    for (const iccid of fleet.iccids)
      await cancelSwitch(on.a, (await historyOf(on.a, iccid)).requests.at(-1)!.id);
    expect(await statesOf(spared)).toEqual(['SUPERSEDED', 'CANCELLED']);
    expect([await kindsOf(on.a, stolen), await kindsOf(on.a, spared)]).toEqual([['MANUAL'], []]);
    await enable(fleet, true);
    await reach(stolen, 'SUPERSEDED', 'SUPERSEDED', 'CANCELLED', 'CANCELLED', 'SUCCEEDED');
  });

  it('come from a late report too, unless a later resume could lift them', async ({ expect }) => {
    for (const [action, source, kinds] of [
      ['STOP', 'AUTOMATIC', ['MANUAL', 'REQUEST']],
      ['RESUME', 'AUTOMATIC', ['MANUAL']],
      ['RESUME', 'MANUAL', []],
    ] as const) {
      const { iccid } = await newCard(on.a);
      await report(on.a, { iccid, action, source });
      await report(on.a, { iccid, finishedAt: secondsAgo(60), ...MANUAL });
      expect(await kindsOf(on.a, iccid)).toEqual(kinds);
    }
  });

  it('withhold a resume that is older than a reported manual stop', async ({ expect }) => {
    await using fleet = await startFleet(on.a, 2);
    const [older, newer] = fleet.iccids as [string, string];
    await enable(fleet, false);
    for (const iccid of fleet.iccids) await switchCard(on.a, 'RESUME', { iccid, ...MANUAL });
    await report(on.a, { iccid: older, finishedAt: secondsAgo(-1), ...MANUAL });
    await report(on.a, { iccid: newer, finishedAt: secondsAgo(60), ...MANUAL });
    expect([await kindsOf(on.a, older), await kindsOf(on.a, newer)]).toEqual([['MANUAL'], []]);
    await enable(fleet, true);
    await reach(older, 'WITHHELD');
    await reach(newer, 'SUCCEEDED');
  });

  it.for(['runs', 'is in doubt'])(
    "resume a card that was reported resumed while its allowance's stop %s",
    async (phase, { expect }) => {
      await using fleet = await heldFleet(on.a);
      const { iccid } = fleet;
      await exceed(on.a, iccid);
      if (phase !== 'runs') await fleet.answer(0, { pending: true });
      let next = phase === 'runs' ? 0 : 1;
      await fleet.arrival(next);
      await report(on.a, { iccid, action: 'RESUME', finishedAt: secondsAgo(-1), ...MANUAL });
      // The report makes the status that is on its way worthless.
      if (phase !== 'runs') await fleet.answer(next++, { state: 'STOPPED' });
      await fleet.answer(next++, { state: 'STOPPED' });
      await fleet.answer(next, {});
      await reach(iccid, 'SUCCEEDED', 'SUCCEEDED');
      expect((await historyOf(on.a, iccid)).state).toBe('ACTIVE');
    },
  );

  it.for(['ACTIVE STOPPED', 'ACTIVE'])(
    'resume a card whose status lagged behind its stop: %s',
    async (answers, { expect }) => {
      const states = answers.split(' ');
      await using fleet = await heldFleet(on.a);
      const { iccid } = fleet;
      await exceed(on.a, iccid);
      await fleet.answer(0, {});
      await reach(iccid, 'SUCCEEDED');
      for (const [index, state] of states.entries()) {
        const refreshed = mutate(on.a, 'cardRefresh', { iccid, checks: ['STATUS'] });
        await Promise.all([refreshed, fleet.answer(index + 1, { state })]);
        expect((await historyOf(on.a, iccid)).state).toBe(state);
      }
      await raise(on.a, iccid);
      await fleet.answer(states.length + 1, {});
      await reach(iccid, 'SUCCEEDED', 'SUCCEEDED');
    },
  );

  it('keep no card that is on out of the previews of an allowance', async ({ expect }) => {
    await using fleet = await startFleet(on.a, 2);
    const [failed, waits] = fleet.iccids as [string, string];
    fleet.sandbox.configure({ script: [{ kind: 'refuse', message: 'Barred' }] });
    await switchCard(on.a, 'STOP', { iccid: failed, ...MANUAL });
    await enable(fleet, false);
    await switchCard(on.a, 'STOP', { iccid: waits });
    for (const iccid of fleet.iccids)
      await mutate(on.a, 'cardUsageReport', { iccid, usedBytes: 2000, measuredAt: new Date() });
    const { preview } = await on.a.data(`{ preview: cardBulkUpdatePreview(
      iccids: ${JSON.stringify(fleet.iccids)}, allowanceBytes: 1000) { stoppedCards { nodes { iccid } } } }`);
    expect(preview.stoppedCards.nodes).toEqual([{ iccid: failed }]);
    const rows = fleet.iccids.map((iccid) => `${iccid},${fleet.carrier.code},1000`);
    const reply = await importCards(on.a, ['iccid,carrier,allowance_bytes', ...rows].join('\n'));
    expect(JSON.stringify(reply)).toContain('stop cards at once: 1 in all');
  });

  it('tell of a stolen card that is still active once its stop has settled', async ({ expect }) => {
    await using fleet = await startFleet(on.a);
    const { iccid } = fleet;
    const alertsAfterRefresh = async () => {
      await mutate(on.a, 'cardRefresh', { iccid, checks: ['STATUS'] });
      return alertsAbout(on.a, `${iccid} was stopped by hand`);
    };
    await report(on.a, { iccid, ...MANUAL });
    expect(await alertsAfterRefresh()).toEqual([]);
    await on.sql(
      `update stop_resume_card set last_switch_at = last_switch_at - interval '1 hour',
         status_checked_at = status_checked_at - interval '1 hour' where iccid = $1`,
      [iccid],
    );
    await expect.poll(alertsAfterRefresh).toHaveLength(1);
  });

  it("leave a card on for its cycle once an allowance's stop is cancelled", async ({ expect }) => {
    await using fleet = await startFleet(on.a);
    const { iccid } = fleet;
    await enable(fleet, false);
    await exceed(on.a, iccid);
    const [{ endsAt }] = await reasonsOf(on.a, iccid);
    await cancelSwitch(on.b, (await historyOf(on.a, iccid)).requests[0]!.id);
    await mutate(on.a, 'cardUsageReport', { iccid, usedBytes: 3000, measuredAt: new Date() });
    const { card } = await on.a.data(
      `{ card(iccid: "${iccid}") { keptOnUntil stopReasons { kind } } }`,
    );
    expect(card).toEqual({ keptOnUntil: endsAt, stopReasons: [] });
    expect(await statesOf(iccid)).toEqual(['CANCELLED']);
  });

  it('withhold a waiting resume, and queue none for a stop that never left', async ({ expect }) => {
    await using fleet = await startFleet(on.a, 2);
    const [waits, unsent] = fleet.iccids as [string, string];
    await switchCard(on.a, 'STOP', { iccid: waits, ...MANUAL });
    await enable(fleet, false);
    await switchCard(on.a, 'RESUME', { iccid: waits, ...MANUAL });
    for (const iccid of fleet.iccids) await exceed(on.a, iccid);
    await raise(on.a, unsent);
    await enable(fleet, true);
    await reach(waits, 'SUCCEEDED', 'WITHHELD');
    await raise(on.a, waits);
    await reach(waits, 'SUCCEEDED', 'WITHHELD', 'SUCCEEDED');
    expect(await statesOf(unsent)).toEqual(['SUPERSEDED']);
    expect(fleet.sent()).toEqual(['STOP_CARD', 'START_CARD']);
  });

  it('never resume a card that its carrier had stopped, even while the stop runs', async ({
    expect,
  }) => {
    await using fleet = await heldFleet(on.a);
    const { iccid } = fleet;
    const rule = await mutate(on.a, 'classificationRuleCreate', {
      keyword: 'already stopped',
      operations: ['STOP_CARD'],
      matchKind: 'CONTAINS',
      category: 'ALREADY_IN_TARGET_STATE',
      priority: 1,
      carrierId: fleet.carrier.id,
    });
    expect(rule.__typename).toBe('ClassificationRule');
    await enable(fleet, true);
    await exceed(on.a, iccid);
    const stop = await fleet.arrival(0);
    await raise(on.a, iccid);
    stop!.end(JSON.stringify({ code: 7, message: 'already stopped', data: null }));
    await reach(iccid, 'SUCCEEDED', 'WITHHELD');
    expect(fleet.held).toHaveLength(1);
  });

  it('resume a card whose doubtful stop lands after the lift', async ({ expect }) => {
    await using fleet = await heldFleet(on.a);
    const { iccid } = fleet;
    await exceed(on.a, iccid);
    await fleet.answer(0, { pending: true });
    await fleet.answer(1, { state: 'ACTIVE' });
    await raise(on.a, iccid);
    await fleet.answer(2, { state: 'STOPPED' });
    await fleet.answer(3, {});
    await reach(iccid, 'SUCCEEDED', 'SUCCEEDED');
    expect((await historyOf(on.a, iccid)).state).toBe('ACTIVE');
  });

  it('stop a card again whose resume was running as its allowance ran out', async ({ expect }) => {
    await using fleet = await heldFleet(on.a);
    const { iccid } = fleet;
    await mutate(on.a, 'cardUpdate', { iccid, state: 'STOPPED' });
    await switchCard(on.a, 'RESUME', { iccid });
    await fleet.arrival(0);
    await exceed(on.a, iccid);
    for (const index of [0, 1]) await fleet.answer(index, {});
    await reach(iccid, 'SUCCEEDED', 'SUCCEEDED');
    expect((await historyOf(on.a, iccid)).state).toBe('STOPPED');
  });

  it('do not let a failed stop be retried once they are lifted', async ({ expect }) => {
    await using fleet = await startFleet(on.a);
    const { iccid } = fleet;
    fleet.sandbox.configure({ script: [{ kind: 'refuse', message: 'Barred' }] });
    await exceed(on.a, iccid);
    await reach(iccid, 'FAILED');
    await raise(on.a, iccid);
    await mutate(on.a, 'switchRequestBulkRetry', { filter: { iccid } });
    await reach(iccid, 'WITHHELD');
    expect(fleet.sent()).toHaveLength(1);
  });

  it('stop a card over its allowance when it is found active', async ({ expect }) => {
    await using fleet = await startFleet(on.a);
    const { iccid } = fleet;
    await mutate(on.a, 'cardUpdate', { iccid, state: 'STOPPED' });
    await exceed(on.a, iccid);
    expect(await statesOf(iccid)).toEqual([]);
    await mutate(on.a, 'cardRefresh', { iccid, checks: ['STATUS'] });
    await reach(iccid, 'SUCCEEDED');
    expect(fleet.sandbox.stateOf(iccid)).toBe('STOPPED');
  });

  it('raise one alert for the cards that were not known to be active', async ({ expect }) => {
    await using fleet = await startFleet(on.a, 2);
    for (const iccid of fleet.iccids) {
      await mutate(on.a, 'cardUpdate', { iccid, state: 'UNKNOWN' });
      await exceed(on.a, iccid);
      await reach(iccid, 'SUCCEEDED');
    }
    const raising = fleet.iccids.map(
      (iccid) =>
        `c${iccid}: cardUpdate(input: { iccid: "${iccid}", allowanceBytes: 1e9 }) { __typename }`,
    );
    await on.a.data(`mutation { ${raising.join(' ')} }`);
    await expect
      .poll(() => alertsAbout(on.a, 'stopped with no reason left'))
      .toEqual([{ content: expect.stringContaining(`2 cards, such as ${fleet.iccid}`) }]);
    expect(fleet.sent()).toEqual(['STOP_CARD', 'STOP_CARD']);
  });

  it('follow reported switches, and tell of a stolen card that is on again', async ({ expect }) => {
    const { iccid } = await newCard(on.a);
    const after = async (action: string, source: string) => {
      await report(on.a, { iccid, action, source });
      return kindsOf(on.b, iccid);
    };
    await report(on.a, { iccid, result: 'NOT_SENT', ...MANUAL });
    expect(await after('STOP', 'AUTOMATIC')).toEqual(['REQUEST']);
    expect(await after('RESUME', 'AUTO_RENEWAL')).toEqual([]);
    expect(await after('STOP', 'MANUAL')).toEqual(['MANUAL']);
    for (const _ of [1, 2]) expect(await after('RESUME', 'AUTOMATIC')).toEqual(['MANUAL']);
    await expect.poll(() => alertsAbout(on.a, `${iccid} was stopped by hand`)).toHaveLength(1);
    expect(await after('RESUME', 'MANUAL')).toEqual([]);
  });
});
