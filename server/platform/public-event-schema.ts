import type { Builder } from '../api/schema/builder.ts';
import { ValidationError } from '../core/errors/user-errors.ts';
import type { Events } from '../services/events/events.ts';
import type {
  EventTopic,
  PublicEventPage,
  PublicEvents,
} from '../services/events/public-events.ts';
import type { PublicEvent } from '../services/events/public-topic.ts';

const DEFAULT_FIRST = 100;
const MAX_FIRST = 1000;
const MAX_TENANTS = 1000;
const PAGE_CHARACTERS = 1_000_000;
// Each topic has its own rule, which `PublicEvents` applies.
const ANY_READER = { access: { role: 'VIEWER', tenants: 'filtered' }, forAnyModule: true } as const;

/** Ends a page behind the event that fills it, so that it is never too large to send. */
function withinSize(page: PublicEventPage): PublicEventPage {
  let characters = 0;
  for (const [index, { data, cursor }] of page.events.slice(0, -1).entries()) {
    characters += JSON.stringify(data).length;
    if (characters < PAGE_CHARACTERS) continue;
    return { events: page.events.slice(0, index + 1), endCursor: cursor, hasMore: true };
  }
  return page;
}

function addTopics(builder: Builder, publicEvents: PublicEvents): void {
  const TopicType = builder.objectRef<EventTopic>('EventTopic').implement({
    description: 'A kind of event that other services can pull or be sent.',
    fields: (t) => ({
      name: t.exposeString('name', { description: 'In the form `<module>.<noun>`.' }),
      module: t.exposeString('module', { description: 'The module that publishes it.' }),
      description: t.exposeString('description', { description: 'What an event of it says.' }),
      hasTenants: t.boolean({
        description: 'False if its events have no tenant, so that no choice of tenants gets them.',
        resolve: ({ access }) => access.tenants !== 'none',
      }),
      jsonSchema: t.expose('jsonSchema', {
        type: 'JSON',
        description: "The JSON Schema of an event's `data`.",
      }),
    }),
  });

  builder.queryField('eventTopics', (t) =>
    t.field({
      type: [TopicType],
      description: 'The public topics that the caller may read, by name.',
      ...ANY_READER,
      resolve: (_, __, { caller }) => publicEvents.topicsFor(caller),
    }),
  );
}

export function addPublicEventSchema(
  builder: Builder,
  { events, publicEvents }: { events: Events; publicEvents: PublicEvents },
): void {
  addTopics(builder, publicEvents);

  const EventType = builder.objectRef<PublicEvent>('PublicEvent').implement({
    description: 'An event in the form that other services get.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'The same whenever it is pulled or sent.' }),
      type: t.exposeString('type', { description: "Its topic's name." }),
      timestamp: t.field({
        type: 'DateTime',
        description: 'When it happened.',
        resolve: ({ timestamp }) => new Date(timestamp),
      }),
      tenantId: t.exposeID('tenantId', {
        nullable: true,
        description: 'Whose it is. Null if it has no tenant.',
      }),
      data: t.expose('data', { type: 'JSON', description: "As its topic's `jsonSchema` says." }),
      cursor: t.exposeString('cursor', { description: 'Pass it as `after` to go on behind it.' }),
    }),
  });

  const PageType = builder.objectRef<PublicEventPage>('PublicEventPage').implement({
    description: 'A stretch of the event feed.',
    fields: (t) => ({
      nodes: t.expose('events', {
        type: [EventType],
        description: "In the feed's order.",
        // The query is charged for each row already, as any field with `first` is.
        cost: { items: 1 },
      }),
      endCursor: t.exposeString('endCursor', {
        description: 'Pass it as `after` next. It moves on even if no event matched.',
      }),
      hasMore: t.exposeBoolean('hasMore', {
        description: "False at the feed's end. A page may be short or empty while this is true.",
      }),
    }),
  });

  builder.queryField('events', (t) =>
    t.field({
      type: PageType,
      description: 'Pulls public events by cursor, in order, each once.',
      args: {
        topics: t.arg.stringList({
          required: false,
          description: 'Names from `eventTopics`. Default: all of those.',
        }),
        tenantIds: t.arg.idList({
          required: false,
          description: 'Default: every tenant that the key may see.',
        }),
        after: t.arg.string({
          required: false,
          description:
            "An `endCursor`, an event's `cursor`, or one from `eventCursor`. Default: from the oldest event that is kept.",
        }),
        first: t.arg.int({
          required: false,
          defaultValue: DEFAULT_FIRST,
          description: 'The most events to return, from 1 to 1,000.',
        }),
      },
      ...ANY_READER,
      cost: {
        own: 10_000,
        rows: ({ first }) => Math.min(Math.max(first ?? DEFAULT_FIRST, 1), MAX_FIRST),
      },
      async resolve(_, { after, ...args }, { caller, em }) {
        const selection = publicEvents.select(caller, args);
        const first = args.first ?? DEFAULT_FIRST;
        if (first < 1 || first > MAX_FIRST)
          throw ValidationError.at('first', `must be from 1 to ${MAX_FIRST}`);
        if (args.tenantIds && !(args.tenantIds.length > 0 && args.tenantIds.length <= MAX_TENANTS))
          throw ValidationError.at('tenantIds', `must name 1 to ${MAX_TENANTS} tenants`);
        // It gives a position to every event that has been acknowledged, so that this read finds it.
        await events.currentCursor();
        return withinSize(await publicEvents.read(em, selection, { after, first }));
      },
    }),
  );
}
