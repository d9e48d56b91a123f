import { beforeAll, describe, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { cancelSwitch, startFleet, switchCard } from '../support/fleet.ts';
import { createKey, overrideSetting, setEverywhere } from '../support/platform-api.ts';
import { until } from '../support/until.ts';
import { importCards, newFleet } from './files-api.ts';
import { newCard, report, secondsAgo } from './reports-api.ts';

const MANUAL = { source: 'MANUAL' } as const;
const ADMIN = 'admin-token';
const REASON = '{ kind actor note }';
const ENTRY = `cause stateBefore state carrierState source actor tenantId usedBytes cycleBytes
  reasonsSet ${REASON} reasonsLifted ${REASON} switchRequest { id }`;

const on = deploy(anyDatabase());
beforeAll(async () => {
  for (const name of ['delay', 'settle', 'give_up'])
    await setEverywhere([on.a, on.b], `stop_resume.confirm.${name}_seconds`, 1);
  await setEverywhere([on.a, on.b], 'stop_resume.switch.max_resends', 0);
});

/** Oldest first. */
async function entriesOf(iccid: string, client: Client = on.b): Promise<Untyped[]> {
  const { card } = await client.data(
    `{ card(iccid: "${iccid}") { history(first: 30) { nodes { ${ENTRY} } } } }`,
  );
  return card.history.nodes.toReversed();
}

const linesOf = async (iccid: string) =>
  (await entriesOf(iccid)).map((one) => `${one.cause} ${one.stateBefore} ${one.state}`);

const untilCause = (iccid: string, cause: string) =>
  until(`the history has ${cause}`, async () =>
    (await entriesOf(iccid)).find((entry) => entry.cause === cause),
  );

describe.concurrent("a card's history", () => {
  it('tells why a card was stopped, by whom and at what usage, after the reason is gone', async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a);
    const { iccid } = fleet;
    expect(await entriesOf(iccid)).toEqual([]);
    fleet.sandbox.configure({ cards: { [iccid]: { usedBytes: 700 } } });
    await mutate(on.a, 'cardRefresh', { iccid });
    const stop = await switchCard(on.a, 'STOP', { iccid, scene: 'stolen', ...MANUAL });
    // The carrier resets its counter, and the cycle's total goes on.
    fleet.sandbox.configure({ cards: { [iccid]: { usedBytes: 50 } } });
    await mutate(on.a, 'cardRefresh', { iccid });
    const resume = await switchCard(on.a, 'RESUME', { iccid, ...MANUAL });
    const stolen = [{ kind: 'MANUAL', actor: ADMIN, note: 'stolen' }];
    const both = { actor: ADMIN, ...MANUAL };
    const stopping = { ...both, switchRequest: { id: stop.id }, usedBytes: 700, cycleBytes: 700 };
    const resuming = { ...both, switchRequest: { id: resume.id }, usedBytes: 50, cycleBytes: 750 };
    expect(await entriesOf(iccid)).toMatchObject([
      { ...stopping, cause: 'REQUEST', state: 'ACTIVE', reasonsSet: stolen, reasonsLifted: [] },
      { ...stopping, cause: 'SWITCH', stateBefore: 'ACTIVE', state: 'STOPPED', reasonsSet: [] },
      { ...resuming, cause: 'REQUEST', state: 'STOPPED', reasonsSet: [], reasonsLifted: stolen },
      { ...resuming, cause: 'SWITCH', stateBefore: 'STOPPED', state: 'ACTIVE' },
    ]);
  });

  it('has a stop by the carrier that polling finds, once, and writes no record', async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a);
    const { iccid, sandbox } = fleet;
    const polling = { carrierId: fleet.carrier.id, check: 'STATUS' };
    sandbox.configure({ cards: { [iccid]: { state: 'STOPPED' } } });
    await mutate(on.a, 'carrierPollingSet', { ...polling, intervalSeconds: 60 });
    const polled = await untilCause(iccid, 'POLL');
    expect(polled).toMatchObject({
      actor: null,
      switchRequest: null,
      usedBytes: null,
      cycleBytes: null,
    });
    await mutate(on.a, 'carrierPollingSet', polling);
    const refresh = { iccid, checks: ['STATUS'] };
    await mutate(on.a, 'cardRefresh', refresh);
    sandbox.configure({ cards: { [iccid]: { state: 'ACTIVE' } } });
    await mutate(on.a, 'cardRefresh', refresh);
    expect(await linesOf(iccid)).toEqual(['POLL ACTIVE STOPPED', 'REFRESH STOPPED ACTIVE']);
    expect((await fleet.reaches()).records).toEqual([]);
  });

  const noStatus = { kind: 'error-before', operation: 'QUERY_STATUS', times: 100 } as const;
  it.for([
    ['DOUBT_LANDED UNKNOWN STOPPED', 'SUCCEEDED', [{ kind: 'error-after' }]],
    ['DOUBT_NOT_LANDED UNKNOWN ACTIVE', 'FAILED', [{ kind: 'error-before' }]],
    ['DOUBT_GIVEN_UP UNKNOWN UNKNOWN', 'FAILED', [{ kind: 'error-before' }, noStatus]],
  ] as const)('ends a doubt with %s', async ([ending, state, script], { expect }) => {
    await using fleet = await startFleet(on.a);
    const { iccid } = fleet;
    fleet.sandbox.configure({ script: [...script] });
    const { id } = await switchCard(on.a, 'STOP', { iccid, ...MANUAL });
    await fleet.reaches(state);
    expect((await linesOf(iccid)).slice(1)).toEqual(['DOUBTFUL_SWITCH ACTIVE UNKNOWN', ending]);
    expect((await entriesOf(iccid)).at(-1).switchRequest).toEqual({ id });
  });

  it('has imports, corrections and reports, but none that changed nothing', async ({ expect }) => {
    const fleet = await newFleet(on.a);
    const iccid = fleet.iccid(1);
    for (const state of ['ACTIVE', 'STOPPED', 'STOPPED'])
      await importCards(on.a, [`${iccid},${fleet.code},${state}`]);
    await mutate(on.a, 'cardUpdate', { iccid, state: 'UNKNOWN' });
    await mutate(on.a, 'cardUpdate', { iccid, state: 'UNKNOWN', labels: ['meter'] });
    await report(on.a, { iccid, action: 'RESUME', finishedAt: secondsAgo(-1) });
    await report(on.a, { iccid, finishedAt: secondsAgo(60) });
    expect(await entriesOf(iccid)).toMatchObject([
      { cause: 'IMPORT', stateBefore: 'ACTIVE', state: 'STOPPED', actor: ADMIN },
      { cause: 'CORRECTION', stateBefore: 'STOPPED', state: 'UNKNOWN', actor: ADMIN },
      { cause: 'REPORT', stateBefore: 'UNKNOWN', state: 'ACTIVE', actor: ADMIN },
    ]);
  });

  it('has the reason that a cancellation took back', async ({ expect }) => {
    await using fleet = await startFleet(on.a);
    await mutate(on.a, 'carrierUpdate', { id: fleet.carrier.id, enabled: false });
    const { id } = await switchCard(on.a, 'STOP', { iccid: fleet.iccid });
    await cancelSwitch(on.a, id);
    expect(await entriesOf(fleet.iccid)).toMatchObject([
      { cause: 'REQUEST', reasonsSet: [{ kind: 'REQUEST' }] },
      { cause: 'CANCELLATION', reasonsLifted: [{ kind: 'REQUEST' }], switchRequest: { id } },
    ]);
  });

  it("has an allowance's stop with the reading that caused it, and its lifting", async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a);
    const { iccid } = fleet;
    await mutate(on.a, 'cardUpdate', { iccid, allowanceBytes: 1000 });
    await mutate(on.a, 'cardUsageReport', { iccid, usedBytes: 1200, measuredAt: secondsAgo(0) });
    await fleet.reaches('SUCCEEDED');
    await mutate(on.a, 'cardUpdate', { iccid, allowanceBytes: 5000 });
    await fleet.reaches('SUCCEEDED', 'SUCCEEDED');
    const then = { actor: 'ballast', usedBytes: 1200, cycleBytes: 1200 };
    expect(await entriesOf(iccid)).toMatchObject([
      { ...then, cause: 'ALLOWANCE', reasonsSet: [{ kind: 'ALLOWANCE' }] },
      { ...then, cause: 'SWITCH', state: 'STOPPED', source: 'CHANNEL_THRESHOLD' },
      { ...then, cause: 'ALLOWANCE', reasonsLifted: [{ kind: 'ALLOWANCE' }] },
      { ...then, cause: 'SWITCH', state: 'ACTIVE', source: 'AUTO_RENEWAL' },
    ]);
  });

  it('shows a customer only its own time with the card, and only its own authors', async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a);
    const { iccid } = fleet;
    const { client: customer } = await createKey(on.a, 'OPERATOR', ['north']);
    await mutate(on.a, 'cardUpdate', { iccid, tenantId: 'south', state: 'UNKNOWN' });
    await mutate(on.a, 'cardUpdate', { iccid, tenantId: 'north' });
    await switchCard(on.a, 'STOP', { iccid, scene: 'arrears', ...MANUAL });
    await switchCard(customer, 'STOP', { iccid, scene: 'lost', ...MANUAL });
    await fleet.reaches('SUCCEEDED', 'SUCCEEDED');
    expect(await entriesOf(iccid, customer)).toMatchObject([
      { cause: 'REQUEST', actor: null, reasonsSet: [{ kind: 'MANUAL', actor: null, note: null }] },
      { cause: 'SWITCH', actor: null, tenantId: 'north' },
      { cause: 'REQUEST', actor: expect.any(String), reasonsSet: [{ note: 'lost' }] },
    ]);
    expect((await entriesOf(iccid))[0]).toMatchObject({ cause: 'CORRECTION', tenantId: 'south' });
  });
});

it('deletes the entries that are older than kept_days', async ({ expect }) => {
  const { iccid } = await newCard(on.a);
  for (const state of ['STOPPED', 'UNKNOWN']) await mutate(on.a, 'cardUpdate', { iccid, state });
  await on.sql(
    `update stop_resume_history
     set created_at = now() - make_interval(days => case state when 'STOPPED' then 31 else 29 end)
     where card_id = (select id from stop_resume_card where iccid = $1)`,
    [iccid],
  );
  await overrideSetting([on.a, on.b], 'stop_resume.history.kept_days', 30);
  await overrideSetting([on.a, on.b], 'stop_resume.records.upkeep_seconds', 1);
  await until('an entry has expired', async () => (await linesOf(iccid)).length < 2);
  expect(await linesOf(iccid)).toEqual(['CORRECTION STOPPED UNKNOWN']);
});
