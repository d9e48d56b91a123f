// Alerts about channels, where alerts go, and retiring a channel.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { notifications } from '../../modules/notifications/index.ts';
import { acknowledge } from '../support/acknowledging-api.ts';
import type { Client, Untyped } from '../support/client.ts';
import { anyDatabase, deploy, temporaryFolder } from '../support/deployment.ts';
import { findings } from '../support/doctor.ts';
import {
  listChannels,
  listNotifications,
  mutate,
  openChannel,
  readNotification,
  settled,
  Tenant,
} from '../support/notifications-api.ts';
import { holding } from '../support/outbox.ts';
import { auditEvents, overrideSetting, resetSetting, setSetting } from '../support/platform-api.ts';
import { answer } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const DEFAULT_CHANNEL = 'notifications.routing.default_channel';
const ALERT_CHANNEL = 'notifications.routing.alert_channel';
const REFUSES = answer(401);

const folder = temporaryFolder();
afterAll(() => folder[Symbol.dispose]());
const relayFile = join(folder.path, 'relay');
const on = deploy(anyDatabase(), [notifications], { BALLAST_FAILURE_NOTIFICATION_FILE: relayFile });

const deliver = (channel: string) => new Tenant(on.a).deliver({ channel });
const use = (key: string, name: string) => overrideSetting([on.a, on.b], key, name);
const retire = (id: string) => mutate(on.a, 'channelRetire', { id });
const doctor = () => findings(on.env, [notifications]);

async function call(client: Client, name: string, input: object): Promise<Untyped> {
  const type = name.endsWith('Create') ? `${name[0]!.toUpperCase()}${name.slice(1)}` : 'Id';
  const made = name.startsWith('silence') ? 'Silence' : 'NotificationRoute';
  const document = `mutation ($input: ${type}Input!) {
    result: ${name}(input: $input) { __typename ... on ${made} { id } }
  }`;
  return (await client.data(document, { input })).result;
}

async function addRoute(input: object) {
  const name = randomUUID();
  const { id } = await call(on.a, 'notificationRouteCreate', { name, ...input });
  const remove = () => call(on.a, 'notificationRouteDelete', { id });
  onTestFinished(remove);
  return { name, remove };
}

async function channelNamed(name: string, filter?: object): Promise<Untyped> {
  const { channels } = await on.b.data(
    `query ($filter: ChannelFilter) { channels(filter: $filter, first: 1) { nodes {
      id retiredAt fromFile hasSecret
      health { state brokenSince lastSuccessAt lastFailureAt lastFailureProblem }
    } } }`,
    { filter: { name, ...filter } },
  );
  return channels.nodes[0];
}

/** Oldest first. Each commits with the result that caused it, so there is nothing to wait for. */
async function alertsAbout(name: string): Promise<Untyped[]> {
  const lists = ['broken', 'recovered'].map((what) =>
    listNotifications(on.b, { idOrKey: `notifications.channel-${what}.${name}` }),
  );
  return (await Promise.all(lists)).flat().sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

async function alertDelivery(): Promise<Untyped> {
  const fields = 'isWorking unmatchedRoutes channels { name state problem silenceId }';
  return (await on.b.data(`{ alertDelivery { ${fields} } }`)).alertDelivery;
}

describe('a channel that breaks', () => {
  it('raises one alert from two instances, and one when it works again at a new URL', async () => {
    const desk = await openChannel(on.a);
    await use(ALERT_CHANNEL, desk.name);
    const { id, name, receiver } = await openChannel(on.a);
    await deliver(name);
    const { lastSuccessAt } = (await channelNamed(name)).health;
    expect(lastSuccessAt).toEqual(expect.any(String));

    receiver.respond = REFUSES;
    const tenants = [on.a, on.b].flatMap((client) => Array(4).fill(new Tenant(client)));
    await Promise.all(tenants.map((tenant) => tenant.deliver({ channel: name })));
    expect((await channelNamed(name, { broken: true })).health).toEqual({
      state: 'FAILING',
      brokenSince: expect.any(String),
      lastSuccessAt,
      lastFailureAt: expect.any(String),
      lastFailureProblem: expect.stringContaining('HTTP 401'),
    });
    expect(await doctor()).toMatch(new RegExp(`problem channel ${name}: .*broken since.*HTTP 401`));

    receiver.respond = answer(200);
    await mutate(on.a, 'channelUpdate', { id, url: `${receiver.url}/new` });
    expect(await doctor()).toMatch(new RegExp(`warning channel ${name}: .*send it a test`));
    await settled(on.a, await mutate(on.a, 'channelTest', { id }));
    await deliver(name);
    expect((await channelNamed(name)).health).toMatchObject({
      state: 'HEALTHY',
      brokenSince: null,
      lastFailureProblem: expect.stringContaining('HTTP 401'),
    });
    for (const alert of await alertsAbout(name)) await settled(on.a, alert);
    expect(desk.receiver.requests.map(({ json }) => json.data.subject)).toEqual([
      expect.stringMatching(`${name} is broken.*HTTP 401`),
      expect.stringMatching(`${name} works again.*retry them: 8\\.`),
    ]);
  });

  it('by a long Retry-After on a 503 is told of, and its recovery counts what is in doubt', async () => {
    await use(ALERT_CHANNEL, (await openChannel(on.a)).name);
    const { id, name, receiver } = await openChannel(
      on.a,
      {},
      answer(503, '', { 'retry-after': '7200' }),
    );
    await deliver(name);
    receiver.respond = answer(200);
    await mutate(on.a, 'channelUpdate', { id, url: `${receiver.url}/new` });
    await deliver(name);
    expect((await alertsAbout(name)).map(({ subject }) => subject)).toEqual([
      expect.stringContaining('is broken'),
      expect.stringMatching(/works again.*close or resend: 1\./),
    ]);
  });

  it.each([
    ['URL', { url: '/new' }, answer(429, '', { 'retry-after': '7200' })],
    ['secret', { secret: `whsec_${'A'.repeat(32)}` }, REFUSES],
  ])(
    'is neither broken nor held back by a late answer to its earlier %s',
    async (_, change, late) => {
      const answers: (() => void)[] = [];
      const { id, name, receiver } = await openChannel(on.a, {}, (...request) =>
        answers.push(() => late(...request)),
      );
      const { notification } = await new Tenant(on.a).report({ channel: name });
      await until('the send is under way', () => answers.length > 0);
      const url = 'url' in change ? receiver.url + change.url : undefined;
      await mutate(on.a, 'channelUpdate', { id, ...change, url });
      receiver.respond = answer(200);
      answers[0]!();
      await until(
        'its result is stored',
        async () => (await readNotification(on.a, notification)).problem,
      );
      expect(await deliver(name)).toMatchObject({ state: 'ACCEPTED' });
      expect(await alertsAbout(name)).toEqual([]);
    },
  );

  it('is told of on the default channel if the alert channel is a relay that is off', async () => {
    const desk = await openChannel(on.a);
    await use(DEFAULT_CHANNEL, desk.name);
    await use(ALERT_CHANNEL, 'default');
    const { name } = await openChannel(on.a, {}, REFUSES);
    await deliver(name);
    expect((await alertsAbout(name)).map(({ channel }) => channel)).toContain(desk.name);
  });

  it('is told of again at once, but not without end', async () => {
    await use(ALERT_CHANNEL, (await openChannel(on.a)).name);
    const { name, receiver } = await openChannel(on.a);
    for (const status of Array(5).fill([401, 200]).flat()) {
      receiver.respond = answer(status);
      await deliver(name);
    }
    const told = async () =>
      (await alertsAbout(name)).map(({ subject }) => /is broken|works|keeps/.exec(subject)![0]);
    expect(await told()).toEqual([...Array(3).fill(['is broken', 'works']).flat(), 'keeps']);
    await on.sql(
      `update notifications_channel set last_break_at = last_break_at - interval '1 hour',
         last_success_at = '2001-01-01' where name = $1`,
      [name],
    );
    await deliver(name);
    expect((await told()).slice(7)).toEqual(['works']);
  });

  it('by giving up its only message is told of, unlike one send in doubt', async () => {
    await use(ALERT_CHANNEL, (await openChannel(on.a)).name);
    await overrideSetting([on.a, on.b], 'notifications.delivery.max_attempts', 1);
    const doubtful = await openChannel(on.a, {}, answer(500));
    const down = await openChannel(on.a);
    down.receiver.server.close();
    expect((await deliver(doubtful.name)).state).toBe('UNKNOWN');
    expect((await deliver(down.name)).state).toBe('FAILED_RETRYABLE');
    expect(await alertsAbout(doubtful.name)).toEqual([]);
    expect(await alertsAbout(down.name)).toHaveLength(1);
  });

  it('by a faulty relay file is told of, unlike one that is off', async () => {
    await use(ALERT_CHANNEL, (await openChannel(on.a)).name);
    const off = await openChannel(on.a, { enabled: false });
    for (const name of [off.name, 'default']) {
      await deliver(name);
      expect(await alertsAbout(name)).toEqual([]);
    }
    writeFileSync(relayFile, 'FAILURE_NOTIFICATION_ENABLED=true');
    onTestFinished(() => writeFileSync(relayFile, ''));
    await Promise.all([on.a, on.b].map((client) => new Tenant(client).deliver()));
    expect(await alertsAbout('default')).toMatchObject([
      { subject: expect.stringContaining('lacks WEBHOOK_SEND_URL') },
    ]);
    await use(ALERT_CHANNEL, '');
    expect((await alertDelivery()).channels).toMatchObject([{ state: 'UNUSABLE' }]);
  });

  it('is told of on a route that names _platform, and on no other', async () => {
    const [own, all] = [await openChannel(on.a), await openChannel(on.a)];
    const { name } = await openChannel(on.a, {}, REFUSES);
    await addRoute({ tenantIds: ['_platform'], channels: [name, own.name] });
    await addRoute({ channels: [all.name] });
    await deliver(name);
    expect(await alertsAbout(name)).toMatchObject([{ channel: own.name }]);
  });

  it('and its broken stand-in tell of each other once, and the doctor says that nobody hears', async () => {
    const [first, second] = [
      await openChannel(on.a, {}, REFUSES),
      await openChannel(on.a, {}, REFUSES),
    ];
    await use(ALERT_CHANNEL, first.name);
    await use(DEFAULT_CHANNEL, second.name);
    await deliver(first.name);
    for (const [about, { name: channel }] of [
      [first, second],
      [second, first],
    ] as const) {
      const alerts = await alertsAbout(about.name);
      expect(alerts).toMatchObject([{ channel }]);
      await settled(on.a, alerts[0]);
    }
    expect(await alertsAbout(first.name)).toHaveLength(1);
    expect(await alertDelivery()).toMatchObject({
      isWorking: false,
      channels: [first, second].map(({ name }) => ({ name, state: 'BROKEN' })),
    });
    expect(await doctor()).toMatch(/warning alerts: .*no working channel.*HTTP 401/);
  });
});

describe("Ballast's own alerts", () => {
  it('reach nobody while their only channel is off, missing or broken', async () => {
    const nobody = (state: string) => ({ isWorking: false, channels: [{ state }] });
    expect(await alertDelivery()).toMatchObject(nobody('OFF'));
    const { name, receiver } = await openChannel(on.a);
    await use(DEFAULT_CHANNEL, name);
    expect(await alertDelivery()).toMatchObject({ isWorking: true, channels: [{ name }] });
    receiver.respond = REFUSES;
    await deliver(name);
    expect(await alertsAbout(name)).toEqual([]);
    expect(await alertDelivery()).toMatchObject(nobody('BROKEN'));
    await on.sql(`update platform_setting set value = '"gone"' where key = $1`, [DEFAULT_CHANNEL]);
    await expect.poll(alertDelivery).toMatchObject(nobody('MISSING'));
  });

  it('show a silence that holds them, and a route that misses them', async () => {
    const { name } = await openChannel(on.a);
    await use(DEFAULT_CHANNEL, name);
    const tenantIds = ['_platform'];
    const route = await addRoute({ tenantIds, severities: ['CRITICAL'], channels: ['default'] });
    const endsAt = new Date(Date.now() + 3_600_000);
    const { id } = await call(on.a, 'silenceCreate', { tenantIds, endsAt, reason: 'An upgrade' });
    onTestFinished(() => call(on.a, 'silenceEnd', { id }));
    expect(await alertDelivery()).toEqual({
      isWorking: false,
      channels: [{ name, state: 'SILENCED', problem: null, silenceId: id }],
      unmatchedRoutes: [route.name],
    });
    expect(await doctor()).toMatch(/warning alerts: .*a silence holds.*\nwarning route .*no alert/);
  });
});

describe('retiring a channel', () => {
  it('is refused, with what uses it, until nothing does', async () => {
    const held = holding();
    const { id, name, receiver } = await openChannel(on.a, {}, answer(500));
    const other = await openChannel(on.a);
    const tenant = new Tenant(on.b);
    const inDoubt = await deliver(name);
    receiver.respond = REFUSES;
    const paused = await deliver(name);
    await settled(on.a, await mutate(on.a, 'channelTest', { id }));
    receiver.respond = held.respond;
    const { notification: sending } = await tenant.report({ channel: name });
    const escalation = [{ afterSeconds: 600, channels: [name] }];
    const route = await addRoute({ tenantIds: [tenant.id], channels: [other.name], escalation });
    const escalating = await tenant.deliver();
    await overrideSetting([on.b], ALERT_CHANNEL, name);
    expect((await retire(id)).message.split(/(?<=\.) /)).toEqual([
      'This channel is in use.',
      `Settings that name it: ${ALERT_CHANNEL}.`,
      `Routes that name it: ${route.name}.`,
      'Escalation steps that are still to tell it: 1.',
      'Notifications that wait, are held or are being sent: 1.',
      'Notifications to retry on another channel, or to discard: 1.',
      'Notifications in doubt, to close or resend: 1.',
      'Retire it once nothing uses it.',
    ]);

    for (const admin of [on.a, on.b]) await resetSetting(admin, ALERT_CHANNEL);
    await route.remove();
    await acknowledge(on.a, escalating);
    held.release();
    await settled(on.a, sending);
    const named = ({ id, tenantId }: Untyped) => ({ id, tenantId });
    await mutate(on.a, 'notificationRetry', { ...named(paused), channel: other.name });
    await mutate(on.a, 'notificationClose', { ...named(inDoubt), note: 'It arrived.' });
    expect(await retire(id)).toMatchObject({ __typename: 'Channel', enabled: false });
    expect(await tenant.list({ channel: name })).toMatchObject([{ state: 'ACCEPTED' }]);
  });

  it('erases its target, and takes it out of use for good', async () => {
    const secret = `whsec_${Buffer.alloc(24).toString('base64')}`;
    const { id, name, receiver } = await openChannel(on.a, { secret });
    for (const _ of [1, 2]) expect(await retire(id)).toMatchObject({ name });
    expect(await auditEvents(on.a, { target: id, action: 'channelRetire' })).toHaveLength(1);
    expect(
      await on.sql('select sealed_target from notifications_channel where id = $1', [id]),
    ).toEqual([{ sealed_target: null }]);
    expect(await channelNamed(name)).toBeUndefined();
    expect(await channelNamed(name, { includeRetired: true })).toMatchObject({
      retiredAt: expect.any(String),
      fromFile: false,
      hasSecret: false,
    });
    const refusals = await Promise.all([
      mutate(on.b, 'channelUpdate', { id, enabled: true }),
      mutate(on.b, 'channelTest', { id }),
      mutate(on.b, 'channelCreate', { name, kind: 'WEBHOOK', url: receiver.url }),
      setSetting(on.b, ALERT_CHANNEL, name),
    ]);
    for (const refusal of refusals)
      expect(refusal).toMatchObject({ message: expect.stringContaining('retired') });
    expect((await new Tenant(on.b).report({ channel: name })).__typename).toBe('NotFoundError');
    expect(await doctor()).not.toContain(name);
  });

  it.each<[string, (name: string) => Promise<Untyped>]>([
    ['report', (channel) => new Tenant(on.b).report({ channel })],
    ['setting', (name) => setSetting(on.b, ALERT_CHANNEL, name)],
    [
      'route',
      (name) =>
        call(on.b, 'notificationRouteCreate', { name, tenantIds: [name], channels: [name] }),
    ],
  ])('and a %s that names it never both succeed', async (_, name) => {
    onTestFinished(async () => {
      for (const admin of [on.a, on.b]) await resetSetting(admin, ALERT_CHANNEL);
    });
    for (let round = 0; round < 4; round++) {
      const channel = await openChannel(on.a, { enabled: false });
      const results = await Promise.all([name(channel.name), retire(channel.id)]);
      expect(results.filter(({ __typename }) => __typename.endsWith('Error'))).toHaveLength(1);
    }
  });

  it("of the relay file keeps the default channel's setting from being reset to it", async () => {
    const { name } = await openChannel(on.a);
    await setSetting(on.a, DEFAULT_CHANNEL, name);
    const { id } = (await listChannels(on.a)).find(({ fromFile }) => fromFile);
    await until('it is retired', async () => {
      await mutate(on.a, 'notificationBulkDiscard', { filter: { channel: 'default' } });
      return (await retire(id)).__typename === 'Channel';
    });
    expect(await resetSetting(on.a, DEFAULT_CHANNEL)).toEqual({ __typename: 'ValidationError' });
  });
});
