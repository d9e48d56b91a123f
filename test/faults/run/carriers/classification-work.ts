import { graphql } from '../../../generated/gql.ts';
import type { Actor, Work } from '../actor.ts';

// Each has one of the rules that Ballast starts with, or none.
const MESSAGES = ['系统繁忙', '已超出API最大流控限制', 'no rule knows this'];

const RULE_CREATE = graphql(`
  mutation FaultRule($input: ClassificationRuleCreateInput!) {
    result: classificationRuleCreate(input: $input) {
      __typename ... on ClassificationRule { id category }
    }
  }
`);
const CLASSIFY = graphql(`
  query FaultClassify($message: String!) {
    result: errorClassify(operation: "STOP_CARD", message: $message) {
      __typename category rule { id }
    }
  }
`);

/** Nothing but the header keeps a repeat from making a second rule. */
function createRule(actor: Actor) {
  const key = `keyword ${actor.newKey()}`;
  return actor.perform({
    kind: 'classificationRuleCreate',
    key,
    document: RULE_CREATE,
    variables: { input: { keyword: key, matchKind: 'EQUALS', category: 'BAD_REQUEST' } },
    header: true,
    // A long run reaches the most rules that there may be.
    refusals: ['ConflictError'],
    claims: (result) => [
      {
        kind: 'rule',
        key,
        facts: 'id' in result ? { id: result.id, category: result.category } : 'absent',
      },
    ],
  });
}

function classify(actor: Actor) {
  return actor.perform({
    kind: 'errorClassify',
    key: actor.newKey(),
    document: CLASSIFY,
    variables: { message: actor.random.pick(MESSAGES) },
    claims: () => [],
  });
}

export const classificationWork: Work = async (actor) => [
  [0.5, () => createRule(actor)],
  [1, () => classify(actor)],
];
