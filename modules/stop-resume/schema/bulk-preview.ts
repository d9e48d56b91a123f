import type { ObjectRef, SchemaKit, Types } from '../../../server/index.ts';
import { type SkipCounts, totalOf } from '../bulks/lookups.ts';
import { type BulkPreview, MAX_EXAMPLES, previewBulk } from '../bulks/preview.ts';
import { MAX_BULK_CARDS } from '../bulks/selection.ts';
import type { SkippedCard } from '../entities.ts';
import type { StopResume } from '../service.ts';
import type { CardTypes } from './cards.ts';
import { READ_OWN, type StopResumeTypes } from './types.ts';

type SkipReason = SkippedCard['reason'];

const SKIP_REASONS: Record<SkipReason, string> = {
  INVALID: 'It is no ICCID.',
  NOT_FOUND: 'No card has it.',
  RETIRED: 'The card is retired.',
  NO_BASE_URL: "The card's carrier cannot be called.",
  STOPPED_BY_HAND: 'It was stopped by hand, so only a MANUAL resume switches it on.',
  STOPPED_BY_ANOTHER: 'A customer resumes a card that it has not stopped.',
  ALREADY_IN_STATE: "It needs no call. The caller's reason is still set or lifted.",
  CANCELLED: 'The bulk was cancelled before it reached the card.',
};

/** What the preview and the bulk both take. */
export const SELECTION = {
  iccids: { required: false, description: 'Up to 10,000. Repeats count once. Or give `filter`.' },
  filter: {
    required: false,
    description: 'In place of `iccids`: all cards that match now, however many.',
  },
  allCards: { required: false, description: 'Must be true if `filter` has no condition.' },
  skipAlreadyInState: {
    required: false,
    description: 'If true, no call is made for a card that is in the wanted state already.',
  },
} as const;

export const SKIPPED_COUNTS = {
  description: 'How many are left out for each reason that occurs.',
  cost: { items: Object.keys(SKIP_REASONS).length },
};

interface SkipCount {
  reason: SkipReason;
  count: number;
}

export function listSkipCounts(counts: SkipCounts): SkipCount[] {
  const reasons = Object.keys(SKIP_REASONS) as SkipReason[];
  return reasons.flatMap((reason) => (counts[reason] ? { reason, count: counts[reason] } : []));
}

export function addBulkPreviewSchema(
  { builder, platform, service }: SchemaKit<StopResume>,
  types: StopResumeTypes & CardTypes,
): { Skipped: ObjectRef<Types, SkippedCard>; SkippedCount: ObjectRef<Types, SkipCount> } {
  const Reason = platform.enumOf('SkipReason', 'Why a bulk leaves a card out.', SKIP_REASONS);
  const Skipped = builder.objectRef<SkippedCard>('SkippedCard').implement({
    description: 'An ICCID that a bulk leaves out.',
    fields: (t) => ({
      iccid: t.exposeString('iccid', {
        description: "The card's, or else as it was given, cut at 64 characters.",
      }),
      reason: t.expose('reason', { type: Reason, description: 'Why.' }),
    }),
  });
  const SkippedCount = builder.objectRef<SkipCount>('SkippedCardCount').implement({
    description: 'How many cards a bulk leaves out for one reason.',
    fields: (t) => ({
      reason: t.expose('reason', { type: Reason, description: 'Why.' }),
      count: t.exposeInt('count', { description: 'How many.' }),
    }),
  });

  const Preview = builder.objectRef<BulkPreview>('BulkSwitchPreview').implement({
    description: 'What a bulk switch would do now.',
    fields: (t) => ({
      cardCount: t.exposeInt('cardCount', { description: 'The cards that get a request.' }),
      alreadyInState: t.exposeInt('alreadyInState', {
        description:
          'The cards that are thought to be in that state. They are sent all the same, unless `skipAlreadyInState`.',
      }),
      skipAlreadyInState: t.boolean({
        description: 'Whether those are left out, and so are not in `cardCount`.',
        resolve: ({ terms }) => terms.skipAlreadyInState,
      }),
      wouldSupersede: t.exposeInt('wouldSupersede', {
        description: 'Those of `cardCount` whose waiting request would be replaced.',
      }),
      wouldStayStopped: t.exposeInt('wouldStayStopped', {
        description:
          'Those of `cardCount` whose resume would be WITHHELD, as they are stopped for another reason.',
      }),
      skippedCount: t.int({
        description: 'How many are left out.',
        resolve: ({ skipCounts }) => totalOf(skipCounts),
      }),
      skippedCounts: t.field({
        type: [SkippedCount],
        ...SKIPPED_COUNTS,
        resolve: ({ skipCounts }) => listSkipCounts(skipCounts),
      }),
      skipped: t.expose('skipped', {
        type: [Skipped],
        description: `What is left out: all of a list, and of a filter up to ${MAX_EXAMPLES} for each reason.`,
        cost: { items: 'rows' },
      }),
    }),
  });

  builder.queryField('bulkSwitchPreview', (t) =>
    t.field({
      type: Preview,
      description:
        'What `cardBulkSwitch` would do with these cards. It changes nothing, and reads every one of them.',
      args: {
        action: t.arg({ type: types.Action, description: 'The direction.' }),
        iccids: t.arg.stringList(SELECTION.iccids),
        filter: t.arg({ type: types.CardFilter, ...SELECTION.filter }),
        allCards: t.arg.boolean(SELECTION.allCards),
        skipAlreadyInState: t.arg.boolean(SELECTION.skipAlreadyInState),
      },
      access: READ_OWN,
      cost: {
        own: 10_000,
        rows: ({ iccids }) => Math.min(iccids?.length ?? Infinity, MAX_BULK_CARDS),
      },
      resolve: (_, args, request) => previewBulk(service.gateway, request, args),
    }),
  );
  return { Skipped, SkippedCount };
}
