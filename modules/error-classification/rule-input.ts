import { oneLine, parse, wholeNumber, z } from '../../server/index.ts';
import { type Filter, omitNullish } from '../../server/public/database.ts';
import { ERROR_CATEGORIES, MATCH_KINDS } from './choices.ts';
import { fold } from './folding.ts';
import { matcherOf } from './matchers.ts';
import { listedOperation } from './operation-names.ts';
import type { RuleTerms } from './rule-terms.ts';
import { assertSafe } from './target-state.ts';

export const DEFAULT_PRIORITY = 100;
export const MAX_PRIORITY = 1_000_000;
const MAX_OPERATIONS = 100;

export const priorityRule: z.ZodType<number, number> = wholeNumber(0, MAX_PRIORITY);

export const termsRule = (stored: RuleTerms | undefined) =>
  z.object({
    keyword: oneLine().refine((text) => fold(text) !== '', 'must have more than white space'),
    matchKind: z.enum(MATCH_KINDS).default('CONTAINS'),
    category: z.enum(ERROR_CATEGORIES),
    operations: z
      .array(listedOperation(stored?.operations))
      .max(MAX_OPERATIONS, `must have at most ${MAX_OPERATIONS} names`)
      .transform((names) => [...new Set(names)])
      .default([]),
    carrierId: oneLine().nullable().default(null),
    priority: priorityRule.default(DEFAULT_PRIORITY),
    enabled: z.boolean().default(true),
  });

export type RuleInput = Filter<RuleTerms>;

/** The terms of a rule that may be saved, with their defaults. Throws `ValidationError`. */
export function parseRule(input: RuleInput, stored?: RuleTerms): RuleTerms {
  const rule: RuleTerms = parse(termsRule(stored), omitNullish(input));
  // In a pattern, a space may belong to the `\` before it or the `+` after it.
  const isKept = rule.matchKind === 'REGEX' || rule.keyword === stored?.keyword;
  if (!isKept) rule.keyword = rule.keyword.trim();
  const matches = matcherOf(rule.matchKind, rule.keyword);
  if (!stored || !isNoBolder(rule, stored)) assertSafe(rule, matches);
  return rule;
}

/** A stored rule that could not be made today can still be moved, or switched off. */
function isNoBolder(rule: RuleTerms, stored: RuleTerms): boolean {
  const meaningOf = ({ keyword, matchKind, category, operations }: RuleTerms): string =>
    JSON.stringify([keyword, matchKind, category, operations]);
  return meaningOf(rule) === meaningOf(stored) && (stored.enabled || !rule.enabled);
}

export function termsOf(rule: RuleTerms): RuleTerms {
  const { keyword, matchKind, category, operations, carrierId = null, priority, enabled } = rule;
  return { keyword, matchKind, category, operations, carrierId, priority, enabled };
}
