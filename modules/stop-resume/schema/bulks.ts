import {
  ConflictError,
  isUuid,
  NotFoundError,
  type SchemaKit,
  ValidationError,
} from '../../../server/index.ts';
import { BulkSwitch, type SkippedCard } from '../entities.ts';
import type { StopResume } from '../service.ts';
import { LIVE_STATES, type RequestState } from '../states.ts';
import { type BulkPreview, MAX_BULK_CARDS } from '../switches/bulks.ts';
import {
  listBulks,
  listRequests,
  listSkipped,
  progressByBulk,
  requestsMatching,
} from '../switches/lookups.ts';
import { REQUEST_STATES, type SwitchTypes } from './switches.ts';
import { OPERATE, READ, type StopResumeTypes } from './types.ts';

const ICCIDS = { description: 'Up to 10,000. Repeats count once.' };
const CARD_COUNT = { description: 'The cards that get a request.' };

export function addBulkSchema(
  { builder, platform, service }: SchemaKit<StopResume>,
  types: StopResumeTypes & SwitchTypes,
): void {
  const { bulks } = service.switches;
  const action = { type: types.Action, description: 'The direction.' };

  const Reason = platform.enumOf<SkippedCard['reason']>(
    'SkipReason',
    'Why a bulk leaves a card out.',
    {
      INVALID: 'It is no ICCID.',
      NOT_FOUND: 'No card has it.',
      RETIRED: 'The card is retired.',
      NO_BASE_URL: "The card's carrier cannot be called.",
      STOPPED_BY_HAND: 'It was stopped by hand, so only a MANUAL resume switches it on.',
      STOPPED_BY_ANOTHER: 'A customer resumes a card that it has not stopped.',
    },
  );
  const Skipped = builder.objectRef<SkippedCard>('SkippedCard').implement({
    description: 'An ICCID that a bulk leaves out.',
    fields: (t) => ({
      iccid: t.exposeString('iccid', { description: 'As it was given, cut at 64 characters.' }),
      reason: t.expose('reason', { type: Reason, description: 'Why.' }),
    }),
  });
  const Preview = builder.objectRef<BulkPreview>('BulkSwitchPreview').implement({
    description: 'What a bulk switch would do now.',
    fields: (t) => ({
      cardCount: t.exposeInt('cardCount', CARD_COUNT),
      alreadyInState: t.exposeInt('alreadyInState', {
        description:
          'Those of them that are thought to be in that state. They are sent all the same.',
      }),
      wouldSupersede: t.exposeInt('wouldSupersede', {
        description: 'Those with a waiting request.',
      }),
      skipped: t.expose('skipped', {
        type: [Skipped],
        description: 'What is left out.',
        cost: { items: 'rows' },
      }),
    }),
  });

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
      cardCount: t.exposeInt('cardCount', CARD_COUNT),
      skippedCount: t.int({
        description: 'How many are left out.',
        resolve: (bulk) => bulk.skipped.length,
      }),
      skipped: t.field({
        type: platform.connection(Skipped),
        description: 'What is left out.',
        args: platform.pageArgs,
        resolve: (bulk, page) => listSkipped(bulk, page),
      }),
      progress: t.field({
        type: [Count],
        description: 'Its requests by state, zeros included.',
        cost: { own: 500, items: 8 },
        async resolve({ id }, _, request) {
          const progress = await request.load(progressByBulk, id);
          const states = Object.keys(REQUEST_STATES) as RequestState[];
          return states.map((state) => ({ state, count: progress[state] ?? 0 }));
        },
      }),
      finished: t.boolean({
        description: 'True once none of its requests is queued, running or in doubt.',
        cost: { own: 500 },
        async resolve({ id }, _, request) {
          const progress = await request.load(progressByBulk, id);
          return LIVE_STATES.every((state) => !progress[state]);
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
      iccids: t.stringList(ICCIDS),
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
    bulkSwitchPreview: t.field({
      type: Preview,
      description: 'What `cardBulkSwitch` would do with these cards. It changes nothing.',
      args: { action: t.arg(action), iccids: t.arg.stringList(ICCIDS) },
      access: READ,
      cost: { own: 10_000, rows: ({ iccids }) => Math.min(iccids.length, MAX_BULK_CARDS) },
      resolve: (_, args, { em }) => bulks.preview(em, args),
    }),
    bulkSwitch: t.field({
      type: Bulk,
      nullable: true,
      description: 'One bulk switch. Null if there is none with that id.',
      args: { id: t.arg.id({ description: 'Its id.' }) },
      access: READ,
      resolve: (_, { id }, { em }) => (isUuid(id) ? em.findOne(BulkSwitch, id) : null),
    }),
    bulkSwitches: t.field({
      type: Connection,
      description: 'Bulk switches, newest first.',
      args: { ...platform.filterArg(Filter), ...platform.timePageArgs('LATEST_FIRST') },
      access: READ,
      resolve: (_, { filter, ...page }, { em }) => listBulks(em, filter ?? {}, page),
    }),
  }));

  builder.mutationFields((t) => ({
    cardBulkSwitch: t.field({
      type: platform.result('CardBulkSwitchResult', Bulk, [ValidationError, ConflictError]),
      description:
        "Switches many cards, at the pace of their carriers' limits in any mode. Audited.",
      args: platform.inputArg(Input),
      access: OPERATE,
      cost: { own: 100_000 },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => bulks.accept(transaction, request.caller, input)),
    }),
    cardBulkSwitchCancel: t.field({
      type: platform.result('CardBulkSwitchCancelResult', Bulk, [NotFoundError]),
      description: 'Cancels the requests of a bulk that still wait. Audited.',
      args: platform.inputArg(platform.IdInput),
      access: OPERATE,
      cost: { own: 50_000 },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => bulks.cancel(transaction, request.caller, input.id)),
    }),
  }));
}
