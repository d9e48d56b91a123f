import { once } from 'node:events';
import { createClient } from 'graphql-ws';
import { expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { bundledModules } from '../../modules/index.ts';
import type { Client } from '../support/client.ts';
import { deploy, describeOnPostgres } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';
import { sql } from '../support/postgres.ts';
import { stuckTransaction } from '../support/stuck.ts';
import { TRANSPORTS } from '../support/transports.ts';
import { until } from '../support/until.ts';
import { labour, restart, STALL, STEPS } from './labour-module.ts';

const modules = [...bundledModules, labour];
const many = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));
const aliases = (count: number, field: string) =>
  `{ ${many(count, (index) => `a${index}: ${field}`).join(' ')} }`;
const socketOf = ({ url, token }: Client) =>
  createClient({
    url: `${url.replace('http', 'ws')}/graphql`,
    connectionParams: { authorization: `Bearer ${token}` },
  });

for (const [connections, loneShare, share, longShare] of [
  [23, 8, 3, 2],
  [44, 16, 6, 4],
] as const) {
  describeOnPostgres(`one key's slow reads, with ${connections} connections`, () => {
    const on = deploy('PostgreSQL', modules, { BALLAST_DATABASE_CONNECTIONS: `${connections}` });

    const stalled = async () => {
      const sleeping = `select from pg_stat_activity
        where datname = current_database() and wait_event = 'PgSleep'`;
      return (await sql(on.databaseUrl, sleeping)).length;
    };

    async function neighbours() {
      await on.sql(STALL);
      const [noisy, quiet] = [await Hotel.stocked(on.a, 5), await Hotel.stocked(on.a, 5)];
      await noisy.deduct();
      const keyOf = async (hotel: Hotel, role: 'VIEWER' | 'SERVICE') =>
        hotel.via((await createKey(on.a, role, [hotel.id])).client);
      return { noisy: await keyOf(noisy, 'VIEWER'), quiet: await keyOf(quiet, 'SERVICE') };
    }

    /** Until it is disposed of, whatever reads this hotel's rows of the table stalls. */
    async function stallRows(table: string, hotel: Hotel) {
      await on.sql(`alter table ${table} rename to hidden`);
      // The ledger updates a night by its address.
      await on.sql(
        `create view ${table} as select *, ctid from hidden where hotel_id <> '${hotel.id}' or stall()`,
      );
      return {
        async [Symbol.asyncDispose]() {
          await on.sql(`drop view ${table}`);
          await on.sql(`alter table hidden rename to ${table}`);
        },
      };
    }

    async function expectServedBeside(
      quiet: Hotel,
      heldConnections: number,
      flood: () => Promise<unknown>[],
    ) {
      await using stuck = await stuckTransaction(on.databaseUrl, 'select pg_advisory_xact_lock(1)');
      const replies = Promise.allSettled(flood());
      await expect.poll(stalled).toBeGreaterThanOrEqual(heldConnections);
      expect(await quiet.deduct()).toMatchObject({ changed: 1 });
      expect(await quiet.used()).toEqual([1]);
      expect(await stalled()).toBeLessThanOrEqual(heldConnections);
      await stuck.end();
      expect((await replies).filter(({ status }) => status === 'rejected')).toEqual([]);
    }

    it('leave connections to others, in a module that knows nothing of it', async () => {
      const { noisy, quiet } = await neighbours();
      await expectServedBeside(quiet, share, () =>
        many(4, () => noisy.client.data(aliases(20, 'labourStall'))),
      );
    });

    it('may have most connections while nobody else calls, but never the last', async () => {
      const { noisy, quiet } = await neighbours();
      // No other test calls the second instance.
      const lone = on.b.as(noisy.client.token);
      await expectServedBeside(quiet.via(on.b.as(quiet.client.token)), loneShare, () =>
        many(4, () => lone.data(aliases(20, 'labourStall'))),
      );
    });

    it('leave connections to others when they are calendars', async () => {
      const { noisy, quiet } = await neighbours();
      await using _ = await stallRows('inventory_stock', noisy);
      const field = `hotelCalendar(hotelId: "${noisy.id}", from: "${may(1)}", to: "${may(31)}") { nights { used } }`;
      await expectServedBeside(quiet, share, () =>
        many(16, () => noisy.client.data(aliases(5, field))),
      );
    });

    it('leave connections to others when they are exports', async () => {
      const { noisy, quiet } = await neighbours();
      await using _ = await stallRows('inventory_entry', noisy);
      const headers = { authorization: `Bearer ${noisy.client.token}` };
      await expectServedBeside(quiet, share, () =>
        many(30, async () => {
          const response = await fetch(`${on.a.url}/exports/ledger`, { headers });
          expect(await response.text()).toContain('DEDUCT');
        }),
      );
    });

    it("run few ledger checks at once, and leave room for another's", async () => {
      const { noisy, quiet } = await neighbours();
      await using _ = await stallRows('inventory_entry', noisy);
      await using stuck = await stuckTransaction(on.databaseUrl, 'select pg_advisory_xact_lock(1)');
      const checks = many(4, () => noisy.client.data(aliases(5, 'ledgerCheck { mismatchCount }')));
      await expect.poll(stalled).toBeGreaterThanOrEqual(longShare);
      expect(await quiet.used()).toEqual([0]);
      expect(await quiet.check()).toMatchObject({ nightsChecked: 1 });
      expect(await stalled()).toBeLessThanOrEqual(longShare);
      await stuck.end();
      for (const reply of await Promise.all(checks))
        expect(Object.values(reply)).toEqual(Array(5).fill({ mismatchCount: 0 }));
    });

    it('stay its own after their request has failed', async () => {
      const { noisy, quiet } = await neighbours();
      const failing = aliases(20, 'labourStall').replace(/}$/, 'holds(first: -1) { __typename } }');
      await expectServedBeside(quiet, share, () => many(4, () => noisy.client.send(failing)));
    });

    it('drop the waiting reads of subscriptions that have ended', async () => {
      const { noisy } = await neighbours();
      const current = restart(on.servers[0]!.application.serviceOf(labour));
      await using _ = await stuckTransaction(on.databaseUrl, 'select pg_advisory_xact_lock(1)');
      const socket = socketOf(noisy.client);
      const { eventCursor } = await on.a.data('{ eventCursor }');
      for (const name of many(30, (index) => `a${index}`)) {
        const query = `subscription { ${name}: labourRangAndStalled(after: "${eventCursor}") }`;
        void socket.iterate({ query }).next().catch(String);
      }
      await expect.poll(() => on.a.metric('ballast_subscriptions')).toBe(30);
      await on.a.data('mutation { labourRing }');
      await expect.poll(() => current.startedReads).toBe(30);
      await expect.poll(stalled).toBeGreaterThan(0);
      await socket.dispose();
      await expect.poll(async () => current.droppedReads + (await stalled())).toBe(30);
      expect(await stalled()).toBeLessThanOrEqual(share);
    });

    it('drop the ledger checks of a caller that has gone', async () => {
      const { noisy } = await neighbours();
      await using _ = await stallRows('inventory_entry', noisy);
      await using _stuck = await stuckTransaction(
        on.databaseUrl,
        'select pg_advisory_xact_lock(1)',
      );
      const check = { query: '{ ledgerCheck { mismatchCount } }' };
      for (let count = 0; count < longShare; count++) void noisy.client.post('/graphql', check);
      await expect.poll(stalled).toBe(longShare);
      const leaving = new AbortController();
      const left = noisy.client.post('/graphql', check, {}, leaving.signal).catch(String);
      await expect.poll(() => on.a.metric('ballast_running_requests')).toBe(longShare + 1);
      leaving.abort();
      await left;
      await expect.poll(() => on.a.metric('ballast_running_requests')).toBe(longShare);
    });
  });
}

describeOnPostgres("one key's work for the processor", () => {
  const on = deploy('PostgreSQL', modules);
  const newKey = async () => (await createKey(on.a, 'VIEWER')).client;
  const newLabour = () => restart(on.servers[0]!.application.serviceOf(labour));

  /** How many steps of the work had run when another key's request, sent after the first, was served. */
  async function stepsBeforeAnother(work: (noisy: Client) => Promise<unknown>) {
    const [noisy, quiet] = [await newKey(), await newKey()];
    const current = newLabour();
    const working = work(noisy);
    await until('the work has begun', () => current.steps > 0);
    const { labourInterrupt } = await quiet.data('{ labourInterrupt }');
    await working;
    return labourInterrupt;
  }

  it.for([
    ['a long list', `{ labourItems(count: ${STEPS}) { step a: zero b: zero } }`, STEPS],
    ['many fields', aliases(490, 'labourStep'), 490],
    ['a loop that yields', '{ labourLoop }', STEPS],
  ] as const)('lets another key in during %s', async ([, query, steps]) => {
    expect(await stepsBeforeAnother((noisy) => noisy.data(query))).toBeLessThan(steps);
  });

  it('lets another key in during an event for 1,000 different subscriptions', async () => {
    const steps = await stepsBeforeAnother(async (noisy) => {
      const socket = socketOf(noisy);
      const { eventCursor } = await on.a.data('{ eventCursor }');
      const events = many(STEPS, (index) =>
        socket
          .iterate({ query: `subscription { a${index}: labourRang(after: "${eventCursor}") }` })
          .next(),
      );
      await expect.poll(() => on.a.metric('ballast_subscriptions')).toBe(STEPS);
      await on.a.data('mutation { labourRing }');
      expect((await Promise.all(events)).filter(({ value }) => value.data)).toHaveLength(STEPS);
      await socket.dispose();
    });
    expect(steps).toBeLessThan(STEPS);
  });

  async function openSocket({ url, token }: Client) {
    const socket = new WebSocket(`${url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
    const send = (message: object) => socket.send(JSON.stringify(message));
    await once(socket, 'open');
    send({ type: 'connection_init', payload: { authorization: `Bearer ${token}` } });
    await once(socket, 'message');
    return { socket, send, [Symbol.dispose]: () => socket.terminate() };
  }

  it('takes a burst on one socket in as fast as it is served, and answers all of it', async () => {
    using peer = await openSocket(await newKey());
    const current = newLabour();
    const answered = new Set<string>();
    peer.socket.on('message', (data: Buffer) => {
      const { id, payload } = JSON.parse(data.toString());
      if (payload?.data) answered.add(id);
    });
    for (const id of many(STEPS, String))
      peer.send({ type: 'subscribe', id, payload: { query: '{ labourStep }' } });
    await until('the work has begun', () => current.steps > 0);
    expect(await on.a.metric('ballast_running_requests')).toBeLessThan(STEPS / 4);
    current.isInterrupted = true;
    await expect.poll(() => answered.size).toBe(STEPS);
  });

  it("takes a VIEWER's largest valid read, and refuses a longer request unparsed", async () => {
    const viewer = await newKey();
    const preview = `query ($iccids: [String!]!) {
      bulkSwitchPreview(action: STOP, iccids: $iccids) { cardCount } }`;
    const iccids = many(10_000, (index) => `8986${String(index).padStart(16, '0')}`);
    const padding = { padding: 'x'.repeat(600_000) };
    for (const send of Object.values(TRANSPORTS)) {
      expect(await send(viewer, preview, { iccids })).toEqual({
        data: { bulkSwitchPreview: { cardCount: 0 } },
      });
      expect((await send(on.a, '{ modules }', padding)).errors).toBeUndefined();
    }
    for (const accept of ['application/json', 'text/html, application/json;q=0.9']) {
      const body = { query: '{ modules }', variables: padding };
      const response = await viewer.post('/graphql', body, { accept });
      expect([response.status, await response.text()]).toEqual([
        413,
        expect.stringContaining('512 KiB'),
      ]);
    }
    using peer = await openSocket(viewer);
    peer.send({
      type: 'subscribe',
      id: '1',
      payload: { query: '{ modules }', variables: padding },
    });
    expect((await once(peer.socket, 'close'))[0]).toBe(1009);
  });

  it("refuses a VIEWER's request of over 20,000 objects and lists", async () => {
    const viewer = await newKey();
    const withObjects = (count) => ({
      query: '{ modules }',
      variables: { lists: Array(3).fill(Array(count).fill({})) },
    });
    expect((await viewer.post('/graphql', withObjects(6000))).status).toBe(200);
    const response = await viewer.post('/graphql', withObjects(7000));
    expect([response.status, await response.text()]).toEqual([
      413,
      expect.stringContaining('20,000 objects'),
    ]);
    expect((await on.a.post('/graphql', withObjects(7000))).status).toBe(200);
    using peer = await openSocket(viewer);
    peer.send({ type: 'subscribe', id: '1', payload: withObjects(7000) });
    expect((await once(peer.socket, 'close'))[0]).toBe(1009);
  });

  it('still loads the fields of a list in one batch', async () => {
    newLabour();
    const { labourItems } = await on.a.data(
      `{ labourItems(count: 100) { step batchSize ${aliases(30, 'zero').slice(1)} }`,
    );
    expect(labourItems).toMatchObject(Array(100).fill({ step: false, batchSize: 100 }));
  });
});
