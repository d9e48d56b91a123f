import type { ObjectRef, RequestContext, SchemaKit, Types } from '../../../server/index.ts';
import type { ForwarderStatus, PublicEvent } from '../../../server/public/work.ts';
import type { Endpoint } from '../entities.ts';
import { STATES, type Webhooks } from '../service.ts';

export type EndpointRef = ObjectRef<Types, Endpoint>;

export const BATCH_SIZE =
  'The most events in a request. With 1 the body is the event; with more it is always a batch.';

export function addEndpointType({ builder, platform, service }: SchemaKit<Webhooks>): EndpointRef {
  const State = platform.enumOf('WebhookEndpointState', 'Whether an endpoint gets events.', STATES);
  const EventType = builder.objectRef<PublicEvent>('WebhookEvent').implement({
    description: 'An event that waits for an endpoint.',
    fields: (t) => ({
      eventId: t.exposeID('id', {
        description: 'Its `id` in a request, for `webhookEndpointSkip`.',
      }),
      type: t.exposeString('type', { description: 'Its topic.' }),
      timestamp: t.field({
        type: 'DateTime',
        description: 'When it happened.',
        resolve: ({ timestamp }) => new Date(timestamp),
      }),
      tenantId: t.exposeID('tenantId', {
        nullable: true,
        description: 'Whose it is. Null if it has no tenant.',
      }),
      data: t.expose('data', {
        type: 'JSON',
        nullable: true,
        description:
          'Its public form. Null if the caller may not read its topic, or none can be made.',
      }),
    }),
  });

  const fromStatus =
    <Value>(read: (status: ForwarderStatus | undefined) => Value) =>
    async ({ name }: Endpoint, _: unknown, request: RequestContext): Promise<Value> =>
      read(await request.load(service.statuses, name));

  return builder.objectRef<Endpoint>('WebhookEndpoint').implement({
    description: 'A service that gets events. Its URL and secret are encrypted, and never shown.',
    fields: (t) => {
      const time = (
        name: 'pausedAt' | 'retryAt' | 'failingSince' | 'failedAt' | 'deliveredAt' | 'missedUntil',
        description: string,
      ) =>
        t.field({
          type: 'DateTime',
          nullable: true,
          description,
          resolve: fromStatus((status) => status?.[name]),
        });
      return {
        id: t.exposeID('id', { description: 'Names it in mutations.' }),
        name: t.exposeString('name', { description: 'Names it in alerts and metrics, for good.' }),
        origin: t.string({
          description: "Its URL's scheme, host and port.",
          resolve: (endpoint) => new URL(service.targets.of(endpoint).url).origin,
        }),
        topics: t.exposeStringList('topics', { description: 'The topics that it gets.' }),
        tenantIds: t.exposeIDList('tenantIds', {
          nullable: true,
          description: 'The tenants whose events it gets. Null: all, and events that have none.',
        }),
        batchSize: t.exposeInt('batchSize', { description: BATCH_SIZE }),
        secretOverlapEndsAt: t.field({
          type: 'DateTime',
          nullable: true,
          description: 'Until then a replaced secret signs beside the new one. Null if none does.',
          resolve: (endpoint) => service.targets.overlapEndOf(endpoint),
        }),
        createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was created.' }),
        state: t.field({
          type: State,
          description: 'Whether it gets events.',
          resolve: fromStatus((status) => service.stateOf(status)),
        }),
        lagSeconds: t.float({
          description: 'The age of the oldest event that waits for it, or 0.',
          resolve: fromStatus((status) => status?.lagSeconds ?? 0),
        }),
        failureCount: t.int({
          description: 'How often in a row it has failed.',
          resolve: fromStatus((status) => status?.failureCount ?? 0),
        }),
        lastError: t.string({
          nullable: true,
          description: 'Why it last failed, also after it has recovered. Null if it never has.',
          resolve: fromStatus((status) => status?.problem),
        }),
        lastFailedAt: time('failedAt', 'When it last failed. Null if it never has.'),
        lastDeliveredAt: time('deliveredAt', 'When it last took an event. Null if it never has.'),
        failingSince: time('failingSince', 'When its failures began. Null unless it is failing.'),
        retryAt: time('retryAt', 'When it is tried again. Null unless it is failing.'),
        pausedAt: time('pausedAt', 'When it was paused. Null unless it is.'),
        missedUntil: time(
          'missedUntil',
          'The time of the last event that was deleted before it had taken it. Null if none was ' +
            'since `webhookEndpointAcknowledgeLoss`.',
        ),
        nextEvent: t.field({
          type: EventType,
          nullable: true,
          description:
            'The oldest event that waits: while it is failing, the one that it is stuck on. Null if none waits.',
          cost: { own: 100 },
          resolve: ({ name }, _, { em, caller }) => service.nextEvent(em, caller, name),
        }),
      };
    },
  });
}
