// The group bots of WeCom, DingTalk and Feishu, which report failure inside HTTP 200.
// Each interval is a little longer than the vendor's rate asks, as requests travel unevenly.
import { createHmac } from 'node:crypto';
import { z } from '../../../server/index.ts';
import type { OutboundResponse } from '../../../server/public/http.ts';
import type { Verdict } from '../states.ts';
import { bodyWithin, fit } from './fit.ts';
import type { ChannelKind } from './kind.ts';
import { mentionsOf, withMentions, withoutAtSigns, withoutTags } from './mentions.ts';
import { CONTENT_REFUSED, fieldsOf, judgeFailure, vendorCodeOf } from './replies.ts';

export const TWENTY_A_MINUTE_MS = 3050;
const HUNDRED_A_MINUTE_MS = 610;
const WECOM_CONTENT_BYTES = 2048;
const MAX_BODY_BYTES = 20_000;
// The rest of the body is for the envelope, a signature and mentions.
const SUMMARY_BYTES = 16_000;
/** The request may have been carried out all the same. */
const BUSY = -1;

/** No vendor's list is complete: any other code is a refusal that may pass. */
interface Codes {
  field: string;
  /** Too many requests, or a quota that is used up. */
  throttled: number[];
  /** A wrong token or signature, a bot that is off, or a group that is gone. */
  refused: number[];
  contentRefused?: number[];
  /** How long the vendor blocks a bot that was too fast. */
  blockSeconds?: number;
}

function verdictOf(codes: Codes, answer: OutboundResponse, code: unknown): Verdict {
  if (answer.status >= 500 || code === BUSY) return { outcome: 'UNKNOWN' };
  if (answer.status === 200 && code === 0) return { outcome: 'ACCEPTED' };
  const byStatus = judgeFailure(answer);
  if (typeof code !== 'number' || code === 0) return byStatus;
  if (codes.refused.includes(code)) return { outcome: 'REFUSED' };
  if (codes.contentRefused?.includes(code)) return CONTENT_REFUSED;
  if (codes.throttled.includes(code))
    return { outcome: 'THROTTLED', waitSeconds: byStatus.waitSeconds ?? codes.blockSeconds };
  return byStatus.outcome === 'UNKNOWN' ? { outcome: 'NOT_SENT' } : byStatus;
}

function judgeBy(codes: Codes): (answer: OutboundResponse) => Verdict {
  return (answer) => {
    const code = fieldsOf(answer)[codes.field];
    return { ...verdictOf(codes, answer, code), vendorCode: vendorCodeOf(code) };
  };
}

export const wecom: ChannelKind = {
  mark: 'WECOM',
  description: 'A WeCom group bot.',
  intervalMs: TWENTY_A_MINUTE_MS,
  sendsSummaries: true,
  maxSummaryBytes: WECOM_CONTENT_BYTES,
  mentionRules: {
    userId: z
      .string()
      .regex(/^[A-Za-z\d][\w.@-]{0,63}$/, 'must be account names in WeCom, such as zhang.san'),
    takesPhoneNumbers: true,
  },
  request(message, target) {
    const content = fit(
      withoutTags(message.content),
      (text) => Buffer.byteLength(text) <= WECOM_CONTENT_BYTES,
    );
    const people = mentionsOf(message, target);
    const mentions = people && {
      mentioned_list: [...people.userIds, ...(people.everyone ? ['@all'] : [])],
      mentioned_mobile_list: people.phoneNumbers,
    };
    const body = JSON.stringify({ msgtype: 'text', text: { content, ...mentions } });
    return { url: target.url, body };
  },
  judge: judgeBy({ field: 'errcode', throttled: [45009, 45033], refused: [93000, 93004, 93008] }),
};

export const dingtalk: ChannelKind = {
  mark: 'DINGTALK',
  description: 'A DingTalk group bot. With a `secret`, requests are signed.',
  intervalMs: TWENTY_A_MINUTE_MS,
  sendsSummaries: true,
  maxSummaryBytes: SUMMARY_BYTES,
  mentionRules: {
    userId: z.string().regex(/^[\w.-]{1,64}$/, 'must be user ids in DingTalk, such as manager4220'),
    takesPhoneNumbers: true,
  },
  request(message, target, now) {
    const { url, secret } = target;
    const signed = new URL(url);
    if (secret) {
      const ms = String(now.getTime());
      const sign = createHmac('sha256', secret).update(`${ms}\n${secret}`).digest('base64');
      signed.searchParams.set('timestamp', ms);
      signed.searchParams.set('sign', sign);
    }
    const people = mentionsOf(message, target);
    const at = people && {
      atUserIds: people.userIds,
      atMobiles: people.phoneNumbers,
      isAtAll: people.everyone,
    };
    // Each person must be named in the text too.
    const tags = people ? [...people.userIds, ...people.phoneNumbers].map((one) => `@${one}`) : [];
    const body = bodyWithin(MAX_BODY_BYTES, withoutAtSigns(message.content), (text) => ({
      msgtype: 'text',
      text: { content: withMentions(text, tags) },
      at,
    }));
    return { url: signed.href, body };
  },
  judge: judgeBy({
    field: 'errcode',
    throttled: [410100, 130101, 90030],
    refused: [300001, 300005, 310000, 400013, 400101, 400102, 400106],
    contentRefused: [430101, 430102, 430103, 430104],
    blockSeconds: 600,
  }),
};

export const feishu: ChannelKind = {
  mark: 'FEISHU',
  description: 'A Feishu group bot. With a `secret`, requests are signed.',
  intervalMs: HUNDRED_A_MINUTE_MS,
  sendsSummaries: true,
  maxSummaryBytes: SUMMARY_BYTES,
  mentionRules: {
    userId: z
      .string()
      .regex(
        /^(?!all$)[\w-]{1,64}$/,
        'must be open ids or user ids in Feishu, such as ou_7d8a6e6d',
      ),
  },
  request(message, target, now) {
    const { url, secret } = target;
    const timestamp = String(Math.floor(now.getTime() / 1000));
    const signature = secret && {
      timestamp,
      sign: createHmac('sha256', `${timestamp}\n${secret}`).digest('base64'),
    };
    const { userIds = [], everyone } = mentionsOf(message, target) ?? {};
    const tags = [...userIds, ...(everyone ? ['all'] : [])].map(
      (id) => `<at user_id="${id}"></at>`,
    );
    const body = bodyWithin(MAX_BODY_BYTES, withoutTags(message.content), (text) => ({
      ...signature,
      msg_type: 'text',
      content: { text: withMentions(text, tags) },
    }));
    return { url, body };
  },
  judge: judgeBy({
    field: 'code',
    throttled: [9499, 11232],
    refused: [19001, 19007, 19021, 19022, 19024],
  }),
};
