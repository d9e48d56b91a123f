import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { inventory } from '../../modules/index.ts';
import { printModuleSchema } from '../../server/host/application.ts';
import { defineModule, publicTopic, z } from '../../server/index.ts';
import { renewEpoch } from '../../server/services/events/feed-sql.ts';
import type { Client, Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { keyWith } from '../support/keys-api.ts';
import { PULL, pull, pullAll, tally } from '../support/public-events.ts';

const upTo = (count: number) => Array.from({ length: count }, (_, n) => n);
const numbersOf = (events: Untyped[]) => events.map(({ data }) => data.n);
const idsOf = (events: Untyped[]) => events.map(({ id }) => id);

describe('the query events', () => {
  const on = deploy(anyDatabase(), [inventory, tally]);
  const service = () => on.servers[0]!.application.serviceOf(tally);
  const now = async (): Promise<string> => (await on.a.data('{ eventCursor }')).eventCursor;
  const codeOf = async (client: Client, variables: object) =>
    (await client.send(PULL, variables)).errors?.[0]?.extensions.code;

  it('gives each event once, in order and with one id, whatever the size of the pages', async () => {
    const after = await now();
    await service().count('a', upTo(50));
    await service().count('a', [-1, 50, -1, -1]);
    const whole = await pullAll(on.b, { after });
    expect(numbersOf(whole)).toEqual(upTo(51));
    expect(new Set(idsOf(whole)).size).toBe(51);
    for (const first of [7, 40, 51, 1000])
      expect(await pullAll(on.a, { after, first })).toEqual(whole);
    expect(await pullAll(on.a, { after: whole[42].cursor })).toEqual(whole.slice(43));
  });

  it("has a hotel's stock and holds as soon as they are acknowledged", async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    const after = await now();
    await hotel.deduct({ qty: 2 });
    expect((await pull(on.b, { after, topics: ['inventory.stock'] })).nodes).toMatchObject([
      {
        id: expect.stringMatching(/^evt_\w+$/),
        type: 'inventory.stock',
        tenantId: hotel.id,
        data: { hotelId: hotel.id, nights: [{ date: may(1), total: 5, used: 2, remain: 3 }] },
      },
    ]);
    await hotel.place('k');
    expect((await pull(on.b, { after, topics: ['inventory.hold'] })).nodes).toMatchObject([
      { data: { kind: 'PLACED', hold: { key: 'k', state: 'HELD' }, movedFrom: null } },
    ]);
  });

  it('moves its cursor past events that do not match', async () => {
    const after = await now();
    await service().count('a', [1]);
    const page = await pull(on.a, { after, tenantIds: ['b'] });
    expect(page).toEqual({ nodes: [], endCursor: await now(), hasMore: false });
    expect(page.endCursor).not.toBe(after);
  });

  it('ends a page of large events early, and loses none of them', async () => {
    const after = await now();
    await service().count('a', upTo(30), 'x'.repeat(50_000));
    const page = await pull(on.a, { after });
    expect([page.nodes.length, page.hasMore]).toEqual([20, true]);
    expect(numbersOf(await pullAll(on.a, { after: page.endCursor }))).toEqual(upTo(30).slice(20));
  });

  it('keeps a key to its role, its modules and its tenants', async () => {
    const after = await now();
    for (const [n, tenantId] of ['a', 'b', null].entries()) await service().count(tenantId, [n]);
    await service().audit();
    const key = async (limits: object) =>
      (await keyWith(on.a, { role: 'OPERATOR', ...limits })).client;
    const [viewer, ofA, ofInventory] = [
      await key({ role: 'VIEWER' }),
      await key({ tenantIds: ['a'], modules: ['tally'] }),
      await key({ modules: ['inventory'] }),
    ];
    expect(numbersOf(await pullAll(on.a, { after }))).toEqual([0, 1, 2, undefined]);
    expect(numbersOf(await pullAll(viewer, { after }))).toEqual([0, 1, 2]);
    expect(numbersOf(await pullAll(ofA, { after }))).toEqual([0]);
    expect(await pullAll(ofInventory, { after })).toEqual([]);
    for (const client of [viewer, ofA, ofInventory])
      expect(await codeOf(client, { topics: ['tally.audit'] })).toBe('FORBIDDEN');
    expect(await codeOf(ofA, { tenantIds: ['a', 'b'] })).toBe('FORBIDDEN');
    expect(await ofA.data('{ eventTopics { name module hasTenants jsonSchema } }')).toMatchObject({
      eventTopics: [
        {
          name: 'tally.count',
          module: 'tally',
          hasTenants: true,
          jsonSchema: { properties: { n: { type: 'integer' } } },
        },
      ],
    });
  });

  it.each([
    { topics: ['tally.counts'] },
    { topics: [] },
    { tenantIds: [] },
    { topics: ['tally.audit'], tenantIds: ['a'] },
    { first: 0 },
    { first: 1001 },
    { after: 'yesterday' },
  ])('refuses %j', async (variables) => {
    expect(await codeOf(on.a, variables)).toBe('VALIDATION_FAILED');
  });

  it('starts from the oldest event that is kept, and refuses a cursor before that', async () => {
    const old = await now();
    await service().count('a', [1]);
    const kept = await now();
    await service().count('a', [2]);
    const position = kept.split('.')[1];
    await on.sql('update platform_event_feed set pruned_position = $1', [position]);
    await on.sql('delete from platform_event where position <= $1', [position]);
    expect(numbersOf(await pullAll(on.a))).toEqual([2]);
    expect(numbersOf(await pullAll(on.a, { after: kept }))).toEqual([2]);
    expect(await codeOf(on.a, { after: old })).toBe('CURSOR_EXPIRED');
  });

  it('keeps an id when cursors end, and gives a new one to another event in its place', async () => {
    const tenantIds = [randomUUID()];
    await service().count(tenantIds[0]!, [1]);
    const [before] = await pullAll(on.a, { tenantIds });
    await renewEpoch(on.servers[0]!.application.database.fork());
    expect(await codeOf(on.a, { after: before.cursor })).toBe('CURSOR_EXPIRED');
    expect(idsOf(await pullAll(on.a, { tenantIds }))).toEqual([before.id]);

    // As a restore does: the position is given out again, here even to the same data.
    await on.sql('delete from platform_event where tenant_id = $1', tenantIds);
    await on.sql('update platform_event_feed set last_position = last_position - 1');
    await service().count(tenantIds[0]!, [1]);
    const [after] = await pullAll(on.a, { tenantIds });
    expect(after.cursor.split('.')[1]).toBe(before.cursor.split('.')[1]);
    expect(after.id).not.toBe(before.id);
  });
});

describe('a public topic', () => {
  const start = (...topics: { name?: string; source?: string; schema?: z.ZodType<object> }[]) => {
    const shop = defineModule({
      name: 'shop',
      create: ({ events }) => events,
      publicEvents: (events) =>
        topics.map(({ name = 'shop.sale', source = 'shop.sales', schema = z.object({}) }) =>
          publicTopic({
            name,
            description: 'A sale.',
            source: events.topic(source),
            access: { role: 'VIEWER', tenants: 'filtered' },
            schema,
            toPublic: () => ({}),
          }),
        ),
    });
    return () => printModuleSchema([shop]);
  };

  it.each([
    [[{ name: 'inventory.stock' }], 'must be named shop.<noun>'],
    [[{ name: 'shop.Sale.made' }], 'must be named shop.<noun>'],
    [[{}, { source: 'shop.returns' }], 'is declared twice'],
    [[{}, { name: 'shop.return' }], 'has the same source as shop.sale'],
    [[{ source: 'payments.payments' }], 'use a topic of its own'],
    [[{ schema: z.object({ at: z.date() }) }], 'with times as text'],
  ])('that is not sound stops the start (%#)', (topics, message) => {
    expect(start(...topics)).toThrow(message);
  });
});
