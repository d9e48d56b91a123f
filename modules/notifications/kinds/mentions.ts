import type { Mentions, Message, Target } from './kind.ts';

// An address, or an `@` that begins a word: that of an e-mail address does not.
const ADDRESS_OR_AT = /https?:\/\/[!-~]+|(?<![A-Za-z\d])@/g;

/** Whom a message mentions, if anybody. */
export function mentionsOf({ severity }: Message, { mentions }: Target): Mentions | undefined {
  return severity === 'CRITICAL' ? mentions : undefined;
}

/** Mentions that are written in the text get a line of their own, after all that may be cut. */
export function withMentions(text: string, tags: string[]): string {
  return tags.length > 0 ? `${text}\n${tags.join(' ')}` : text;
}

/**
 * By the vendors' docs a bare `@all` or `@138…` mentions nobody. But it looks as if it did, DingTalk
 * reads it beside its `at`, and other servers that speak Slack's protocol act on it.
 */
export function withoutAtSigns(text: string): string {
  return text.replaceAll(ADDRESS_OR_AT, (found) => (found === '@' ? '＠' : found));
}

/** `<@id>` and `<at …>` mention people even in plain text. */
export function withoutTags(text: string): string {
  return withoutAtSigns(text).replaceAll('<', '＜');
}
