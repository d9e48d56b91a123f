import { randomUUID } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import type { Client, Untyped } from './client.ts';
import { type Respond, startReceiver } from './receiver.ts';
import { until } from './until.ts';

const ERRORS = '__typename ... on UserError { message }';
const ISSUES = '... on ValidationError { issues { path } }';
const NOTIFICATION = `
  id tenantId origin state content subject tenantName executionIdentity stage reason recordId
  channel problem attemptCount note createdAt copyOf { id } copy { id }
  attempts(first: 5) { nodes { number channel outcome problem httpStatus vendorCode } }`;
const CHANNEL =
  'id name kind enabled fromFile hasSecret configId dropsDuplicates tenantIds problem';

const ON_NOTIFICATION = `... on Notification { ${NOTIFICATION} }`;
const ON_CHANNEL = `... on Channel { ${CHANNEL} } ${ISSUES}`;
const BULK = 'bulkId count remaining to previousStates { state count }';
const MUTATIONS = {
  failureReport: [
    'FailureReportInput',
    `... on FailureReported { duplicated notification { ${NOTIFICATION} } } ${ISSUES}`,
  ],
  notificationRetry: ['NotificationRetryInput', ON_NOTIFICATION],
  notificationBulkRetry: ['NotificationBulkRetryInput', `... on NotificationsRetried { ${BULK} }`],
  notificationDiscard: ['NotificationDiscardInput', `${ON_NOTIFICATION} ${ISSUES}`],
  notificationBulkDiscard: [
    'NotificationBulkDiscardInput',
    `... on NotificationsDiscarded { ${BULK} } ${ISSUES}`,
  ],
  notificationBulkClose: [
    'NotificationBulkCloseInput',
    `... on NotificationsClosed { ${BULK} } ${ISSUES}`,
  ],
  notificationBulkResend: ['NotificationBulkResendInput', `... on NotificationsResent { ${BULK} }`],
  notificationClose: ['NotificationCloseInput', `${ON_NOTIFICATION} ${ISSUES}`],
  notificationResend: ['NotificationResendInput', ON_NOTIFICATION],
  channelCreate: ['ChannelCreateInput', ON_CHANNEL],
  channelUpdate: ['ChannelUpdateInput', ON_CHANNEL],
  channelRetire: ['IdInput', `... on Channel { ${CHANNEL} }`],
  channelTest: ['IdInput', ON_NOTIFICATION],
};

export function mutation(name: keyof typeof MUTATIONS) {
  const [input, selection] = MUTATIONS[name];
  return `mutation ($input: ${input}!) { result: ${name}(input: $input) { ${ERRORS} ${selection} } }`;
}

export async function mutate(client: Client, name: keyof typeof MUTATIONS, input: object) {
  return (await client.data(mutation(name), { input })).result;
}

export async function listChannels(client: Client): Promise<Untyped[]> {
  return (await client.data(`{ channels(first: 100) { nodes { ${CHANNEL} } } }`)).channels.nodes;
}

export async function listNotifications(client: Client, filter: object): Promise<Untyped[]> {
  const document = `query ($filter: NotificationFilter) {
    notifications(filter: $filter, first: 20) { nodes { ${NOTIFICATION} } }
  }`;
  return (await client.data(document, { filter })).notifications.nodes;
}

export async function readNotification(client: Client, { tenantId, id }: Untyped) {
  const document = `query ($tenantId: ID!, $id: ID!) {
    notification(tenantId: $tenantId, id: $id) { ${NOTIFICATION} }
  }`;
  return (await client.data(document, { tenantId, id })).notification;
}

/** The notification once delivery has nothing more to do with it. */
export function settled(client: Client, notification: Untyped) {
  return until('the notification has settled', async () => {
    const now = await readNotification(client, notification);
    return !['READY', 'CLAIMED', 'SENDING', 'RETRY_WAIT'].includes(now.state) && now;
  });
}

/** A channel, by default a WEBHOOK, that leads to a receiver of its own until the test ends. */
export async function openChannel(admin: Client, options: Untyped = {}, respond?: Respond) {
  const receiver = await startReceiver(respond);
  onTestFinished(() => receiver[Symbol.asyncDispose]());
  const { path = '/hook', ...chosen } = options;
  const input = { name: randomUUID(), kind: 'WEBHOOK', url: receiver.url + path, ...chosen };
  const channel = await mutate(admin, 'channelCreate', input);
  expect(channel).toMatchObject({ __typename: 'Channel' });
  return { id: channel.id as string, name: channel.name as string, receiver };
}

/** A tenant that no other test uses. */
export class Tenant {
  readonly client: Client;
  readonly id: string;

  constructor(client: Client, id: string = randomUUID()) {
    this.client = client;
    this.id = id;
  }

  via(client: Client) {
    return new Tenant(client, this.id);
  }

  failure(changes: object = {}) {
    return {
      tenantId: this.id,
      tenantName: 'Harbour Hotel',
      executionIdentity: randomUUID(),
      outcome: 'FINAL_TECHNICAL_FAILURE',
      subject: 'Booking 42',
      stage: 'parse',
      reason: 'TIMEOUT',
      recordId: 'record-1',
      ...changes,
    } as const;
  }

  report(changes?: object) {
    return mutate(this.client, 'failureReport', this.failure(changes));
  }

  /** Reports a failure, and waits for what comes of it. */
  async deliver(changes?: object) {
    return settled(this.client, (await this.report(changes)).notification);
  }

  list(filter?: object) {
    return listNotifications(this.client, { tenantId: this.id, ...filter });
  }
}
