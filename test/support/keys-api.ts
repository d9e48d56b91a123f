import { graphql } from '../generated/gql.ts';
import type {
  ApiKeyCreateInput,
  ApiKeyRotateInput,
  ApiKeyUpdateInput,
} from '../generated/graphql.ts';
import type { Client } from './client.ts';
import { KEY_CREATE } from './platform-api.ts';

export const CALLER = graphql(`
  query Caller {
    caller { id kind name actor role tenantIds modules isLimitedToModules expiresAt }
    modules
  }
`);

const KEY_UPDATE = graphql(`
  mutation KeyUpdate($input: ApiKeyUpdateInput!) {
    apiKeyUpdate(input: $input) {
      __typename
      ... on ApiKey { name expiresAt requestsPerSecond }
      ... on ValidationError { issues { path } }
    }
  }
`);

const KEY_ROTATE = graphql(`
  mutation KeyRotate($input: ApiKeyRotateInput!) {
    apiKeyRotate(input: $input) {
      __typename
      ... on ApiKeyCreated { token apiKey { id } }
      ... on UserError { message }
    }
  }
`);

export async function keyWith(admin: Client, terms: Partial<ApiKeyCreateInput>) {
  const input = { name: 'a key', role: 'ADMIN', ...terms } as const;
  const { apiKeyCreate } = await admin.data(KEY_CREATE, { input });
  if (apiKeyCreate.__typename !== 'ApiKeyCreated') throw new Error(JSON.stringify(apiKeyCreate));
  return { id: apiKeyCreate.apiKey.id, client: admin.as(apiKeyCreate.token) };
}

export async function updateKey(admin: Client, input: ApiKeyUpdateInput) {
  return (await admin.data(KEY_UPDATE, { input })).apiKeyUpdate;
}

/** A client with the new token. A refusal is thrown. */
export async function rotateKey(admin: Client, input: ApiKeyRotateInput) {
  const { apiKeyRotate } = await admin.data(KEY_ROTATE, { input });
  if (apiKeyRotate.__typename !== 'ApiKeyCreated') throw new Error(JSON.stringify(apiKeyRotate));
  return admin.as(apiKeyRotate.token);
}

/** Why the client's token is refused, as `CODE: message`. Undefined if it works. */
export async function refusalOf(client: Client) {
  const [error] = (await client.send(CALLER)).errors ?? [];
  return error && `${String(error.extensions.code)}: ${error.message}`;
}

export function inSeconds(seconds: number) {
  return new Date(Date.now() + seconds * 1000).toISOString();
}
