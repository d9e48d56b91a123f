import { expect, onTestFinished } from 'vitest';
import type { Role } from '../../server/index.ts';
import { graphql } from '../generated/gql.ts';
import type { AuditEventFilter } from '../generated/graphql.ts';
import type { Client, Untyped } from './client.ts';

export const KEY_CREATE = graphql(`
  mutation KeyCreate($input: ApiKeyCreateInput!) {
    apiKeyCreate(input: $input) {
      __typename
      ... on ApiKeyCreated { token apiKey { id name role tenantIds } }
      ... on ValidationError { issues { path } }
    }
  }
`);

const KEY_REVOKE = graphql(`
  mutation KeyRevoke($id: ID!) {
    apiKeyRevoke(input: { id: $id }) { __typename ... on ApiKey { revokedAt } }
  }
`);

export const SETTINGS = graphql(`
  query Settings($module: String) {
    settings(module: $module) {
      key module type value defaultValue isDefault min max choices schema description
    }
  }
`);

const SETTING_SET = graphql(`
  mutation SettingSet($key: String!, $value: JSON!) {
    settingSet(input: { key: $key, value: $value }) {
      __typename
      ... on Setting { value isDefault }
      ... on UserError { message }
    }
  }
`);

const SETTING_RESET = graphql(`
  mutation SettingReset($key: String!) {
    settingReset(input: { key: $key }) { __typename ... on Setting { value isDefault } }
  }
`);

const AUDIT_EVENTS = graphql(`
  query AuditEvents($filter: AuditEventFilter) {
    auditEvents(filter: $filter, first: 100) { nodes { action actor target tenantId before after } }
  }
`);

export async function createKey(admin: Client, role: Role, tenantIds?: string[]) {
  const { apiKeyCreate } = await admin.data(KEY_CREATE, {
    input: { name: `a ${role} key`, role, tenantIds },
  });
  if (apiKeyCreate.__typename !== 'ApiKeyCreated') throw new Error(JSON.stringify(apiKeyCreate));
  const { token, apiKey } = apiKeyCreate;
  return { id: apiKey.id, token, client: admin.as(token) };
}

export async function revokeKey(admin: Client, id: string) {
  return (await admin.data(KEY_REVOKE, { id })).apiKeyRevoke;
}

export async function setSetting(admin: Client, key: string, value: unknown) {
  return (await admin.data(SETTING_SET, { key, value })).settingSet;
}

export async function resetSetting(admin: Client, key: string) {
  return (await admin.data(SETTING_RESET, { key })).settingReset;
}

export async function readSetting(client: Client, key: string) {
  return (await client.data(SETTINGS)).settings.find((setting) => setting.key === key);
}

/** Sets a value on each of these instances at once. */
export async function setEverywhere(admins: Client[], key: string, value: unknown) {
  for (const admin of admins) expect(await setSetting(admin, key, value)).toMatchObject({ value });
}

/** Sets a value until the end of the test. */
export async function overrideSetting(admins: Client[], key: string, value: unknown) {
  await setEverywhere(admins, key, value);
  onTestFinished(async () => {
    for (const admin of admins) await resetSetting(admin, key);
  });
}

export async function auditEvents(client: Client, filter?: AuditEventFilter) {
  return (await client.data(AUDIT_EVENTS, { filter })).auditEvents.nodes;
}

/** Follows a connection to its end, two nodes at a time. `field` is a name and its other arguments. */
export async function allPages(client: Client, field: string, args: string, selection: string) {
  const nodes: Untyped[] = [];
  let after: string | null = null;
  do {
    const { page }: Untyped = await client.data(
      `query ($after: String) {
        page: ${field}(${args} first: 2, after: $after) {
          nodes { ${selection} } pageInfo { hasNextPage endCursor }
        }
      }`,
      { after },
    );
    nodes.push(...page.nodes);
    after = page.pageInfo.hasNextPage ? page.pageInfo.endCursor : null;
  } while (after);
  return nodes;
}
