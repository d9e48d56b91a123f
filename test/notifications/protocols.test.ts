import { randomBytes, randomUUID } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { beforeAll, describe, expect, it } from 'vitest';
import type { Client, Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import {
  mutate,
  openChannel,
  readNotification,
  settled,
  Tenant,
} from '../support/notifications-api.ts';
import { ACCEPTS, inTurn, setDelivery } from '../support/outbox.ts';
import { auditEvents, createKey } from '../support/platform-api.ts';
import { answer, type Received, startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const DAY_MS = 86_400_000;
const PHONE = '13800001111';

const on = deploy(anyDatabase());
beforeAll(() => setDelivery([on.a, on.b], { retry_base_seconds: 1 }));

const newSecret = (bytes = 24) => `whsec_${randomBytes(bytes).toString('base64')}`;
const pathsOf = ({ issues = [] }: Untyped) => issues.map(({ path }: Untyped) => path.join('.'));

async function readChannel(name: string, client: Client = on.b) {
  const document = `query ($name: String) { channels(filter: { name: $name }) { nodes {
    health { state } nextSendAt secretOverlapEndsAt mentions { userIds phoneNumbers everyone }
  } } }`;
  return (await client.data(document, { name })).channels.nodes[0];
}

async function send(channel: string, message: object) {
  const document = `mutation ($input: MessageSendInput!) {
    messageSend(input: $input) { ... on MessageSent { notification { id tenantId } } }
  }`;
  const input = { tenantId: 'h1', messageId: randomUUID(), subject: 'Fire', channel, ...message };
  return settled(on.b, (await on.a.data(document, { input })).messageSend.notification);
}

async function firstResult(channel: string) {
  const { notification } = await new Tenant(on.a).report({ channel });
  return until('the first attempt has its result', async () => {
    const now = await readNotification(on.b, notification);
    return !['READY', 'CLAIMED', 'SENDING'].includes(now.state) && now;
  });
}

describe("a bot's refusal", () => {
  it.each([
    ['DINGTALK', 200, { errcode: 300005 }, 'REFUSED', 'PAUSED_CONFIGURATION'],
    ['FEISHU', 400, { code: 9499 }, 'THROTTLED', 'RETRY_WAIT'],
    ['WECOM', 200, { errcode: 40058 }, 'NOT_SENT', 'RETRY_WAIT'],
    ['WECOM', 200, { errcode: -1 }, 'UNKNOWN', 'UNKNOWN'],
    ['DINGTALK', 500, { errcode: 300001 }, 'UNKNOWN', 'UNKNOWN'],
  ])('from %s with HTTP %i and %j is %s', async (kind, status, body, outcome, state) => {
    const { name } = await openChannel(on.a, { kind }, answer(status, body));
    const { attempts, state: reached } = await firstResult(name);
    expect([attempts.nodes[0].outcome, reached]).toEqual([outcome, state]);
  });

  it.each([
    ['DINGTALK', answer(200, { errcode: 430102 })],
    ['SLACK', answer(400, 'invalid_payload')],
  ])('of the content goes to an operator, and leaves a %s channel as it was', async (kind, no) => {
    const { name } = await openChannel(on.a, { kind }, no);
    expect(await firstResult(name)).toMatchObject({
      state: 'FAILED_RETRYABLE',
      problem: expect.stringContaining("refused this message's content"),
      attempts: { nodes: [{ outcome: 'NOT_SENT' }] },
    });
    expect((await readChannel(name)).health.state).toBe('UNTRIED');
  });
});

describe('mentions', () => {
  const text = '<@all> @all';

  it.each([
    [
      'WECOM',
      { userIds: ['zhang.san'], phoneNumbers: [PHONE] },
      {
        text: {
          content: expect.stringMatching(/＜＠all> ＠all$/),
          mentioned_list: ['zhang.san', '@all'],
          mentioned_mobile_list: [PHONE],
        },
      },
    ],
    [
      'DINGTALK',
      { userIds: ['manager4220'], phoneNumbers: [PHONE] },
      {
        text: { content: expect.stringMatching(/<＠all> ＠all\n@manager4220 @13800001111$/) },
        at: { atUserIds: ['manager4220'], atMobiles: [PHONE], isAtAll: true },
      },
    ],
    [
      'FEISHU',
      { userIds: ['ou_7d8a'] },
      {
        content: {
          text: expect.stringMatching(
            /＠all\n<at user_id="ou_7d8a"><\/at> <at user_id="all"><\/at>$/,
          ),
        },
      },
    ],
    [
      'SLACK',
      { userIds: ['U024BE7LH', 'SAZ94GDB8'] },
      { text: expect.stringMatching(/&gt; ＠all\n<@U024BE7LH> <!subteam\^SAZ94GDB8> <!channel>$/) },
    ],
  ] as const)(
    "reach the channel's people on %s, and only for CRITICAL",
    async (kind, people, wire) => {
      const mentions = { ...people, everyone: true };
      const { id, name, receiver } = await openChannel(on.a, { kind, mentions }, ACCEPTS[kind]);
      await send(name, { text, severity: 'CRITICAL' });
      // A new URL keeps the people, and need not wait for the old one's rate.
      await mutate(on.a, 'channelUpdate', { id, url: `${receiver.url}/other` });
      await send(name, { text });
      const [critical, other] = receiver.requests as [Received, Received];
      expect(critical.json).toMatchObject(wire);
      expect(other.body).not.toMatch(/@|<!|<at|mentioned|"at"/);
      expect((await readChannel(name)).mentions).toMatchObject(mentions);
    },
  );

  it('are refused where the vendor could not use them', async () => {
    const many = Array.from({ length: 21 }, (_, index) => `user${index}`);
    for (const [kind, mentions, path] of [
      ['WEBHOOK', { everyone: true }, 'mentions'],
      ['WECOM', { userIds: ['@all'] }, 'mentions.userIds.0'],
      ['WECOM', { userIds: many }, 'mentions.userIds'],
      ['DINGTALK', { phoneNumbers: [PHONE, 'the desk'] }, 'mentions.phoneNumbers.1'],
      ['FEISHU', { userIds: ['ou_1"></at>'] }, 'mentions.userIds.0'],
      ['FEISHU', { phoneNumbers: [PHONE] }, 'mentions.phoneNumbers.0'],
      ['SLACK', { userIds: ['@desk'] }, 'mentions.userIds.0'],
    ] as const) {
      const input = { name: randomUUID(), kind, url: 'http://127.0.0.1:1/', mentions };
      expect(pathsOf(await mutate(on.a, 'channelCreate', input))).toEqual([path]);
    }
  });

  it('show to no limited key, leave no phone number in the audit trail, and can be removed', async () => {
    const options = { kind: 'WECOM', tenantIds: ['h1'], mentions: { phoneNumbers: [PHONE] } };
    const { id, name } = await openChannel(on.a, options);
    const { client } = await createKey(on.a, 'OPERATOR', ['h1']);
    expect((await readChannel(name, client)).mentions).toBeNull();
    await mutate(on.a, 'channelUpdate', { id, mentions: null });
    expect((await readChannel(name)).mentions).toBeNull();
    const events = await auditEvents(on.a, { target: id });
    expect(events[0]).toMatchObject({
      before: { mentions: ['…1111'] },
      after: { replaced: ['mentions'] },
    });
    expect(JSON.stringify(events)).not.toContain(PHONE);
  });
});

describe('a WEBHOOK', () => {
  const unavailable = (seconds?: number) =>
    answer(503, '', seconds ? { 'retry-after': String(seconds) } : {});

  it("gets a team's longest message within 20,000 bytes", async () => {
    const { name, receiver } = await openChannel(on.a);
    const subject = '𠮷'.repeat(500);
    await send(name, { subject, text: '"𠮷𠮷𠮷𠮷𠮷𠮷𠮷𠮷\n'.repeat(1000), severity: 'INFO' });
    const [{ body, json }] = receiver.requests as [Received];
    expect(Buffer.byteLength(body)).toBeLessThanOrEqual(20_000);
    expect(json).toMatchObject({
      type: 'notification.message',
      data: { subject, severity: 'INFO', tenantId: 'h1', content: expect.stringMatching('…') },
    });
  });

  it('holds back later messages after a 503 with Retry-After, which stays UNKNOWN', async () => {
    const respond = inTurn(unavailable(), unavailable(1), unavailable(10 ** 9));
    const { name, receiver } = await openChannel(on.a, {}, respond);
    expect((await firstResult(name)).state).toBe('UNKNOWN');
    expect((await readChannel(name)).nextSendAt).toBeNull();
    for (const _ of [1, 2]) expect((await firstResult(name)).state).toBe('UNKNOWN');
    const [, asked, next] = receiver.requests as [Received, Received, Received];
    expect(next.at - asked.at).toBeGreaterThan(995);
    const heldMs = Date.parse((await readChannel(name)).nextSendAt) - Date.now();
    expect(heldMs / DAY_MS).toBeCloseTo(1, 2);
  });

  it('that drops duplicates gets that message again no sooner than it asked', async () => {
    const { name } = await openChannel(on.a, { dropsDuplicates: true }, unavailable(600));
    const { id, tenantId, state } = await firstResult(name);
    const { notification } = await on.a.data(
      `{ notification(tenantId: "${tenantId}", id: "${id}") { dueAt updatedAt } }`,
    );
    expect(state).toBe('RETRY_WAIT');
    expect(Date.parse(notification.dueAt) - Date.parse(notification.updatedAt)).toBeGreaterThan(
      599_000,
    );
  });
});

describe("a WEBHOOK's secret", () => {
  const [A, B, C] = [newSecret(), newSecret(), newSecret(64)];

  async function signedChannel() {
    const { id, name, receiver } = await openChannel(on.a, { secret: A });
    return {
      id,
      name,
      url: receiver.url,
      update: (change: object) => mutate(on.a, 'channelUpdate', { id, ...change }),
      /** The secrets under which the next message verifies. */
      signers: async (at = receiver) => {
        await new Tenant(on.b).deliver({ channel: name });
        const { body, headers } = at.requests.at(-1)!;
        const verifies = (secret: string) => {
          try {
            return Boolean(new Webhook(secret).verify(body, headers as Record<string, string>));
          } catch {
            return false;
          }
        };
        return [A, B, C].filter(verifies);
      },
    };
  }

  it('signs beside a new one for a day, through other changes, until that is ended', async () => {
    const { id, name, url, update, signers } = await signedChannel();
    await update({ secret: B });
    const { secretOverlapEndsAt } = await readChannel(name);
    expect((Date.parse(secretOverlapEndsAt) - Date.now()) / DAY_MS).toBeCloseTo(1, 2);
    await update({ url: `${url}/v2`, secret: B, secretOverlapSeconds: 30 * 86_400 });
    expect(await readChannel(name)).toMatchObject({ secretOverlapEndsAt });
    expect(await signers()).toEqual([A, B]);
    await update({ secret: C });
    expect(await signers()).toEqual([A, B, C]);

    await update({ secretOverlapSeconds: 0 });
    expect(await signers()).toEqual([C]);
    expect(await readChannel(name)).toMatchObject({ secretOverlapEndsAt: null });
    const events = await auditEvents(on.a, { target: id });
    expect(events.at(-2)).toMatchObject({ after: { replaced: ['secret'], secretOverlapEndsAt } });
    expect(JSON.stringify(events)).not.toContain('whsec_');
  });

  it('stops signing at its time, or at once if it has leaked', async () => {
    const { name, update, signers } = await signedChannel();
    await update({ secret: B, secretOverlapSeconds: 0 });
    expect(await signers()).toEqual([B]);
    await update({ secret: C, secretOverlapSeconds: 1 });
    await until('the overlap ends', async () => !(await readChannel(name)).secretOverlapEndsAt);
    expect(await signers()).toEqual([C]);
  });

  it('signs nothing for another origin, nor after it was removed', async () => {
    const { update, signers } = await signedChannel();
    await using moved = await startReceiver();
    await update({ secret: B });
    await update({ url: moved.url, secret: C });
    expect(await signers(moved)).toEqual([C]);
    await update({ secret: A });
    await update({ secret: null });
    await update({ secret: B });
    expect(await signers(moved)).toEqual([B]);
  });

  it('is refused under 24 bytes, and so is an overlap that cannot be kept', async () => {
    const { url, update, signers } = await signedChannel();
    const short = { name: randomUUID(), kind: 'WEBHOOK', url, secret: newSecret(23) };
    expect(pathsOf(await mutate(on.a, 'channelCreate', short))).toEqual(['secret']);
    expect(pathsOf(await update({ secret: short.secret }))).toEqual(['secret']);
    const { id } = await openChannel(on.a, { kind: 'DINGTALK', secret: 'SECtest' });
    for (const change of [
      { secretOverlapSeconds: -1 },
      { secretOverlapSeconds: 31 * 86_400 },
      { secretOverlapSeconds: 60, id },
    ])
      expect(pathsOf(await update({ secret: B, ...change }))).toEqual(['secretOverlapSeconds']);
    expect(await signers()).toEqual([A]);
  });
});
