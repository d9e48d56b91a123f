import { type EntityManager, NotFoundError, parse, z } from '../../../server/index.ts';
import type { Page, PageRequest } from '../../../server/public/database.ts';
import type { ErrorCategory } from '../choices.ts';
import type { UnmatchedMessage } from '../entities.ts';
import { allRules } from '../lookups.ts';
import { parseRule, priorityRule, type RuleInput, termsOf } from '../rule-input.ts';
import { RuleSet } from '../rule-set.ts';
import type { RuleTerms } from '../rule-terms.ts';
import { MAX_RULES } from '../rules.ts';
import { groupOf } from './grouping.ts';
import { keptWhere, mostFrequent } from './lookups.ts';
import { type Risk, riskOf } from './risks.ts';

/** A change of the rules that is only being tried. */
export interface Draft {
  rule?: RuleInput | null;
  /** Without `rule`, that rule is deleted. */
  replacesId?: string | null;
  priorities?: { id: string; priority: number }[] | null;
}

export interface Move {
  message: UnmatchedMessage;
  from: ErrorCategory;
  to: ErrorCategory;
  risk: Risk | null;
}

type Saved = RuleTerms & { id?: string };

const reordering = z.object({
  priorities: z.array(z.object({ id: z.string(), priority: priorityRule })).max(MAX_RULES),
});

function withDraft(saved: Saved[], { rule, replacesId, priorities }: Draft): Saved[] {
  const rules = [...saved];
  for (const { id, priority } of parse(reordering, { priorities: priorities ?? [] }).priorities) {
    const place = rules.findIndex((one) => one.id === id);
    const moved = rules[place];
    if (!moved) throw new NotFoundError('There is no rule with that id.');
    rules[place] = { ...moved, priority };
  }
  // A new rule is the youngest, and a changed one keeps its age.
  const place = replacesId == null ? rules.length : rules.findIndex(({ id }) => id === replacesId);
  if (place < 0) throw new NotFoundError('There is no rule with the id in replacesId.');
  return rules.toSpliced(place, 1, ...(rule ? [parseRule(rule, saved[place])] : []));
}

/** The kept messages, matched or not, whose category would change if the draft were saved. */
export async function previewDraft(
  em: EntityManager,
  draft: Draft,
  page: PageRequest,
): Promise<Page<Move>> {
  const saved = (await allRules(em)).map((rule) => ({ ...termsOf(rule), id: rule.id }));
  const before = new RuleSet(saved);
  const after = new RuleSet(withDraft(saved, draft));
  const moveOf = (message: UnmatchedMessage): Move => {
    const [from, to] = [before.classify(message).category, after.classify(message).category];
    return { message, from, to, risk: riskOf(message, from, to) };
  };
  const moved = await keptWhere(em, [], (message) => {
    const { from, to } = moveOf(message);
    return from !== to;
  });
  // A message that came both with and without a rule is kept twice, and shown once.
  const rarestFirst = moved.toSorted((one, other) => one.count - other.count);
  const id = [...new Map(rarestFirst.map((one) => [groupOf(one.id), one.id])).values()];
  const { nodes, pageInfo } = await mostFrequent(em, [{ id }], page);
  return { nodes: nodes.map(moveOf), pageInfo };
}
