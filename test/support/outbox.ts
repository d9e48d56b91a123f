import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { Client, Untyped } from './client.ts';
import { answer, type Received, type Respond, startReceiver } from './receiver.ts';
import { until } from './until.ts';

const TENANT = 'acme';
const REPORTS_A_REQUEST = 50;
const REQUESTS_AT_ONCE = 8;

/** How each kind's receiver says yes. */
export const ACCEPTS = {
  RELAY: answer(200, { code: 0, data: true }),
  WEBHOOK: answer(200),
  WECOM: answer(200, { errcode: 0 }),
  DINGTALK: answer(200, { errcode: 0 }),
  FEISHU: answer(200, { code: 0 }),
  SLACK: answer(200, 'ok'),
};
export type Kind = keyof typeof ACCEPTS;

export const hang: Respond = () => {};

/** Answers with each in turn, and from then on with the last. */
export function inTurn(...responds: Respond[]): Respond {
  return (response, received, count) =>
    responds[Math.min(count, responds.length) - 1]!(response, received, count);
}

/** Keeps requests waiting until `release`, and accepts later ones at once. */
export function holding() {
  const held: ServerResponse[] = [];
  let isReleased = false;
  const respond: Respond = (response) => (isReleased ? response.end() : held.push(response));
  const release = () => {
    isReleased = true;
    for (const response of held) response.end();
  };
  return { respond, release };
}

/** Every kind carries the record id, and each report here has its own. */
export const recordIdOf = ({ body }: Received) => /record-[\da-f-]{36}/.exec(body)![0];

export const gapsBetween = (times: number[]) => times.slice(1).map((at, i) => at - times[i]!);

/** Values are named as under `notifications.delivery.`, and set in their order. */
export async function setDelivery(admins: Client[], values: Record<string, number>) {
  for (const [name, value] of Object.entries(values)) {
    for (const admin of admins) {
      const { settingSet } = await admin.data(
        'mutation ($key: String!, $value: JSON!) { settingSet(input: { key: $key, value: $value }) { __typename } }',
        { key: `notifications.delivery.${name}`, value },
      );
      assert.equal(settingSet.__typename, 'Setting');
    }
  }
}

/** A channel of its own, with a local receiver behind it. */
export async function openChannel(
  admin: Client,
  options: {
    kind?: Kind;
    respond?: Respond;
    url?: string;
    enabled?: boolean;
    dropsDuplicates?: boolean;
  } = {},
) {
  const { kind = 'WEBHOOK', respond = ACCEPTS[kind], ...rest } = options;
  const receiver = await startReceiver(respond);
  const name = randomUUID();
  const credentials = kind === 'RELAY' && { secret: 't'.repeat(32), configId: '7' };
  const { channelCreate } = await admin.data(
    'mutation ($input: ChannelCreateInput!) { channelCreate(input: $input) { ... on Channel { id } ... on UserError { message } } }',
    { input: { name, kind, url: receiver.url, ...credentials, ...rest } },
  );
  assert.ok(channelCreate.id, channelCreate.message);

  const failure = () => ({
    tenantId: TENANT,
    tenantName: 'Acme',
    executionIdentity: randomUUID(),
    outcome: 'FINAL_TECHNICAL_FAILURE',
    subject: 'A booking',
    stage: 'import',
    reason: 'TIMEOUT',
    recordId: `record-${randomUUID()}`,
    channel: name,
  });

  /** Reports several failures in one request, and returns their notifications' ids. */
  async function reportSome(count: number, via: Client): Promise<string[]> {
    const keys = Array.from({ length: count }, (_, index) => `r${index}`);
    const fields = keys.map(
      (key) =>
        `${key}: failureReport(input: $${key}) { ... on FailureReported { notification { id } } }`,
    );
    const data = await via.data(
      `mutation (${keys.map((key) => `$${key}: FailureReportInput!`).join()}) { ${fields.join()} }`,
      Object.fromEntries(keys.map((key) => [key, failure()])),
    );
    return keys.map((key) => data[key].notification.id);
  }

  const channel = {
    name,
    receiver,
    requests: receiver.requests,
    /** The instance that it asks. Assign another when that one is gone. */
    admin,
    report: async (via?: Client): Promise<string> =>
      (await reportSome(1, via ?? channel.admin))[0]!,
    async reportMany(count: number, vias?: Client[]) {
      const clients = vias ?? [channel.admin];
      let left = count;
      const work = async (_: unknown, index: number) => {
        while (left > 0) {
          const some = Math.min(left, REPORTS_A_REQUEST, Math.ceil(count / REQUESTS_AT_ONCE));
          left -= some;
          await reportSome(some, clients[index % clients.length]!);
        }
      };
      await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, work));
    },
    async update(change: object) {
      const { channelUpdate } = await channel.admin.data(
        'mutation ($input: ChannelUpdateInput!) { channelUpdate(input: $input) { __typename } }',
        { input: { id: channelCreate.id, ...change } },
      );
      assert.equal(channelUpdate.__typename, 'Channel');
    },
    async retryAll(): Promise<number> {
      const { notificationBulkRetry } = await channel.admin.data(
        'mutation ($name: String) { notificationBulkRetry(input: { filter: { channel: $name } }) { ... on NotificationsRetried { count } } }',
        { name },
      );
      return notificationBulkRetry.count;
    },
    async read(id: string): Promise<Untyped> {
      const { notification } = await channel.admin.data(
        `query ($id: ID!) {
          notification(tenantId: "${TENANT}", id: $id) {
            state problem attemptCount dueAt updatedAt
            attempts(first: 20) { nodes { outcome httpStatus late startedAt finishedAt } }
          }
        }`,
        { id },
      );
      return { ...notification, attempts: notification.attempts.nodes };
    },
    /** Waits for a state, and returns the notification as it then was. */
    reaches: (id: string, state: string): Promise<Untyped> =>
      until(`a notification is ${state}`, async () => {
        const notification = await channel.read(id);
        return notification.state === state && notification;
      }),
    /** Waits for the result of the first attempt's own sender, in time or late. */
    async hasFirstResult(id: string): Promise<Untyped> {
      await until(
        'the first attempt has its result',
        async () => (await channel.read(id)).attempts[0]?.finishedAt,
      );
      // That answer read the state before the attempts, so its state may be older.
      return channel.read(id);
    },
    /** Without the states that none is in. */
    async counts(): Promise<Record<string, number>> {
      const { notificationCounts } = await channel.admin.data(
        'query ($name: String) { notificationCounts(filter: { channel: $name }) { state count } }',
        { name },
      );
      const counts: { state: string; count: number }[] = notificationCounts;
      return Object.fromEntries(
        counts.filter(({ count }) => count > 0).map(({ state, count }) => [state, count]),
      );
    },
    allReach: (count: number, state: string) =>
      until(`${count} are ${state}`, async () => (await channel.counts())[state] === count).catch(
        async (cause: unknown) => {
          throw new Error(`The states are ${JSON.stringify(await channel.counts())}.`, { cause });
        },
      ),
    received: (count: number) =>
      until(`the receiver has ${count} requests`, () => receiver.requests.length >= count),
    [Symbol.asyncDispose]: () => receiver[Symbol.asyncDispose](),
  };
  return channel;
}
export type TestChannel = Awaited<ReturnType<typeof openChannel>>;
