import { describe, expect, it } from 'vitest';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import {
  mutate,
  openChannel,
  readNotification,
  settled,
  Tenant,
} from '../support/notifications-api.ts';
import { auditEvents, createKey } from '../support/platform-api.ts';
import { answer } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const RELAY = { kind: 'RELAY', secret: 't'.repeat(32), configId: '7' };

const on = deploy(anyDatabase());

/** Notifications that a relay has left UNKNOWN, as it will any others. */
async function inDoubt(tenants: Tenant[]) {
  const channel = await openChannel(on.a, RELAY, answer(200, { code: 1 }));
  const doubts: Untyped[] = [];
  for (const tenant of tenants) doubts.push(await tenant.deliver({ channel: channel.name }));
  return { ...channel, doubts };
}

async function bulkActionsOf({ tenantId, id }: Untyped) {
  const document = `query ($tenantId: ID!, $id: ID!) {
    notification(tenantId: $tenantId, id: $id) { bulkActions(first: 5) { nodes { bulkId kind } } }
  }`;
  return (await on.a.data(document, { tenantId, id })).notification.bulkActions.nodes;
}

describe('UNKNOWN notifications in bulk', () => {
  it('are previewed, then closed with a note and audited, and nothing is sent', async () => {
    const [tenant, stranger] = [new Tenant(on.a), new Tenant(on.a)];
    const { receiver, doubts } = await inDoubt([tenant, tenant, stranger]);
    const paused = await tenant.deliver();
    const { client } = await createKey(on.a, 'OPERATOR', [tenant.id]);
    const close = (input: object) =>
      mutate(client, 'notificationBulkClose', { filter: {}, ...input });

    expect(await close({ dryRun: true })).toMatchObject({
      bulkId: null,
      count: 2,
      previousStates: [{ state: 'UNKNOWN', count: 2 }],
    });
    expect(await close({})).toMatchObject({ issues: [{ path: ['note'] }] });
    expect(await tenant.list({ states: ['CLOSED'] })).toEqual([]);

    const note = 'The relay had them.';
    const { bulkId, count } = await close({ note });
    expect(count).toBe(2);
    expect(await close({ note })).toMatchObject({ bulkId: null, count: 0 });
    expect(await tenant.list({ bulkId })).toMatchObject(
      Array(2).fill({ state: 'CLOSED', note, copy: null }),
    );
    for (const one of [paused, doubts[2]]) expect(await readNotification(on.b, one)).toEqual(one);
    expect(await bulkActionsOf(doubts[0])).toEqual([{ bulkId, kind: 'CLOSE' }]);
    expect(await auditEvents(on.a, { target: bulkId })).toMatchObject([
      { action: 'notificationBulkClose', tenantId: tenant.id, after: { count: 2, note } },
    ]);
    expect(receiver.requests).toHaveLength(3);
  });

  it('get one linked copy each, however often operators ask for it', async () => {
    const tenant = new Tenant(on.a);
    const { name, receiver, doubts } = await inDoubt([tenant, tenant, tenant]);
    const preview = { filter: { channel: name }, dryRun: true };
    const { count, to } = await mutate(on.a, 'notificationBulkResend', preview);
    expect([count, (await tenant.list()).length]).toEqual([3, 3]);

    const input = { filter: { channel: name, to } };
    const results = await Promise.all(
      [on.a, on.b, on.a].map((client) => mutate(client, 'notificationBulkResend', input)),
    );
    expect(results.map((result) => result.count).sort((a, b) => a - b)).toEqual([0, 0, 3]);
    for (const original of doubts) {
      const { state, copy } = await readNotification(on.b, original);
      expect(state).toBe('CLOSED');
      expect(await settled(on.b, { ...original, ...copy })).toMatchObject({
        state: 'UNKNOWN',
        channel: name,
        content: original.content,
        copyOf: { id: original.id },
      });
    }
    expect(await mutate(on.b, 'notificationBulkResend', input)).toMatchObject({ count: 0 });
    expect(await bulkActionsOf(doubts[0])).toMatchObject([{ kind: 'RESEND' }]);
    expect(receiver.requests).toHaveLength(6);
  });

  it('go to another channel only if it is open to all their tenants', async () => {
    const [one, other] = [new Tenant(on.a), new Tenant(on.a)];
    await inDoubt([one, other]);
    const spare = await openChannel(on.a, { tenantIds: [one.id] });
    const { client } = await createKey(on.a, 'OPERATOR', [one.id, other.id]);
    const resend = (filter: object) =>
      mutate(client, 'notificationBulkResend', { filter, channel: spare.name, note: 'Moved.' });
    expect(await resend({})).toMatchObject({ __typename: 'NotFoundError' });
    const { bulkId } = await resend({ tenantId: one.id });
    await until('the copy has arrived', () => spare.receiver.requests.length === 1);
    expect(await other.list()).toMatchObject([{ state: 'UNKNOWN' }]);
    expect(await auditEvents(on.a, { target: bulkId })).toMatchObject([
      {
        action: 'notificationBulkResend',
        after: { count: 1, channel: spare.name, note: 'Moved.' },
      },
    ]);
  });

  it('include the members of a summary, and not the summary itself', async () => {
    const options = { sendsSummaries: true, enabled: false };
    const { id, name, receiver } = await openChannel(on.a, options, answer(500));
    const spare = await openChannel(on.a);
    const tenant = new Tenant(on.a);
    await Promise.all(Array.from({ length: 22 }, () => tenant.report({ channel: name })));
    const filter = { channel: name };
    const allAre = (action: 'notificationBulkRetry' | 'notificationBulkResend') =>
      until(`${action} would take all`, async () => {
        return (await mutate(on.a, action, { filter, dryRun: true })).count === 22;
      });
    await allAre('notificationBulkRetry');
    await mutate(on.a, 'channelUpdate', { id, enabled: true });
    await mutate(on.a, 'notificationBulkRetry', { filter });
    await allAre('notificationBulkResend');
    expect(receiver.requests.map(({ json }) => json)).toMatchObject([
      { type: 'notification.summary', data: { count: 22, tenantId: null, severity: 'WARNING' } },
    ]);

    const resent = await mutate(on.a, 'notificationBulkResend', { filter, channel: spare.name });
    expect(resent.count).toBe(22);
    await until('the copies have arrived', () => spare.receiver.requests.length === 22);
    const types = new Set(spare.receiver.requests.map(({ json }) => json.type));
    expect([...types]).toEqual(['notification.failure']);
  });
});
