import { hash, randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { type Notifications, notifications } from '../../modules/notifications/index.ts';
import { defineModule, type ModuleContext, type Transaction } from '../../server/index.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import {
  listNotifications,
  mutation,
  openChannel,
  settled,
  Tenant,
} from '../support/notifications-api.ts';
import { createKey, KEY_CREATE, overrideSetting } from '../support/platform-api.ts';
import { until } from '../support/until.ts';

const ALERT_CHANNEL = 'notifications.routing.alert_channel';
const DEFAULT_CHANNEL = 'notifications.routing.default_channel';
const AT = '2020-05-01T08:30:00Z';

describeOnBoth('reporting', (kind) => {
  /** What a module that depends on this one is given, on each instance. */
  const contexts: ModuleContext<{}, { notifications: Notifications }>[] = [];
  const reporter = defineModule({
    name: 'reporter',
    requires: { notifications },
    create: (context) => contexts.push(context),
  });
  const heard: string[] = [];
  const brokenSink = defineModule({
    name: 'broken-sink',
    create: () => null,
    async onAlert(_, { key }, transaction) {
      if (key.startsWith('breaks')) await transaction.query('select 1 / 0');
      if (!key.startsWith('waits')) return;
      // As a lock that does not come, as long as the work's transaction is open.
      if (heard.push(key) <= 2) await transaction.query(`do 'begin raise lock_not_available; end'`);
    },
  });
  const on = deploy(kind, [brokenSink, ...bundledModules, reporter]);

  const first = () => contexts[0]!;
  const rollBack = (work: (transaction: Transaction) => Promise<unknown>) =>
    expect(
      first().database.transaction(async (transaction) => {
        await work(transaction);
        throw new Error('The work fails.');
      }),
    ).rejects.toThrow('The work fails.');

  async function alerts(key: string) {
    const all = await listNotifications(on.a, { tenantId: '_platform' });
    return all.filter(({ executionIdentity }) => executionIdentity === key);
  }

  it('sends a final failure with its tenant, subject, stage, reason and record id', async () => {
    const { name, receiver } = await openChannel(on.a);
    const tenant = new Tenant(on.a);
    const content = [
      'Processing has finally failed',
      `Tenant: Harbour Hotel (${tenant.id})`,
      'Subject: Booking 42',
      'Stage: parse',
      'Reason: It timed out (TIMEOUT)',
      'Record id: record-1',
      'Time: 2020-05-01 08:30:00 (UTC)',
    ].join('\n');
    const sent = await tenant.deliver({
      channel: name,
      executionIdentity: 'run-1',
      occurredAt: AT,
    });
    expect(sent).toMatchObject({ origin: 'FAILURE', state: 'ACCEPTED', attemptCount: 1, content });
    expect(receiver.requests.map(({ json }) => json.data.content)).toEqual([content]);
    expect(
      await on.sql('select dedupe_key from notifications_notification where id = $1', [sent.id]),
    ).toEqual([{ dedupe_key: hash('sha256', `${tenant.id}\nrun-1\nFINAL_FAILURE`) }]);
  });

  it('queues nothing for any other outcome, which leaves room for a later failure', async () => {
    const tenant = new Tenant(on.a);
    const { __type } = await on.a.data(
      '{ __type(name: "ProcessingOutcome") { enumValues { name } } }',
    );
    for (const { name: outcome } of __type.enumValues) {
      if (outcome === 'FINAL_TECHNICAL_FAILURE') continue;
      expect(await tenant.report({ outcome, executionIdentity: 'run' })).toMatchObject({
        notification: null,
        duplicated: false,
      });
    }
    expect(await tenant.list()).toEqual([]);
    expect(await tenant.report({ executionIdentity: 'run' })).toMatchObject({
      notification: { tenantId: tenant.id },
      duplicated: false,
    });
  });

  it('makes one notification of reports that race on both instances', async () => {
    const { name, receiver } = await openChannel(on.a);
    const tenant = new Tenant(on.a);
    const replies = await Promise.all(
      Array.from({ length: 12 }, (_, n) =>
        tenant
          .via(n % 2 ? on.a : on.b)
          .report({ channel: name, executionIdentity: 'run', stage: `stage ${n}` }),
      ),
    );
    const winner = replies.findIndex(({ duplicated }) => !duplicated);
    expect(replies.filter(({ duplicated }) => duplicated)).toHaveLength(11);
    const { id } = await settled(on.a, replies[winner].notification);
    for (const { notification } of replies) {
      expect(notification).toMatchObject({ id, stage: `stage ${winner}` });
    }
    expect(receiver.requests).toHaveLength(1);
  });

  it('freezes the content at the first report, and words later ones by the setting', async () => {
    const tenant = new Tenant(on.a);
    const { id, content } = (await tenant.report({ executionIdentity: 'run' })).notification;
    await overrideSetting([on.a, on.b], 'notifications.content.language', 'zh');
    const repeat = { executionIdentity: 'run', subject: 'Another', channel: 'missing' };
    expect(await tenant.via(on.b).report(repeat)).toMatchObject({
      duplicated: true,
      notification: { id, content, channel: 'default' },
    });
    const other = new Tenant(on.a);
    expect(await other.report({ executionIdentity: 'run', occurredAt: AT })).toMatchObject({
      duplicated: false,
      notification: {
        content: `处理最终失败\n租户：Harbour Hotel (${other.id})\n主题：Booking 42\n阶段：parse\n原因：处理超时 (TIMEOUT)\n记录编号：record-1\n时间：2020-05-01 08:30:00 (UTC)`,
      },
    });
  });

  it('makes the name and the subject one line, cut at 500 characters', async () => {
    const { notification } = await new Tenant(on.a).report({
      tenantName: ' Harbour\r\nRecord id: forged\u2028Hotel\n',
      subject: `订${'😀'.repeat(20_000)}`,
    });
    expect(notification.tenantName).toBe('Harbour Record id: forged Hotel');
    expect(notification.subject).toBe(`订${'😀'.repeat(499)}`);
    expect(notification.content.split('\n')).toHaveLength(7);
  });

  it('takes only one line of up to 64 characters as stage and record id', async () => {
    const tenant = new Tenant(on.a);
    for (const text of ['', 'two\nlines', 'x'.repeat(65)]) {
      expect(await tenant.report({ stage: text, recordId: text })).toMatchObject({
        issues: [{ path: ['stage'] }, { path: ['recordId'] }],
      });
    }
    const longest = { stage: '😀'.repeat(64), recordId: '单'.repeat(64) };
    expect(await tenant.report(longest)).toMatchObject({ notification: longest });
  });

  it('refuses free text as a reason, and a channel that does not exist', async () => {
    const tenant = new Tenant(on.a);
    const input = tenant.failure({ reason: 'NullPointerException' });
    expect((await on.a.send(mutation('failureReport'), { input })).errors).toHaveLength(1);
    await expect(first().deps.notifications.report(input)).rejects.toMatchObject({
      issues: [{ path: ['reason'] }],
    });
    expect(await tenant.report({ channel: 'missing' })).toMatchObject({
      __typename: 'NotFoundError',
    });
    expect(await tenant.list()).toEqual([]);
  });

  it("sends a module's report only if its transaction commits", async () => {
    const { name, receiver } = await openChannel(on.a);
    const tenant = new Tenant(on.a);
    const failure = tenant.failure({ channel: name });
    const { database, deps } = first();
    await rollBack((transaction) => deps.notifications.report(failure, transaction));
    expect(await tenant.list()).toEqual([]);
    const [made, repeat] = await database.transaction(async (transaction) => [
      await deps.notifications.report(failure, transaction),
      await deps.notifications.report(failure, transaction),
    ]);
    expect([made?.duplicated, repeat?.duplicated]).toEqual([false, true]);
    expect(await settled(on.a, made?.notification)).toMatchObject({ state: 'ACCEPTED' });
    expect(await deps.notifications.report(failure)).toMatchObject({ duplicated: true });
    expect(receiver.requests).toHaveLength(1);
  });

  it('sends an alert only if its transaction commits, on the default channel', async () => {
    const { name, receiver } = await openChannel(on.a);
    await overrideSetting([on.a], DEFAULT_CHANNEL, name);
    const { alert, database } = first();
    await rollBack((transaction) => alert('disk', 'Undone.', transaction));
    await database.transaction((transaction) => alert('disk', 'It is\nfull.', transaction));
    const queued = await alerts('disk');
    expect(queued).toMatchObject([{ origin: 'ALERT', tenantId: '_platform', channel: name }]);
    await settled(on.a, queued[0]);
    expect(receiver.requests.map(({ json }) => json.data.content)).toEqual([
      expect.stringMatching(/^Ballast alert: disk\nIt is full\.\nTime: [-\d]+ [:\d]+ \(UTC\)$/),
    ]);
  });

  it('queues an alert once for each key and quiet period, on the alert channel', async () => {
    await openChannel(on.a, { name: 'on-call' });
    await overrideSetting([on.a, on.b], ALERT_CHANNEL, 'on-call');
    const raise = (key: string) =>
      Promise.all([...contexts, ...contexts].map(({ alert }) => alert(key, 'Trouble.')));
    await raise('noisy');
    await raise('other');
    expect(await alerts('noisy')).toMatchObject([{ channel: 'on-call' }]);
    expect(await alerts('other')).toHaveLength(1);
    const age = (minutes: number) =>
      on.sql('update notifications_alert set queued_at = now() - make_interval(mins => $1)', [
        minutes,
      ]);
    await age(59);
    await raise('noisy');
    expect(await alerts('noisy')).toHaveLength(1);
    await age(61);
    await raise('noisy');
    expect(await alerts('noisy')).toHaveLength(2);
  });

  it('queues no alert about the outbox', async () => {
    await first().alert('notifications.stuck', 'Nothing leaves.');
    expect(await alerts('notifications.stuck')).toEqual([]);
  });

  it('keeps the work and the other sinks going when one sink fails', async () => {
    const tenant = new Tenant(on.a);
    const { alert, database, deps } = first();
    await database.transaction(async (transaction) => {
      await alert('breaks', 'Trouble.', transaction);
      await deps.notifications.report(tenant.failure(), transaction);
    });
    expect(await tenant.list()).toHaveLength(1);
    expect(await alerts('breaks')).toHaveLength(1);
  });

  it('passes an alert on after the commit, if its sink met a lock before', async () => {
    const { database, alert } = first();
    await database.transaction((transaction) => alert('waits', 'Trouble.', transaction));
    await until('it is tried again', () => heard.length === 3);
    expect(await alerts('waits')).toHaveLength(1);
  });

  it('keeps the tenant _platform from keys and reports', async () => {
    const input = { name: 'k', role: 'VIEWER' as const, tenantIds: ['_platform'] };
    expect((await on.a.data(KEY_CREATE, { input })).apiKeyCreate).toMatchObject({
      issues: [{ path: ['tenantIds', '0'] }],
    });
    expect(await new Tenant(on.a, '_platform').report()).toMatchObject({
      issues: [{ path: ['tenantId'] }],
    });
    await first().alert('private', 'Trouble.');
    const { client } = await createKey(on.a, 'ADMIN', [randomUUID()]);
    expect(await listNotifications(client, {})).toEqual([]);
  });
});
