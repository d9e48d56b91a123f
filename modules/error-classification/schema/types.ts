import type { ObjectRef, SchemaKit, Types } from '../../../server/index.ts';
import type { EnumRef, InputObjectRef } from '../../../server/public/graphql.ts';
import type { ErrorCategory, MatchKind } from '../choices.ts';
import type { Rule } from '../entities.ts';
import { DEFAULT_PRIORITY, MAX_PRIORITY, type RuleInput } from '../rule-input.ts';
import type { Classification } from '../rule-set.ts';
import type { ErrorClassification } from '../service.ts';

export const TERMS = {
  keyword: 'What to look for. Letter case, white space and full-width forms are ignored.',
  matchKind: 'How the keyword is compared.',
  category: 'What a match means.',
  operations:
    'The operations that it applies to. Empty: all. ALREADY_IN_TARGET_STATE needs one direction.',
  carrierId: 'The carrier that it applies to. Null: all.',
  priority: `From 0 to ${MAX_PRIORITY}. The lowest number runs first, and of equal ones the oldest rule.`,
  enabled: 'False when it is switched off.',
};

export interface ClassificationTypes {
  ErrorCategory: EnumRef<Types, ErrorCategory>;
  MatchKind: EnumRef<Types, MatchKind>;
  Rule: ObjectRef<Types, Rule>;
  Classification: ObjectRef<Types, Classification<Rule>>;
  CreateInput: InputObjectRef<Types, RuleInput>;
}

export function addClassificationTypes({
  builder,
  platform,
}: SchemaKit<ErrorClassification>): ClassificationTypes {
  const Category = platform.enumOf<ErrorCategory>('ErrorCategory', 'Why a carrier call failed.', {
    RATE_LIMITED: "Ballast's own limit held the call back.",
    UPSTREAM_THROTTLED: 'The carrier says that the account calls too fast.',
    QUOTA_EXHAUSTED: "The carrier says that the account's calls for this period are used up.",
    ACCOUNT_CONFIGURATION: 'The carrier refuses the account: its credentials, address or status.',
    ALREADY_IN_TARGET_STATE: 'The card already is as the call wanted it.',
    CARD_NOT_FOUND: 'The carrier knows no such card on this account.',
    BAD_REQUEST: 'The parameters are wrong.',
    UPSTREAM_FAULT: "A fault on the carrier's side, which may pass.",
    TIMEOUT: 'No answer came in time.',
    NETWORK: 'The connection could not be made, or broke.',
    BUSINESS: 'Any other refusal, and whatever neither a rule nor the HTTP status explains.',
  });

  const Kind = platform.enumOf<MatchKind>('MatchKind', "How a rule's keyword is compared.", {
    CONTAINS: 'The message contains it.',
    EQUALS: 'It is the whole message.',
    PREFIX: 'The message begins with it.',
    CODE: "It is the carrier's whole code.",
    REGEX: 'It is an RE2 regular expression that is found in the message.',
  });

  const RuleType = builder.objectRef<Rule>('ClassificationRule').implement({
    description: "Gives a category to a carrier's message or code.",
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it in mutations.' }),
      keyword: t.exposeString('keyword', { description: TERMS.keyword }),
      matchKind: t.expose('matchKind', { type: Kind, description: TERMS.matchKind }),
      category: t.expose('category', { type: Category, description: TERMS.category }),
      operations: t.exposeStringList('operations', { description: TERMS.operations }),
      carrierId: t.exposeID('carrierId', { nullable: true, description: TERMS.carrierId }),
      priority: t.exposeInt('priority', { description: TERMS.priority }),
      enabled: t.exposeBoolean('enabled', { description: TERMS.enabled }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was created.' }),
    }),
  });

  const ClassificationType = builder.objectRef<Classification<Rule>>('Classification').implement({
    description: 'What the rules make of a failure.',
    fields: (t) => ({
      category: t.expose('category', { type: Category, description: 'Its category.' }),
      rule: t.expose('rule', {
        type: RuleType,
        nullable: true,
        description: 'The first rule that matches. Null if none does.',
      }),
    }),
  });

  const CreateInput = builder.inputRef<RuleInput>('ClassificationRuleCreateInput').implement({
    description: 'A rule to create, or to preview.',
    fields: (t) => ({
      keyword: t.string({ description: TERMS.keyword }),
      matchKind: t.field({ type: Kind, defaultValue: 'CONTAINS', description: TERMS.matchKind }),
      category: t.field({ type: Category, description: TERMS.category }),
      operations: t.stringList({ defaultValue: [], description: TERMS.operations }),
      carrierId: t.id({ required: false, description: TERMS.carrierId }),
      priority: t.int({ defaultValue: DEFAULT_PRIORITY, description: TERMS.priority }),
      enabled: t.boolean({ defaultValue: true, description: TERMS.enabled }),
    }),
  });

  return {
    ErrorCategory: Category,
    MatchKind: Kind,
    Rule: RuleType,
    Classification: ClassificationType,
    CreateInput,
  };
}
