import type { Client, Untyped } from './client.ts';
import { until } from './until.ts';

export async function circuitOf(client: Client, id: string): Promise<Untyped> {
  const document =
    'query ($id: ID!) { carrier(id: $id) { circuit { state cause problem awaitsCall } } }';
  return (await client.data(document, { id })).carrier.circuit;
}

export async function circuitReaches(clients: Client[], id: string, state: string) {
  for (const client of clients)
    await until(
      `the circuit is ${state}`,
      async () => (await circuitOf(client, id)).state === state,
    );
}

export async function probe(client: Client, id: string): Promise<Untyped> {
  const document =
    'mutation ($id: ID!) { result: carrierProbe(input: { id: $id }) { __typename } }';
  return (await client.data(document, { id })).result;
}

/** The keys of the alerts that name a carrier's id or code, without those, oldest first. */
export async function alertKeys(
  client: Client,
  { id, code }: { id: string; code: string },
): Promise<string[]> {
  const { notifications } = await client.data(
    '{ notifications(filter: { origin: ALERT }, first: 100) { nodes { executionIdentity content } } }',
  );
  return notifications.nodes
    .filter(({ content }: Untyped) => content.includes(id) || content.includes(code))
    .map(({ executionIdentity }: Untyped) => executionIdentity.replace(`.${id}`, ''))
    .toReversed();
}
