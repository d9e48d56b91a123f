import { beforeAll, describe, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { alertsAbout, startFleet, switchCard } from '../support/fleet.ts';
import { auditEvents, createKey, setEverywhere } from '../support/platform-api.ts';

const STOPS = 'stopCount stoppedCards { nodes { iccid } }';

describe('allowances and pools', () => {
  const on = deploy(anyDatabase());
  beforeAll(() => setEverywhere([on.a, on.b], 'stop_resume.allowance.alert_seconds', 2));

  async function report(iccid: string, usedBytes: number, client = on.a) {
    const input = { iccid, usedBytes, measuredAt: new Date().toISOString() };
    const { __typename, message } = await mutate(client.patient, 'cardUsageReport', input);
    if (message) throw new Error(`${__typename}: ${message}`);
  }

  /** Each card's state, with its reasons. */
  async function standing(carrierId: string): Promise<string[]> {
    const { cards } = await on.a.data(
      'query ($carrierId: ID) { cards(filter: { carrierId: $carrierId }) { nodes { state stopReasons { kind } } } }',
      { carrierId },
    );
    return cards.nodes.map(({ state, stopReasons }: Untyped) =>
      [state, ...stopReasons.map(({ kind }: Untyped) => kind)].join(' '),
    );
  }

  async function preview(field: string, args: object, more = '') {
    const given = Object.entries(args).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
    const { found } = await on.a.data(`{ found: ${field}(${given.join()}) { ${STOPS} ${more} } }`);
    return { ...found, stoppedCards: found.stoppedCards.nodes.map(({ iccid }: Untyped) => iccid) };
  }

  async function newPool(carrierId: string, terms: object): Promise<string> {
    const input = { name: `pool ${carrierId}`, carrierId, ...terms };
    return (await mutate(on.a, 'cardPoolCreate', input, '... on CardPool { id }')).id;
  }

  const poolOf = async (id: string) =>
    (await on.a.data(`{ cardPool(id: "${id}") { usedBytes usedUp cardCount } }`)).cardPool;
  const alertsOf = async (text: string) =>
    (await alertsAbout(on.a, text)).map(({ content }) => content);

  it('warns once, stops once at the allowance, and resumes under a higher one', async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a, 2);
    const [iccid, unlimited] = fleet.iccids as [string, string];
    await mutate(on.a, 'cardUpdate', { iccid, allowanceBytes: 1000 });
    await report(unlimited, 1e12);
    for (const usedBytes of [799, 800, 900, 999]) await report(iccid, usedBytes);
    await expect
      .poll(() => alertsOf(iccid))
      .toEqual([expect.stringContaining('1 card has used 80%')]);
    expect(fleet.sent()).toEqual([]);

    await Promise.all([report(iccid, 1000), report(iccid, 1000, on.b)]);
    await expect.poll(() => standing(fleet.carrier.id)).toEqual(['STOPPED ALLOWANCE', 'ACTIVE']);
    await report(iccid, 1100);
    await mutate(on.a, 'cardUpdate', { iccid, allowanceBytes: 1100 });
    await expect.poll(() => alertsOf(iccid)).toHaveLength(2);
    await mutate(on.a, 'cardUpdate', { iccid, allowanceBytes: 5000 });
    await expect.poll(() => standing(fleet.carrier.id)).toEqual(['ACTIVE', 'ACTIVE']);
    const { switchRequests } = await on.a.data(
      `{ switchRequests(filter: { iccid: "${iccid}" }) { nodes { source } } }`,
    );
    expect(switchRequests.nodes).toEqual([
      { source: 'AUTO_RENEWAL' },
      { source: 'CHANNEL_THRESHOLD' },
    ]);
    expect(fleet.sent()).toEqual(['STOP_CARD', 'START_CARD']);
  });

  it('previews an allowance for many cards, stops those, and tells of them in one alert', async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a, 14);
    const { iccids, carrier } = fleet;
    await Promise.all(iccids.slice(1).map((iccid) => report(iccid, 500)));
    await switchCard(on.a, 'STOP', { iccid: iccids[1]!, source: 'MANUAL' });
    expect(
      await preview(
        'cardBulkUpdatePreview',
        { iccids: [...iccids, 'none'], allowanceBytes: 500 },
        'cardCount skippedCount',
      ),
    ).toEqual({ cardCount: 14, skippedCount: 1, stopCount: 12, stoppedCards: iccids.slice(2) });

    const update = (input: object) =>
      mutate(on.a, 'cardBulkUpdate', input, '... on CardsUpdated { cardCount }');
    const filter = { carrierId: carrier.id };
    expect(await update({ filter, allowanceBytes: 500 })).toMatchObject({ cardCount: 14 });
    expect(await update({ filter, allowanceBytes: 500 })).toMatchObject({ cardCount: 0 });
    for (const unclear of [
      { filter },
      { allowanceBytes: 1 },
      { filter, iccids, allowanceBytes: 1 },
    ])
      expect(await update(unclear)).toMatchObject({ __typename: 'ValidationError' });
    const stopped = ['ACTIVE', 'STOPPED MANUAL ALLOWANCE', ...Array(12).fill('STOPPED ALLOWANCE')];
    await expect.poll(() => standing(carrier.id)).toEqual(stopped);
    expect(fleet.sent()).toHaveLength(13);
    expect(await auditEvents(on.a, { action: 'cardBulkUpdate' })).toHaveLength(1);
    await expect
      .poll(() => alertsOf(iccids[1]!))
      .toEqual([expect.stringMatching(/13 cards have used up their allowance.* and 3 more\./)]);
    const { cards } = await on.a.data(
      `{ cards(filter: { carrierId: "${carrier.id}", minAllowancePercent: 100 }) { totalCount } }`,
    );
    expect(cards.totalCount).toBe(13);

    await update({ filter, allowanceBytes: null });
    await expect
      .poll(() => standing(carrier.id))
      .toEqual(['ACTIVE', 'STOPPED MANUAL', ...Array(12).fill('ACTIVE')]);
  });

  it("stops a pool's cards once, and follows joiners, leavers and a higher allowance", async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a, 4);
    const { iccids, carrier } = fleet;
    const [first, second, third, joiner] = iccids as [string, string, string, string];
    const poolId = await newPool(carrier.id, { allowanceBytes: 1000, cycleStartDay: 31 });
    await report(joiner, 600);
    await Promise.all(
      [first, second, third].map((iccid) => mutate(on.a, 'cardUpdate', { iccid, poolId })),
    );
    await Promise.all([report(first, 300), report(second, 100, on.b)]);
    expect(await poolOf(poolId)).toEqual({ usedBytes: 400, usedUp: false, cardCount: 3 });
    for (const terms of [{ allowanceBytes: 400 }, { allowanceBytes: 400, cycleStartDay: 7 }])
      expect(await preview('cardPoolPreview', { id: poolId, ...terms })).toMatchObject({
        stoppedCards: [first, second, third],
      });
    expect(await preview('cardPoolPreview', { id: poolId, allowanceBytes: 401 })).toMatchObject({
      stopCount: 0,
    });
    expect(await preview('cardBulkUpdatePreview', { iccids: [joiner], poolId })).toMatchObject({
      stoppedCards: iccids,
    });

    await mutate(on.a, 'cardUpdate', { iccid: joiner, poolId });
    await expect.poll(() => standing(carrier.id)).toEqual(Array(4).fill('STOPPED POOL'));
    await expect
      .poll(() => alertsOf(carrier.id))
      .toEqual([expect.stringContaining('1 pool has used up')]);
    const { cardPools } = await on.a.data(
      '{ cardPools(filter: { usedUp: true }) { nodes { id } } }',
    );
    expect(cardPools.nodes).toEqual([{ id: poolId }]);

    const exported = async (query: string) => {
      const headers = { authorization: `Bearer ${on.a.token}` };
      const text = await (await fetch(`${on.a.url}/exports/cards?${query}`, { headers })).text();
      return iccids.filter((iccid) => text.includes(iccid));
    };
    expect(await exported(`pool=${poolId}`)).toEqual(iccids);
    await mutate(on.a, 'cardUpdate', { iccid: first, allowanceBytes: 600 });
    expect(await exported(`pool=${poolId}&minAllowancePercent=50`)).toEqual([first]);

    // One goes from its own reason back to the pool's alone, and one is kept on by hand.
    for (const allowanceBytes of [300, null])
      await mutate(on.a, 'cardUpdate', { iccid: first, allowanceBytes });
    await switchCard(on.a, 'RESUME', { iccid: second, source: 'MANUAL' });
    await report(second, 200);
    await mutate(on.a, 'cardUpdate', { iccid: third, poolId: null });
    await expect
      .poll(() => standing(carrier.id))
      .toEqual(['STOPPED POOL', 'ACTIVE', 'ACTIVE', 'STOPPED POOL']);
    expect(await poolOf(poolId)).toEqual({ usedBytes: 1100, usedUp: true, cardCount: 3 });

    await mutate(on.b, 'cardPoolUpdate', { id: poolId, allowanceBytes: 9000 });
    await expect.poll(() => standing(carrier.id)).toEqual(Array(4).fill('ACTIVE'));
    expect(fleet.sent()).toEqual([...Array(4).fill('STOP_CARD'), ...Array(4).fill('START_CARD')]);
  });

  it('keeps a pool from customers, and from deletion while it has cards', async ({ expect }) => {
    await using fleet = await startFleet(on.a);
    const { iccid, carrier } = fleet;
    const id = await newPool(carrier.id, {});
    const conflict = (text: string) => ({
      __typename: 'ConflictError',
      message: expect.stringContaining(text),
    });
    expect(
      await mutate(on.a, 'cardPoolCreate', { name: `pool ${carrier.id}`, carrierId: carrier.id }),
    ).toEqual(conflict('this name'));
    await mutate(on.a, 'cardUpdate', { iccid, poolId: id, tenantId: 'acme' });
    const { client: customer } = await createKey(on.a, 'VIEWER', ['acme']);
    const query = `{ card(iccid: "${iccid}") { pool { id } } }`;
    expect(await customer.data(query)).toEqual({ card: { pool: null } });
    expect(await on.a.data(query)).toEqual({ card: { pool: { id } } });

    expect(await mutate(on.a, 'cardPoolDelete', { id })).toEqual(conflict('has cards'));
    await report(iccid, 70);
    await mutate(on.a, 'cardRetire', { iccid });
    expect(await poolOf(id)).toEqual({ usedBytes: 70, usedUp: false, cardCount: 0 });
    expect(await mutate(on.a, 'carrierDelete', { id: carrier.id })).toEqual(conflict('has pools'));
    expect(await mutate(on.a, 'cardPoolDelete', { id })).toEqual({ __typename: 'CardPool' });
    expect(await on.a.data(query)).toEqual({ card: { pool: null } });
    expect(await auditEvents(on.a, { target: id })).toMatchObject([
      { action: 'cardPoolDelete' },
      { action: 'cardPoolCreate' },
    ]);
  });
});
