// The group bots of WeCom, DingTalk and Feishu, which report failure inside HTTP 200.
// Each interval is a little longer than the vendor's rate asks, as requests travel unevenly.
import { createHmac } from 'node:crypto';
import type { OutboundResponse } from '../../../server/public/http.ts';
import type { Verdict } from '../states.ts';
import { bodyWithin, fit } from './fit.ts';
import type { ChannelKind } from './kind.ts';
import { fieldsOf, judgeFailure, vendorCodeOf } from './replies.ts';

export const TWENTY_A_MINUTE_MS = 3050;
const HUNDRED_A_MINUTE_MS = 610;
const WECOM_CONTENT_BYTES = 2048;
const MAX_BODY_BYTES = 20_000;
// The rest of the body is for the envelope, a signature and mentions.
const SUMMARY_BYTES = 16_000;

interface Codes {
  field: string;
  throttled: number[];
  refused: number[];
  /** How long the vendor blocks a bot that was too fast. */
  blockSeconds?: number;
}

function judgeBy({
  field,
  throttled,
  refused,
  blockSeconds,
}: Codes): (answer: OutboundResponse) => Verdict {
  return (answer) => {
    const code = fieldsOf(answer)[field];
    const vendorCode = vendorCodeOf(code);
    const isOneOf = (codes: number[]): boolean =>
      answer.status < 500 && codes.some((known) => known === code);
    if (answer.status === 200 && code === 0) return { outcome: 'ACCEPTED', vendorCode };
    if (isOneOf(refused)) return { outcome: 'REFUSED', vendorCode };
    const byStatus = judgeFailure(answer);
    if (!isOneOf(throttled)) return { ...byStatus, vendorCode };
    return { outcome: 'THROTTLED', waitSeconds: byStatus.waitSeconds ?? blockSeconds, vendorCode };
  };
}

/** `<@id>` and `<at …>` mention people even in plain text. */
function withoutMentions(content: string): string {
  return content.replaceAll('<', '＜');
}

export const wecom: ChannelKind = {
  mark: 'WECOM',
  description: 'A WeCom group bot.',
  intervalMs: TWENTY_A_MINUTE_MS,
  sendsSummaries: true,
  maxSummaryBytes: WECOM_CONTENT_BYTES,
  request(message, { url }) {
    const content = fit(
      withoutMentions(message.content),
      (text) => Buffer.byteLength(text) <= WECOM_CONTENT_BYTES,
    );
    return { url, body: JSON.stringify({ msgtype: 'text', text: { content } }) };
  },
  judge: judgeBy({ field: 'errcode', throttled: [45009], refused: [93000] }),
};

export const dingtalk: ChannelKind = {
  mark: 'DINGTALK',
  description: 'A DingTalk group bot. With a `secret`, requests are signed.',
  intervalMs: TWENTY_A_MINUTE_MS,
  sendsSummaries: true,
  maxSummaryBytes: SUMMARY_BYTES,
  request(message, { url, secret }, now) {
    const signed = new URL(url);
    if (secret) {
      const ms = String(now.getTime());
      const sign = createHmac('sha256', secret).update(`${ms}\n${secret}`).digest('base64');
      signed.searchParams.set('timestamp', ms);
      signed.searchParams.set('sign', sign);
    }
    const wrap = (content: string): object => ({ msgtype: 'text', text: { content } });
    return { url: signed.href, body: bodyWithin(MAX_BODY_BYTES, message.content, wrap) };
  },
  judge: judgeBy({
    field: 'errcode',
    throttled: [410100, 130101],
    refused: [310000, 400101, 400102, 400106],
    blockSeconds: 600,
  }),
};

export const feishu: ChannelKind = {
  mark: 'FEISHU',
  description: 'A Feishu group bot. With a `secret`, requests are signed.',
  intervalMs: HUNDRED_A_MINUTE_MS,
  sendsSummaries: true,
  maxSummaryBytes: SUMMARY_BYTES,
  request(message, { url, secret }, now) {
    const timestamp = String(Math.floor(now.getTime() / 1000));
    const signature = secret && {
      timestamp,
      sign: createHmac('sha256', `${timestamp}\n${secret}`).digest('base64'),
    };
    const wrap = (text: string): object => ({ ...signature, msg_type: 'text', content: { text } });
    return { url, body: bodyWithin(MAX_BODY_BYTES, withoutMentions(message.content), wrap) };
  },
  judge: judgeBy({ field: 'code', throttled: [11232], refused: [19001, 19021, 19022, 19024] }),
};
