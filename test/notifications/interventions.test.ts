import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import {
  listNotifications,
  mutate,
  openChannel,
  readNotification,
  settled,
  Tenant,
} from '../support/notifications-api.ts';
import { allPages, auditEvents, createKey, overrideSetting } from '../support/platform-api.ts';
import { answer } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const CONFLICT = { __typename: 'ConflictError' };
const NOT_FOUND = { __typename: 'NotFoundError' };

const on = deploy(anyDatabase());

const named = ({ tenantId, id }: Untyped, more?: object) => ({ tenantId, id, ...more });
const idsOf = (notifications: Untyped[]) => notifications.map(({ id }) => id);

/** A notification whose receiver has answered with this status, and takes the next. */
async function answeredWith(status: number, tenant = new Tenant(on.a)) {
  const { name, receiver } = await openChannel(on.a, {}, answer(status));
  const notification = await tenant.deliver({ channel: name });
  receiver.respond = answer(200);
  return { tenant, name, receiver, notification };
}

describe('notificationRetry', () => {
  it('restores only that notification, keeps its attempts, and is audited', async () => {
    const { tenant, name, receiver, notification } = await answeredWith(401);
    receiver.respond = answer(401);
    const neighbour = await tenant.deliver({ channel: name });
    receiver.respond = answer(200);
    const { client } = await createKey(on.a, 'OPERATOR', [tenant.id]);
    await mutate(client, 'notificationRetry', named(notification));
    expect(await settled(on.a, notification)).toMatchObject({
      state: 'ACCEPTED',
      problem: null,
      attemptCount: 2,
      attempts: { nodes: [{ outcome: 'REFUSED', httpStatus: 401 }, { outcome: 'ACCEPTED' }] },
    });
    expect(await readNotification(on.a, neighbour)).toEqual(neighbour);
    expect(await auditEvents(on.a, { tenantId: tenant.id })).toMatchObject([
      {
        action: 'notificationRetry',
        target: notification.id,
        before: { state: 'PAUSED_CONFIGURATION' },
        after: { state: 'READY' },
      },
    ]);
  });

  it('gives one that was given up a new allowance, on another channel', async () => {
    await overrideSetting([on.a, on.b], 'notifications.delivery.max_attempts', 1);
    const closed = await openChannel(on.a);
    const working = await openChannel(on.a);
    closed.receiver.server.close();
    const notification = await new Tenant(on.a).deliver({ channel: closed.name });
    expect(notification.state).toBe('FAILED_RETRYABLE');
    await mutate(on.a, 'notificationRetry', named(notification, { channel: working.name }));
    expect(await settled(on.a, notification)).toMatchObject({
      state: 'ACCEPTED',
      attempts: { nodes: [{ channel: closed.name }, { channel: working.name }] },
    });
    const failures = 'select failure_count from notifications_notification where id = $1';
    expect(await on.sql(failures, [notification.id])).toEqual([{ failure_count: 0 }]);
  });

  it.each([200, 500])('refuses one that may have arrived, as after HTTP %i', async (status) => {
    const { notification } = await answeredWith(status);
    expect(await mutate(on.a, 'notificationRetry', named(notification))).toMatchObject(CONFLICT);
    expect(await readNotification(on.a, notification)).toEqual(notification);
  });

  it('sends once when operators retry at the same time', async () => {
    const { receiver, notification } = await answeredWith(401);
    const replies = await Promise.all(
      [on.a, on.b, on.a, on.b].map((via) => mutate(via, 'notificationRetry', named(notification))),
    );
    expect(replies.filter(({ __typename }) => __typename === 'Notification')).toHaveLength(1);
    await settled(on.a, notification);
    expect(receiver.requests).toHaveLength(2);
  });

  it("finds no other tenant's notification, and no channel that is missing or closed", async () => {
    const { tenant, notification } = await answeredWith(401);
    const closed = await openChannel(on.a);
    const { client } = await createKey(on.a, 'OPERATOR', [tenant.id, 'another']);
    for (const wrong of [
      { tenantId: 'another' },
      { id: 'no uuid' },
      { channel: 'missing' },
      { channel: closed.name },
    ]) {
      const input = named(notification, wrong);
      expect(await mutate(client, 'notificationRetry', input)).toMatchObject(NOT_FOUND);
    }
    expect(await readNotification(on.a, notification)).toEqual(notification);
  });
});

describe('notificationBulkRetry', () => {
  it('previews, then restores what matches and cannot have arrived', async () => {
    const { tenant, name, receiver, notification: unknown } = await answeredWith(500);
    const paused = [await tenant.deliver(), await tenant.deliver()];
    const otherReason = await tenant.deliver({ reason: 'STORAGE_FAILURE' });
    const input = { filter: { tenantId: tenant.id, reason: 'TIMEOUT' }, channel: name };
    const before = await tenant.list();
    const two = { count: 2, remaining: 0 };
    expect(await mutate(on.a, 'notificationBulkRetry', { ...input, dryRun: true })).toMatchObject(
      two,
    );
    expect(await tenant.list()).toEqual(before);

    expect(await mutate(on.b, 'notificationBulkRetry', input)).toMatchObject(two);
    for (const one of paused) {
      expect(await settled(on.a, one)).toMatchObject({ state: 'ACCEPTED', channel: name });
    }
    expect(receiver.requests).toHaveLength(3);
    for (const one of [unknown, otherReason])
      expect(await readNotification(on.a, one)).toEqual(one);
    expect(await auditEvents(on.a, { tenantId: tenant.id })).toMatchObject([
      { action: 'notificationBulkRetry', before: { filter: input.filter }, after: { count: 2 } },
    ]);
    const onlyUnknown = { filter: { tenantId: tenant.id, states: ['UNKNOWN'] } };
    expect(await mutate(on.a, 'notificationBulkRetry', onlyUnknown)).toMatchObject({ count: 0 });
  });

  it('keeps a limited key to its tenants, and to channels open to all that match', async () => {
    const [mine, alsoMine, foreign] = [new Tenant(on.a), new Tenant(on.a), new Tenant(on.a)];
    const [, , untouched] = await Promise.all([mine, alsoMine, foreign].map((t) => t.deliver()));
    const { name } = await openChannel(on.a, { tenantIds: [mine.id] });
    const { client } = await createKey(on.a, 'OPERATOR', [mine.id, alsoMine.id]);
    const retry = (input: object) => mutate(client, 'notificationBulkRetry', input);
    expect(await retry({ filter: {}, channel: name })).toMatchObject(NOT_FOUND);
    expect(await retry({ filter: {} })).toMatchObject({ count: 2 });
    await expect(retry({ filter: { tenantId: foreign.id } })).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
    expect(await readNotification(on.a, untouched)).toEqual(untouched);
  });
});

describe('an UNKNOWN notification', () => {
  it('is closed with a note, once, and nothing is sent', async () => {
    const { tenant, receiver, notification } = await answeredWith(500);
    const close = (note: string) =>
      mutate(on.a, 'notificationClose', named(notification, { note }));
    expect(await close('')).toMatchObject({ issues: [{ path: ['note'] }] });
    const closed = { state: 'CLOSED', note: 'It arrived.' };
    expect(await close('It arrived.')).toMatchObject(closed);
    expect(await close('Again.')).toMatchObject(CONFLICT);
    expect(await mutate(on.a, 'notificationRetry', named(notification))).toMatchObject(CONFLICT);
    expect(receiver.requests).toHaveLength(1);
    expect(await auditEvents(on.a, { tenantId: tenant.id })).toMatchObject([
      { action: 'notificationClose', before: { state: 'UNKNOWN' }, after: closed },
    ]);
  });

  it('gets one linked copy, however many operators ask for it', async () => {
    const { tenant, notification } = await answeredWith(500);
    const { name, receiver } = await openChannel(on.a);
    const input = named(notification, { channel: name, note: 'Nobody saw it.' });
    const replies = await Promise.all(
      [on.a, on.b].map((via) => mutate(via, 'notificationResend', input)),
    );
    expect(replies).toContainEqual(expect.objectContaining(CONFLICT));
    const copy = await settled(
      on.a,
      replies.find(({ id }) => id),
    );
    const { id, content, executionIdentity } = notification;
    expect(copy).toMatchObject({ state: 'ACCEPTED', attemptCount: 1, content, copyOf: { id } });
    expect(receiver.requests.map(({ headers }) => headers['webhook-id'])).toEqual([copy.id]);
    expect(await tenant.report({ executionIdentity })).toMatchObject({
      duplicated: true,
      notification: { id, state: 'CLOSED', copy: { id: copy.id } },
    });
    expect(await auditEvents(on.a, { tenantId: tenant.id })).toMatchObject([
      {
        action: 'notificationResend',
        target: id,
        after: { copyId: copy.id, note: 'Nobody saw it.' },
      },
    ]);
  });

  it('is the only kind that can be closed or copied', async () => {
    const input = named(await new Tenant(on.a).deliver(), { note: 'Why not.' });
    expect(await mutate(on.a, 'notificationClose', input)).toMatchObject(CONFLICT);
    expect(await mutate(on.a, 'notificationResend', input)).toMatchObject(CONFLICT);
  });
});

describe('lists', () => {
  it('filter, page and count, newest first', async () => {
    const { tenant, name, notification: unknown } = await answeredWith(500);
    const recordId = randomUUID();
    const accepted = await tenant.deliver({ channel: name, recordId });
    await until('the clock has moved on', () => Date.now() > Date.parse(accepted.createdAt));
    const paused = await tenant.deliver({ reason: 'INTERNAL_ERROR' });
    const foreign = await new Tenant(on.a).deliver({ recordId });
    for (const [filter, expected] of [
      [{}, [paused, accepted, unknown]],
      [{ states: ['UNKNOWN', 'PAUSED_CONFIGURATION'] }, [paused, unknown]],
      [{ states: [] }, []],
      [{ channel: name }, [accepted, unknown]],
      [{ reason: 'INTERNAL_ERROR' }, [paused]],
      [{ recordId }, [accepted]],
      [{ recordId, tenantId: null }, [foreign, accepted]],
      [{ from: paused.createdAt }, [paused]],
      [{ to: paused.createdAt }, [accepted, unknown]],
      [{ channel: name, reason: 'INTERNAL_ERROR' }, []],
    ] as [object, Untyped[]][]) {
      expect(idsOf(await tenant.list(filter)), JSON.stringify(filter)).toEqual(idsOf(expected));
    }

    const { client } = await createKey(on.a, 'VIEWER', [tenant.id]);
    expect(idsOf(await listNotifications(client, { recordId }))).toEqual([accepted.id]);
    expect(idsOf(await allPages(client, 'notifications', '', 'id'))).toEqual(
      idsOf([paused, accepted, unknown]),
    );
    expect(await readNotification(client, named(foreign, { tenantId: tenant.id }))).toBeNull();
    const { all, some } = await client.data(
      `query ($channel: String) {
        all: notificationCounts { state count }
        some: notificationCounts(filter: { channel: $channel }) { state count }
      }`,
      { channel: name },
    );
    const byState = (counts: Untyped[]) =>
      Object.fromEntries(counts.map(({ state, count }) => [state, count]));
    expect(byState(all)).toMatchObject({ ACCEPTED: 1, UNKNOWN: 1, PAUSED_CONFIGURATION: 1 });
    expect(byState(some)).toMatchObject({ ACCEPTED: 1, UNKNOWN: 1, PAUSED_CONFIGURATION: 0 });
  });

  it('page without gap or repeat through notifications of the same moment', async () => {
    const tenant = new Tenant(on.a);
    const reports = await Promise.all(Array.from({ length: 7 }, () => tenant.report()));
    await on.sql('update notifications_notification set created_at = now() where tenant_id = $1', [
      tenant.id,
    ]);
    const paged = await allPages(
      on.b,
      'notifications',
      `filter: { tenantId: "${tenant.id}" }`,
      'id',
    );
    expect(paged).toHaveLength(7);
    expect(new Set(idsOf(paged))).toEqual(new Set(reports.map((one) => one.notification.id)));
  });
});
