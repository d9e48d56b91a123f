import { fit } from './fit.ts';
import type { ChannelKind } from './kind.ts';
import { judgeFailure } from './replies.ts';

const ONE_A_SECOND_MS = 1050;
const MAX_CHARACTERS = 40_000;
// The rest is for mentions.
const SUMMARY_BYTES = 36_000;

function escape(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

export const slack: ChannelKind = {
  mark: 'SLACK',
  description: "A Slack app's incoming webhook.",
  intervalMs: ONE_A_SECOND_MS,
  sendsSummaries: true,
  maxSummaryBytes: SUMMARY_BYTES,
  request({ content }, { url }) {
    const text = escape(fit(content, (cut) => escape(cut).length <= MAX_CHARACTERS));
    return { url, body: JSON.stringify({ text, mrkdwn: false }) };
  },
  judge: (answer) =>
    answer.status === 200 && answer.body.trim() === 'ok'
      ? { outcome: 'ACCEPTED' }
      : judgeFailure(answer),
};
