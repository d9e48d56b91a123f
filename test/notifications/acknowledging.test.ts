import { beforeAll, it } from 'vitest';
import { notifications } from '../../modules/notifications/index.ts';
import {
  acknowledge,
  acknowledgeAll,
  acknowledgeSummary,
  deliveries,
  routedTenant,
} from '../support/acknowledging-api.ts';
import { mutate } from '../support/carrier.ts';
import type { Untyped } from '../support/client.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { settled, Tenant } from '../support/notifications-api.ts';
import { openChannel, setDelivery } from '../support/outbox.ts';
import { auditEvents, createKey } from '../support/platform-api.ts';
import { createSilence, endSilence } from '../support/silences-api.ts';
import { until } from '../support/until.ts';

const HOUR = 3600;

const idsOf = (rows: Untyped[]) => rows.map(({ id }) => id);
const msBetween = (from: string, to: string) => Date.parse(to) - Date.parse(from);

describeOnBoth('acknowledging and escalation', (kind) => {
  const on = deploy(kind, [notifications]);
  beforeAll(() => setDelivery([on.a, on.b], { poll_seconds: HOUR }));

  const pendingRows = ({ id }: Untyped) =>
    on.sql('select due_at from notifications_escalation where report_id = $1', [id]);

  it.concurrent('acknowledges a report on all its channels, once, and keeps the first author', async ({
    expect,
  }) => {
    await using desk = await openChannel(on.a);
    await using central = await openChannel(on.a);
    await using manager = await openChannel(on.a);
    const tenant = await routedTenant(on.a, [desk.name, central.name], { [HOUR]: [manager.name] });
    const [{ notification }, other] = [await tenant.report(), await tenant.report()];
    const report = { reportId: notification.id };
    const before = await deliveries(on.b, report);
    const pendingEscalations = [{ channel: manager.name, afterSeconds: HOUR }];
    const open = { ...report, acknowledgedAt: null, pendingEscalations };
    expect(before).toMatchObject([open, open]);

    const { client } = await createKey(on.a, 'OPERATOR', [tenant.id]);
    const { actor } = (await client.data('{ caller { actor } }')).caller;
    await using events = await on.b.subscribe(
      `subscription ($after: String, $tenantId: ID) {
        notificationAcknowledged(after: $after, tenantId: $tenantId) { reportId acknowledgedBy }
      }`,
      { tenantId: tenant.id },
    );
    const further = before.find(({ id }) => id !== notification.id);
    const { acknowledgedAt } = await acknowledge(client, further, 'On it.');
    const done = {
      acknowledgedAt: expect.stringMatching(acknowledgedAt),
      acknowledgedBy: actor,
      acknowledgementNote: 'On it.',
      pendingEscalations: [],
    };
    expect(await acknowledge(on.b, notification, 'Me too.')).toMatchObject(done);
    const own = { tenantId: tenant.id };
    expect(await deliveries(on.b, { ...own, acknowledged: true })).toMatchObject([done, done]);
    const stillOpen = { ...open, reportId: other.notification.id };
    expect(await deliveries(on.b, { ...own, acknowledged: false })).toMatchObject([
      stillOpen,
      stillOpen,
    ]);
    expect(await auditEvents(on.a, own)).toMatchObject([
      {
        action: 'notificationAcknowledge',
        target: further.id,
        after: { note: 'On it.', notEscalatedTo: [manager.name] },
      },
    ]);
    await acknowledge(on.a, other.notification);
    expect([await events.next(), await events.next()]).toMatchObject([
      { notificationAcknowledged: { ...report, acknowledgedBy: actor } },
      { notificationAcknowledged: { reportId: other.notification.id } },
    ]);
  });

  it.concurrent("changes no state, and finds no other tenant's notification", async ({
    expect,
  }) => {
    const tenant = new Tenant(on.a);
    const paused = await tenant.deliver();
    for (const wrong of [{ tenantId: 'another' }, { id: 'no uuid' }])
      expect(await acknowledge(on.a, { ...paused, ...wrong })).toMatchObject({
        __typename: 'NotFoundError',
      });
    await using changes = await on.b.subscribe(
      `subscription ($after: String, $tenantId: ID) {
        notificationChanged(after: $after, tenantId: $tenantId) { notificationId }
      }`,
      { tenantId: tenant.id },
    );
    await acknowledge(on.a, paused);
    const { notification: next } = await tenant.report();
    expect(await changes.next()).toEqual({ notificationChanged: { notificationId: next.id } });
    expect(await settled(on.b, paused)).toEqual(paused);
    expect(await deliveries(on.b, { reportId: 'no uuid' })).toEqual([]);
  });

  it.concurrent("previews a filter's worth, and leaves out what is reported after that", async ({
    expect,
  }) => {
    await using desk = await openChannel(on.a);
    await using central = await openChannel(on.a);
    const tenant = await routedTenant(on.a, [desk.name, central.name]);
    const own = { tenantId: tenant.id };
    await acknowledge(on.a, await tenant.deliver(), 'Earlier.');
    await tenant.deliver();
    const preview = await acknowledgeAll(on.a, own, { dryRun: true });
    expect(preview).toMatchObject({ count: 2, reportCount: 1, remaining: 0, bulkId: null });
    const later = await tenant.deliver();
    const filter = { ...own, channel: desk.name, to: preview.to };
    const { bulkId, count } = await acknowledgeAll(on.b, filter, { note: 'Known.' });
    expect(count).toBe(1);
    expect(await acknowledgeAll(on.a, filter)).toMatchObject({ count: 0, bulkId: null });
    expect((await deliveries(on.a, own)).map((one) => one.acknowledgementNote)).toEqual(
      ['Earlier.', 'Known.', null].flatMap((note) => [note, note]),
    );
    expect(idsOf(await deliveries(on.a, { ...own, acknowledged: false }))).toContain(later.id);
    expect(await deliveries(on.a, { bulkId })).toMatchObject([{ channel: desk.name }]);
    expect(await auditEvents(on.a, { target: bulkId })).toMatchObject([
      { action: 'notificationBulkAcknowledge', ...own, after: { count: 1, note: 'Known.' } },
    ]);
  });

  it.concurrent('lets a limited key acknowledge only its own part of a summary', async ({
    expect,
  }) => {
    await using chat = await openChannel(on.a, { kind: 'SLACK' });
    const [own, other] = [new Tenant(on.a), new Tenant(on.a)];
    const silence = await createSilence(on.a, { tenantIds: [own.id, other.id] });
    for (const tenant of [own, other, other]) await tenant.report({ channel: chat.name });
    await endSilence(on.a, silence);
    await chat.allReach(3, 'ACCEPTED');
    const { id } = (await deliveries(on.a, { tenantId: own.id }))[0].summary;

    const stranger = await createKey(on.a, 'OPERATOR', ['stranger']);
    for (const refused of [
      await acknowledgeSummary(stranger.client, id),
      await acknowledgeSummary(on.a, 'no uuid'),
      await acknowledge(on.a, { tenantId: '_platform', id }),
    ])
      expect(refused).toMatchObject({ __typename: 'NotFoundError' });
    expect(await acknowledgeAll(stranger.client, { summaryId: id })).toMatchObject({ count: 0 });
    const { client } = await createKey(on.a, 'OPERATOR', [own.id]);
    expect(await acknowledgeSummary(client, id)).toMatchObject({ count: 1, remaining: 0 });
    expect(await deliveries(on.b, { summaryId: id, acknowledged: true })).toMatchObject([
      { tenantId: own.id },
    ]);
    const { bulkId, count } = await acknowledgeSummary(on.b, id);
    expect(count).toBe(2);
    expect(await auditEvents(on.a, { target: bulkId })).toMatchObject([
      { action: 'notificationSummaryAcknowledge', tenantId: other.id, after: { count: 2 } },
    ]);
  });

  it.concurrent('tells the channels of a step once each, and no later step after an acknowledgement', async ({
    expect,
  }) => {
    await using desk = await openChannel(on.a);
    await using manager = await openChannel(on.a);
    await using deputy = await openChannel(on.a);
    await using director = await openChannel(on.a);
    const tenant = await routedTenant(on.a, [desk.name], {
      1: [manager.name, deputy.name],
      [HOUR]: [director.name],
    });
    const { notification } = await tenant.report();
    await Promise.all([manager.allReach(1, 'ACCEPTED'), deputy.allReach(1, 'ACCEPTED')]);
    const [first, ...escalated] = await deliveries(on.b, { reportId: notification.id });
    const content = `Escalated: nobody acknowledged this within 1 s\n${first.content}`;
    const told = {
      content,
      escalatedAfterSeconds: 1,
      pendingEscalations: [{ channel: director.name }],
    };
    expect(escalated).toMatchObject([told, told]);
    expect(msBetween(first.createdAt, escalated[0].createdAt)).toBeGreaterThanOrEqual(999);
    expect(manager.requests.map(({ json }) => json.data.content)).toEqual([content]);
    await acknowledge(on.a, escalated[0]);
    expect(await pendingRows(notification)).toEqual([]);
  });

  it.concurrent('counts from the end of a silence that held the report, and sends what was acknowledged meanwhile', async ({
    expect,
  }) => {
    await using desk = await openChannel(on.a);
    await using manager = await openChannel(on.a);
    const tenant = await routedTenant(on.a, [desk.name], { 1: [manager.name] });
    const silence = await createSilence(on.a, { tenantIds: [tenant.id] });
    const [seen, unseen] = [await tenant.report(), await tenant.report()];
    expect(await acknowledge(on.a, seen.notification)).toMatchObject({ state: 'HELD' });
    await until('the step has been put off', async () => {
      const [{ createdAt, pendingEscalations }] = await deliveries(on.b, {
        reportId: unseen.notification.id,
      });
      return msBetween(createdAt, pendingEscalations[0].dueAt) >= 1900;
    });
    const { endsAt } = await endSilence(on.a, silence);
    await Promise.all([desk.allReach(2, 'ACCEPTED'), manager.allReach(1, 'ACCEPTED')]);
    const [escalated] = await deliveries(on.b, { channel: manager.name });
    expect(escalated.reportId).toBe(unseen.notification.id);
    expect(msBetween(endsAt, escalated.createdAt)).toBeGreaterThanOrEqual(990);
  });

  it.concurrent('holds a step whose channel is silenced, and takes one that passes the silence', async ({
    expect,
  }) => {
    await using muted = await openChannel(on.a);
    await using loud = await openChannel(on.a);
    const toMuted = await routedTenant(on.a, [loud.name], { 1: [muted.name] });
    const toLoud = await routedTenant(on.a, [muted.name], { 1: [loud.name] });
    await createSilence(on.a, { tenantIds: [toMuted.id, toLoud.id], channels: [muted.name] });
    await Promise.all([toMuted.report(), toLoud.report()]);
    await Promise.all([loud.allReach(2, 'ACCEPTED'), muted.allReach(2, 'HELD')]);
    expect(muted.requests).toEqual([]);
  });

  it.concurrent('escalates a report that could not be sent, unless it was discarded', async ({
    expect,
  }) => {
    await using off = await openChannel(on.a, { enabled: false });
    await using manager = await openChannel(on.a);
    const tenant = await routedTenant(on.a, [off.name], { [HOUR]: [manager.name] });
    const [discarded, paused] = await Promise.all([tenant.deliver(), tenant.deliver()]);
    await mutate(on.a, 'notificationDiscard', { tenantId: tenant.id, id: discarded.id });
    expect(await deliveries(on.b, { reportId: discarded.id })).toMatchObject([
      { state: 'DISCARDED', pendingEscalations: [] },
    ]);
    await on.sql('update notifications_escalation set due_at = now() where channel = $1', [
      manager.name,
    ]);
    // A time that was changed by hand is noticed at the next event.
    await off.report();
    await manager.allReach(1, 'ACCEPTED');
    expect(await pendingRows(discarded)).toEqual([]);
    expect(await deliveries(on.b, { channel: manager.name })).toMatchObject([
      { reportId: paused.id, content: expect.stringContaining('within 1 h\n') },
    ]);
  });
});
