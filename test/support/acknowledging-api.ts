import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { mutate } from './carrier.ts';
import type { Client, Untyped } from './client.ts';
import { Tenant } from './notifications-api.ts';

const FIELDS = `id tenantId reportId channel state content createdAt escalatedAfterSeconds summary { id }
  acknowledgedAt acknowledgedBy acknowledgementNote pendingEscalations { channel afterSeconds dueAt }`;
const COUNTS = '... on NotificationsAcknowledged { bulkId count reportCount remaining to }';

export function acknowledge(client: Client, { tenantId, id }: Untyped, note?: string) {
  const selection = `... on Notification { ${FIELDS} }`;
  return mutate(client, 'notificationAcknowledge', { tenantId, id, note }, selection);
}

export function acknowledgeSummary(client: Client, id: string) {
  return mutate(client, 'notificationSummaryAcknowledge', { id }, COUNTS);
}

export function acknowledgeAll(client: Client, filter: object, more: object = {}) {
  return mutate(client, 'notificationBulkAcknowledge', { filter, ...more }, COUNTS);
}

/** Oldest first. */
export async function deliveries(client: Client, filter: object): Promise<Untyped[]> {
  const document = `query ($filter: NotificationFilter) {
    notifications(filter: $filter, first: 100, timeOrder: EARLIEST_FIRST) { nodes { ${FIELDS} } }
  }`;
  return (await client.data(document, { filter })).notifications.nodes;
}

/** A new tenant with a route of its own. `steps` are channels by their seconds. */
export async function routedTenant(
  admin: Client,
  channels: string[],
  steps: Record<number, string[]> = {},
) {
  const tenant = new Tenant(admin);
  const escalation = Object.entries(steps).map(([seconds, told]) => ({
    afterSeconds: Number(seconds),
    channels: told,
  }));
  const route = { name: randomUUID(), tenantIds: [tenant.id], channels, escalation };
  expect(await mutate(admin, 'notificationRouteCreate', route)).toEqual({
    __typename: 'NotificationRoute',
  });
  return tenant;
}

/** The first notification of each of `count` new reports. */
export async function reportMany(tenant: Tenant, count: number, changes?: object) {
  const inputs = Array.from({ length: count }, () => tenant.failure(changes));
  const reported = '{ ... on FailureReported { notification { id tenantId } } }';
  const fields = inputs.map((_, n) => `r${n}: failureReport(input: $r${n}) ${reported}`);
  const declared = inputs.map((_, n) => `$r${n}: FailureReportInput!`);
  const data = await tenant.client.data(
    `mutation (${declared.join()}) { ${fields.join()} }`,
    Object.fromEntries(inputs.map((input, n) => [`r${n}`, input])),
  );
  return Object.values<Untyped>(data).map(({ notification }) => notification);
}
