import type { SchemaKit } from '../../../server/index.ts';
import type { UnmatchedMessage } from '../entities.ts';
import type { ErrorClassification } from '../service.ts';
import { type SuggestedRule, suggestedKeyword, suggestedRule } from '../unmatched/grouping.ts';
import { listUnmatched } from '../unmatched/lookups.ts';
import { type Move, previewDraft } from '../unmatched/preview.ts';
import { type Risk, WARNINGS } from '../unmatched/risks.ts';
import { type ClassificationTypes, TERMS } from './types.ts';

// Either query may run every rule on every kept message.
const SCAN_COST = { own: 30_000 };

export function addUnmatchedSchema(
  { builder, platform, service }: SchemaKit<ErrorClassification>,
  { ErrorCategory, MatchKind, Classification, CreateInput }: ClassificationTypes,
): void {
  const access = { role: 'VIEWER', tenants: 'none' } as const;

  const Suggestion = builder.objectRef<SuggestedRule>('SuggestedClassificationRule').implement({
    description: 'A draft of a rule for one kept message, with its operation and carrier.',
    fields: (t) => ({
      keyword: t.exposeString('keyword', { description: TERMS.keyword }),
      matchKind: t.expose('matchKind', { type: MatchKind, description: TERMS.matchKind }),
      category: t.expose('category', {
        type: ErrorCategory,
        description: 'The category that the message has now.',
      }),
      operations: t.exposeStringList('operations', { description: "The message's operation." }),
      carrierId: t.exposeID('carrierId', { nullable: true, description: TERMS.carrierId }),
    }),
  });

  const Message = builder.objectRef<UnmatchedMessage>('UnmatchedMessage').implement({
    description:
      'Messages of one carrier, operation and code that no rule matched when they came, and that ' +
      'differ only in long numbers. A preview also gives samples of matched messages in this form.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'The same for as long as it is kept.' }),
      message: t.exposeString('message', { description: 'A recent one of them, masked.' }),
      code: t.exposeString('code', {
        nullable: true,
        description: "The carrier's code. Null if it gave none.",
      }),
      operation: t.exposeString('operation', { description: 'The operation that failed.' }),
      carrierId: t.exposeID('carrierId', {
        nullable: true,
        description: 'The carrier. Null if the caller named none.',
      }),
      httpStatus: t.exposeInt('httpStatus', {
        nullable: true,
        description: 'The HTTP status of a recent one. Null if it is not known.',
      }),
      count: t.exposeInt('count', { description: 'How many have come since it was first kept.' }),
      firstSeenAt: t.expose('firstSeenAt', { type: 'DateTime', description: 'When that was.' }),
      lastSeenAt: t.expose('lastSeenAt', { type: 'DateTime', description: 'When the last came.' }),
      suggestedKeyword: t.string({
        nullable: true,
        description:
          'For a CONTAINS rule: its longest part without a long number or a mask. Null if it has none.',
        resolve: ({ message }) => suggestedKeyword(message),
      }),
      suggestedRule: t.field({
        type: Suggestion,
        nullable: true,
        description: 'A rule to start from. Null if it has neither a keyword nor a code.',
        cost: { own: 100 },
        resolve: (message) => suggestedRule(message, service.classify(message).category),
      }),
      classification: t.field({
        type: Classification,
        description: 'What the rules make of it now.',
        cost: { own: 100 },
        resolve: (message) => service.classify(message),
      }),
    }),
  });

  const RiskType = platform.enumOf<Risk>(
    'ClassificationRisk',
    'What could go wrong if a message got another category.',
    WARNINGS,
  );

  const PriorityInput = builder.inputType('ClassificationRulePriorityInput', {
    description: 'Another priority for a saved rule, to preview.',
    fields: (t) => ({
      id: t.id({ description: "The rule's id." }),
      priority: t.int({ description: TERMS.priority }),
    }),
  });

  const MoveType = builder.objectRef<Move>('ClassificationMove').implement({
    description: 'A kept message that a draft rule would give another category.',
    fields: (t) => ({
      message: t.expose('message', { type: Message, description: 'The message.' }),
      from: t.expose('from', { type: ErrorCategory, description: 'Its category now.' }),
      to: t.expose('to', { type: ErrorCategory, description: 'Its category with the draft.' }),
      risk: t.expose('risk', {
        type: RiskType,
        nullable: true,
        description: 'What could go wrong. Null if no risk is known.',
      }),
      warning: t.string({
        nullable: true,
        description: 'The risk in plain words. Null if there is none.',
        resolve: ({ risk }) => risk && WARNINGS[risk],
      }),
    }),
  });

  const Filter = builder.inputType('UnmatchedMessageFilter', {
    description: 'Which kept messages to list.',
    fields: (t) => ({
      carrierId: t.id({ required: false, description: 'Only those of this carrier.' }),
      operation: t.string({ required: false, description: 'Only those of this operation.' }),
      search: t.string({
        required: false,
        description: 'Only those whose message has this text, or whose code it is.',
      }),
      seenSince: t.field({
        type: 'DateTime',
        required: false,
        description: 'Only those that last came at or after this time.',
      }),
      hasRule: t.boolean({
        required: false,
        description: 'Only those that a rule matches by now, or those that still have none.',
      }),
    }),
  });

  const Messages = platform.connection(Message);
  const Moves = platform.connection(MoveType);

  builder.queryFields((t) => ({
    unmatchedMessages: t.field({
      type: Messages,
      description: 'The kept messages of real calls that no rule matched, the most frequent first.',
      args: { ...platform.filterArg(Filter), ...platform.pageArgs },
      access,
      cost: SCAN_COST,
      resolve: (_, { filter, ...page }, { em }) =>
        listUnmatched(em, service.inForce.value, filter, page),
    }),
    classificationRulePreview: t.field({
      type: Moves,
      description:
        'The kept messages, matched or not, that a change of the rules would move, the most ' +
        'frequent first. It saves nothing.',
      args: {
        rule: t.arg({
          type: CreateInput,
          required: false,
          description: 'The draft. Without one, the rule in `replacesId` is deleted.',
        }),
        replacesId: t.arg.id({
          required: false,
          description: 'The saved rule that the draft is a change of. Default: it is a new rule.',
        }),
        priorities: t.arg({
          type: [PriorityInput],
          required: false,
          description: 'New priorities of saved rules, for a change of their order.',
        }),
        ...platform.pageArgs,
      },
      access,
      cost: SCAN_COST,
      resolve: (_, { rule, replacesId, priorities, ...page }, { em }) =>
        previewDraft(em, { rule, replacesId, priorities }, page),
    }),
  }));
}
