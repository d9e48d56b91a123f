import type { ObjectRef, SchemaKit, Types } from '../../../server/index.ts';
import { changerFor } from '../customers/redaction.ts';
import { isCustomer, visibleTo } from '../customers/scope.ts';
import type { SwitchRequest } from '../entities.ts';
import { CAUSES } from '../history/cause.ts';
import type { HistoryEntry } from '../history/entity.ts';
import { historyOfCard } from '../history/lookups.ts';
import type { StopReason } from '../reasons/reason.ts';
import type { StopResume } from '../service.ts';
import { requestsById } from '../switches/lookups.ts';
import { MOST_REASONS } from './reasons.ts';
import type { StopResumeTypes } from './types.ts';

interface HistoryTypes extends StopResumeTypes {
  Request: ObjectRef<Types, SwitchRequest>;
  Reason: ObjectRef<Types, StopReason>;
}

export function addHistorySchema(
  { builder, platform }: SchemaKit<StopResume>,
  types: HistoryTypes,
): void {
  const Cause = platform.enumOf(
    'CardHistoryCause',
    "What changed a card's state or reasons.",
    CAUSES,
  );

  const Entry = builder.objectRef<HistoryEntry>('CardHistoryEntry').implement({
    description:
      "A change of a card's state or reasons, or the start or end of a doubt. It never changes.",
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it for good.' }),
      cause: t.expose('cause', { type: Cause, description: 'What brought it about.' }),
      stateBefore: t.expose('stateBefore', {
        type: types.CardState,
        description: "The card's state before.",
      }),
      state: t.expose('state', { type: types.CardState, description: 'Its state after.' }),
      carrierState: t.exposeString('carrierState', {
        nullable: true,
        description: "The carrier's own word for that state. Null if it gave none.",
      }),
      reasonsSet: t.field({
        type: [types.Reason],
        description: 'The reasons for a stop that the card gained.',
        cost: { items: MOST_REASONS },
        resolve: ({ reasonsSet }) => reasonsSet ?? [],
      }),
      reasonsLifted: t.field({
        type: [types.Reason],
        description: 'Those that were lifted, or replaced by a newer one.',
        cost: { items: MOST_REASONS },
        resolve: ({ reasonsLifted }) => reasonsLifted ?? [],
      }),
      switchRequest: t.field({
        type: types.Request,
        nullable: true,
        description: 'The request that it belongs to, as it is now. Null if there is none.',
        resolve: async ({ switchRequestId: id }, _, request) =>
          visibleTo(request.caller, id ? ((await request.load(requestsById, id)) ?? null) : null),
      }),
      source: t.expose('source', {
        type: types.Source,
        nullable: true,
        description:
          "The source of a caller's request, a switch or a report. Null for other causes.",
      }),
      actor: t.string({
        nullable: true,
        description:
          'Who acted, as the audit trail names them. Null if nobody did. A customer sees it only for its own switches.',
        async resolve(entry, _, request) {
          const { caller } = request;
          const id = isCustomer(caller) && entry.switchRequestId;
          return changerFor(caller, entry, id ? await request.load(requestsById, id) : entry);
        },
      }),
      tenantId: t.exposeID('tenantId', {
        nullable: true,
        description: "The card's customer at that time. Null if it had none.",
      }),
      usedBytes: t.exposeFloat('usedBytes', {
        nullable: true,
        description: "The carrier's counter as last read then. Null if it had never been read.",
      }),
      cycleBytes: t.exposeFloat('cycleBytes', {
        nullable: true,
        description: "The total of the card's cycle then. Null if its usage had never been read.",
      }),
      createdAt: t.expose('createdAt', {
        type: 'DateTime',
        description: 'When Ballast learned of it.',
      }),
    }),
  });

  const Connection = platform.connection(Entry);

  builder.objectField(types.Card, 'history', (t) =>
    t.field({
      type: Connection,
      description:
        'The changes of its state and reasons that are still kept, newest first. A customer sees those from while the card was its own.',
      args: platform.timePageArgs('LATEST_FIRST'),
      // A query for each card: as much as a root field.
      cost: { own: 1000 },
      resolve: ({ id }, page, { em, caller }) => historyOfCard(em, caller, id, page),
    }),
  );
}
