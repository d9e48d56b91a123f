import type { NotSentReason } from './connector.ts';

export type DoubtReason = 'TIMEOUT' | 'BROKEN' | 'REPLY_TOO_LARGE';

/**
 * An outside call with no response: not sent, or possibly sent. `message` is a fixed sentence, as a
 * library's own would quote the URL, which may be a secret.
 */
export type OutboundFailure = { message: string } & (
  | { outcome: 'not-sent'; reason: NotSentReason }
  | { outcome: 'possibly-sent'; reason: DoubtReason }
);

const MESSAGES: Record<NotSentReason | DoubtReason, string> = {
  ADDRESS_REFUSED: 'The address is private, or plain HTTP, and is not in BALLAST_OUTBOUND_ALLOW.',
  DNS: 'The host name did not resolve.',
  CONNECTION_FAILED: 'The connection was refused, or the host is unreachable.',
  HANDSHAKE_FAILED: 'The TLS handshake failed, or the certificate is not trusted.',
  CONNECT_TIMEOUT: 'Connecting took too long.',
  WITHHELD: 'The request was withheld, as its turn had passed.',
  TIMEOUT: 'The reply did not come in time.',
  BROKEN: 'The connection broke after the request was written.',
  REPLY_TOO_LARGE: 'The reply was too large.',
};

export function notSent(
  reason: NotSentReason,
  message: string = MESSAGES[reason],
): OutboundFailure {
  return { outcome: 'not-sent', reason, message };
}

export function possiblySent(reason: DoubtReason): OutboundFailure {
  return { outcome: 'possibly-sent', reason, message: MESSAGES[reason] };
}
