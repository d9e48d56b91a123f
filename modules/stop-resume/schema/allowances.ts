import {
  NotFoundError,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import { findPage, sortKey } from '../../../server/public/database.ts';
import { type BulkUpdated, countCards, updateCards } from '../allowances/bulk-update.ts';
import type { BulkUpdatePreview, Preview } from '../allowances/previews.ts';
import { Card } from '../entities.ts';
import type { StopResume } from '../service.ts';
import type { CardTypes } from './cards.ts';
import { OPERATE, READ } from './types.ts';

const CARD_COUNT = {
  description: 'The cards that change. Those that have the terms do not count.',
};
const SKIPPED_COUNT = {
  description:
    "Those left out: unknown ICCIDs, retired cards, and cards of another carrier than the pool's.",
};
const ICCIDS = {
  required: false,
  description: 'Up to 10,000 cards, in place of a filter.',
} as const;
const ALLOWANCE = {
  required: false,
  description: 'The allowance of each card. Null removes it, and if left out it stays.',
} as const;
const POOL = {
  required: false,
  description: 'Their pool. Null takes them out of theirs, and if left out they stay.',
} as const;
const START_DAY = {
  required: false,
  description:
    "The day on which the cycle starts. Null is the carrier's, and if left out it stays.",
} as const;
const TIME_ZONE = {
  required: false,
  description: "The time zone of the cycle. Null is the carrier's, and if left out it stays.",
} as const;

export function addAllowanceSchema(
  { builder, platform, service }: SchemaKit<StopResume>,
  { CardFilter, CardConnection }: CardTypes,
): void {
  const filter = { type: CardFilter, required: false, description: 'Which cards.' } as const;
  const stops = (t: PothosSchemaTypes.ObjectFieldBuilder<Types, Preview>) => ({
    stopCount: t.int({
      description: 'How many cards would be stopped at once.',
      cost: { own: 5000 },
      resolve: ({ stopped }, _, { em }) => countCards(em, stopped),
    }),
    stoppedCards: t.field({
      type: CardConnection,
      description:
        'Those cards, by ICCID. One that is off or being stopped, or was resumed by hand for this cycle, is not among them.',
      args: platform.pageArgs,
      cost: { own: 5000 },
      resolve: ({ stopped }, page, { em }) =>
        findPage(em, Card, page, {
          where: stopped,
          keys: { iccid: sortKey.text },
          direction: 'asc',
        }),
    }),
  });

  const PoolPreview = builder.objectRef<Preview>('CardPoolPreview').implement({
    description: "What a pool's new terms would do now.",
    fields: stops,
  });
  const UpdatePreview = builder.objectRef<BulkUpdatePreview>('CardBulkUpdatePreview').implement({
    description:
      'What new terms of cards would do now. Joiners may stop the cards that are in the pool too.',
    fields: (t) => ({
      cardCount: t.exposeInt('cardCount', CARD_COUNT),
      skippedCount: t.exposeInt('skippedCount', SKIPPED_COUNT),
      ...stops(t),
    }),
  });
  const Updated = builder.objectRef<BulkUpdated>('CardsUpdated').implement({
    description: 'What a bulk update did.',
    fields: (t) => ({
      cardCount: t.exposeInt('cardCount', CARD_COUNT),
      skippedCount: t.exposeInt('skippedCount', SKIPPED_COUNT),
      remaining: t.exposeInt('remaining', {
        description: 'How many are left for the same call again. One changes 50,000 at most.',
      }),
    }),
  });
  const Input = builder.inputType('CardBulkUpdateInput', {
    description: 'An allowance, a pool or a cycle for many cards.',
    fields: (t) => ({
      filter: t.field(filter),
      iccids: t.stringList(ICCIDS),
      allowanceBytes: t.float(ALLOWANCE),
      poolId: t.id(POOL),
      cycleStartDay: t.int(START_DAY),
      cycleTimeZone: t.string(TIME_ZONE),
    }),
  });

  builder.queryFields((t) => ({
    cardPoolPreview: t.field({
      type: PoolPreview,
      description: 'Which cards `cardPoolUpdate` would stop at once. It changes nothing.',
      cost: { own: 10_000 },
      args: {
        id: t.arg.id({ description: 'The pool.' }),
        allowanceBytes: t.arg.float({
          required: false,
          description: 'Its allowance. Null removes it, and if left out it stays.',
        }),
        cycleStartDay: t.arg.int(START_DAY),
        cycleTimeZone: t.arg.string(TIME_ZONE),
      },
      access: READ,
      resolve: (_, args, { em }) => service.previews.ofPool(em, args),
    }),
    cardBulkUpdatePreview: t.field({
      type: UpdatePreview,
      description:
        'Which cards `cardBulkUpdate`, or `cardUpdate` with the same terms, would stop at once. It changes nothing.',
      args: {
        filter: t.arg(filter),
        iccids: t.arg.stringList(ICCIDS),
        allowanceBytes: t.arg.float(ALLOWANCE),
        poolId: t.arg.id(POOL),
        cycleStartDay: t.arg.int(START_DAY),
        cycleTimeZone: t.arg.string(TIME_ZONE),
      },
      access: READ,
      cost: { own: 10_000 },
      resolve: (_, args, { em }) => service.previews.ofBulkUpdate(em, args),
    }),
  }));

  builder.mutationField('cardBulkUpdate', (t) =>
    t.field({
      type: platform.result('CardBulkUpdateResult', Updated, [ValidationError, NotFoundError]),
      description:
        'Sets the allowance, pool or cycle of many cards. They are then stopped or resumed in the background. Audited once.',
      args: platform.inputArg(Input),
      access: OPERATE,
      cost: { own: 100_000 },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => {
          transaction.afterCommit(() => service.reviews.wake());
          return updateCards(service.cardChanges, transaction, request.caller, input);
        }),
    }),
  );
}
