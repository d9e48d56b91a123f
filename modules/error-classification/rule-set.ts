import type { ErrorCategory } from './choices.ts';
import { fold } from './folding.ts';
import { categoryWithoutRule } from './http-status.ts';
import { type Matcher, matcherOf } from './matchers.ts';
import type { RuleTerms } from './rule-terms.ts';
import { mayMeanDone } from './target-state.ts';

const MAX_MATCHED_LENGTH = 1000;
// Room for white space, which does not count.
const MAX_READ_LENGTH = 4 * MAX_MATCHED_LENGTH;

const ABOUT_A_CARD: readonly ErrorCategory[] = [
  'ALREADY_IN_TARGET_STATE',
  'CARD_NOT_FOUND',
  'BAD_REQUEST',
  'BUSINESS',
];

/** What a carrier answered to a call that failed. */
export interface Failure {
  operation: string;
  message: string;
  code?: string | null;
  carrierId?: string | null;
  httpStatus?: number | null;
  /** What its protocol takes it for. A rule comes first, and so do some statuses. */
  fallback?: ErrorCategory | null;
}

export interface Classification<Rule> {
  category: ErrorCategory;
  rule: Rule | null;
}

/** Rules, ready to run. The lowest priority runs first, and of equal ones the oldest. */
export class RuleSet<Rule extends RuleTerms> {
  readonly #running: { rule: Rule; matches: Matcher }[];

  constructor(oldestFirst: readonly Rule[]) {
    this.#running = oldestFirst
      .filter(({ enabled }) => enabled)
      .sort((one, other) => one.priority - other.priority)
      .map((rule) => ({ rule, matches: matcherOf(rule.matchKind, rule.keyword) }));
  }

  /** The one place where a carrier's refusal gets its category: in calls, trials and previews. */
  classify({ operation, carrierId, ...said }: Failure): Classification<Rule> {
    const folded = fold(said.message.slice(0, MAX_READ_LENGTH));
    const message = folded.slice(0, MAX_MATCHED_LENGTH);
    const code = fold(said.code?.slice(0, MAX_MATCHED_LENGTH) ?? '');
    // What was not read could say 已存在.
    const mayBeDone = said.message.length <= MAX_READ_LENGTH && mayMeanDone(folded, operation);
    const first = this.#running.find(
      ({ rule, matches }) =>
        (rule.carrierId == null || rule.carrierId === carrierId) &&
        (rule.operations.length === 0 || rule.operations.includes(operation)) &&
        (mayBeDone || rule.category !== 'ALREADY_IN_TARGET_STATE') &&
        matches(message, code),
    );
    const rule = first?.rule ?? null;
    const category =
      rule?.category ?? categoryWithoutRule(said.httpStatus, said.fallback) ?? 'BUSINESS';
    // A sign-in names no card, so its refusal is about the account.
    const isSignIn = operation === 'FETCH_TOKEN' && ABOUT_A_CARD.includes(category);
    return { category: isSignIn ? 'ACCOUNT_CONFIGURATION' : category, rule };
  }
}
