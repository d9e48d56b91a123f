import { createHmac, randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { Webhook } from 'standardwebhooks';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { notifications } from '../../modules/notifications/index.ts';
import { defineModule } from '../../server/index.ts';
import { Client } from '../support/client.ts';
import {
  anyDatabase,
  createStore,
  deploy,
  describeOnPostgres,
  startInstance,
  temporaryFolder,
} from '../support/deployment.ts';
import {
  listChannels,
  mutate,
  mutation,
  openChannel,
  readNotification,
  settled,
  Tenant,
} from '../support/notifications-api.ts';
import { auditEvents, createKey, overrideSetting } from '../support/platform-api.ts';
import { spawnBallast } from '../support/process.ts';
import { answer, type Respond, startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const TOKEN = 'hush'.repeat(8);
const SIGNING_SECRET = 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw';
const RELAY_ACCEPTS = answer(200, { code: 0, data: true });
const PAUSED = { state: 'PAUSED_CONFIGURATION', attemptCount: 0 };

function moduleWithKind(mark: string) {
  return defineModule({
    name: 'pager',
    requires: { notifications },
    create: ({ deps }) =>
      deps.notifications.kinds.register({
        mark,
        description: 'A pager.',
        request: ({ recordId }, { url }) => ({ url, body: JSON.stringify({ page: recordId }) }),
        judge: ({ body }) => ({ outcome: body === 'paged' ? 'ACCEPTED' : 'UNKNOWN' }),
      }),
  });
}

function relayFile(url: string, configId = '7', enabled = true) {
  return [
    `FAILURE_NOTIFICATION_ENABLED=${enabled}`,
    `WEBHOOK_EXTERNAL_TOKEN=${TOKEN}`,
    `WEBHOOK_CONFIG_ID=${configId}`,
    `WEBHOOK_SEND_URL=${url}`,
  ].join('\r\n');
}

const folder = temporaryFolder();
afterAll(() => folder[Symbol.dispose]());
const relayPath = join(folder.path, 'relay.env');
const on = deploy(anyDatabase(), [...bundledModules, moduleWithKind('PAGER')], {
  BALLAST_FAILURE_NOTIFICATION_FILE: relayPath,
});

async function sendThrough(options: object, respond: Respond, failure?: object) {
  const { name, receiver } = await openChannel(on.a, options, respond);
  const notification = await new Tenant(on.a).deliver({ channel: name, ...failure });
  expect(receiver.requests).toHaveLength(1);
  const request = receiver.requests[0]!;
  expect(request.headers['content-type']).toMatch(/^application\/json/);
  return { notification, state: notification.state, content: notification.content, ...request };
}

describe('each kind', () => {
  it('RELAY posts its config id as a string, with its token in a header', async () => {
    const sent = await sendThrough({ kind: 'RELAY', secret: TOKEN, configId: '7' }, RELAY_ACCEPTS);
    expect(sent).toMatchObject({ state: 'ACCEPTED', headers: { 'x-token': TOKEN } });
    expect(sent.json).toEqual({ id: '7', content: sent.content });
  });

  it('WEBHOOK signs the content and its fields by Standard Webhooks', async () => {
    const sent = await sendThrough({ secret: SIGNING_SECRET }, answer(204), { subject: '订单' });
    const { id, content, tenantId, tenantName, stage, reason, recordId } = sent.notification;
    const headers = sent.headers as Record<string, string>;
    expect(sent).toMatchObject({ state: 'ACCEPTED', headers: { 'webhook-id': id } });
    expect(new Webhook(SIGNING_SECRET).verify(sent.body, headers)).toEqual({
      type: 'notification.failure',
      timestamp: sent.notification.createdAt,
      data: {
        id,
        content,
        severity: 'WARNING',
        occurredAt: expect.stringMatching(/^[-\d]+T[:.\d]+Z$/),
        tenantId,
        tenantName,
        subject: '订单',
        stage,
        reason,
        recordId,
      },
    });
  });

  it('WECOM gets long Chinese text cut to its size, with the record id', async () => {
    const long = { tenantName: '店'.repeat(500), subject: '单'.repeat(500) };
    const options = { kind: 'WECOM', path: '/send?key=k' };
    const { state, url, json } = await sendThrough(options, answer(200, { errcode: 0 }), long);
    expect([state, url.search, json.msgtype]).toEqual(['ACCEPTED', '?key=k', 'text']);
    expect(Buffer.byteLength(json.text.content)).toBeLessThanOrEqual(2048);
    expect(json.text.content).toMatch(/店…\n.*单…\n.*Record id: record-1\nTime: [^\n]+\)$/s);
  });

  it('DINGTALK signs in the URL, beside its access token', async () => {
    const options = { kind: 'DINGTALK', secret: 'SECtest', path: '/send?access_token=k' };
    const { state, url, json, content } = await sendThrough(options, answer(200, { errcode: 0 }));
    const timestamp = url.searchParams.get('timestamp');
    const sign = createHmac('sha256', 'SECtest').update(`${timestamp}\nSECtest`).digest('base64');
    expect(Object.fromEntries(url.searchParams)).toEqual({ access_token: 'k', timestamp, sign });
    expect([state, json]).toEqual(['ACCEPTED', { msgtype: 'text', text: { content } }]);
  });

  it('FEISHU signs in the body', async () => {
    const options = { kind: 'FEISHU', secret: 'test' };
    const { state, json, content } = await sendThrough(options, answer(200, { code: 0 }));
    expect(state).toBe('ACCEPTED');
    expect(json).toEqual({
      timestamp: expect.stringMatching(/^\d{10}$/),
      sign: createHmac('sha256', `${json.timestamp}\ntest`).digest('base64'),
      msg_type: 'text',
      content: { text: content },
    });
  });

  it('SLACK gets plain text', async () => {
    const { state, json, content } = await sendThrough({ kind: 'SLACK' }, answer(200, 'ok'));
    expect([state, json]).toEqual(['ACCEPTED', { text: content, mrkdwn: false }]);
  });

  it('takes a failure inside HTTP 200 for a failure', async () => {
    const { notification } = await sendThrough({ kind: 'WECOM' }, answer(200, { errcode: 93000 }));
    expect(notification).toMatchObject({
      state: 'PAUSED_CONFIGURATION',
      attempts: { nodes: [{ outcome: 'REFUSED', httpStatus: 200, vendorCode: '93000' }] },
    });
  });

  it('may come from another module', async () => {
    expect(await sendThrough({ kind: 'PAGER' }, answer(200, 'paged'))).toMatchObject({
      state: 'ACCEPTED',
      json: { page: 'record-1' },
    });
  });
});

describe('a channel', () => {
  it('is refused when its kind cannot use it, or its name is taken', async () => {
    const relay = { kind: 'RELAY', url: 'https://127.0.0.1/send', secret: TOKEN, configId: '7' };
    const create = (changes: object) =>
      mutate(on.a, 'channelCreate', { name: randomUUID(), ...relay, ...changes });
    for (const [field, value, kind = 'RELAY'] of [
      ['url', 'https://me@127.0.0.1/'],
      ['url', 'https://127.0.0.1/?a=1'],
      ['url', 'https://127.0.0.1/#'],
      ['url', 'ftp://127.0.0.1/'],
      ['url', 'nonsense'],
      ['secret', TOKEN.slice(1)],
      ['secret', `${TOKEN}x`],
      ['secret', null],
      ['secret', 'whsec_not Base64', 'WEBHOOK'],
      ['configId', null],
      ['dropsDuplicates', true],
    ] as [string, unknown, string?][]) {
      expect(await create({ kind, [field]: value })).toMatchObject({ issues: [{ path: [field] }] });
    }
    expect(await create({ name: 'default' })).toMatchObject({ __typename: 'ConflictError' });
  });

  it('changes only in what is given, on every instance, and is audited', async () => {
    const { id, name } = await openChannel(on.a, { secret: SIGNING_SECRET });
    await using moved = await startReceiver();
    const update = (changes: object) => mutate(on.a, 'channelUpdate', { id, ...changes });
    await update({ url: moved.url, secret: SIGNING_SECRET });
    expect(await update({ url: `${moved.url}/v2` })).toMatchObject({
      hasSecret: true,
      enabled: true,
    });
    await new Tenant(on.b).deliver({ channel: name });
    expect(await update({ secret: null })).toMatchObject({ hasSecret: false });
    await new Tenant(on.b).deliver({ channel: name });
    expect(moved.requests.map(({ headers }) => 'webhook-signature' in headers)).toEqual([
      true,
      false,
    ]);
    expect(await auditEvents(on.a, { target: id })).toMatchObject([
      { action: 'channelUpdate', after: { replaced: ['secret'] } },
      { action: 'channelUpdate', after: { replaced: ['url'] } },
      { action: 'channelUpdate', after: { replaced: ['url', 'secret'] } },
      { action: 'channelCreate', after: { name, kind: 'WEBHOOK' } },
    ]);
    expect(await update({ id: randomUUID() })).toMatchObject({ __typename: 'NotFoundError' });
  });

  it('takes its secret to no other origin until that is given again', async () => {
    await using first = await startReceiver(answer(200, { code: 0, data: true }));
    await using moved = await startReceiver(first.respond);
    const name = randomUUID();
    const relay = { name, kind: 'RELAY', url: first.url, secret: 's'.repeat(32), configId: '7' };
    const { id } = await mutate(on.a, 'channelCreate', relay);
    const update = (changes: object) => mutate(on.a, 'channelUpdate', { id, ...changes });
    for (const url of [moved.url, first.url.replace('http', 'https')])
      expect(await update({ url })).toMatchObject({ issues: [{ path: ['secret'] }] });
    await new Tenant(on.b).deliver({ channel: name });
    expect(moved.requests).toEqual([]);

    await update({ url: moved.url, secret: 'n'.repeat(32) });
    await new Tenant(on.b).deliver({ channel: name });
    expect(moved.requests).toMatchObject([{ headers: { 'x-token': 'n'.repeat(32) } }]);
  });

  it('pauses what waits when it is off, and sends none of it when it is on again', async () => {
    const { id, name, receiver } = await openChannel(on.a, {}, answer(429));
    const tenant = new Tenant(on.a);
    const { notification: waiting } = await tenant.report({ channel: name });
    await until('it waits', async () => (await tenant.list({ states: ['RETRY_WAIT'] })).length);
    await mutate(on.a, 'channelUpdate', { id, enabled: false });
    expect(await readNotification(on.a, waiting)).toMatchObject({ state: PAUSED.state });
    expect(await tenant.deliver({ channel: name })).toMatchObject(PAUSED);

    receiver.respond = answer(200);
    await mutate(on.a, 'channelUpdate', { id, enabled: true, url: `${receiver.url}/new` });
    expect(await tenant.deliver({ channel: name })).toMatchObject({ state: 'ACCEPTED' });
    expect(await tenant.list({ states: [PAUSED.state] })).toHaveLength(2);
    expect(receiver.requests).toHaveLength(2);
  });

  it('sends a test message under the tenant _platform', async () => {
    const { id, name, receiver } = await openChannel(on.a);
    const sent = await settled(on.a, await mutate(on.a, 'channelTest', { id }));
    expect(sent).toMatchObject({ origin: 'TEST', tenantId: '_platform', state: 'ACCEPTED' });
    expect(receiver.requests.map(({ json }) => json.data.content)).toEqual([
      expect.stringContaining(`Ballast test message for the channel ${name}\nTime: `),
    ]);
    expect(await auditEvents(on.a, { target: id, action: 'channelTest' })).toHaveLength(1);
  });

  it('can be named and seen by a limited key only if it is open to its tenant', async () => {
    const [tenant, sibling] = [new Tenant(on.a), new Tenant(on.a)];
    const open = await openChannel(on.a, { tenantIds: [tenant.id, 'a stranger'] });
    const closed = await openChannel(on.a);
    const { client } = await createKey(on.a, 'SERVICE', [tenant.id, sibling.id]);
    const missing = await tenant.via(client).report({ channel: 'missing' });
    expect(missing).toMatchObject({ __typename: 'NotFoundError' });
    expect(await tenant.via(client).report({ channel: closed.name })).toEqual(missing);
    expect(await sibling.via(client).report({ channel: open.name })).toEqual(missing);
    expect(await tenant.via(client).deliver({ channel: open.name })).toMatchObject({
      state: 'ACCEPTED',
    });
    expect(await listChannels(client)).toMatchObject([{ name: open.name, tenantIds: [tenant.id] }]);
  });
});

describe('the relay file', () => {
  function write(contents: string) {
    writeFileSync(relayPath, contents);
    onTestFinished(() => rmSync(relayPath, { force: true }));
  }

  it('is read afresh for each send, and switching it on sends no backlog', async () => {
    await using receiver = await startReceiver(RELAY_ACCEPTS);
    const tenant = new Tenant(on.a);
    expect(await tenant.deliver()).toMatchObject({ ...PAUSED, channel: 'default' });
    for (const configId of ['7', '8']) {
      write(`\uFEFF${relayFile(receiver.url, configId)}`);
      expect(await tenant.deliver()).toMatchObject({ state: 'ACCEPTED' });
    }
    write(relayFile(receiver.url, '9', false));
    expect(await tenant.deliver()).toMatchObject(PAUSED);
    write(`${relayFile(receiver.url)}\nOTHER=1`);
    expect((await tenant.deliver()).problem).toMatch(/^Line 5 /);
    expect(receiver.requests.map(({ json }) => json.id)).toEqual(['7', '8']);
  });

  it('is incomplete with another config id than the expected one', async () => {
    await using receiver = await startReceiver(RELAY_ACCEPTS);
    await overrideSetting([on.a, on.b], 'notifications.relay.expected_config_id', '8');
    write(relayFile(receiver.url, '7'));
    expect(await new Tenant(on.a).deliver()).toMatchObject(PAUSED);
    write(relayFile(receiver.url, '8'));
    expect(await new Tenant(on.a).deliver()).toMatchObject({ state: 'ACCEPTED' });
  });

  it('shows as the channel default, whose address the API cannot change', async () => {
    const channel = (await listChannels(on.a)).find(({ name }) => name === 'default');
    expect(channel).toMatchObject({ kind: 'RELAY', fromFile: true });
    expect(channel.problem).toContain('no relay file');
    const input = { id: channel.id, url: 'https://127.0.0.1/' };
    expect(await mutate(on.a, 'channelUpdate', input)).toMatchObject({
      __typename: 'ConflictError',
    });
  });
});

describeOnPostgres('a server that starts', () => {
  it('refuses a kind whose mark is taken', async () => {
    await expect(
      startInstance(on.env, [...bundledModules, moduleWithKind('SLACK')]),
    ).rejects.toThrow('The channel kind SLACK is registered twice');
  });

  it("refuses another secret key than the database's", async () => {
    await expect(startInstance({ ...on.env, BALLAST_SECRET_KEY: 'ab'.repeat(32) })).rejects.toThrow(
      'BALLAST_SECRET_KEY is not the key',
    );
  });

  it('lists the other channels when a kind is gone with its module', async () => {
    const { name } = await openChannel(on.a, { kind: 'PAGER' });
    await using without = await startInstance(on.env);
    const names = (await listChannels(without.client)).map((channel) => channel.name);
    expect(names).toContain('default');
    expect(names).not.toContain(name);
  });

  it('ignores the relay file in its working directory when the variable names another', async () => {
    using home = temporaryFolder();
    writeFileSync(join(home.path, '.env.failure-notification'), relayFile('https://127.0.0.1/'));
    await using server = await spawnBallast(on.env, { cwd: home.path });
    expect(await listChannels(new Client(server.url))).toContainEqual(
      expect.objectContaining({ name: 'default', problem: expect.stringMatching('no relay file') }),
    );
  });

  it('reads the relay file in its working directory, and shows no URL or secret anywhere', async () => {
    await using store = await createStore('PostgreSQL');
    // A receiver that quotes what it was sent.
    await using receiver = await startReceiver((response, { url, headers }) =>
      response.writeHead(401).end(JSON.stringify({ code: TOKEN, url, headers })),
    );
    const url = `${receiver.url}/hush`;
    using home = temporaryFolder();
    writeFileSync(join(home.path, '.env.failure-notification'), relayFile(url));
    const env = {
      ...store.env,
      BALLAST_FAILURE_NOTIFICATION_FILE: undefined,
      BALLAST_LOG_LEVEL: 'debug',
    };
    await using server = await spawnBallast(env, { cwd: home.path });
    const admin = new Client(server.url);
    const input = { name: 'bot', kind: 'DINGTALK', url, secret: TOKEN };
    const channel = await mutate(admin, 'channelCreate', input);
    const shown = [
      channel,
      await new Tenant(admin).deliver(),
      await new Tenant(admin).deliver({ channel: 'bot' }),
      await mutate(admin, 'channelUpdate', { id: channel.id, url: `${url}2`, secret: `${TOKEN}2` }),
      await mutate(admin, 'channelCreate', input),
      await mutate(admin, 'channelCreate', { ...input, kind: 'RELAY', url: `${url}?hush` }),
      await admin.send(mutation('channelCreate'), { input: { ...input, name: undefined } }),
      await admin.send(mutation('channelCreate'), { input: { ...input, misspelt: 1 } }),
      await admin.send(mutation('channelCreate'), { input: { ...input, secret: [TOKEN] } }),
      await admin.send(`mutation { channelCreate(input: { url: "${url}" }) { __typename } }`),
      await listChannels(admin),
      await auditEvents(admin),
    ];
    // The third is the alert about the bot.
    await expect
      .poll(() => receiver.requests.map(({ headers }) => headers['x-token']))
      .toEqual([TOKEN, undefined, TOKEN]);
    expect(JSON.stringify(shown, null, 1)).not.toContain('hush');
    expect((await server.kill('SIGTERM')).output).not.toContain('hush');

    const database = new pg.Client(store.url);
    await database.connect();
    const { rows } = await database
      .query(`select query_to_xml(format('table %I.%I', schemaname, tablename), false, false, '')
              from pg_tables where schemaname not in ('pg_catalog', 'information_schema')`)
      .finally(() => database.end());
    expect(JSON.stringify(rows)).toContain('DINGTALK');
    expect(JSON.stringify(rows)).not.toMatch(/hushhush|\/hush/);
  });
});
