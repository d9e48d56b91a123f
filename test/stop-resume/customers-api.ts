import { randomUUID } from 'node:crypto';
import { mutate } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';

export const REQUEST = 'id state requestId scene actor bulkId error { category code message }';

/** The request, or the whole refusal. */
export async function ask(
  client: Client,
  field: 'cardStop' | 'cardResume',
  input: { iccid: string; requestId?: string; source?: string; scene?: string },
): Promise<Untyped> {
  const { result } = await client.data(
    `mutation ($input: CardSwitchInput!) { result: ${field}(input: $input) {
      __typename ... on UserError { message } ... on SwitchRequest { ${REQUEST} } } }`,
    { input: { requestId: randomUUID(), source: 'MANUAL', ...input } },
  );
  return result;
}

export async function assign(admin: Client, iccid: string, tenantId: string | null, more = {}) {
  const result = await mutate(admin, 'cardUpdate', { iccid, tenantId, ...more });
  if (result.__typename !== 'Card') throw new Error(result.message);
}

export async function requestsOf(client: Client, filter: object = {}): Promise<Untyped[]> {
  const { switchRequests } = await client.data(
    `query ($filter: SwitchRequestFilter) { switchRequests(filter: $filter) { nodes { ${REQUEST} } } }`,
    { filter },
  );
  return switchRequests.nodes;
}
