import type { ObjectRef } from '@pothos/core';
import { z } from 'zod';
import type { Builder, Types } from '../../api/schema/builder.ts';
import type { Platform } from '../../api/schema/platform.ts';
import { visibleTenants } from '../../core/caller.ts';
import { oneLine, parse } from '../../core/input-rules.ts';
import { type Page, type PageRequest, readPage, sortKey } from '../../database/page.ts';
import { ENTRY_KINDS, type TimelineThing } from './source.ts';
import { inTimeOrder, type ListedEntry, TIMELINE_LIMITS, type Timelines } from './timelines.ts';

type TimelinePage = Page<ListedEntry> & { whole: ListedEntry[] };

const asked = z.object({ id: oneLine() });

async function pageOf(
  request: PageRequest,
  read: () => Promise<ListedEntry[]>,
): Promise<TimelinePage> {
  // It is read once, and only after the page's arguments are checked.
  let whole: ListedEntry[] | undefined;
  const keys = { at: sortKey.time, place: sortKey.text };
  const page = await readPage<ListedEntry>(request, keys, async (limit, after, direction) => {
    whole ??= await read();
    const sign = direction === 'asc' ? 1 : -1;
    const cursor = after && { at: new Date(after[0] ?? ''), place: after[1] ?? '' };
    const beyond = whole.filter((entry) => !cursor || sign * inTimeOrder(entry, cursor) > 0);
    return (sign > 0 ? beyond : beyond.reverse()).slice(0, limit);
  });
  return { ...page, whole: whole ?? [] };
}

function addEntryType(builder: Builder, platform: Platform): ObjectRef<Types, ListedEntry> {
  const Kind = platform.enumOf('TimelineEntryKind', 'What sort of entry it is.', ENTRY_KINDS);
  const Thing = builder.objectRef<TimelineThing>('TimelineThing').implement({
    description: 'Something that a timeline tells of, or links to.',
    fields: (t) => ({
      kind: t.exposeString('kind', { description: 'Such as `hold`, `card` or `order`.' }),
      // Clients would cache two things under one `id`.
      identifier: t.exposeString('id', {
        description: 'Its id. It may have a timeline of its own.',
      }),
      name: t.exposeString('name', {
        nullable: true,
        description: "What people call it, such as a hold's key. Null if that is its id.",
      }),
      tenantId: t.exposeID('tenantId', {
        nullable: true,
        description: 'Whose it is. Null if it goes by its id alone.',
      }),
    }),
  });
  return builder.objectRef<ListedEntry>('TimelineEntry').implement({
    description: 'One thing that happened, as a module has stored it.',
    fields: (t) => ({
      at: t.expose('at', {
        type: 'DateTime',
        description: 'When. A call has the time of its start.',
      }),
      module: t.exposeString('module', { description: 'The module that tells of it.' }),
      kind: t.expose('kind', { type: Kind, description: 'What sort of entry it is.' }),
      summary: t.exposeString('summary', {
        description: 'What happened, in English. It is for people, and its words may change.',
      }),
      detail: t.exposeString('detail', {
        nullable: true,
        description: "Such as a note, or an error's message. Null if there is none.",
      }),
      action: t.exposeString('action', {
        nullable: true,
        description: 'The mutation of an audit event. Null for any other entry.',
      }),
      actor: t.exposeString('actor', {
        nullable: true,
        description: 'Who did it. Null if nobody did, or that is not stored or not for the caller.',
      }),
      tenantId: t.exposeID('tenantId', {
        nullable: true,
        description: 'Whose data it is. Null if it has no tenant.',
      }),
      subject: t.expose('subject', {
        type: Thing,
        nullable: true,
        description: 'What it is about. Null for the kinds CUT and UNREAD.',
      }),
      links: t.expose('links', {
        type: [Thing],
        cost: { items: TIMELINE_LIMITS.links },
        description: 'Related things.',
      }),
      traceId: t.exposeString('traceId', {
        nullable: true,
        description:
          'The trace of the request behind it. Null if none is stored, and for a caller that is limited to tenants.',
      }),
    }),
  });
}

export function addTimelineSchema(
  builder: Builder,
  platform: Platform,
  timelines: Timelines,
): void {
  const Entry = addEntryType(builder, platform);
  const Connection = platform.connection(Entry);
  const wholeOf = (page: Page<ListedEntry>): ListedEntry[] => (page as TimelinePage).whole;

  builder.objectFields(Connection, (t) => ({
    gaps: t.field({
      type: [Entry],
      description: 'The entries of the kinds CUT and UNREAD, from all pages. Empty if it is whole.',
      cost: { items: 10 },
      resolve: (page) => wholeOf(page).filter(({ kind }) => kind === 'CUT' || kind === 'UNREAD'),
    }),
    tenantIds: t.idList({
      description: 'The tenants on all pages, sorted. In each, the id may name another thing.',
      resolve: (page) =>
        [...new Set(wholeOf(page).flatMap(({ tenantId }) => tenantId ?? []))].sort(),
    }),
  }));

  builder.queryField('timeline', (t) =>
    t.field({
      type: Connection,
      description:
        'What happened to the things with this id, across the modules that the caller may use, earliest first.',
      access: { role: 'VIEWER', tenants: 'filtered' },
      forAnyModule: true,
      cost: { own: timelines.cost },
      args: {
        id: t.arg.string({
          description:
            "Any id that a module knows, such as an operation's id, a hold's key, an ICCID, a `requestId` or an order's id.",
        }),
        tenantId: t.arg.id({ required: false, description: "Only this tenant's entries." }),
        ...platform.timePageArgs('EARLIEST_FIRST'),
      },
      resolve(_, { id, tenantId, ...page }, { em, caller, trace, signal }) {
        const asker = { em, caller, tenantIds: visibleTenants(caller, tenantId) };
        parse(asked, { id });
        return pageOf(page, () => timelines.read(id, asker, { log: trace.log, signal }));
      },
    }),
  );
}
