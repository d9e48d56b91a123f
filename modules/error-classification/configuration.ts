import { isDeepStrictEqual } from 'node:util';
import {
  type ConfigContext,
  type ConfigSection,
  configSection,
  oneLine,
  type StoredItem,
  ValidationError,
  z,
} from '../../server/index.ts';
import type { Rule } from './entities.ts';
import { FIRST_KEYWORDS, firstRuleOf } from './first-keywords.ts';
import { allRules } from './lookups.ts';
import { parseRule, type RuleInput, termsOf, termsRule } from './rule-input.ts';
import type { Rules } from './rules.ts';
import { TERMS } from './schema/types.ts';

const terms = termsRule(undefined).shape;

const ruleFields = z.object({
  keyword: oneLine().describe(TERMS.keyword),
  matchKind: terms.matchKind.describe(TERMS.matchKind),
  category: terms.category.optional().describe(TERMS.category),
  // The mutation checks the names afterwards, and lets pass those that an earlier release stored.
  operations: z
    .array(oneLine())
    .transform((names) => [...new Set(names)])
    .default([])
    .describe(TERMS.operations),
  carrier: oneLine().optional().describe("Its carrier's code. Leave it out for all carriers."),
  priority: terms.priority.describe(
    'The lowest runs first, and of equal ones the first in this list.',
  ),
  enabled: terms.enabled.describe(TERMS.enabled),
  deleted: z
    .boolean()
    .default(false)
    .describe('Says that a rule which every new deployment has is not wanted.'),
});
type RuleItem = z.output<typeof ruleFields>;

const deletedRule = (keyword: string): RuleItem => ruleFields.parse({ keyword, deleted: true });

const ruleItem = ruleFields
  .refine(({ category, deleted }) => category || deleted, {
    path: ['category'],
    error: 'is required',
  })
  .refine((rule) => !rule.deleted || (!rule.carrier && FIRST_KEYWORDS.includes(rule.keyword)), {
    path: ['deleted'],
    error: 'is only for a rule that Ballast comes with: take this one out, and apply with --prune',
  })
  .transform((rule) => {
    if (rule.deleted) return deletedRule(rule.keyword);
    return rule.matchKind === 'REGEX' ? rule : { ...rule, keyword: rule.keyword.trim() };
  });

function isAsInstalled({ carrier, ...rule }: RuleItem): boolean {
  return !carrier && isDeepStrictEqual(rule, ruleFields.safeParse(firstRuleOf(rule.keyword)).data);
}

/** An upgrade switches off a rule that is unsafe. It cannot be switched on, nor be made elsewhere. */
function isLeftOver(rule: Rule): boolean {
  if (rule.enabled) return false;
  try {
    parseRule(termsOf(rule));
    return false;
  } catch (error) {
    if (error instanceof ValidationError) return true;
    throw error;
  }
}

/** In the order in which they run, without those that can never match. */
async function readRules(
  rules: Rules,
  { transaction: { em } }: ConfigContext,
): Promise<StoredItem<RuleItem>[]> {
  const all = (await allRules(em)).sort((one, other) => one.priority - other.priority);
  const codes = await rules.carrierCodes?.read(em);
  const present = all.flatMap((rule) => {
    const { carrierId, ...rest } = termsOf(rule);
    const carrier = codes ? codes.get(carrierId ?? '') : (carrierId ?? undefined);
    if ((carrierId && !carrier) || isLeftOver(rule)) return [];
    return [{ id: rule.id, item: { ...rest, carrier, deleted: false } }];
  });
  // An export must say so, or a new deployment would keep them.
  const general = new Set(
    present.flatMap(({ item }) => (item.carrier ? [] : [item.keyword.trim()])),
  );
  const deleted = FIRST_KEYWORDS.filter((keyword) => !general.has(keyword));
  return [
    ...present,
    ...deleted.map((keyword) => ({ id: keyword, item: deletedRule(keyword), neverPruned: true })),
  ];
}

export function rulesSection(rules: Rules): ConfigSection {
  const inputOf = async (
    { transaction }: ConfigContext,
    { carrier, ...rule }: RuleItem,
  ): Promise<RuleInput> => ({
    ...rule,
    carrierId: carrier
      ? ((await rules.carrierCodes?.idOf(transaction.em, carrier)) ?? carrier)
      : null,
  });
  const create = async (context: ConfigContext, item: RuleItem): Promise<Rule> =>
    rules.create(context.transaction, context.caller, await inputOf(context, item));
  const remove = ({ transaction, caller }: ConfigContext, { id }: { id: string }): Promise<Rule> =>
    rules.delete(transaction, caller, id);

  return configSection({
    name: 'classificationRules',
    description: "Rules that sort carriers' error messages, by carrier and keyword.",
    item: ruleItem,
    keyOf: ({ carrier, keyword }) => (carrier ? `${carrier}/${keyword}` : keyword),
    ordered: true,
    isRemoval: ({ deleted }) => deleted,
    rankOf: ({ deleted, keyword, priority }) => (deleted ? keyword : priority),
    after: ['carriers'],
    role: 'ADMIN',
    readRole: 'VIEWER',
    read: (context) => readRules(rules, context),
    create: async (context, item) => item.deleted || create(context, item),
    async update(context, item, stored) {
      if (item.deleted) {
        if (context.prune || isAsInstalled(stored.item)) return remove(context, stored);
        const message = 'would delete a rule that is not as it was installed: apply with --prune';
        throw ValidationError.at('deleted', message);
      }
      if (stored.item.deleted) return create(context, item);
      const input = { ...(await inputOf(context, item)), id: stored.id };
      return rules.update(context.transaction, context.caller, input);
    },
    // Of equal priorities the oldest runs first, so only a new rule can be the last.
    async moveLast(context, stored) {
      if (stored.item.deleted) return;
      await remove(context, stored);
      await create(context, stored.item);
    },
    remove,
  });
}
