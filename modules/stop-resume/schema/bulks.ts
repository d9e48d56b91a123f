import {
  ConflictError,
  NotFoundError,
  type RequestContext,
  type SchemaKit,
  ValidationError,
} from '../../../server/index.ts';
import {
  countSkipped,
  findBulk,
  listBulks,
  listSkipped,
  progressByBulk,
  type SkipCounts,
  totalOf,
} from '../bulks/lookups.ts';
import type { BulkSwitch } from '../entities.ts';
import type { StopResume } from '../service.ts';
import { LIVE_STATES, type RequestState } from '../states.ts';
import { listRequests, requestsMatching } from '../switches/lookups.ts';
import { addBulkPreviewSchema, listSkipCounts, SELECTION, SKIPPED_COUNTS } from './bulk-preview.ts';
import type { CardTypes } from './cards.ts';
import { REQUEST_STATES, type SwitchTypes } from './switches.ts';
import { OPERATE_OWN, READ_OWN, type StopResumeTypes } from './types.ts';

async function skipCountsOf(bulk: BulkSwitch, request: RequestContext): Promise<SkipCounts> {
  if (!bulk.isChunked) return countSkipped(bulk.skipped);
  return (await request.load(progressByBulk, bulk.id)).skips;
}

export function addBulkSchema(
  kit: SchemaKit<StopResume>,
  types: StopResumeTypes & SwitchTypes & CardTypes,
): void {
  const { builder, platform, service } = kit;
  const { bulks } = service.switches;
  const action = { type: types.Action, description: 'The direction.' };
  const { Skipped, SkippedCount } = addBulkPreviewSchema(kit, types);

  const Count = builder
    .objectRef<{ state: RequestState; count: number }>('SwitchRequestCount')
    .implement({
      description: 'How many requests are in one state.',
      fields: (t) => ({
        state: t.expose('state', { type: types.RequestState, description: 'The state.' }),
        count: t.exposeInt('count', { description: 'How many.' }),
      }),
    });

  const Bulk = builder.objectRef<BulkSwitch>('BulkSwitch').implement({
    description: 'One switch of many cards. Its requests are AUTOMATIC, and rank from `createdAt`.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it for good.' }),
      requestId: t.exposeString('requestId', { description: "The caller's id for it." }),
      action: t.expose('action', action),
      scene: t.exposeString('scene', {
        nullable: true,
        description: 'Its label. Null without one.',
      }),
      actor: t.exposeString('actor', { description: 'The key that asked.' }),
      skipAlreadyInState: t.exposeBoolean('skipAlreadyInState', {
        description: 'Whether it leaves out cards that are in the wanted state already.',
      }),
      cardCount: t.int({
        description: 'The cards that get a request. It includes `pendingCount`, so it may fall.',
        resolve: async (bulk, _, request) =>
          bulk.cardCount - (bulk.isChunked ? totalOf(await skipCountsOf(bulk, request)) : 0),
      }),
      pendingCount: t.int({
        description: 'The cards of a large filter that it has not reached yet.',
        resolve: async ({ id, isChunked }, _, request) =>
          isChunked ? (await request.load(progressByBulk, id)).pendingCount : 0,
      }),
      skippedCount: t.int({
        description: 'How many are left out.',
        resolve: async (bulk, _, request) => totalOf(await skipCountsOf(bulk, request)),
      }),
      skippedCounts: t.field({
        type: [SkippedCount],
        ...SKIPPED_COUNTS,
        resolve: async (bulk, _, request) => listSkipCounts(await skipCountsOf(bulk, request)),
      }),
      skipped: t.field({
        type: platform.connection(Skipped),
        description: 'What is left out.',
        args: platform.pageArgs,
        resolve: (bulk, page, { em }) => listSkipped(em, bulk, page),
      }),
      progress: t.field({
        type: [Count],
        description: 'Its requests by state, zeros included.',
        cost: { own: 500, items: 8 },
        async resolve({ id }, _, request) {
          const { requests } = await request.load(progressByBulk, id);
          const states = Object.keys(REQUEST_STATES) as RequestState[];
          return states.map((state) => ({ state, count: requests[state] ?? 0 }));
        },
      }),
      finished: t.boolean({
        description:
          'True once it has reached every card, and no request is queued, running or in doubt.',
        cost: { own: 500 },
        async resolve({ id }, _, request) {
          const { requests, pendingCount } = await request.load(progressByBulk, id);
          return pendingCount === 0 && LIVE_STATES.every((state) => !requests[state]);
        },
      }),
      requests: t.field({
        type: types.RequestConnection,
        description: "Each card's request, with its result.",
        args: {
          states: t.arg({
            type: [types.RequestState],
            required: false,
            description: 'Only in these states.',
          }),
          ...platform.timePageArgs('LATEST_FIRST'),
        },
        cost: { own: 1000 },
        resolve: async ({ id }, { states, ...page }, { em, caller }) =>
          listRequests(em, await requestsMatching(em, caller, { bulkId: id, states }), page),
      }),
      cancelledAt: t.expose('cancelledAt', {
        type: 'DateTime',
        nullable: true,
        description: 'When it was cancelled. Null if it was not.',
      }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was accepted.' }),
    }),
  });

  const Input = builder.inputType('CardBulkSwitchInput', {
    description: 'A switch of many cards.',
    fields: (t) => ({
      requestId: t.string({
        description: 'Names the bulk for good. A repeat gives it as it stands.',
      }),
      action: t.field(action),
      iccids: t.stringList(SELECTION.iccids),
      filter: t.field({ type: types.CardFilter, ...SELECTION.filter }),
      allCards: t.boolean(SELECTION.allCards),
      skipAlreadyInState: t.boolean(SELECTION.skipAlreadyInState),
      scene: t.string({ required: false, description: 'Your own label for why.' }),
    }),
  });

  const Filter = builder.inputType('BulkSwitchFilter', {
    description: 'Narrows bulk switches. All conditions must hold.',
    fields: (t) => ({
      requestId: t.string({ required: false, description: "Only the one with this caller's id." }),
      action: t.field({ type: types.Action, required: false, description: 'Only this direction.' }),
      actor: t.string({ required: false, description: 'Only those that this key asked for.' }),
      ...platform.timeRangeFields(t),
    }),
  });

  const Connection = platform.connection(Bulk);

  builder.queryFields((t) => ({
    bulkSwitch: t.field({
      type: Bulk,
      nullable: true,
      description: 'One bulk switch. Null if there is none with that id.',
      args: { id: t.arg.id({ description: 'Its id.' }) },
      access: READ_OWN,
      resolve: (_, { id }, { em, caller }) => findBulk(em, caller, id),
    }),
    bulkSwitches: t.field({
      type: Connection,
      description: 'Bulk switches, newest first.',
      args: { ...platform.filterArg(Filter), ...platform.timePageArgs('LATEST_FIRST') },
      access: READ_OWN,
      resolve: (_, { filter, ...page }, { em, caller }) =>
        listBulks(em, caller, filter ?? {}, page),
    }),
  }));

  builder.mutationFields((t) => ({
    cardBulkSwitch: t.field({
      type: platform.result('CardBulkSwitchResult', Bulk, [ValidationError, ConflictError]),
      description:
        "Switches many cards, at the pace of their carriers' limits in any mode. Audited.",
      args: platform.inputArg(Input),
      access: OPERATE_OWN,
      cost: { own: 100_000 },
      resolve: (_, { input }, request) => bulks.accept(request, input),
    }),
    cardBulkSwitchCancel: t.field({
      type: platform.result('CardBulkSwitchCancelResult', Bulk, [NotFoundError]),
      description: 'Cancels the requests of a bulk that still wait. Audited.',
      args: platform.inputArg(platform.IdInput),
      access: OPERATE_OWN,
      cost: { own: 50_000 },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => bulks.cancel(transaction, request.caller, input.id)),
    }),
  }));
}
