import {
  ConflictError,
  NotFoundError,
  parse,
  type SchemaKit,
  ValidationError,
  z,
} from '../../../server/index.ts';
import { httpStatusRule } from '../http-status.ts';
import { findRule, listRules } from '../lookups.ts';
import type { ErrorClassification } from '../service.ts';
import { type ClassificationTypes, TERMS } from './types.ts';

const IN_FORCE = 'In force at once on this instance, and on all within 2 s. Audited.';
const trial = z.object({ httpStatus: httpStatusRule.nullish() });

export function addRuleSchema(
  { builder, platform, service }: SchemaKit<ErrorClassification>,
  { ErrorCategory, MatchKind, Rule, Classification, CreateInput }: ClassificationTypes,
): void {
  const { rules } = service;
  const reading = { role: 'VIEWER', tenants: 'none' } as const;
  const changing = { role: 'ADMIN', tenants: 'none' } as const;

  const UpdateInput = builder.inputType('ClassificationRuleUpdateInput', {
    description: 'Changes to a rule. What is left out stays; null removes the carrier.',
    fields: (t) => ({
      id: t.id({ description: "The rule's id." }),
      keyword: t.string({ required: false, description: TERMS.keyword }),
      matchKind: t.field({ type: MatchKind, required: false, description: TERMS.matchKind }),
      category: t.field({ type: ErrorCategory, required: false, description: TERMS.category }),
      operations: t.stringList({ required: false, description: TERMS.operations }),
      carrierId: t.id({ required: false, description: TERMS.carrierId }),
      priority: t.int({ required: false, description: TERMS.priority }),
      enabled: t.boolean({ required: false, description: TERMS.enabled }),
    }),
  });

  const Filter = builder.inputType('ClassificationRuleFilter', {
    description: 'Which rules to list.',
    fields: (t) => ({
      keyword: t.string({ required: false, description: 'Only those whose keyword has this.' }),
      matchKind: t.field({ type: MatchKind, required: false, description: 'Only of this kind.' }),
      category: t.field({
        type: ErrorCategory,
        required: false,
        description: 'Only of this category.',
      }),
      operation: t.string({
        required: false,
        description: 'Only those for this operation, or for all.',
      }),
      carrierId: t.id({ required: false, description: 'Only those for this carrier, or for all.' }),
      enabled: t.boolean({ required: false, description: 'Only those that are on, or off.' }),
    }),
  });

  const Connection = platform.connection(Rule);

  builder.queryFields((t) => ({
    errorClassify: t.field({
      type: Classification,
      description: 'Classifies a failure as a real call would, and keeps nothing.',
      args: {
        operation: t.arg.string({ description: 'The operation that failed.' }),
        message: t.arg.string({ description: "The carrier's message." }),
        code: t.arg.string({ required: false, description: "The carrier's code." }),
        httpStatus: t.arg.int({
          required: false,
          description: "The reply's HTTP status, which gives the category where no rule matches.",
        }),
        carrierId: t.arg.id({
          required: false,
          description: 'The carrier. Without one, only the rules for all carriers apply.',
        }),
      },
      access: reading,
      resolve: (_, failure) => service.classify({ ...failure, ...parse(trial, failure) }),
    }),
    classificationRule: t.field({
      type: Rule,
      nullable: true,
      description: 'One rule. Null if there is none with that id.',
      args: { id: t.arg.id({ description: 'Its id.' }) },
      access: reading,
      resolve: (_, { id }, { em }) => findRule(em, id),
    }),
    classificationRules: t.field({
      type: Connection,
      description: 'Rules, in the order in which they run.',
      args: { ...platform.filterArg(Filter), ...platform.pageArgs },
      access: reading,
      resolve: (_, { filter, ...page }, { em }) => listRules(em, filter, page),
    }),
  }));

  builder.mutationFields((t) => ({
    classificationRuleCreate: t.field({
      type: platform.result('ClassificationRuleCreateResult', Rule, [
        ValidationError,
        ConflictError,
      ]),
      description: `Creates a rule. ${IN_FORCE}`,
      args: platform.inputArg(CreateInput),
      access: changing,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => rules.create(transaction, request.caller, input)),
    }),
    classificationRuleUpdate: t.field({
      type: platform.result('ClassificationRuleUpdateResult', Rule, [
        ValidationError,
        NotFoundError,
        ConflictError,
      ]),
      description: `Changes a rule, or switches it on or off. ${IN_FORCE}`,
      args: platform.inputArg(UpdateInput),
      access: changing,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => rules.update(transaction, request.caller, input)),
    }),
    classificationRuleDelete: t.field({
      type: platform.result('ClassificationRuleDeleteResult', Rule, [NotFoundError]),
      description: `Deletes a rule, and returns it as it was. ${IN_FORCE}`,
      args: platform.inputArg(platform.IdInput),
      access: changing,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => rules.delete(transaction, request.caller, input.id)),
    }),
  }));
}
