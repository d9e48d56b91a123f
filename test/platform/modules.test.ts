import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { defineEntity, p } from '@mikro-orm/core';
import { describe, expect, it } from 'vitest';
import { inventory } from '../../modules/inventory/index.ts';
import { defineModule, type Module, setting } from '../../server/index.ts';
import {
  anyDatabase,
  createStore,
  deploy,
  describeOnBoth,
  startInstance,
  temporaryFolder,
} from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { notes, WRITE_NOTE, withNotes } from '../support/notes-module.ts';
import { auditEvents } from '../support/platform-api.ts';

describeOnBoth('a module that builds on another', (kind) => {
  const on = deploy(kind, withNotes);
  const jobsRun = () =>
    [...new Set(on.servers.map(({ application }) => application.serviceOf(notes)))].flatMap(
      (service) => service.jobsRun,
    );

  it('commits its row, a hold, an audit row and a job together, or none of them', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    const input = { tenantId: hotel.id, id: 'note', holdNight: may(1), holdUntil: may(2) };
    const failed = await on.a.data(WRITE_NOTE, {
      input: { ...input, text: 'undone', thenFail: true },
    });
    expect(failed.noteWrite.__typename).toBe('ConflictError');
    expect([
      await hotel.used(),
      await hotel.hold('note'),
      await on.sql('select from notes_note'),
    ]).toEqual([[0], null, []]);

    await on.a.data(WRITE_NOTE, { input: { ...input, text: 'kept' } });
    expect(
      await on.b.data(`{ hold(hotelId: "${hotel.id}", key: "note") { state note { text } } }`),
    ).toEqual({
      hold: { state: 'HELD', note: { text: 'kept' } },
    });
    expect(await auditEvents(on.a, { action: 'noteWrite' })).toMatchObject([
      { after: { text: 'kept' } },
    ]);
    await expect.poll(jobsRun).toEqual(['kept']);
  });

  it('has a failed job run again', async () => {
    await on.a.data(WRITE_NOTE, { input: { tenantId: 't', id: 'flaky', text: 'flaky' } });
    await expect
      .poll(() => jobsRun().filter((text) => text === 'flaky').length)
      .toBeGreaterThanOrEqual(2);
  });

  it('can say that it is not ready', async () => {
    const service = on.servers[0]!.application.serviceOf(notes);
    service.problem = 'warming up';
    const response = await fetch(`${on.a.url}/readyz`);
    expect([response.status, await response.json()]).toMatchObject([
      503,
      { problems: ['notes: warming up'] },
    ]);
    service.problem = undefined;
    expect((await fetch(`${on.a.url}/readyz`)).status).toBe(200);
  });
});

describe('composing modules', () => {
  const bare = (name: string, rest?: Partial<Module>): Module => ({
    name,
    create: () => ({}),
    ...rest,
  });
  const withField = (field: string, options: object) =>
    bare('extra', {
      schema: ({ builder }) =>
        builder.queryField(field, (t) => t.string({ ...options, resolve: () => '' })),
    });
  const flag = (key: string) => setting.boolean({ key, default: true, description: 'A flag.' });
  const Twin = defineEntity({
    name: 'Twin',
    tableName: 'inventory_stock',
    properties: { id: p.text().primary() },
  });
  const slow = setting.integer({
    key: 'extra.a.wait_seconds',
    min: 5,
    max: 9,
    default: 5,
    description: 'A wait.',
  });

  it.each([
    [[notes], 'notes requires inventory: add it to BALLAST_MODULES.'],
    [[inventory, bare('inventory')], 'declare the module name inventory'],
    [
      [inventory, bare('extra', { entities: [Twin] })],
      'Both inventory and extra declare the table inventory_stock',
    ],
    [
      [bare('extra', { settings: { a: flag('extra.a.b'), b: flag('extra.a.b') } })],
      'declare the setting extra.a.b',
    ],
    [
      [bare('my-extra', { settings: { a: flag('my_extra.short') } })],
      'rename it to the form my_extra.<topic>.<name>',
    ],
    [[bare('extra', { settings: { slow } })], 'accepts values from 1'],
    [
      [inventory, withField('hold', { access: { role: 'VIEWER', tenants: 'none' } }), notes],
      /^The schema of extra does not build.*hold.*rename it/,
    ],
    [[withField('open', {})], 'Query.open does not say who may call it'],
    [
      [withField('open', { access: { role: 'VIEWER' } })],
      'Query.open does not say who may call it',
    ],
  ] as [Module[], string | RegExp][])(
    'reports mistake %# before any I/O',
    async (modules, complaint) => {
      using folder = temporaryFolder();
      const dataDir = join(folder.path, 'data');
      await expect(startInstance({ BALLAST_DATA_DIR: dataDir }, modules)).rejects.toThrow(
        complaint,
      );
      expect(existsSync(dataDir)).toBe(false);
    },
  );

  it('starts dependencies first and stops them last, and leaves an absent optional one undefined', async () => {
    const events: string[] = [];
    const hooks = (name: string) => ({
      start: () => void events.push(`start ${name}`),
      stop: () => void events.push(`stop ${name}`),
    });
    const base = defineModule({ name: 'base', create: () => ({ answer: 42 }), ...hooks('base') });
    const top = defineModule({
      name: 'top',
      requires: { base },
      optional: { inventory },
      create: ({ deps }) => [deps.base.answer, deps.inventory],
      ...hooks('top'),
    });
    await using store = await createStore(anyDatabase());
    const server = await startInstance(store.env, [top, base]);
    await server.stop();
    expect(server.application.serviceOf(top)).toEqual([42, undefined]);
    expect(events).toEqual(['start base', 'start top', 'stop top', 'stop base']);
  });

  it('runs two servers with different modules in one process, and keeps the tables of one that is off', async () => {
    await using store = await createStore(anyDatabase());
    await using otherStore = await createStore('embedded');
    const first = await startInstance(store.env, withNotes);
    await using other = await startInstance(
      { ...otherStore.env, BALLAST_MODULES: 'inventory' },
      withNotes,
    );
    const hotel = await Hotel.stocked(first.client, 3);
    expect(await hotel.via(other.client).calendar()).toEqual([]);
    expect(await other.client.errorCode('{ noteGreeting }')).toBe('GRAPHQL_VALIDATION_FAILED');
    await first.stop();

    await (await startInstance(store.env, [])).stop();
    await using again = await startInstance(store.env, withNotes);
    expect(await hotel.via(again.client).calendar()).toMatchObject([{ total: 3 }]);
  });
});
