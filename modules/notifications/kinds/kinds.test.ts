import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { webhookHeaders } from '../../../server/public/http.ts';
import { contentOf, failureText } from '../content.ts';
import { dingtalk, feishu, wecom } from './bots.ts';
import type { ChannelKind, Mentions, Message } from './kind.ts';
import { relay } from './relay.ts';
import { slack } from './slack.ts';
import { webhook } from './webhook.ts';

const URL_OF_BOT = 'https://bot.invalid/send';
const NOW = new Date(1_700_000_000_000);
const FAILURE = {
  tenantId: 't',
  tenantName: 'Harbour Hotel',
  subject: 'Booking 42',
  stage: 'parse',
  reason: 'RECOVERY_EXHAUSTED',
  recordId: 'record-1',
} as const;

function request(kind: ChannelKind, content: string, secret?: string, mentions?: Mentions) {
  const message: Message = {
    ...FAILURE,
    id: 'id',
    origin: 'FAILURE',
    severity: 'CRITICAL',
    content,
    createdAt: NOW,
  };
  const { url, body } = kind.request(message, { url: URL_OF_BOT, secret, mentions }, NOW);
  const json = JSON.parse(body);
  const text: string = json.text?.content ?? json.content?.text ?? json.data?.content ?? json.text;
  return { url: new URL(url), body, json, text };
}

function judge(kind: ChannelKind, status: number, body = '', headers = {}) {
  return kind.judge({ outcome: 'answered', status, headers, body, bytes: Buffer.from(body) });
}

describe('signatures', () => {
  it('match the published example of Standard Webhooks', () => {
    const secret = 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw';
    expect(
      webhookHeaders(
        [secret],
        'msg_p5jXN8AQM9LWM0D4loKWxJek',
        1_614_265_330_000,
        '{"test": 2432232314}',
      ),
    ).toMatchObject({ 'webhook-signature': 'v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=' });
  });

  it("match the example of DingTalk's scheme", () => {
    expect(Object.fromEntries(request(dingtalk, '', 'SECtest').url.searchParams)).toEqual({
      timestamp: '1700000000000',
      sign: 'aZLLrriXgn05YbwaGR7knYsLeJADjr9NwLaNNKpxh4g=',
    });
  });

  it("match the example of Feishu's scheme", () => {
    expect(request(feishu, '', 'test').json).toMatchObject({
      timestamp: '1700000000',
      sign: 'eSJQnOl8XqPTMPHWz9e5IzeHS/tqoc68g2967ekIPmg=',
    });
  });

  it('are left out without a secret', () => {
    expect(request(dingtalk, '').url.href).toBe(URL_OF_BOT);
    expect(request(feishu, '').json).toEqual({ msg_type: 'text', content: { text: '' } });
  });
});

describe('replies', () => {
  it.each([
    ['WECOM', wecom, 'errcode', [45009, 45033], [93000, 93004, 93008], []],
    [
      'DINGTALK',
      dingtalk,
      'errcode',
      [410100, 130101, 90030],
      [300001, 300005, 310000, 400013, 400101, 400102, 400106],
      [430101, 430102, 430103, 430104],
    ],
    ['FEISHU', feishu, 'code', [9499, 11232], [19001, 19007, 19021, 19022, 19024], []],
  ])('of %s are judged by their code', (_, kind, field, throttled, refused, ofContent) => {
    const outcome = (code: unknown, status = 200) => {
      const verdict = judge(kind, status, JSON.stringify({ [field]: code }));
      return verdict.outcome + (verdict.isContentRefused ? ' for its content' : '');
    };
    expect([outcome(0), outcome(0, 400)]).toEqual(['ACCEPTED', 'UNKNOWN']);
    for (const status of [200, 400]) {
      for (const code of throttled) expect(outcome(code, status)).toBe('THROTTLED');
      for (const code of refused) expect(outcome(code, status)).toBe('REFUSED');
      for (const code of ofContent) expect(outcome(code, status)).toBe('NOT_SENT for its content');
      for (const code of [1, -2, 987_654]) expect(outcome(code, status)).toBe('NOT_SENT');
      for (const code of [-1, '0', '1', 1.5, true, null, undefined])
        expect(outcome(code, status)).toBe('UNKNOWN');
    }
    expect([outcome(1, 403), outcome(1, 429)]).toEqual(['REFUSED', 'THROTTLED']);
    expect([outcome(-1, 403), outcome(-1, 429)]).toEqual(['UNKNOWN', 'UNKNOWN']);
    for (const code of [0, 1, ...throttled, ...refused, ...ofContent])
      expect(outcome(code, 502)).toBe('UNKNOWN');
  });

  it.each([
    ['WEBHOOK', 'ACCEPTED', webhook, [200, 202, 204, 299]],
    ['WEBHOOK', 'THROTTLED', webhook, [429]],
    ['WEBHOOK', 'REFUSED', webhook, [301, 302, 308, 401, 403, 404, 410]],
    ['WEBHOOK', 'UNKNOWN', webhook, [400, 408, 500, 503]],
    ['SLACK', 'ACCEPTED', slack, [200]],
    ['SLACK', 'THROTTLED', slack, [429]],
    ['SLACK', 'REFUSED', slack, [403, 404, 410]],
    ['SLACK', 'NOT_SENT', slack, [400, 405, 413, 422]],
    ['SLACK', 'UNKNOWN', slack, [202, 302, 500, 503]],
  ])('of %s are %s by their status', (_, outcome, kind, statuses) => {
    for (const status of statuses) expect(judge(kind, status, 'ok').outcome).toBe(outcome);
  });

  it('of SLACK need the body ok', () => {
    expect(judge(slack, 200, '<html>').outcome).toBe('UNKNOWN');
  });

  it('of RELAY are accepted only with HTTP 200, integer code 0 and boolean data true', () => {
    const accepting = '{"code":0,"data":true,"message":"ok"}';
    expect(judge(relay, 200, accepting).outcome).toBe('ACCEPTED');
    for (const status of [201, 302, 401, 404, 429, 500]) {
      expect(judge(relay, status, accepting).outcome).toBe('UNKNOWN');
    }
    for (const body of [
      ...['"0"', '0.0', '0e0', 'false', 'null', '1'].map((code) => `{"code":${code},"data":true}`),
      ...['"true"', '1', 'false', '{}'].map((data) => `{"code":0,"data":${data}}`),
      '{"code":0}',
      `[${accepting}]`,
      `${accepting}x`,
      'null',
      '',
    ]) {
      expect(judge(relay, 200, body).outcome, body).toBe('UNKNOWN');
    }
  });

  it('say how long to wait, by Retry-After or by the vendor', () => {
    const wait = (value?: string) => judge(webhook, 429, '', { 'retry-after': value }).waitSeconds;
    expect(['120', 'soon', '-1', undefined].map(wait)).toEqual([120, ...Array(3).fill(undefined)]);
    expect(wait(new Date(Date.now() + 600_000).toUTCString())).toBeCloseTo(600, -2);
    expect(judge(dingtalk, 200, '{"errcode":410100}').waitSeconds).toBe(600);
  });
});

describe('text', () => {
  it('mentions nobody', () => {
    const tags = '<@all> <at user_id="all"></at> <!channel> &';
    for (const kind of [wecom, feishu]) {
      expect(request(kind, tags).text).toBe('＜＠all> ＜at user_id="all">＜/at> ＜!channel> &');
    }
    expect(request(slack, '<!channel> &').text).toBe('&lt;!channel&gt; &amp;');
    const bare = '@all\n请@13800001111 @所有人 (@channel)';
    const addresses = ' desk@hotel.example https://hotel.example/@desk';
    for (const kind of [wecom, dingtalk, feishu, slack])
      expect(request(kind, bare + addresses).text).toBe(bare.replaceAll('@', '＠') + addresses);
    expect(request(dingtalk, '@all').json).not.toHaveProperty('at');
  });

  it.each([
    ['DINGTALK', dingtalk, 20_000, 'body', '@13800001111'],
    ['FEISHU', feishu, 20_000, 'body', '<at user_id="all"></at>'],
    ['SLACK', slack, 40_000, 'text', '<!channel>'],
  ] as const)('for %s leaves room for the mentions', (_, kind, limit, part, last) => {
    const userIds = Array.from({ length: 20 }, (_, index) => `U${index}`.padEnd(64, '0'));
    const mentions = { userIds, phoneNumbers: ['13800001111'], everyone: true };
    const sent = request(kind, `Heading\n\n${'a line\n'.repeat(6000)}`, undefined, mentions);
    expect(limit - sent[part].length).toSatisfy((room: number) => room >= 0 && room < 10);
    expect(sent.text.endsWith(last)).toBe(true);
  });

  const bytes = (text: string) => Buffer.byteLength(text);
  type Sent = ReturnType<typeof request>;

  it.each([
    ['WECOM', wecom, 2048, ({ text }: Sent) => bytes(text)],
    ['DINGTALK', dingtalk, 20_000, ({ body }: Sent) => bytes(body)],
    ['FEISHU', feishu, 20_000, ({ body }: Sent) => bytes(body)],
    ['WEBHOOK', webhook, 20_000, ({ body }: Sent) => bytes(body)],
    ['SLACK', slack, 40_000, ({ text }: Sent) => text.length],
  ])(
    'for %s is cut between characters, and keeps the record id',
    async (_, kind, limit, sizeOf) => {
      const unit = fc.constantFrom('订', '单', '𠮷', '😀', 'a', '"', '<', '&');
      const long = fc
        .tuple(fc.string({ unit, minLength: 1, maxLength: 5 }), fc.nat(limit / 4))
        .map(([part, times]) => part.repeat(times));
      const id = fc.string({ unit: fc.constantFrom('单', '𠮷'), minLength: 60, maxLength: 64 });
      const cutting = fc.property(long, long, id, (tenantName, subject, recordId) => {
        const failure = { ...FAILURE, tenantName, subject, stage: recordId, recordId };
        const link = `https://ballast.example/?of=${'t'.repeat(300)}`;
        const when = { severity: 'WARNING', time: 'noon', link } as const;
        const sent = request(kind, contentOf(failureText(failure, 'zh'), when, 'zh'), 'c2VjcmV0');
        expect(sizeOf(sent)).toBeLessThanOrEqual(limit);
        if (sent.text.includes('…')) expect(sizeOf(sent)).toBeGreaterThan(limit - 20);
        expect(sent.text.isWellFormed()).toBe(true);
        expect(sent.text.split('\n').slice(-3)).toEqual([
          `记录编号：${recordId}`,
          '时间：noon',
          link,
        ]);
      });
      await fc.assert(cutting, { seed: 2048, numRuns: 15 });
    },
  );
});
