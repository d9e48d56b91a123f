import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import type { Client, Untyped } from './client.ts';

const REFUSAL =
  '__typename ... on UserError { message ... on ValidationError { issues { path message } } }';
const ROUTE = `id name enabled tenantIds severities reasons origins channels gatherSeconds
  escalation { afterSeconds channels }`;
const QUEUED = `duplicated notification { id }
  notifications { id tenantId channel origin severity state subject content occurredAt dueAt createdAt }`;

const MUTATIONS = {
  notificationRouteCreate: ['NotificationRouteCreateInput', `NotificationRoute { ${ROUTE} }`],
  notificationRouteUpdate: ['NotificationRouteUpdateInput', `NotificationRoute { ${ROUTE} }`],
  notificationRouteDelete: ['IdInput', `NotificationRoute { ${ROUTE} }`],
  failureReport: ['FailureReportInput', `FailureReported { ${QUEUED} }`],
  messageSend: ['MessageSendInput', `MessageSent { ${QUEUED} }`],
};

export async function run(client: Client, name: keyof typeof MUTATIONS, input: object) {
  const [type, selection] = MUTATIONS[name];
  const document = `mutation ($input: ${type}!) {
    result: ${name}(input: $input) { ${REFUSAL} ... on ${selection} } }`;
  return (await client.data(document, { input })).result;
}

export async function createRoute(admin: Client, input: object): Promise<Untyped> {
  const route = await run(admin, 'notificationRouteCreate', { name: randomUUID(), ...input });
  expect(route).toMatchObject({ __typename: 'NotificationRoute' });
  return route;
}

export async function listRoutes(client: Client, filter?: object): Promise<Untyped[]> {
  const document = `query ($filter: NotificationRouteFilter) {
    notificationRoutes(filter: $filter, first: 100) { nodes { ${ROUTE} } } }`;
  return (await client.data(document, { filter })).notificationRoutes.nodes;
}

export async function previewRoutes(client: Client, sample: object): Promise<Untyped> {
  const document = `query (
    $tenantId: ID!, $severity: Severity, $reason: FailureReason, $origin: NotificationOrigin, $channel: String
  ) {
    preview: notificationRoutePreview(
      tenantId: $tenantId, severity: $severity, reason: $reason, origin: $origin, channel: $channel
    ) {
      deliveries { channel source routes { name } gatherSeconds silenceId heldUntil problem }
      escalation { channel afterSeconds routes { name } }
      unmatchedRoutes { name unmetConditions }
    }
  }`;
  return (await client.data(document, { ...sample })).preview;
}
