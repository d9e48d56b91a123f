// The host's part, through modules from outside. The bundled modules' parts are in system/.
import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import {
  audit,
  defineModule,
  type TimelineEntry,
  type TimelineSource,
} from '../../server/index.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { keyWith } from '../support/keys-api.ts';
import { allPages } from '../support/platform-api.ts';
import { summariesOf, timelineOf } from '../support/timeline-api.ts';
import { until } from '../support/until.ts';

const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';
const OPEN = { role: 'VIEWER', tenants: 'filtered' } as const;

function entry(key: string, second: number, tenantId?: string): TimelineEntry {
  const at = new Date(Date.UTC(2020, 0, 1, 0, 0, second));
  const subject = { kind: 'parcel', id: key, tenantId };
  const traceparent = `00-${TRACE_ID}-00f067aa0ba902b7-01`;
  return { key, at, kind: 'REQUEST', summary: key, tenantId, subject, traceparent };
}

const nextLink = ({ id }: { id: string }) => ({ kind: 'chain', id: String(Number(id) + 1) });
const followChain: TimelineSource['follow'] = async (references) => {
  const links = references.filter(({ kind }) => kind === 'chain');
  return {
    entries: links.map(({ id }) => entry(`link ${id}`, +id)),
    references: links.map(nextLink),
  };
};

/** It forgets to filter by tenant. */
const parcels = defineModule({
  name: 'parcels',
  create: (context) => context,
  jobs: () => [
    { name: 'parcels.ship', retryLimit: 0, run: () => Promise.reject(new Error('no van')) },
  ],
  timeline: () => ({
    access: OPEN,
    follow: followChain,
    async find(id) {
      if (id === 'chain') return { entries: [], references: [{ kind: 'chain', id: '1' }] };
      if (id === 'long')
        return { entries: Array.from({ length: 2001 }, (_, at) => entry(`step ${at}`, at)) };
      if (!id.startsWith('parcel')) return { entries: [] };
      const jobs = [{ name: 'parcels.ship', data: { id } }];
      return {
        entries: [entry('south', 3, 'south'), entry('north', 1, 'north')],
        references: [
          { kind: 'parcel', id, tenantId: 'north', jobs },
          { kind: 'van', id: `van of ${id}`, owner: 'north' },
        ],
      };
    },
  }),
});

const customs = defineModule({
  name: 'customs',
  create: () => ({}),
  timeline: () => ({
    access: { role: 'OPERATOR', tenants: 'none' },
    async follow(references, reading) {
      if (references[0]?.kind === 'chain') return followChain(references, reading);
      if (references[0]?.id === 'parcel-broken') throw new Error('a secret of the module');
      return { entries: [entry('cleared', 2, 'north')] };
    },
  }),
});

describeOnBoth('a timeline', (kind) => {
  const on = deploy(kind, [parcels, customs]);
  const clientWith = async (terms: Parameters<typeof keyWith>[1]) =>
    (await keyWith(on.a, terms)).client;

  it('joins modules that do not know each other, in time order and by pages', async () => {
    const told = ['north', 'cleared', 'south'].map((summary) => ({ summary }));
    expect(await allPages(on.b, 'timeline', 'id: "parcel"', 'summary')).toEqual(told);
    const backwards = 'id: "parcel", timeOrder: LATEST_FIRST';
    expect(await allPages(on.b, 'timeline', backwards, 'summary')).toEqual(told.toReversed());
    expect(
      await on.b.data('{ timeline(id: "parcel", first: 1) { tenantIds gaps { kind } } }'),
    ).toEqual({
      timeline: { tenantIds: ['north', 'south'], gaps: [] },
    });
    expect((await timelineOf(on.b, 'parcel'))[1]).toMatchObject({
      module: 'customs',
      traceId: TRACE_ID,
    });
    expect(await timelineOf(on.b, 'nothing')).toEqual([]);
  });

  it('shows a source only to its role, its module and its tenants', async () => {
    const seenWith = async (terms: Parameters<typeof clientWith>[0]) =>
      summariesOf(await clientWith(terms), 'parcel');
    expect(await seenWith({ role: 'SERVICE' })).toEqual(['north', 'south']);
    expect(await seenWith({ modules: ['parcels'] })).toEqual(['north', 'south']);
    expect(await seenWith({ modules: ['customs'] })).toEqual([]);
    const north = await clientWith({ tenantIds: ['north'] });
    expect(await timelineOf(north, 'parcel')).toMatchObject([{ summary: 'north', traceId: null }]);
    await expect(timelineOf(north, 'parcel', 'south')).rejects.toThrow(/other tenants/);
    expect(await summariesOf(on.a, 'parcel', 'south')).toEqual(['south']);
  });

  it("adds a thing's audit events and jobs, for those who may see them", async () => {
    const id = `parcel-${randomUUID()}`;
    const { database, jobs } = on.servers[0]!.application.serviceOf(parcels);
    await database.transaction(async (transaction) => {
      const change = { action: 'parcelHold', target: id, before: null, after: { note: 'Wet' } };
      await audit(transaction, { actor: 'Ana' }, { ...change, tenantId: 'north' });
      await audit(transaction, { actor: 'Bo' }, { ...change, tenantId: 'south' });
      await jobs.enqueueAll(transaction, 'parcels.ship', [{ id }, { id: 'another' }]);
      const causes = [`00-${TRACE_ID}-00f067aa0ba902b7-01`];
      await jobs.enqueue(transaction, 'parcels.ship', { id }, { delaySeconds: 3600, causes });
    });
    const hostsOf = async (client = on.b) =>
      (await timelineOf(client, id)).filter(({ module }) => module === 'platform');
    await until('the job has failed', async () => (await hostsOf()).at(-1).detail === 'no van');
    const about = (kind: string) => ({ kind, identifier: id });
    const told = (await hostsOf()).sort((a, b) => a.kind.localeCompare(b.kind));
    expect(told).toMatchObject([
      { actor: 'Ana', action: 'parcelHold', detail: 'Wet', subject: about('parcel') },
      // The same text, in a tenant whose parcel it is not.
      { actor: 'Bo', tenantId: 'south', subject: about('audit-target') },
      { summary: 'The job parcels.ship was queued, and waits.', traceId: TRACE_ID },
      { summary: 'The job parcels.ship has failed for good.', subject: about('parcel') },
    ]);
    const viewed = await hostsOf(await clientWith({ role: 'SERVICE' }));
    expect(viewed.at(-1)).toMatchObject({ kind: 'JOB', detail: null });
    expect(await hostsOf(await clientWith({ tenantIds: ['north'] }))).toMatchObject([
      { actor: 'Ana' },
    ]);
    expect(await hostsOf(await clientWith({ modules: ['parcels'] }))).toEqual([]);

    const check = { action: 'parcelCheck', target: `van of ${id}`, before: null, after: {} };
    await database.transaction((transaction) => audit(transaction, { actor: 'Cy' }, check));
    const actorsIn = async (tenantId: string, client = on.b) =>
      (await timelineOf(client, id, tenantId)).flatMap(({ actor }) => actor ?? []);
    expect(await actorsIn('north')).toEqual(['Ana', 'Cy']);
    expect(await actorsIn('south')).toEqual(['Bo']);
    expect(await actorsIn('north', await clientWith({ tenantIds: ['north'] }))).toEqual(['Ana']);
  });

  it('says so if a job may lie beyond those that it searches', async () => {
    const { database, jobs } = on.servers[0]!.application.serviceOf(parcels);
    const crowd = Array.from({ length: 1001 }, () => ({ id: 'another' }));
    await database.transaction(async (transaction) => {
      await jobs.enqueueAll(transaction, 'parcels.ship', crowd, { delaySeconds: 7200 });
      await jobs.enqueue(transaction, 'parcels.ship', { id: 'parcel-1' }, { delaySeconds: 9000 });
      await jobs.enqueue(transaction, 'parcels.ship', { id: 'parcel-2' }, { delaySeconds: 3600 });
    });
    const hostsOf = async (id: string) =>
      (await timelineOf(on.b, id)).filter(({ module }) => module === 'platform');
    expect(await hostsOf('parcel-1')).toMatchObject([{ kind: 'JOB' }]);
    expect(await hostsOf('parcel-2')).toMatchObject([{ kind: 'CUT' }]);
    await on.sql(`delete from pgboss.job where name = 'parcels.ship'`);
  });

  it("names a module that fails, and keeps the others' entries", async () => {
    const entries = await timelineOf(on.b, 'parcel-broken');
    expect(entries).toMatchObject([
      { kind: 'UNREAD', module: 'customs', subject: null },
      { summary: 'north' },
      { summary: 'south' },
    ]);
    expect(JSON.stringify(entries)).not.toContain('secret');
  });

  it('ends an endless history and an endless chain, and says so', async () => {
    const cut = expect.stringContaining('has more than a timeline reads');
    expect(await summariesOf(on.b, 'chain')).toEqual([cut, 'link 1', 'link 2', 'link 3']);
    const { timeline } =
      await on.b.data(`{ timeline(id: "long", first: 1, timeOrder: LATEST_FIRST) {
      nodes { summary } gaps { kind module } totalCount } }`);
    expect(timeline).toEqual({
      nodes: [{ summary: 'step 2000' }],
      gaps: [{ kind: 'CUT', module: 'parcels' }],
      totalCount: 2001,
    });
  });

  it('refuses what can be no id, and charges for every source', async () => {
    for (const id of ['', 'a\nb', 'x'.repeat(257)])
      await expect(timelineOf(on.b, id)).rejects.toThrow(/one line of 1 to 256/);
    const many = Array.from(
      { length: 16 },
      (_, at) => `t${at}: timeline(id: "x") { nodes { at } }`,
    );
    await expect(on.b.data(`{ ${many.join(' ')} }`)).rejects.toThrow(/cost is \d+/);
  });
});
