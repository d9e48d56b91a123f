import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { type Notifications, notifications } from '../../modules/notifications/index.ts';
import { defineModule, type ModuleContext } from '../../server/index.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { listNotifications, mutate, settled, Tenant } from '../support/notifications-api.ts';
import { ACCEPTS, inTurn, openChannel, setDelivery, type TestChannel } from '../support/outbox.ts';
import { auditEvents, createKey } from '../support/platform-api.ts';
import { answer } from '../support/receiver.ts';
import {
  createSilence,
  endSilence,
  hoursAround,
  inSeconds,
  listSilences,
  readHold,
  SILENCE_CREATE,
  trySilence,
} from '../support/silences-api.ts';
import { until } from '../support/until.ts';

/** What a module that depends on this one is given, on each instance. */
const contexts: ModuleContext<{}, { notifications: Notifications }>[] = [];
const dependant = defineModule({
  name: 'dependant',
  requires: { notifications },
  create: (context) => contexts.push(context),
});
const on = deploy(anyDatabase(), [...bundledModules, dependant]);
// So that only events and timers can release.
beforeAll(() => setDelivery([on.a, on.b], { poll_seconds: 3600 }));

const idsOf = (rows: Untyped[]) => rows.map(({ id }) => id);

/** A tenant of its own, that reports to a channel through the second instance. */
function reporter({ name }: TestChannel) {
  const tenant = new Tenant(on.b);
  const report = async (changes?: object): Promise<Untyped> =>
    (await tenant.report({ channel: name, ...changes })).notification;
  return { tenant, tenantIds: [tenant.id], report };
}

describe.concurrent('a silence', () => {
  it('lists what it holds, and sends that as one summary, or singly to a WEBHOOK', async ({
    expect,
  }) => {
    await using chat = await openChannel(on.a, { kind: 'SLACK' });
    await using hook = await openChannel(on.a);
    const { tenant, tenantIds, report } = reporter(chat);
    const key = await createKey(on.a, 'OPERATOR');
    const silence = await createSilence(key.client, { tenantIds });
    const author = `a OPERATOR key (${key.id})`;
    expect(silence).toMatchObject({ state: 'ACTIVE', author, holdsUntil: silence.endsAt });
    for (const recordId of ['r1', 'r2', 'r3']) {
      await report({ recordId });
      await report({ recordId, channel: hook.name });
    }
    const held = await listNotifications(on.a, { silenceId: silence.id, states: ['HELD'] });
    expect(held).toHaveLength(6);
    expect(await readHold(on.a, held[0])).toMatchObject({
      dueAt: null,
      heldUntil: silence.endsAt,
      silence: { id: silence.id, heldCount: 6 },
    });
    await mutate(on.a, 'notificationDiscard', { tenantId: tenant.id, id: held[0].id });
    expect([...chat.requests, ...hook.requests]).toEqual([]);

    expect(await endSilence(on.b, silence)).toMatchObject({ state: 'ENDED', holdsUntil: null });
    await chat.allReach(3, 'ACCEPTED');
    await hook.allReach(2, 'ACCEPTED');
    expect(chat.requests.map(({ json }) => json.text)).toEqual([
      expect.stringMatching(/Held back by a silence: 3.*r1, r2, r3/s),
    ]);
    expect(hook.requests).toHaveLength(2);
    expect(await readHold(on.a, held[1])).toMatchObject({
      heldUntil: null,
      silence: { id: silence.id, heldCount: 0 },
    });
    expect(await endSilence(on.a, silence)).toMatchObject({ __typename: 'ConflictError' });
    expect(await auditEvents(on.a, { tenantId: tenant.id, target: silence.id })).toMatchObject([
      { action: 'silenceEnd', before: { endsAt: silence.endsAt } },
      { action: 'silenceCreate', actor: author, after: { reason: 'Maintenance', tenantIds } },
    ]);
  });

  it('holds only what meets all its conditions, and CRITICAL only by name', async ({ expect }) => {
    await using channel = await openChannel(on.a);
    await using other = await openChannel(on.a);
    const { tenantIds, report } = reporter(channel);
    const isHeld = async (changes?: object) => (await report(changes)).state === 'HELD';
    await createSilence(on.a, {
      tenantIds,
      reasons: ['TIMEOUT'],
      origins: ['FAILURE'],
      channels: [channel.name],
    });
    await createSilence(on.a, { tenantIds, origins: ['MESSAGE'] });
    expect(await isHeld()).toBe(true);
    for (const change of [
      { tenantId: randomUUID() },
      { reason: 'INTERNAL_ERROR' },
      { channel: other.name },
      { severity: 'CRITICAL' },
    ])
      expect(await isHeld(change), JSON.stringify(change)).toBe(false);
    await createSilence(on.a, { tenantIds, severities: ['CRITICAL'] });
    expect(await isHeld({ severity: 'CRITICAL' })).toBe(true);
    expect(await isHeld({ channel: other.name })).toBe(false);
  });

  it('lets go by itself when its time has come', async ({ expect }) => {
    await using channel = await openChannel(on.a);
    const { tenantIds, report } = reporter(channel);
    // The first keeps it held, however late the report comes.
    const first = await createSilence(on.a, { tenantIds });
    await report();
    const { endsAt } = await createSilence(on.a, { tenantIds, endsAt: null, durationSeconds: 2 });
    await endSilence(on.a, first);
    await channel.allReach(1, 'ACCEPTED');
    const [{ id }] = await listNotifications(on.a, { channel: channel.name });
    const [{ started }] = await on.sql(
      'select started_at >= $2 as started from notifications_attempt where notification_id = $1',
      [id, endsAt],
    );
    expect(started).toBe(true);
  });

  it('holds if it ends last, and hands over to another if it is ended early', async ({
    expect,
  }) => {
    await using channel = await openChannel(on.a);
    const { tenantIds, report } = reporter(channel);
    const short = await createSilence(on.a, { tenantIds });
    const long = await createSilence(on.a, { tenantIds, endsAt: inSeconds(7200) });
    const one = await report();
    expect((await readHold(on.a, one)).silence.id).toBe(long.id);
    await endSilence(on.a, long);
    await expect
      .poll(() => readHold(on.a, one))
      .toMatchObject({ state: 'HELD', heldUntil: short.endsAt, silence: { id: short.id } });
    await endSilence(on.a, short);
    await channel.allReach(1, 'ACCEPTED');
  });

  it('holds within its quiet hours, until they end, and not before its start', async ({
    expect,
  }) => {
    await using channel = await openChannel(on.a);
    const { tenant, tenantIds, report } = reporter(channel);
    const later = await createSilence(on.a, { tenantIds, startsAt: inSeconds(1800) });
    const tonight = await createSilence(on.a, {
      tenantIds,
      endsAt: null,
      quietHours: hoursAround(2, 4),
    });
    expect(later).toMatchObject({ state: 'SCHEDULED', nextStartsAt: later.startsAt });
    expect(Date.parse(tonight.nextStartsAt) - Date.now()).toBeCloseTo(2 * 3_600_000, -6);
    expect((await settled(on.a, await report())).state).toBe('ACCEPTED');
    const now = await createSilence(on.a, {
      tenantIds,
      endsAt: null,
      quietHours: hoursAround(-1, 1),
    });
    expect(Date.parse(now.holdsUntil) - Date.now()).toBeCloseTo(3_600_000, -6);
    const one = await report();
    expect(await readHold(on.a, one)).toMatchObject({ state: 'HELD', heldUntil: now.holdsUntil });

    await endSilence(on.a, later);
    const listed = async (filter: object) =>
      idsOf(await listSilences(on.b, { tenantId: tenant.id, ...filter }));
    expect(await listed({ states: ['ACTIVE'] })).toEqual([now.id]);
    expect(await listed({ states: ['SCHEDULED', 'ENDED'] })).toEqual([tonight.id, later.id]);
    expect(await listed({ recurs: true, channel: channel.name })).toEqual([now.id, tonight.id]);
    expect(await listed({ recurs: false })).toEqual([later.id]);
    expect(await listed({ id: 'no id' })).toEqual([]);

    // The morning comes, and the silence goes on.
    await on.sql('update notifications_silence set quiet_hours = $2::text::jsonb where id = $1', [
      now.id,
      JSON.stringify(hoursAround(-2, -1)),
    ]);
    await on.sql('update notifications_notification set held_until = now() where id = $1', [
      one.id,
    ]);
    await report();
    await channel.allReach(3, 'ACCEPTED');
  });

  it('takes what already waits when it is created', async ({ expect }) => {
    const throttle = answer(429, '', { 'retry-after': '600' });
    await using channel = await openChannel(on.a, { respond: inTurn(throttle, ACCEPTS.WEBHOOK) });
    const { tenantIds, report } = reporter(channel);
    await report();
    await channel.allReach(1, 'RETRY_WAIT');
    await report();
    await report({ severity: 'CRITICAL' });
    expect(await createSilence(on.a, { tenantIds })).toMatchObject({ heldCount: 2 });
    expect(await channel.counts()).toEqual({ HELD: 2, READY: 1 });
  });

  it.skipIf(anyDatabase() === 'embedded')(
    'leaves nothing behind of a report that commits after its early end',
    async ({ expect }) => {
      await using channel = await openChannel(on.a);
      const { tenant, tenantIds, report } = reporter(channel);
      const silence = await createSilence(on.a, { tenantIds });
      await report();
      const { database, deps } = contexts[1]!;
      await database.transaction(async (transaction) => {
        const { notification } = await deps.notifications.report(
          tenant.failure({ channel: channel.name }),
          transaction,
        );
        expect(notification?.state).toBe('HELD');
        await endSilence(on.a, silence);
        await channel.allReach(1, 'ACCEPTED');
      });
      await channel.allReach(2, 'ACCEPTED');
    },
  );
});

describe('silenceCreate', () => {
  const night = { from: '22:00', to: '07:00', timeZone: 'UTC' };

  it.each<[string, object]>([
    ['endsAt', { endsAt: null }],
    ['endsAt', { endsAt: inSeconds(-1) }],
    ['endsAt', { startsAt: inSeconds(86_400) }],
    ['endsAt', { quietHours: hoursAround(5, 6) }],
    ['durationSeconds', { durationSeconds: 60 }],
    ['durationSeconds', { endsAt: null, durationSeconds: 0 }],
    ['tenantIds', { tenantIds: [] }],
    ['tenantIds', { origins: ['ALERT'] }],
    ['severities', { severities: [] }],
    ['origins', { origins: ['TEST'] }],
    ['reasons', { origins: ['MESSAGE'], reasons: ['TIMEOUT'] }],
    ['channels.1', { channels: ['default', 'a typo'] }],
    ['quietHours.from', { quietHours: { ...night, from: '10 pm' } }],
    ['quietHours.to', { quietHours: { ...night, to: '22:00' } }],
    ['quietHours.days', { quietHours: { ...night, days: [] } }],
    ['quietHours.timeZone', { quietHours: { ...night, timeZone: 'Asia/Beijing' } }],
  ])('refuses %s in %j', async (path, changes) => {
    expect((await trySilence(on.a, changes)).issues).toEqual([{ path: path.split('.') }]);
  });

  it('reads 7:00 and 24:00 as people mean them', async () => {
    const quietHours = { ...night, from: '7:00', to: '24:00' };
    expect(
      await createSilence(on.a, { tenantIds: [randomUUID()], endsAt: null, quietHours }),
    ).toMatchObject({ quietHours: { from: '07:00', to: '00:00' } });
  });

  it("holds Ballast's own alerts only if it names their tenant", async () => {
    const alert = async () => {
      const key = randomUUID();
      await contexts[0]!.alert(key, 'Something broke.');
      return until(
        'it is queued',
        async () => (await listNotifications(on.a, { idOrKey: key }))[0],
      );
    };
    const all = await createSilence(on.a, {});
    onTestFinished(() => endSilence(on.a, all));
    expect((await alert()).state).not.toBe('HELD');
    const own = await createSilence(on.a, { tenantIds: ['_platform'] });
    onTestFinished(() => endSilence(on.a, own));
    expect((await alert()).state).toBe('HELD');
  });
});

describe('a key that is limited to tenants', () => {
  it('silences, lists and ends only its own, and learns of no other tenant', async () => {
    await using channel = await openChannel(on.a);
    await using foreign = await openChannel(on.a);
    const [own, other] = [reporter(channel), reporter(foreign)];
    const { client } = await createKey(on.a, 'OPERATOR', own.tenantIds);
    const tenantIds = [own.tenant.id, other.tenant.id];
    const input = { reason: 'Mine', endsAt: inSeconds(60), tenantIds };
    const { errors } = await client.send(SILENCE_CREATE, { input });
    expect(errors?.[0]?.extensions.code).toBe('FORBIDDEN');
    expect(await trySilence(client, { channels: [foreign.name] })).toMatchObject({
      issues: [{ path: ['channels', '0'] }],
    });
    const mine = await createSilence(client, {});
    expect(mine.tenantIds).toEqual(own.tenantIds);
    expect((await other.report()).state).not.toBe('HELD');

    const channels = [channel.name, foreign.name];
    const shared = await createSilence(on.a, { tenantIds, channels, endsAt: inSeconds(7200) });
    await other.report();
    expect((await readHold(client, await own.report())).silence).toEqual({
      ...shared,
      __typename: undefined,
      tenantIds: own.tenantIds,
      channels: [channel.name],
      isPartial: true,
      heldCount: 1,
    });
    expect(idsOf(await listSilences(client))).toEqual([mine.id]);
    expect(JSON.stringify(await auditEvents(client))).not.toContain(other.tenant.id);
    expect(await endSilence(client, shared)).toMatchObject({ __typename: 'NotFoundError' });
    expect(await endSilence(client, mine)).toMatchObject({ state: 'ENDED' });
  });

  it("has 100 live silences at most, and uses up no other key's", async () => {
    const tenantIds = [randomUUID()];
    const { client } = await createKey(on.a, 'OPERATOR', tenantIds);
    const first = await createSilence(client, {});
    await on.sql(
      `insert into notifications_silence (id, tenant_ids, starts_at, ends_at, reason, author, author_id)
       select gen_random_uuid(), tenant_ids, starts_at, ends_at, reason, author, author_id
       from notifications_silence, generate_series(1, 98) where id = $1`,
      [first.id],
    );
    const racing = await Promise.all(
      [on.a, on.b, on.a].map((instance) => trySilence(instance.as(client.token), {})),
    );
    expect(racing.map(({ __typename }): string => __typename).sort()).toEqual([
      'ConflictError',
      'ConflictError',
      'Silence',
    ]);
    await createSilence((await createKey(on.a, 'OPERATOR', tenantIds)).client, {});
    await endSilence(client, first);
    await createSilence(client, {});
  });
});
