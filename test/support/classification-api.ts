import { graphql } from '../generated/gql.ts';
import type {
  ClassificationRuleCreateInput,
  ClassificationRuleUpdateInput,
  ClassifyQueryVariables,
} from '../generated/graphql.ts';
import type { Client } from './client.ts';

const CLASSIFY = graphql(`
  query Classify($operation: String!, $message: String!, $code: String, $httpStatus: Int, $carrierId: ID) {
    errorClassify(operation: $operation, message: $message, code: $code, httpStatus: $httpStatus, carrierId: $carrierId) {
      category
      rule { id keyword }
    }
  }
`);

const RULE_CREATE = graphql(`
  mutation RuleCreate($input: ClassificationRuleCreateInput!) {
    classificationRuleCreate(input: $input) {
      __typename
      ... on ClassificationRule { id }
      ... on ValidationError { issues { path } }
    }
  }
`);

const RULE_UPDATE = graphql(`
  mutation RuleUpdate($input: ClassificationRuleUpdateInput!) {
    classificationRuleUpdate(input: $input) {
      __typename
      ... on ClassificationRule { keyword matchKind category operations carrierId priority enabled }
    }
  }
`);

const RULE_DELETE = graphql(`
  mutation RuleDelete($id: ID!) {
    classificationRuleDelete(input: { id: $id }) { __typename ... on ClassificationRule { id keyword } }
  }
`);

export async function classify(client: Client, failure: ClassifyQueryVariables) {
  return (await client.data(CLASSIFY, failure)).errorClassify;
}

export async function tryCreateRule(admin: Client, input: ClassificationRuleCreateInput) {
  return (await admin.data(RULE_CREATE, { input })).classificationRuleCreate;
}

/** Returns the new rule's id. */
export async function createRule(admin: Client, input: ClassificationRuleCreateInput) {
  const result = await tryCreateRule(admin, input);
  if (result.__typename !== 'ClassificationRule') throw new Error(JSON.stringify(result));
  return result.id;
}

export async function updateRule(admin: Client, input: ClassificationRuleUpdateInput) {
  return (await admin.data(RULE_UPDATE, { input })).classificationRuleUpdate;
}

export async function deleteRule(admin: Client, id: string) {
  return (await admin.data(RULE_DELETE, { id })).classificationRuleDelete;
}
