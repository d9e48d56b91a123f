import type { SchemaKit } from '../../../server/index.ts';
import type { Notifications } from '../service.ts';
import { summariesById, type VisibleSummary, visibleTo } from '../summaries/lookups.ts';
import type { NotificationTypes } from './types.ts';

export function addSummarySchema(
  { builder, service }: SchemaKit<Notifications>,
  { Notification, State }: NotificationTypes,
): void {
  const Summary = builder.objectRef<VisibleSummary>('NotificationSummary').implement({
    description:
      'One message that stands for many notifications, which take its state. The filter `summaryId` ' +
      'lists them. A key that is limited to tenants sees only its own part.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it; a WEBHOOK gets it as `webhook-id`.' }),
      channel: t.exposeString('channel', { description: 'The name of its channel.' }),
      state: t.expose('state', { type: State, description: 'Where its send stands.' }),
      problem: t.exposeString('problem', {
        nullable: true,
        description: 'What last kept it from being accepted. Null if nothing has.',
      }),
      dueAt: t.expose('dueAt', {
        type: 'DateTime',
        nullable: true,
        description: 'The earliest time of its next send. Null unless READY or RETRY_WAIT.',
      }),
      count: t.int({ description: 'How many are in it.', resolve: ({ part }) => part.count }),
      from: t.field({
        type: 'DateTime',
        description: 'When the first of them happened.',
        resolve: ({ part }) => part.from,
      }),
      to: t.field({
        type: 'DateTime',
        description: 'When the last of them happened.',
        resolve: ({ part }) => part.to,
      }),
      content: t.string({
        description: "Its text. For a limited key, a text of that key's part.",
        cost: { own: 2000 },
        resolve: (summary, _, { em, caller }) => service.summaries.contentFor(em, caller, summary),
      }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was made.' }),
    }),
  });

  builder.objectField(Notification, 'summary', (t) =>
    t.field({
      type: Summary,
      nullable: true,
      description: 'The summary that it is in. Null if it goes by itself.',
      cost: { own: 100 },
      resolve: async ({ summaryId }, _, request) =>
        summaryId ? visibleTo(request.caller, await request.load(summariesById, summaryId)) : null,
    }),
  );

  builder.queryField('notificationSummary', (t) =>
    t.field({
      type: Summary,
      nullable: true,
      description: 'One summary. Null if it holds no notification that the key may see.',
      args: { id: t.arg.id({ description: 'Its id.' }) },
      access: { role: 'VIEWER', tenants: 'filtered' },
      resolve: async (_, { id }, request) =>
        visibleTo(request.caller, await request.load(summariesById, id)),
    }),
  );
}
