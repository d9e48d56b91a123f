import { randomUUID } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished } from 'vitest';
import type { Client, Untyped } from './client.ts';
import { answer, type Received, type Respond, startReceiver } from './receiver.ts';

export const SECRET = `whsec_${Buffer.from('a secret of more than 24 bytes').toString('base64')}`;

const FIELDS = `id name origin topics tenantIds batchSize state lagSeconds failureCount lastError
  retryAt lastDeliveredAt missedUntil secretOverlapEndsAt nextEvent { eventId type data }`;
const WITH_SECRET = `... on WebhookEndpointWithSecret { secret endpoint { ${FIELDS} } }`;
const SELECTIONS: Record<string, string> = {
  Create: WITH_SECRET,
  RotateSecret: WITH_SECRET,
  Delete: '',
  Test: '... on WebhookTestOutcome { eventId delivered status problem }',
};
const OWN_INPUT = ['Create', 'Update', 'RotateSecret', 'Skip', 'Replay'];

/** Sends `webhookEndpoint<verb>`, and gives the whole reply. */
export function sendToEndpoint(client: Client, verb: string, input: object) {
  const type = OWN_INPUT.includes(verb) ? `WebhookEndpoint${verb}Input` : 'IdInput';
  const selection = SELECTIONS[verb] ?? `... on WebhookEndpoint { ${FIELDS} }`;
  return client.send(
    `mutation ($input: ${type}!) {
      result: webhookEndpoint${verb}(input: $input) { __typename ... on UserError { message } ${selection} }
    }`,
    { input },
  );
}

export async function changeEndpoint(client: Client, verb: string, input: object) {
  const { data, errors } = await sendToEndpoint(client, verb, input);
  expect(errors).toBeUndefined();
  return data.result;
}

export async function endpointsOf(client: Client): Promise<Untyped[]> {
  const query = `{ webhookEndpoints(first: 100) { nodes { ${FIELDS} } } }`;
  return (await client.data(query)).webhookEndpoints.nodes;
}

/** The events in a request, as a receiver with the stock library gets them. It throws if that would. */
export function verified({ body, headers }: Received, secret = SECRET): Untyped[] {
  const payload: Untyped = new Webhook(secret).verify(body, headers as Record<string, string>);
  expect(payload.id).toBe(headers['webhook-id']);
  return payload.type === 'webhooks.batch' ? payload.data.events : [payload];
}

export const keyOf = (event: Untyped): string => event.data.hold.key;

/** An endpoint for holds, and its receiver. */
export async function openEndpoint(admin: Client, input = {}, respond: Respond = answer(200)) {
  const taken: Received[] = [];
  const receiver = await startReceiver((response, received, count) => {
    response.on('finish', () => response.statusCode < 300 && taken.push(received));
    hook.respond(response, received, count);
  });
  const url = `${receiver.url}/hooks/private-path?token=private-token`;
  const usual = { name: randomUUID(), url, secret: SECRET, topics: ['inventory.hold'] };
  const created = await changeEndpoint(admin, 'Create', { ...usual, ...input });
  expect(created).toMatchObject({ __typename: 'WebhookEndpointWithSecret' });
  const { id, name } = created.endpoint as { id: string; name: string };
  const hook = {
    id,
    name,
    created,
    respond,
    receiver,
    /** The events of the requests that were answered with 2xx. */
    events: () => taken.flatMap((received) => verified(received)),
    /** Their holds' keys, without repeats. */
    keys: () => [...new Map(hook.events().map((event) => [event.id, keyOf(event)])).values()],
    read: (): Promise<Untyped> => hook.readAs(admin),
    readAs: async (client: Client): Promise<Untyped> =>
      (await client.data(`{ webhookEndpoint(id: "${id}") { ${FIELDS} } }`)).webhookEndpoint,
    change: (verb: string, rest = {}, client = admin) =>
      changeEndpoint(client, verb, { id, ...rest }),
  };
  return hook;
}

/** Like `openEndpoint`, until the end of the test. */
export async function useEndpoint(admin: Client, input?: object, respond?: Respond) {
  const hook = await openEndpoint(admin, input, respond);
  onTestFinished(async () => {
    await hook.change('Delete');
    await hook.receiver[Symbol.asyncDispose]();
  });
  return hook;
}
