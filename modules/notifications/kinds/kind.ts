import type { Strategy, z } from '../../../server/index.ts';
import type { OutboundResponse } from '../../../server/public/http.ts';
import type { Notification } from '../entities.ts';
import type { Verdict } from '../states.ts';

/** Where a channel sends. The URL is a secret too. */
export interface Target {
  url: string;
  secret?: string | null;
  configId?: string | null;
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
  kind: ChannelKind | undefined,
): boolean {
  return channel.sendsSummaries ?? kind?.sendsSummaries ?? false;
}

/** One vendor's protocol. Its mark becomes a value of the enum `ChannelKind`. */
export interface ChannelKind extends Strategy {
  description: string;
  /** The least time between two sends of one channel, among all instances. */
  intervalMs?: number;
  /** Whether people read it, so that its channels send summaries unless they are told not to. */
  sendsSummaries?: boolean;
  /** The size that a summary's text keeps to, in UTF-8: 2,000 by default. */
  maxSummaryBytes?: number;
  /** Whether its requests have an id by which a receiver can drop duplicates. */
  identifiesRequests?: boolean;
  /** What it asks of a target, beyond an HTTP URL. No message may quote a value. */
  targetRule?: z.ZodType;
  request(message: Message, target: Target, now: Date): WireRequest;
  /** Whatever the protocol does not clearly cover is UNKNOWN. */
  judge(answer: OutboundResponse): Verdict;
}
