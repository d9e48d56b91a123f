import { randomUUID } from 'node:crypto';
import { describe, expect, it, onTestFinished } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { type Notifications, notifications } from '../../modules/notifications/index.ts';
import { defineModule, type ModuleContext } from '../../server/index.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import {
  listNotifications,
  mutate,
  openChannel,
  settled,
  Tenant,
} from '../support/notifications-api.ts';
import { ACCEPTS } from '../support/outbox.ts';
import { auditEvents, createKey, overrideSetting } from '../support/platform-api.ts';
import { answer } from '../support/receiver.ts';
import { createRoute, listRoutes, previewRoutes, run } from '../support/routes-api.ts';

const PUBLIC_URL = 'https://ballast.example';

const contexts: ModuleContext<{}, { notifications: Notifications }>[] = [];
const reporter = defineModule({
  name: 'reporter',
  requires: { notifications },
  create: (context) => contexts.push(context),
});
const on = deploy(anyDatabase(), [...bundledModules, reporter], { BALLAST_PUBLIC_URL: PUBLIC_URL });

const channelsOf = (rows: Untyped[]): string[] => rows.map(({ channel }) => channel);
const report = (tenant: Tenant, changes?: object) =>
  run(tenant.client, 'failureReport', tenant.failure(changes));
const routedTo = async (tenant: Tenant, changes?: object) =>
  channelsOf((await report(tenant, changes)).notifications).sort();
const send = (tenant: Tenant, changes?: object) => {
  const message = { tenantId: tenant.id, messageId: randomUUID(), subject: 'Lift out of order' };
  return run(tenant.client, 'messageSend', { ...message, ...changes });
};
const stepsOf = (reportId: string) =>
  on.sql(
    `select step.channel, extract(epoch from step.due_at - n.created_at)::int as seconds
     from notifications_escalation as step join notifications_notification as n on n.id = $1
     where step.report_id = $1 order by 2, 1`,
    [reportId],
  );

/** Channels whose names sort as they come. */
function openChannels(count: number) {
  const prefix = randomUUID();
  const open = async (_: unknown, n: number) =>
    (await openChannel(on.a, { name: `${prefix}-${n}` })).name;
  return Promise.all(Array.from({ length: count }, open));
}

/** For a route that other tests' reports would match. */
async function createPassingRoute(input: object) {
  const route = await createRoute(on.a, input);
  onTestFinished(() => run(on.a, 'notificationRouteDelete', { id: route.id }));
  return route;
}

describe('routes', () => {
  it('sends a report once to each channel of every matching route, each with its own state', async () => {
    const tenant = new Tenant(on.b);
    const central = await openChannel(on.a);
    const own = await openChannel(on.a, {}, answer(401));
    await createPassingRoute({ channels: [central.name] });
    await createRoute(on.a, { tenantIds: [tenant.id], channels: [own.name, central.name] });
    const { notification, notifications: made } = await report(tenant);
    expect(notification.id).toBe(made[0].id);
    const ends = await Promise.all(made.map((one: Untyped) => settled(on.a, one)));
    expect(Object.fromEntries(ends.map(({ channel, state }) => [channel, state]))).toEqual({
      [central.name]: 'ACCEPTED',
      [own.name]: 'PAUSED_CONFIGURATION',
    });
    expect(ends).toHaveLength(2);
    expect([central, own].map(({ receiver }) => receiver.requests.length)).toEqual([1, 1]);
    expect(await routedTo(new Tenant(on.a))).toEqual([central.name]);
    expect(await routedTo(tenant, { channel: 'default' })).toEqual(['default']);
  });

  it('matches by tenant, severity, reason and origin, and else takes the default', async () => {
    const tenant = new Tenant(on.a);
    const [urgent, storage, notes] = await openChannels(3);
    const tenantIds = [tenant.id];
    await createRoute(on.a, { tenantIds, severities: ['CRITICAL'], channels: [urgent] });
    await createRoute(on.a, { tenantIds, reasons: ['STORAGE_FAILURE'], channels: [storage] });
    await createRoute(on.a, { tenantIds, origins: ['MESSAGE'], channels: [notes] });
    const worst = { severity: 'CRITICAL', reason: 'STORAGE_FAILURE' };
    expect(
      await Promise.all([
        routedTo(tenant),
        routedTo(tenant, { severity: 'CRITICAL' }),
        routedTo(tenant, worst),
        routedTo(new Tenant(on.a), worst),
        send(tenant).then((sent) => channelsOf(sent.notifications)),
      ]),
    ).toEqual([['default'], [urgent], [urgent, storage], ['default'], [notes]]);
  });

  it('makes one set of notifications and steps of routed reports that race on both instances', async () => {
    const tenant = new Tenant(on.a);
    const [a, b, c, later, last] = await openChannels(5);
    const tenantIds = [tenant.id];
    const escalation = [
      { afterSeconds: 900, channels: [later, last] },
      { afterSeconds: 600, channels: [c] },
    ];
    await createRoute(on.a, { tenantIds, channels: [a, b], escalation });
    const sooner = [{ afterSeconds: 300, channels: [later] }];
    const second = await createRoute(on.a, { tenantIds, channels: [c], escalation: sooner });
    const execution = { executionIdentity: 'run' };
    const replies = await Promise.all(
      Array.from({ length: 12 }, (_, n) => report(tenant.via(n % 2 ? on.a : on.b), execution)),
    );
    expect(replies.filter(({ duplicated }) => !duplicated)).toHaveLength(1);
    expect(channelsOf(await tenant.list()).sort()).toEqual([a, b, c]);
    const idsOf = (reply: Untyped) => reply.notifications.map(({ id }: Untyped) => id);
    const ids = idsOf(replies[0]);
    expect(ids).toHaveLength(3);
    for (const reply of replies) expect(idsOf(reply)).toEqual(ids);
    expect(await stepsOf(ids[0])).toEqual([
      { channel: later, seconds: 300 },
      { channel: last, seconds: 900 },
    ]);

    await run(on.a, 'notificationRouteUpdate', { id: second.id, channels: [last] });
    expect(idsOf(await report(tenant, execution))).toEqual(ids);
    expect(await tenant.list()).toHaveLength(3);
  });

  it('leaves a resent copy out of the answer to a repeat', async () => {
    const tenant = new Tenant(on.a);
    const { name: channel } = await openChannel(on.a, {}, answer(500));
    const { id } = await tenant.deliver({ channel, executionIdentity: 'run' });
    const copy = await mutate(on.a, 'notificationResend', { tenantId: tenant.id, id });
    expect(copy.copyOf).toEqual({ id });
    const repeat = await report(tenant, { executionIdentity: 'run' });
    expect(repeat).toMatchObject({ duplicated: true, notifications: [{ id }] });
  });

  it('gathers for the shortest time, only where summaries are sent, and never CRITICAL', async () => {
    const tenant = new Tenant(on.a);
    const bot = (await openChannel(on.a, { kind: 'WECOM' }, ACCEPTS.WECOM)).name;
    const hook = (await openChannel(on.a)).name;
    const tenantIds = [tenant.id];
    await createRoute(on.a, { tenantIds, channels: [bot, hook], gatherSeconds: 600 });
    await createRoute(on.a, { tenantIds, channels: [bot], gatherSeconds: 300 });
    const waitsOf = async (changes?: object) =>
      Object.fromEntries(
        (await report(tenant, changes)).notifications.map((one: Untyped) => [
          one.channel,
          (Date.parse(one.dueAt) - Date.parse(one.createdAt)) / 1000,
        ]),
      );
    expect(await waitsOf()).toEqual({ [bot]: 300, [hook]: 0 });
    expect(await waitsOf({ severity: 'CRITICAL' })).toEqual({ [bot]: 0, [hook]: 0 });
  });

  it('changes, switches and deletes a route, at once on every instance, and audits each', async () => {
    const tenant = new Tenant(on.b);
    const [a, b] = await openChannels(2);
    const filters = { tenantIds: [tenant.id], severities: ['INFO'] };
    const { id, name } = await createRoute(on.a, { ...filters, channels: [a], gatherSeconds: 5 });
    const update = (change: object) => run(on.a, 'notificationRouteUpdate', { id, ...change });
    expect(await routedTo(tenant)).toEqual(['default']);
    expect(await update({ severities: null, gatherSeconds: null, channels: [b, b] })).toMatchObject(
      { name, tenantIds: [tenant.id], severities: null, gatherSeconds: null, channels: [b] },
    );
    expect(await routedTo(tenant)).toEqual([b]);
    await update({ enabled: false });
    expect(await routedTo(tenant)).toEqual(['default']);
    expect(await update({ enabled: null, name: null })).toMatchObject({ enabled: false, name });
    expect(await listRoutes(on.b, { channel: b, enabled: false })).toMatchObject([{ id }]);
    expect(await run(on.a, 'notificationRouteDelete', { id })).toMatchObject({ name });
    expect(await listRoutes(on.b, { id })).toEqual([]);
    expect(await update({})).toMatchObject({ __typename: 'NotFoundError' });
    expect((await auditEvents(on.a, { target: id })).map(({ action }) => action)).toEqual(
      ['Delete', 'Update', 'Update', 'Update', 'Create'].map((verb) => `notificationRoute${verb}`),
    );
  });

  it('refuses a route that could not work, at the field to mend', async () => {
    const [channel, retired] = await openChannels(2);
    await on.sql('update notifications_channel set retired_at = now() where name = $1', [retired]);
    const valid = { name: randomUUID(), tenantIds: ['nobody'], channels: [channel] };
    const step = { afterSeconds: 60, channels: [channel] };
    const cases: [object, string][] = [
      [{ tenantIds: [] }, 'tenantIds'],
      [{ severities: [] }, 'severities'],
      [{ channels: [] }, 'channels'],
      [{ channels: [channel, 'typo'] }, 'channels.1'],
      [{ channels: [retired] }, 'channels.0'],
      [{ origins: ['ALERT'] }, 'tenantIds'],
      [{ origins: ['TEST'] }, 'origins'],
      [{ tenantIds: ['_platform'], origins: ['FAILURE'] }, 'origins'],
      [{ origins: ['MESSAGE'], reasons: ['TIMEOUT'] }, 'reasons'],
      [{ gatherSeconds: 3601 }, 'gatherSeconds'],
      [{ escalation: [{ ...step, afterSeconds: 0 }] }, 'escalation.0.afterSeconds'],
      [{ escalation: [step, { ...step, channels: ['typo'] }] }, 'escalation.1.channels.0'],
      [{ escalation: Array(11).fill(step) }, 'escalation'],
    ];
    for (const [change, path] of cases) {
      const { issues } = await run(on.a, 'notificationRouteCreate', { ...valid, ...change });
      expect(issues).toMatchObject([{ path: path.split('.') }]);
    }
    await createRoute(on.a, valid);
    expect(await run(on.a, 'notificationRouteCreate', valid)).toMatchObject({
      __typename: 'ConflictError',
    });
    expect(await report(new Tenant(on.a), { channel: retired })).toMatchObject({
      __typename: 'NotFoundError',
    });
  });

  it('takes 1,000 routes and no more, also when creations race', async () => {
    onTestFinished(async () => {
      await on.sql(`delete from notifications_route where name like 'many-%'`);
    });
    await on.sql(
      `insert into notifications_route (name, enabled, tenant_ids, channels, escalation)
       select 'many-' || n, true, jsonb_build_array('t' || n), '["default"]', '[]'
       from generate_series(1, 999 - (select count(*) from notifications_route)) as n`,
    );
    const results = await Promise.all(
      [on.a, on.b, on.a].map((admin, n) =>
        run(admin, 'notificationRouteCreate', { name: `many-last-${n}`, channels: ['default'] }),
      ),
    );
    expect(results.filter(({ id }) => id)).toHaveLength(1);
    expect(results.find(({ message }) => message).message).toContain('1000 routes');
  });

  it('shows where a sample would go and why, as a real report then goes', async () => {
    const tenant = new Tenant(on.a);
    const [a, later] = await openChannels(2);
    const { name: off } = await openChannel(on.a, { enabled: false });
    const add = (name: string, more: object) =>
      createRoute(on.a, { name, tenantIds: [tenant.id], channels: [a], ...more });
    await add('all', { escalation: [{ afterSeconds: 600, channels: [later] }] });
    await add('both', { channels: [a, off] });
    await add('resting', { enabled: false });
    await add('urgent notes', { severities: ['CRITICAL'], origins: ['MESSAGE'] });
    await add('storage', { tenantIds: ['another'], reasons: ['STORAGE_FAILURE'] });
    const sample = { tenantId: tenant.id, reason: 'TIMEOUT' };
    const preview = await previewRoutes(on.b, sample);
    expect(preview).toMatchObject({
      deliveries: [
        { channel: a, source: 'ROUTE', routes: [{ name: 'all' }, { name: 'both' }], problem: null },
        { channel: off, routes: [{ name: 'both' }], problem: 'The channel is switched off.' },
      ],
      escalation: [{ channel: later, afterSeconds: 600, routes: [{ name: 'all' }] }],
      unmatchedRoutes: expect.arrayContaining([
        { name: 'resting', unmetConditions: ['ENABLED'] },
        { name: 'storage', unmetConditions: ['TENANT', 'REASON'] },
        { name: 'urgent notes', unmetConditions: ['SEVERITY', 'ORIGIN'] },
      ]),
    });
    expect(await tenant.list()).toEqual([]);
    expect(await routedTo(tenant)).toEqual(channelsOf(preview.deliveries).sort());

    expect(await previewRoutes(on.a, { ...sample, channel: later })).toMatchObject({
      deliveries: [{ channel: later, source: 'NAMED', routes: [] }],
      escalation: [],
    });
    expect((await previewRoutes(on.a, { tenantId: 'unrouted' })).deliveries).toMatchObject([
      { channel: 'default', source: 'DEFAULT', silenceId: null },
    ]);
    await expect(previewRoutes(on.a, { ...sample, origin: 'ALERT' })).rejects.toThrow('_platform');

    const endsAt = new Date(Date.now() + 3_600_000).toISOString();
    const { silenceCreate } = await on.a.data(
      'mutation ($input: SilenceCreateInput!) { silenceCreate(input: $input) { ... on Silence { id } } }',
      { input: { tenantIds: [tenant.id], channels: [a], endsAt, reason: 'Maintenance' } },
    );
    expect((await previewRoutes(on.b, sample)).deliveries).toMatchObject([
      { silenceId: silenceCreate.id, heldUntil: endsAt },
      { silenceId: null },
    ]);
  });

  it('shows a limited key nothing of other tenants, in routes, previews or the audit trail', async () => {
    const [own, other] = [randomUUID(), randomUUID()];
    const [shared, foreign] = await openChannels(2);
    const both = await createRoute(on.a, { tenantIds: [other, own], channels: [shared] });
    await createRoute(on.a, { tenantIds: [other], channels: [foreign] });
    const { client } = await createKey(on.a, 'ADMIN', [own]);
    expect(await listRoutes(client)).toMatchObject([{ id: both.id, tenantIds: [own] }]);
    expect(await listRoutes(client, { channel: foreign })).toEqual([]);
    expect(await previewRoutes(client, { tenantId: own })).toMatchObject({
      deliveries: [{ channel: shared }],
      unmatchedRoutes: [],
    });
    for (const refused of [
      () => listRoutes(client, { tenantId: other }),
      () => previewRoutes(client, { tenantId: other }),
      () => previewRoutes(client, { tenantId: '_platform' }),
      () => run(client, 'notificationRouteDelete', { id: both.id }),
    ])
      await expect(refused()).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await expect(previewRoutes(client, { tenantId: own, channel: foreign })).rejects.toThrow(
      'No channel of that name is open to this key',
    );
    expect(await routedTo(new Tenant(client, own))).toEqual([shared]);
    expect(await auditEvents(client, { target: both.id })).toEqual([]);
  });

  it('sends an alert by the alert channel and routes that name _platform, and the default if none works', async () => {
    const raise = async () => {
      const key = randomUUID();
      await contexts[0]!.alert(key, 'Trouble.');
      return listNotifications(on.a, { idOrKey: key });
    };
    const [everybody, later] = await openChannels(2);
    const [routed, onCall] = [await openChannel(on.a), await openChannel(on.a)];
    await createPassingRoute({ channels: [everybody] });
    expect(channelsOf(await raise())).toEqual(['default']);
    const escalation = [{ afterSeconds: 600, channels: [later] }];
    await createPassingRoute({ tenantIds: ['_platform'], channels: [routed.name], escalation });
    const [alert, ...more] = await raise();
    expect(channelsOf([alert, ...more])).toEqual([routed.name]);
    expect(await stepsOf(alert.id)).toEqual([{ channel: later, seconds: 600 }]);
    await overrideSetting([on.a, on.b], 'notifications.routing.alert_channel', onCall.name);
    await mutate(on.a, 'channelUpdate', { id: routed.id, enabled: false });
    const both = [routed.name, onCall.name];
    expect(channelsOf(await raise()).sort()).toEqual(both.toSorted());
    await mutate(on.a, 'channelUpdate', { id: onCall.id, enabled: false });
    expect(channelsOf(await raise()).sort()).toEqual([...both, 'default'].sort());
    expect((await previewRoutes(on.a, { tenantId: '_platform' })).deliveries).toMatchObject(
      ['ALERT_CHANNEL', 'ROUTE', 'DEFAULT'].map((source) => ({ source })),
    );
  });
});

describe('what a message says', () => {
  it('has its severity, when it happened in the set time zone, and a link to its own page', async () => {
    const tenant = new Tenant(on.a);
    await createRoute(on.a, { tenantIds: [tenant.id], channels: await openChannels(2) });
    await overrideSetting([on.a], 'notifications.content.time_zone', 'Asia/Shanghai');
    const occurredAt = '2020-05-01T20:30:00.000Z';
    const { notifications: made } = await report(tenant, { severity: 'CRITICAL', occurredAt });
    expect(made).toHaveLength(2);
    for (const one of made) {
      expect(one).toMatchObject({ severity: 'CRITICAL', occurredAt });
      const lines = one.content.split('\n');
      expect([lines[1], ...lines.slice(-2)]).toEqual([
        'Severity: CRITICAL',
        'Time: 2020-05-02 04:30:00 (Asia/Shanghai)',
        `${PUBLIC_URL}/?page=notifications&open=${one.id}&of=${tenant.id}`,
      ]);
    }
    const [plain] = (await report(tenant)).notifications;
    expect(plain.content).not.toContain('Severity');
    expect(Math.abs(Date.parse(plain.createdAt) - Date.parse(plain.occurredAt))).toBeLessThan(
      60_000,
    );
    const ahead = (minutes: number) => ({ occurredAt: new Date(Date.now() + minutes * 60_000) });
    expect(await report(tenant, ahead(1))).toMatchObject({ duplicated: false });
    expect(await report(tenant, ahead(60))).toMatchObject({ issues: [{ path: ['occurredAt'] }] });
  });

  it("sends a team's message once for each tenant and id, apart from executions", async () => {
    const { name: channel, receiver } = await openChannel(on.a);
    const tenant = new Tenant(on.a);
    await report(tenant, { executionIdentity: 'm1' });
    const message = {
      channel,
      messageId: 'm1',
      subject: 'Lift out\nof order',
      text: 'Floors 3 to 5.\r\n\r\n  <b>Use</b> the stairs.\n',
      severity: 'INFO',
      occurredAt: '2020-05-01T08:30:00Z',
    };
    const replies = await Promise.all(
      [on.a, on.b, on.a, on.b].map((client) => send(tenant.via(client), message)),
    );
    expect(replies.filter(({ duplicated }) => !duplicated)).toHaveLength(1);
    const { id, content } = await settled(on.a, replies[0].notifications[0]);
    expect(content.split('\n')).toEqual([
      'Message: Lift out of order',
      'Severity: INFO',
      `Tenant: ${tenant.id}`,
      'Time: 2020-05-01 08:30:00 (UTC)',
      expect.stringContaining(id),
      '',
      'Floors 3 to 5.',
      '',
      '  <b>Use</b> the stairs.',
    ]);
    expect(await send(tenant, { ...message, text: 'Another.' })).toMatchObject({
      duplicated: true,
      notifications: [{ id, content, origin: 'MESSAGE' }],
    });
    expect(receiver.requests).toMatchObject([
      {
        json: {
          type: 'notification.message',
          data: { content, occurredAt: '2020-05-01T08:30:00.000Z' },
        },
      },
    ]);
    expect(await send(new Tenant(on.a), message)).toMatchObject({ duplicated: false });

    const { client } = await createKey(on.a, 'VIEWER', [tenant.id]);
    const { notificationTenants } = await client.data('{ notificationTenants { nodes { name } } }');
    expect(notificationTenants.nodes).toEqual([{ name: 'Harbour Hotel' }]);
  });

  it('refuses a subject or text that is too long, and cuts neither', async () => {
    const tenant = new Tenant(on.a);
    const longest = { subject: '😀'.repeat(500), text: '😀'.repeat(10_000) };
    const [{ subject, content }] = (await send(tenant, longest)).notifications;
    expect([subject, content.split('\n').at(-1)]).toEqual([longest.subject, longest.text]);
    expect(
      await send(tenant, { subject: `${longest.subject} x`, text: `${longest.text}x` }),
    ).toMatchObject({ issues: [{ path: ['subject'] }, { path: ['text'] }] });
    expect(await send(tenant, { subject: ' \n' })).toMatchObject({
      issues: [{ path: ['subject'] }],
    });
  });

  it('fits a text of many lines to a bot by cutting its end, and keeps the facts and the link', async () => {
    const { name: channel, receiver } = await openChannel(on.a, { kind: 'WECOM' }, ACCEPTS.WECOM);
    const text = Array.from({ length: 900 }, (_, n) => `Room ${n}`).join('\n');
    const [queued] = (await send(new Tenant(on.a), { channel, text })).notifications;
    await settled(on.a, queued);
    const sent: string = receiver.requests[0]?.json.text.content;
    expect(Buffer.byteLength(sent)).toBeLessThanOrEqual(2048);
    expect(sent).toMatch(/Room 100\n.*…$/s);
    expect(sent.slice(0, -1)).toBe(queued.content.slice(0, sent.length - 1));
  });

  it("sends a module's message only if its transaction commits", async () => {
    const { database, deps } = contexts[0]!;
    const tenant = new Tenant(on.a);
    await createRoute(on.a, { tenantIds: [tenant.id], channels: await openChannels(2) });
    const message = { tenantId: tenant.id, messageId: 'm1', subject: 'Sold out' };
    const failing = database.transaction(async (transaction) => {
      await deps.notifications.send(message, transaction);
      throw new Error('The work fails.');
    });
    await expect(failing).rejects.toThrow('The work fails.');
    expect(await tenant.list()).toEqual([]);
    expect(await deps.notifications.send(message)).toMatchObject({
      duplicated: false,
      notifications: [{ subject: 'Sold out' }, { subject: 'Sold out' }],
    });
  });
});
