import { beforeEach, expect, it } from 'vitest';
import type { Client, Untyped } from '../support/client.ts';
import { deploy, describeOnPostgres } from '../support/deployment.ts';
import { depot } from '../support/depot-module.ts';

async function post(client: Client, action: string, body: unknown): Promise<Untyped> {
  const response = await client.post(`/configuration/${action}`, body);
  return { status: response.status, ...((await response.json()) as object) };
}

const summary = ({ changes }: Untyped): string[] =>
  changes.map(({ action, section, key }: Untyped) => `${action} ${section} ${key}`);
const problems = (reply: Untyped): string[] =>
  reply.problems.map(({ path, message }: Untyped) => `${path.join('.')}: ${message}`);

describeOnPostgres('configuration', () => {
  const deployment = deploy('PostgreSQL', [depot]);
  const apply = (configuration: object, more = {}, client = deployment.a) =>
    post(client, 'apply', { configuration, ...more });
  const diff = (configuration: object, more = {}, client = deployment.a) =>
    post(client, 'diff', { configuration, ...more });
  const exported = async (client = deployment.a, previous = {}) =>
    (await post(client, 'export', { previous })).configuration;
  const audited = () => deployment.sql('select * from platform_audit_event order by id');
  const service = () => deployment.servers[0]!.application.serviceOf(depot);
  const locked = (code: string, env: string) => ({ code, lock: { pin: { env } } });
  const EMPTY = { shelves: [], tags: [], settings: {} };

  async function keyFor(input: object) {
    const { key } = await deployment.a.data(
      'mutation ($input: ApiKeyCreateInput!) { key: apiKeyCreate(input: $input) { ... on ApiKeyCreated { token } } }',
      { input: { name: crypto.randomUUID(), ...input } },
    );
    return deployment.a.as(key.token);
  }

  beforeEach(async () => {
    expect(await apply(EMPTY, { prune: true })).toMatchObject({ status: 200 });
    await deployment.sql('delete from platform_audit_event');
  });

  it('audits an apply, and changes nothing the second time', async () => {
    const file = {
      tags: [{ shelf: 'a', text: 'top' }],
      shelves: [{ code: 'a', capacity: 5 }],
      settings: { 'depot.level.low': 7, 'depot.level.high': 8 },
    };
    expect(summary(await apply(file))).toEqual([
      'create shelves a',
      'create tags a/top',
      'update settings depot.level.low',
      'update settings depot.level.high',
    ]);
    expect(service().settings).toEqual({ low: 7, high: 8 });
    const rows = await audited();
    expect(rows.map(({ action }) => String(action)).sort()).toEqual([
      'configurationApply',
      'settingSet',
      'settingSet',
      'shelfSave',
    ]);
    expect(await apply(file)).toEqual({ status: 200, changes: [], extras: [], problems: [] });
    expect(await audited()).toEqual(rows);
    expect(await exported()).toEqual(file);
  });

  it('applies nothing of a file with one refusal, in the database or in memory', async () => {
    const { saved } = service();
    const sound = {
      shelves: [{ code: 'a' }],
      settings: { 'depot.level.low': 7, 'depot.level.high': 8 },
    };
    const file = { ...sound, tags: [{ shelf: 'b', text: 'top' }] };
    for (const send of [diff, apply]) {
      const reply = await send(file);
      expect(reply.status).toBe(422);
      expect(problems(reply)).toEqual(['tags.0.shelf: must be the code of a shelf']);
    }
    const unprepared = { ...sound, shelves: [{ code: 'roof' }] };
    expect(problems(await apply(unprepared))).toEqual(['shelves: It has no roof.']);
    expect((await diff(sound)).changes).toHaveLength(3);
    expect(await exported()).toEqual(EMPTY);
    expect(service()).toEqual({ saved, settings: { low: 1, high: 2 } });
    expect(await audited()).toEqual([]);
  });

  it('lets applies on two instances take turns', async () => {
    const file = { shelves: [{ code: 'a' }], tags: [{ shelf: 'a', text: 'once' }] };
    const { a, b } = deployment;
    const replies = await Promise.all([a, b, a, b].map((client) => apply(file, {}, client)));
    expect(replies.map(({ changes }) => String(changes.length)).sort()).toEqual([
      '0',
      '0',
      '0',
      '2',
    ]);
    expect(await exported()).toMatchObject(file);
  });

  it('takes what is left out of an item for its default', async () => {
    await apply({ shelves: [{ code: 'a', capacity: 5, label: 'Old' }] });
    const { changes } = await apply({ shelves: [{ code: 'a', label: null }] });
    expect(changes[0].fields).toEqual([
      { path: 'capacity', before: 5, after: 10 },
      { path: 'label', before: 'Old' },
    ]);
    expect((await exported()).shelves).toEqual([{ code: 'a' }]);
  });

  it('removes only with prune, and nothing of a section that the file lacks', async () => {
    const file = { shelves: [{ code: 'a' }], tags: [{ shelf: 'a', text: 'top' }] };
    await apply(file);
    expect(await apply({ shelves: null })).toMatchObject({
      changes: [],
      extras: [{ section: 'shelves', key: 'a' }],
    });
    expect(problems(await apply({ shelves: null }, { prune: true }))).toEqual([
      expect.stringContaining('shelves: --prune would also remove a/top of tags'),
    ]);
    expect(problems(await apply({ ...file, shelves: [] }, { prune: true }))).toEqual([
      expect.stringMatching(/^tags.0: would be gone/),
    ]);
    expect(await exported()).toMatchObject(file);
    expect(summary(await apply(EMPTY, { prune: true }))).toEqual([
      'remove tags a/top',
      'remove shelves a',
    ]);
    expect(await deployment.sql('select code from depot_shelf')).toEqual([{ code: 'floor' }]);
  });

  it('makes a change that waits for another, such as a removal', async () => {
    await apply({
      shelves: [
        { code: 'b', slots: ['x'] },
        { code: 'old', slots: ['y'] },
      ],
    });
    const shelves = [
      { code: 'a', slots: ['x'] },
      { code: 'b', slots: ['y'] },
    ];
    expect(problems(await apply({ shelves }))).toEqual([
      'shelves.0: x is on b.',
      'shelves.1: y is on old.',
    ]);
    expect(await apply({ shelves }, { prune: true })).toMatchObject({ status: 200 });
    expect((await exported()).shelves).toEqual(shelves);
  });

  it('refuses what would differ again after every apply, and settings that do not fit together', async () => {
    const file = { shelves: [{ code: 'a', label: ' A ' }], settings: { 'depot.level.high': 9 } };
    expect(problems(await apply(file))).toEqual([
      'settings.depot.level.high: must keep high one above low',
      expect.stringMatching(/^shelves.0.label: would be stored as "A"/),
    ]);
  });

  it('notices another order where it matters, and lets such items repeat', async () => {
    const tag = (text: string) => ({ shelf: 'floor', text });
    const late = { ...tag('a'), priority: 5 };
    const shelf = (layout: object) => [{ code: 'a', layout }];
    await apply({ tags: [tag('a'), tag('b'), tag('a'), late], shelves: shelf({ x: 1, y: null }) });
    const file = { tags: [late, tag('b'), tag('a'), tag('a')], shelves: shelf({ y: null, x: 1 }) };
    expect(summary(await apply(file))).toEqual([
      'update shelves a',
      'move tags floor/a',
      'move tags floor/a',
    ]);
    expect((await exported()).tags).toEqual([tag('b'), tag('a'), tag('a'), late]);
    expect((await diff(file)).changes).toEqual([]);
  });

  it('notices a changed secret, and shows none in a reply or an audit row', async () => {
    const file = { shelves: [locked('a', 'PIN')] };
    const replies = [
      await apply(file, { secrets: { PIN: 'hunter2' } }),
      await diff(file, { secrets: { PIN: 'hunter2' } }),
      await diff(file, { secrets: { PIN: 'hunter3' } }),
      await diff(file, { secrets: { PIN: '' } }),
      await apply(file, { secrets: { PIN: 'hunter 4' } }),
      await apply({ shelves: [{ code: 'a', lock: { pin: 'hunter5' } }] }),
      await post(deployment.a, 'apply', '{"secrets": hunter6'),
    ];
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 200, 422, 422, 422, 400]);
    expect(replies.slice(0, 3).map(summary)).toEqual([
      ['create shelves a'],
      [],
      ['update shelves a'],
    ]);
    expect(problems(replies[3])).toEqual([expect.stringContaining('needs the variable PIN')]);
    expect(JSON.stringify([replies, await exported(), await audited()])).not.toContain('hunter');
  });

  it('keeps a reference in a field that may be text, and masks both its sides', async () => {
    const file = { shelves: [{ code: 'a', address: { env: 'PLACE' } }] };
    await apply(file, { secrets: { PLACE: 'cellar' } });
    expect(await exported(deployment.a, file)).toMatchObject(file);
    expect((await diff(file, { secrets: { PLACE: 'attic' } })).changes[0].fields).toEqual([
      { path: 'address', before: '(secret)', after: '(secret)' },
    ]);
  });

  it('names variables apart, and keeps the names of an earlier file while they fit', async () => {
    const shared = ['a-b', 'a_b', '东', '西'].map((code) => locked(code, 'PIN'));
    await apply({ shelves: shared }, { secrets: { PIN: 'same' } });
    const names = async (previous = {}): Promise<string[]> =>
      (await exported(deployment.a, previous)).shelves.map(({ lock }: Untyped) => lock.pin.env);
    const invented = await names();
    expect(new Set(invented).size).toBe(4);
    expect(invented[0]).toBe('SHELVES_A_B_LOCK_PIN');
    await apply({ shelves: [locked('西', 'PIN')] }, { secrets: { PIN: 'other' } });
    expect(await names({ shelves: shared })).toEqual(['PIN', 'PIN', 'PIN', invented[3]]);
  });

  it('keeps each section to the keys that its mutations take', async () => {
    const [ours, theirs] = ['ours', 'theirs'].map((tenantId) => ({
      shelf: 'a',
      text: tenantId,
      tenantId,
    }));
    const shelves = [locked('a', 'PIN')];
    await apply({ shelves, tags: [ours, theirs] }, { secrets: { PIN: 'right' } });
    const operator = await keyFor({ role: 'OPERATOR' });
    const guess = (PIN: string) => diff({ shelves }, { secrets: { PIN } }, operator);
    expect(await guess('right')).toMatchObject({ status: 403 });
    expect(await guess('right')).toEqual(await guess('wrong'));
    expect(await post(await keyFor({ role: 'VIEWER' }), 'export', {})).toMatchObject({
      leftOut: ['shelves'],
    });

    const limited = await keyFor({ role: 'ADMIN', tenantIds: ['theirs'] });
    expect(await exported(limited)).toEqual({ tags: [theirs] });
    expect(await apply({ settings: {} }, {}, limited)).toMatchObject({ status: 403 });
    expect(await apply({ tags: [ours] }, {}, limited)).toMatchObject({ status: 422 });
    expect(summary(await apply({ tags: [] }, { prune: true }, limited))).toEqual([
      'remove tags a/theirs',
    ]);

    await apply({ settings: { 'depot.level.low': 7, 'depot.level.high': 8 } });
    const ofPlatform = await keyFor({ role: 'ADMIN', modules: ['platform'] });
    expect(await exported(ofPlatform)).toEqual({ settings: {} });
    expect(await apply({ settings: {} }, { prune: true }, ofPlatform)).toMatchObject({
      changes: [],
    });
    expect(await apply({ settings: { 'depot.level.low': 7 } }, {}, ofPlatform)).toMatchObject({
      status: 422,
    });
    const ofDepot = await keyFor({ role: 'ADMIN', modules: ['depot'] });
    expect((await apply({ settings: {} }, { prune: true }, ofDepot)).changes).toHaveLength(2);
  });
});
