import { randomUUID } from 'node:crypto';
import { beforeAll, it } from 'vitest';
import type { Client, Untyped } from '../support/client.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { mutate, Tenant } from '../support/notifications-api.ts';
import {
  ACCEPTS,
  holding,
  inTurn,
  openChannel,
  setDelivery,
  type TestChannel,
} from '../support/outbox.ts';
import { createKey } from '../support/platform-api.ts';
import { answer, type Received } from '../support/receiver.ts';
import { until } from '../support/until.ts';

/** Slack sends 58 in a minute. */
const STORM = 60;

const recordsIn = ({ body }: Received): string[] => body.match(/record-[\da-f-]{36}/g) ?? [];

async function membersOf(client: Client, channel: string): Promise<Untyped[]> {
  const { notifications } = await client.data(
    `query ($channel: String) {
      notifications(filter: { channel: $channel }, first: 100) { nodes {
        id tenantId recordId state attemptCount summary { id }
        attempts(first: 3) { nodes { number outcome } }
      } }
    }`,
    { channel },
  );
  return notifications.nodes;
}

async function readSummary(client: Client, id: string): Promise<Untyped> {
  const document = 'query ($id: ID!) { notificationSummary(id: $id) { state count content } }';
  return (await client.data(document, { id })).notificationSummary;
}

/** What `report` queues while the channel is off is all due at one moment. */
async function backlog(channel: TestChannel, report: () => Promise<unknown>) {
  await channel.update({ enabled: false });
  await report();
  await channel.update({ enabled: true });
  await channel.retryAll();
}

describeOnBoth('a channel with a backlog', (kind) => {
  const on = deploy(kind);
  beforeAll(() => setDelivery([on.a, on.b], { poll_seconds: 3600, retry_base_seconds: 1 }));

  const reportTo = (channel: TestChannel, tenantId: string, changes = {}) =>
    new Tenant(on.b, tenantId).report({
      channel: channel.name,
      recordId: `record-${randomUUID()}`,
      ...changes,
    });

  it.concurrent('sends CRITICAL first and alone, then one summary, and shows each key its part', async ({
    expect,
  }) => {
    await using channel = await openChannel(on.a, { kind: 'SLACK' });
    const other = randomUUID();
    await backlog(channel, async () => {
      await channel.reportMany(STORM, [on.a, on.b]);
      await reportTo(channel, other, { recordId: 'of-the-other' });
      await reportTo(channel, 'acme', { recordId: 'urgent', severity: 'CRITICAL' });
    });
    await channel.allReach(STORM + 2, 'ACCEPTED');
    const [first, second] = channel.requests.map(({ json }) => json.text);
    expect(channel.requests).toHaveLength(2);
    expect(first).toContain('Record id: urgent');
    expect(second).toContain(`Acme (acme): ${STORM}\n- TIMEOUT ×${STORM}: record-`);
    expect(new Set(recordsIn(channel.requests[1]!)).size).toBe(STORM);

    const [urgent, ...members] = await membersOf(on.a, channel.name);
    const { id } = members[0].summary;
    expect(urgent.summary).toBeNull();
    const attempts = { nodes: [{ number: 1, outcome: 'ACCEPTED' }] };
    for (const member of members)
      expect(member).toMatchObject({ summary: { id }, attemptCount: 1, attempts });
    expect(await readSummary(on.b, id)).toEqual({
      state: 'ACCEPTED',
      count: STORM + 1,
      content: second,
    });
    const own = await readSummary((await createKey(on.a, 'VIEWER', [other])).client, id);
    expect(own).toMatchObject({ count: 1, content: expect.stringContaining('of-the-other') });
    expect(own.content).not.toMatch(/acme|record-/i);
    expect(
      await readSummary((await createKey(on.a, 'VIEWER', ['stranger'])).client, id),
    ).toBeNull();
    expect(await readSummary(on.a, urgent.id)).toBeNull();
    expect(await readSummary(on.a, 'no id')).toBeNull();
  });

  it.concurrent('goes on summarising until it has been quiet, and holds up no CRITICAL meanwhile', async ({
    expect,
  }) => {
    await using channel = await openChannel(on.a, { kind: 'SLACK' });
    const end = (column: string) =>
      on.sql(`update notifications_channel set ${column} = now() where name = $1`, [channel.name]);
    await backlog(channel, () => channel.reportMany(STORM));
    await channel.allReach(STORM, 'ACCEPTED');
    await channel.reportMany(2);
    await reportTo(channel, 'acme', { severity: 'CRITICAL' });
    await channel.allReach(STORM + 1, 'ACCEPTED');
    await end('next_summary_at');
    await channel.allReach(STORM + 3, 'ACCEPTED');
    await end('storm_ends_at');
    await channel.reportMany(2);
    await channel.allReach(STORM + 5, 'ACCEPTED');
    expect(channel.requests.map((one) => recordsIn(one).length)).toEqual([STORM, 1, 2, 1, 1]);
  });

  it.concurrent('leaves all of a summary UNKNOWN if that may have arrived', async ({ expect }) => {
    await using channel = await openChannel(on.a, {
      kind: 'SLACK',
      respond: inTurn(answer(500), ACCEPTS.SLACK),
    });
    await backlog(channel, () => channel.reportMany(STORM));
    await channel.allReach(STORM, 'UNKNOWN');
    expect(await channel.retryAll()).toBe(0);
    const [{ id, tenantId, summary }] = await membersOf(on.a, channel.name);
    const copy = await mutate(on.a, 'notificationResend', { id, tenantId });
    expect(copy).toMatchObject({ state: 'READY', attemptCount: 0 });
    expect(await readSummary(on.a, summary.id)).toMatchObject({ state: 'UNKNOWN', count: STORM });
    expect(
      await mutate(on.a, 'notificationClose', {
        id: summary.id,
        tenantId: '_platform',
        note: 'Seen.',
      }),
    ).toMatchObject({ __typename: 'NotFoundError' });
  });

  it.concurrent('retries a throttled summary with the same members, less what was discarded', async ({
    expect,
  }) => {
    const throttle = answer(429, '', { 'retry-after': '300' });
    await using channel = await openChannel(on.a, {
      kind: 'SLACK',
      respond: inTurn(throttle, ACCEPTS.SLACK),
    });
    await backlog(channel, () => channel.reportMany(STORM));
    await channel.allReach(STORM, 'RETRY_WAIT');
    const [{ id, tenantId, recordId, summary }] = await membersOf(on.a, channel.name);
    await mutate(on.b, 'notificationDiscard', { id, tenantId });
    await on.sql('update notifications_notification set due_at = now() where id = $1', [
      summary.id,
    ]);
    await on.sql('update notifications_channel set next_send_at = now() where name = $1', [
      channel.name,
    ]);
    await channel.report();
    await channel.allReach(STORM - 1, 'ACCEPTED');
    const [before, after] = channel.requests.map(recordsIn);
    expect(after!.toSorted()).toEqual(before!.filter((one) => one !== recordId).toSorted());
    expect((await membersOf(on.a, channel.name)).at(-1)).toMatchObject({
      summary,
      attempts: { nodes: [{ outcome: 'THROTTLED' }, { number: 2, outcome: 'ACCEPTED' }] },
    });
  });

  it.concurrent('takes what an operator retries out of the summary that was refused', async ({
    expect,
  }) => {
    await using channel = await openChannel(on.a, { kind: 'SLACK', respond: answer(403) });
    await using other = await openChannel(on.a);
    await backlog(channel, () => channel.reportMany(STORM));
    await channel.allReach(STORM, 'PAUSED_CONFIGURATION');
    await mutate(on.a, 'notificationBulkRetry', {
      filter: { channel: channel.name },
      channel: other.name,
    });
    await other.allReach(STORM, 'ACCEPTED');
    expect(other.requests).toHaveLength(STORM);
    expect((await membersOf(on.a, other.name))[0]).toMatchObject({
      summary: null,
      attemptCount: 2,
    });
  });

  it.concurrent('summarises for a WEBHOOK that asks for it', async ({ expect }) => {
    await using channel = await openChannel(on.a);
    await channel.update({ sendsSummaries: true });
    await backlog(channel, () => channel.reportMany(21));
    await channel.allReach(21, 'ACCEPTED');
    const [{ summary }] = await membersOf(on.a, channel.name);
    expect(channel.requests).toMatchObject([
      { headers: { 'webhook-id': summary.id }, json: { type: 'notification.summary' } },
    ]);
  });

  it.concurrent('sends what a route has gathered together, in a storm too', async ({ expect }) => {
    await using channel = await openChannel(on.a, { kind: 'SLACK' });
    const tenant = new Tenant(on.b);
    await on.a.data(
      'mutation ($input: NotificationRouteCreateInput!) { notificationRouteCreate(input: $input) { __typename } }',
      {
        input: {
          name: tenant.id,
          tenantIds: [tenant.id],
          channels: [channel.name],
          gatherSeconds: 600,
        },
      },
    );
    const gather = async (count: number) => {
      const { notification } = await tenant.report();
      for (let more = 1; more < count; more++) await tenant.report();
      await on.sql('update notifications_notification set due_at = now() where id = $1', [
        notification.id,
      ]);
      // What a direct write makes due is announced by nothing.
      await channel.report();
    };
    await gather(3);
    await channel.allReach(4, 'ACCEPTED');
    await on.sql(
      `update notifications_channel set storm_ends_at = now() + interval '1 hour' where name = $1`,
      [channel.name],
    );
    await gather(2);
    await until('all that was gathered has left', async () =>
      (await tenant.list()).every(({ state }) => state === 'ACCEPTED'),
    );
    const told = channel.requests.flatMap(
      ({ body }) => new RegExp(`${tenant.id}\\): (\\d)`).exec(body)?.[1] ?? [],
    );
    expect(told).toEqual(['3', '2']);
  });

  it.concurrent('lets its tenants take turns', async ({ expect }) => {
    await using channel = await openChannel(on.a, { kind: 'FEISHU' });
    await backlog(channel, async () => {
      for (const tenant of ['b', 'b', 'c', 'a']) await reportTo(channel, tenant);
      await reportTo(channel, 'b', { severity: 'CRITICAL' });
    });
    await channel.allReach(5, 'ACCEPTED');
    expect(channel.requests.map(({ body }) => /Hotel \((.)\)/.exec(body)![1]).join('')).toBe(
      'babcb',
    );
  });

  it.concurrent('keeps places for CRITICAL, and shares the others, when it has no rate', async ({
    expect,
  }) => {
    const { respond, release } = holding();
    await using channel = await openChannel(on.a, { respond });
    const places = 64 * new Set(on.servers).size;
    await backlog(channel, async () => {
      await channel.reportMany(places + 5);
      await reportTo(channel, 'small', { recordId: 'late' });
    });
    await channel.received(places);
    await reportTo(channel, 'acme', { recordId: 'urgent', severity: 'CRITICAL' });
    await until('both have left', () =>
      ['late', 'urgent'].every((id) =>
        channel.requests.some(({ json }) => json.data.recordId === id),
      ),
    );
    expect(channel.requests).toHaveLength(places + 1);
    release();
  });
});
