import { z } from '../../../server/index.ts';
import { fit } from './fit.ts';
import type { ChannelKind } from './kind.ts';
import { mentionsOf, withMentions, withoutAtSigns } from './mentions.ts';
import { CONTENT_REFUSED, judgeFailure } from './replies.ts';

const ONE_A_SECOND_MS = 1050;
const MAX_CHARACTERS = 40_000;
// The rest is for mentions.
const SUMMARY_BYTES = 36_000;

function escape(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** The id of a user group begins with S. */
function tagOf(id: string): string {
  return id.startsWith('S') ? `<!subteam^${id}>` : `<@${id}>`;
}

export const slack: ChannelKind = {
  mark: 'SLACK',
  description: "A Slack app's incoming webhook.",
  intervalMs: ONE_A_SECOND_MS,
  sendsSummaries: true,
  maxSummaryBytes: SUMMARY_BYTES,
  mentionRules: {
    userId: z
      .string()
      .regex(
        /^[UWS][A-Z\d]{2,20}$/,
        'must be ids of members or user groups in Slack, such as U024BE7LH',
      ),
  },
  request(message, target) {
    const { userIds = [], everyone } = mentionsOf(message, target) ?? {};
    const tags = [...userIds.map(tagOf), ...(everyone ? ['<!channel>'] : [])];
    const textOf = (content: string): string => withMentions(escape(content), tags);
    const content = fit(
      withoutAtSigns(message.content),
      (cut) => textOf(cut).length <= MAX_CHARACTERS,
    );
    return { url: target.url, body: JSON.stringify({ text: textOf(content), mrkdwn: false }) };
  },
  judge(answer) {
    const { status, body } = answer;
    if (status === 200 && body.trim() === 'ok') return { outcome: 'ACCEPTED' };
    if (status === 400) return CONTENT_REFUSED;
    const verdict = judgeFailure(answer);
    const isRefusal = status > 400 && status < 500;
    return isRefusal && verdict.outcome === 'UNKNOWN' ? { outcome: 'NOT_SENT' } : verdict;
  },
};
