import { hash, randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { errorClassification } from '../../modules/error-classification/index.ts';
import { gateway } from '../../modules/gateway/index.ts';
import { stopResume } from '../../modules/stop-resume/index.ts';
import { mutate } from '../support/carrier.ts';
import type { Client } from '../support/client.ts';
import { deploy, describeOnPostgres, startInstance } from '../support/deployment.ts';
import { historyOf, startFleet, switchCard } from '../support/fleet.ts';
import { createKey } from '../support/platform-api.ts';
import { ADD_CARDS, cancelBulk, previewBulk, readBulk, startBulk } from './bulks-api.ts';

const MODULES = [errorClassification, gateway, stopResume];
const MANUAL = { source: 'MANUAL' } as const;
/** More than a chunk. */
const MANY = 1100;
const SLOWLY = { timeout: 40_000, interval: 200 };

async function reasonsOf(client: Client, iccid: string): Promise<string[]> {
  const { card } = await client.data(`{ card(iccid: "${iccid}") { stopReasons { kind } } }`);
  return card.stopReasons.map(({ kind }: { kind: string }) => kind).sort();
}

describe('a bulk switch', () => {
  const on = deploy('embedded', MODULES);
  const finish = (id: string) =>
    expect.poll(async () => (await readBulk(on.a, id)).finished, SLOWLY).toBe(true);

  async function customerOf(tenantId: string, iccids: string[]): Promise<Client> {
    for (const iccid of iccids) await mutate(on.a, 'cardUpdate', { iccid, tenantId });
    return (await createKey(on.a, 'OPERATOR', [tenantId])).client;
  }

  it('takes a list or a filter, and a whole fleet only when that is said', async () => {
    const iccids = ['89860000000000000001'];
    for (const [input, path] of [
      [{}, 'iccids'],
      [{ iccids, filter: { state: 'ACTIVE' } }, 'filter'],
      [{ iccids, allCards: true }, 'allCards'],
      [{ filter: {} }, 'filter'],
      [{ filter: { carrierId: null, iccidPrefix: ' ', retired: false } }, 'filter'],
    ] as const) {
      const refusal = {
        __typename: 'ValidationError',
        message: expect.stringContaining(`${path}:`),
      };
      expect(await startBulk(on.a, 'STOP', input)).toMatchObject(refusal);
      await expect(previewBulk(on.a, 'STOP', input)).rejects.toThrow(`${path}:`);
    }
    await using fleet = await startFleet(on.a, 2);
    const whole = { filter: {}, allCards: true, requestId: 'whole' };
    const { id, cardCount } = await startBulk(on.a, 'STOP', whole);
    expect(cardCount).toBe(2);
    await finish(id);
    expect(await startBulk(on.a, 'STOP', whole)).toMatchObject({ id });
    for (const other of [{ filter: { state: 'ACTIVE' } }, { skipAlreadyInState: true }]) {
      const answer = await startBulk(on.a, 'STOP', { ...whole, ...other });
      expect(answer.__typename).toBe('ConflictError');
    }
    expect(fleet.sent()).toEqual(['STOP_CARD', 'STOP_CARD']);

    // What 0.1.0 stored for a list must still be known as the same request.
    const listed = await startBulk(on.a, 'STOP', { iccids });
    expect(
      await on.sql('select fingerprint from stop_resume_bulk where id = $1', [listed.id]),
    ).toEqual([{ fingerprint: hash('sha256', JSON.stringify(['STOP', null, iccids])) }]);
  });

  it('resumes no card that has another reason, and its preview says so', async () => {
    await using fleet = await startFleet(on.a, 3);
    const [stolen, unpaid, shared] = fleet.iccids as [string, string, string];
    const filter = { carrierId: fleet.carrier.id };
    const customer = await customerOf('shared', [shared]);
    await switchCard(on.a, 'STOP', { iccid: stolen, ...MANUAL });
    await finish((await startBulk(customer, 'STOP', { filter })).id);
    await finish((await startBulk(on.a, 'STOP', { filter })).id);

    const skipped = [{ iccid: stolen, reason: 'STOPPED_BY_HAND' }];
    const told = { cardCount: 2, skippedCount: 1, skips: { STOPPED_BY_HAND: 1 } };
    const preview = await previewBulk(on.a, 'RESUME', { filter });
    expect(preview).toMatchObject({ ...told, wouldStayStopped: 1, skipped });
    const { id } = await startBulk(on.a, 'RESUME', { filter });
    await finish(id);
    expect(await readBulk(on.a, id)).toMatchObject({
      ...told,
      skipped: { nodes: skipped },
      progress: { SUCCEEDED: 1, WITHHELD: 1 },
    });
    expect([stolen, unpaid, shared].map((iccid) => fleet.sandbox.stateOf(iccid))).toEqual([
      'STOPPED',
      'ACTIVE',
      'STOPPED',
    ]);
  });

  it('sets and lifts the reason of a card that it leaves out, with no call', async () => {
    await using fleet = await startFleet(on.a, 3);
    const [stopped, resuming, refused] = fleet.iccids as [string, string, string];
    for (const iccid of fleet.iccids) await mutate(on.a, 'cardUpdate', { iccid, state: 'STOPPED' });
    fleet.sandbox.configure({ script: [{ kind: 'refuse', iccid: refused, message: 'no' }] });
    expect(await switchCard(on.a, 'RESUME', { iccid: refused, ...MANUAL })).toMatchObject({
      state: 'FAILED',
    });
    await mutate(on.a, 'carrierUpdate', { id: fleet.carrier.id, enabled: false });
    await switchCard(on.a, 'RESUME', { iccid: resuming });

    const filter = { carrierId: fleet.carrier.id };
    expect(await previewBulk(on.a, 'STOP', { filter })).toMatchObject({
      skipAlreadyInState: false,
      cardCount: 3,
      alreadyInState: 3,
    });
    const leaving = { filter, skipAlreadyInState: true };
    const skipped = [{ iccid: stopped, reason: 'ALREADY_IN_STATE' }];
    expect(await previewBulk(on.a, 'STOP', leaving)).toMatchObject({
      skipAlreadyInState: true,
      cardCount: 2,
      alreadyInState: 1,
      wouldSupersede: 1,
      skipped,
    });
    expect(await startBulk(on.a, 'STOP', leaving)).toMatchObject({ skipped: { nodes: skipped } });
    expect(await reasonsOf(on.a, stopped)).toEqual(['REQUEST']);
    expect((await historyOf(on.a, resuming)).states).toEqual(['SUPERSEDED', 'QUEUED']);

    await mutate(on.a, 'cardUpdate', { iccid: stopped, state: 'ACTIVE' });
    await startBulk(on.a, 'RESUME', { iccids: [stopped], skipAlreadyInState: true });
    expect(await reasonsOf(on.a, stopped)).toEqual([]);
    expect((await historyOf(on.a, stopped)).states).toEqual([]);
  });

  it('keeps a customer to its own cards, bulks and requestIds', async () => {
    await using fleet = await startFleet(on.a, 3);
    const [own, foreign, bare] = fleet.iccids as [string, string, string];
    const [east, west] = [await customerOf('east', [own]), await customerOf('west', [foreign])];
    await mutate(on.a, 'carrierUpdate', { id: fleet.carrier.id, enabled: false });
    const requestId = randomUUID();
    const resellers = await startBulk(on.a, 'RESUME', { requestId, iccids: [own] });
    const wests = await startBulk(west, 'STOP', { requestId, filter: {}, allCards: true });
    expect(wests.cardCount).toBe(1);

    const others = [foreign, bare, '8986Z000000000000001'];
    const skipped = others.map((iccid) => ({ iccid, reason: 'NOT_FOUND' }));
    const iccids = [own, ...others];
    expect(await previewBulk(east, 'STOP', { iccids })).toMatchObject({ cardCount: 1, skipped });
    const easts = await startBulk(east, 'STOP', { requestId, iccids });
    expect(easts).toMatchObject({ cardCount: 1, skipped: { nodes: skipped } });
    expect(await startBulk(east, 'STOP', { requestId, iccids })).toEqual(easts);
    await expect(previewBulk(east, 'STOP', { filter: { tenantId: 'west' } })).rejects.toThrow();

    const list = `{ bulkSwitches(filter: { requestId: "${requestId}" }) { totalCount nodes { id } } }`;
    expect((await east.data(list)).bulkSwitches).toEqual({
      totalCount: 1,
      nodes: [{ id: easts.id }],
    });
    expect((await on.a.data(list)).bulkSwitches.totalCount).toBe(3);
    for (const { id } of [resellers, wests]) {
      expect(await readBulk(east, id)).toBeNull();
      expect(await cancelBulk(east, id)).toEqual(await cancelBulk(east, randomUUID()));
    }
    expect((await cancelBulk(east, easts.id)).progress).toEqual({ CANCELLED: 1 });
    expect(await reasonsOf(on.a, own)).toEqual([]);
    expect(await reasonsOf(on.a, foreign)).toEqual(['REQUEST']);

    await mutate(on.a, 'cardUpdate', { iccid: foreign, tenantId: 'east' });
    expect((await cancelBulk(west, wests.id)).progress).toEqual({ QUEUED: 1 });
    expect(await reasonsOf(on.a, foreign)).toEqual(['REQUEST']);
    expect((await cancelBulk(on.a, wests.id)).progress).toEqual({ CANCELLED: 1 });
    expect(await reasonsOf(on.a, foreign)).toEqual([]);
  });

  it('pages through what a large filter has left out, and previews a few examples', async () => {
    await using fleet = await startFleet(on.a, 1);
    await on.sql(ADD_CARDS, [fleet.carrier.id, '8986E0000000', MANY, 'STOPPED']);
    const input = { filter: { carrierId: fleet.carrier.id }, skipAlreadyInState: true };
    const told = { cardCount: 1, skippedCount: MANY, skips: { ALREADY_IN_STATE: MANY } };
    const preview = await previewBulk(on.a, 'STOP', input);
    expect(preview).toMatchObject(told);
    expect(preview.skipped).toHaveLength(20);
    const { id } = await startBulk(on.a, 'STOP', input);
    await finish(id);
    expect(await readBulk(on.a, id)).toMatchObject({ ...told, progress: { SUCCEEDED: 1 } });
    const page = async (after: string | null) =>
      (
        await on.a.data(
          `query ($after: String) { bulkSwitch(id: "${id}") {
            skipped(first: 1, after: $after) { totalCount nodes { iccid } pageInfo { endCursor } } } }`,
          { after },
        )
      ).bulkSwitch.skipped;
    expect(await page((await page(null)).pageInfo.endCursor)).toMatchObject({
      totalCount: MANY,
      nodes: [{ iccid: '8986E00000001000001' }],
    });
    expect(fleet.sent()).toEqual(['STOP_CARD']);
  });
});

// With no workers, a bulk reaches no card until the test starts some.
describeOnPostgres('a bulk of a large filter', () => {
  const on = deploy('PostgreSQL', MODULES, { BALLAST_ROLE: 'api' });
  const startWorkers = () => startInstance({ ...on.env, BALLAST_ROLE: 'workers' }, MODULES);

  async function startLargeFleet(stem: string) {
    const fleet = await startFleet(on.a, 0);
    await on.sql(ADD_CARDS, [fleet.carrier.id, stem, MANY, 'ACTIVE']);
    const enable = async (enabled: boolean) => {
      for (const client of [on.a, on.b])
        await mutate(client, 'carrierUpdate', { id: fleet.carrier.id, enabled });
    };
    await enable(false);
    const iccids = [0, 1, 2, 3].map((index) => `${stem}${1_000_000 + index}`);
    return { ...fleet, enable, iccids: iccids as [string, string, string, string] };
  }

  it('ranks from its acceptance, also for the cards that it reaches later', async () => {
    await using fleet = await startLargeFleet('8986R0000000');
    const [resumed, customers, earlier, listed] = fleet.iccids;
    await mutate(on.a, 'cardUpdate', { iccid: customers, tenantId: 'late' });
    const customer = (await createKey(on.a, 'OPERATOR', ['late'])).client;
    await switchCard(on.a, 'RESUME', { iccid: earlier });
    const input = { requestId: randomUUID(), filter: { carrierId: fleet.carrier.id } };
    const bulk = await startBulk(on.a, 'STOP', input);
    expect(bulk).toMatchObject({ cardCount: MANY, pendingCount: MANY, finished: false });

    const added = '8986R00000009999999';
    await mutate(on.a, 'cardCreate', { iccid: added, carrierId: fleet.carrier.id });
    expect(await startBulk(on.b, 'STOP', input)).toEqual(bulk);
    await switchCard(on.b, 'RESUME', { iccid: resumed });
    await startBulk(on.b, 'RESUME', { iccids: [listed] });
    // The reseller's stop is there already, and a customer cannot lift it.
    expect(await switchCard(customer, 'RESUME', { iccid: customers })).toEqual({
      __typename: 'ConflictError',
    });

    await using _workers = await startWorkers();
    await expect
      .poll(() => readBulk(on.a, bulk.id), SLOWLY)
      .toMatchObject({ pendingCount: 0, progress: { QUEUED: MANY - 2, SUPERSEDED: 2 } });
    const told = async (iccid: string) =>
      (await historyOf(on.a, iccid)).requests.map(({ action, state }) => `${action} ${state}`);
    for (const iccid of [resumed, listed]) {
      expect(await told(iccid)).toEqual(['STOP SUPERSEDED', 'RESUME QUEUED']);
      expect(await reasonsOf(on.a, iccid)).toEqual([]);
    }
    expect(await told(earlier)).toEqual(['RESUME SUPERSEDED', 'STOP QUEUED']);
    expect(await told(added)).toEqual([]);
  });

  it('is cancelled midway, sends nothing more, and takes back its reasons', async () => {
    await using fleet = await startLargeFleet('8986C0000000');
    const filter = { carrierId: fleet.carrier.id };
    const reached = await startBulk(on.a, 'STOP', { filter });
    {
      await using _workers = await startWorkers();
      await expect
        .poll(() => readBulk(on.a, reached.id), SLOWLY)
        .toMatchObject({ pendingCount: 0 });
    }
    expect(await cancelBulk(on.a, reached.id)).toMatchObject({ finished: false });
    const unreached = await startBulk(on.a, 'STOP', { filter });
    await cancelBulk(on.b, unreached.id);
    await fleet.enable(true);

    await using _workers = await startWorkers();
    await expect
      .poll(() => Promise.all([reached, unreached].map(({ id }) => readBulk(on.a, id))), SLOWLY)
      .toMatchObject([
        { finished: true, progress: { CANCELLED: MANY } },
        { finished: true, cardCount: 0, skips: { CANCELLED: MANY } },
      ]);
    expect(fleet.sent()).toEqual([]);
    const withReasons = `select from stop_resume_card where carrier_id = $1 and stop_reasons <> '[]'`;
    expect(await on.sql(withReasons, [fleet.carrier.id])).toEqual([]);
  });

  it("is a customer's, and neither reaches nor is cancelled for a card that has moved", async () => {
    await using fleet = await startLargeFleet('8986M0000000');
    const [kept, moved, unreached] = fleet.iccids;
    const carrierId = fleet.carrier.id;
    await on.sql(`update stop_resume_card set tenant_id = 'acme' where carrier_id = $1`, [
      carrierId,
    ]);
    const acme = (await createKey(on.a, 'OPERATOR', ['acme'])).client;
    const move = (iccid: string) => mutate(on.a, 'cardUpdate', { iccid, tenantId: 'zenith' });
    // Any later switch has the bulk do what it owes a card, as its job does.
    const reach = (...iccids: string[]) => startBulk(on.a, 'RESUME', { iccids });
    const { id } = await startBulk(acme, 'STOP', { filter: { carrierId } });
    await move(unreached);
    await reach(kept, moved, unreached);
    await move(moved);
    await cancelBulk(acme, id);
    await reach(kept);
    // The reseller's resume would lift the stop that is now its own.
    await startBulk(on.a, 'STOP', { iccids: [moved] });
    const { progress, skips } = await readBulk(on.a, id);
    expect(progress).toEqual({ CANCELLED: 1, SUPERSEDED: 1 });
    expect(skips).toEqual({ NOT_FOUND: 1 });
  });
});
