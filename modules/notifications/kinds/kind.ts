import type { Strategy, z } from '../../../server/index.ts';
import type { OutboundExchange, OutboundResponse } from '../../../server/public/http.ts';
import type { Notification } from '../entities.ts';
import type { Verdict } from '../states.ts';

/** The people whom a channel mentions in a CRITICAL message. */
export interface Mentions {
  userIds: string[];
  phoneNumbers: string[];
  everyone: boolean;
}

/** A secret that was replaced, and still signs beside the new one. */
export interface OldSecret {
  secret: string;
  /** On the database's clock. */
  untilMs: number;
}

/** Where a channel sends. The URL is a secret too. */
export interface Target {
  url: string;
  secret?: string | null;
  configId?: string | null;
  /** These three are for e-mail. The user name may be a secret too. */
  username?: string | null;
  from?: string | null;
  recipients?: string[] | null;
  /** Only for a kind with `mentionRules`, which uses them if a message is CRITICAL. */
  mentions?: Mentions;
  /** Only for a kind that `signsWithOldSecrets`: those whose time has not ended, newest first. */
  oldSecrets?: OldSecret[];
}

/** The notification or summary that a `ChannelKind` makes a request of. */
export type Message = Pick<
  Notification,
  | 'id'
  | 'tenantId'
  | 'origin'
  | 'severity'
  | 'content'
  | 'tenantName'
  | 'subject'
  | 'stage'
  | 'reason'
  | 'recordId'
  | 'memberCount'
  | 'occurredAt'
  | 'createdAt'
>;

/** A JSON POST. */
export interface WireRequest {
  url: string;
  headers?: Record<string, string>;
  body: string;
}

export function sendsSummaries(
  channel: { sendsSummaries?: boolean | null },
  kind: AnyKind | undefined,
): boolean {
  return channel.sendsSummaries ?? kind?.sendsSummaries ?? false;
}

interface KindTraits extends Strategy {
  description: string;
  /** The least time between two sends of one channel, among all instances. */
  intervalMs?: number;
  /** Whether people read it, so that its channels send summaries unless they are told not to. */
  sendsSummaries?: boolean;
  /** The size that a summary's text keeps to, in UTF-8: 2,000 by default. */
  maxSummaryBytes?: number;
  /** Whether its requests have an id by which a receiver can drop duplicates. */
  identifiesRequests?: boolean;
  /** Set if it can mention people. `userId` must pass nothing that could break out of a mention. */
  mentionRules?: { userId: z.ZodType<string, string>; takesPhoneNumbers?: boolean };
  /** What it asks of a secret that is not the stored one, beyond `targetRule`. */
  newSecretRule?: z.ZodType;
  /** Whether a request can have several signatures, so that secrets overlap in a rotation. */
  signsWithOldSecrets?: boolean;
}

/** One vendor's protocol. Its mark becomes a value of the enum `ChannelKind`. */
export interface ChannelKind extends KindTraits {
  /** What it asks of a target, beyond an HTTP URL. No message may quote a value. */
  targetRule?: z.ZodType;
  request(message: Message, target: Target, now: Date): WireRequest;
  /** Whatever the protocol does not clearly cover is UNKNOWN. */
  judge(answer: OutboundResponse): Verdict;
}

/** What a `SessionKind`'s exchange came to. */
export interface SessionVerdict extends Verdict {
  /** A sentence that quotes neither the target nor the receiver. Null if all went well. */
  problem: string | null;
  /** For ACCEPTED: the recipients who were refused, while others took it. */
  missed?: string[];
}

/** A channel kind that speaks another protocol than HTTP, on a connection that the host opens. */
export interface SessionKind extends KindTraits {
  /** All that it asks of a target. What this gives is stored. No message may quote a value. */
  targetRule: z.ZodType<Target>;
  /** Without a message, the exchange only shows whether the receiver would take one. */
  session(
    target: Target,
    message?: Message,
  ): Promise<Omit<OutboundExchange<SessionVerdict>, 'timeoutMs' | 'mayLeave'>>;
}

export type AnyKind = ChannelKind | SessionKind;
