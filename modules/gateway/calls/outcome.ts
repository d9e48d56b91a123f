import type { OutboundResult, Unanswered } from '../../../server/index.ts';
import type { ErrorCategory } from '../../error-classification/index.ts';
import type { Refusal } from '../consequences.ts';
import type { Failure } from '../errors.ts';
import { readReply } from './protocol.ts';

export interface Success {
  data: unknown;
  durationMs: number;
}

/** What one attempt came to. */
export type Outcome = Success | Failure;

const BY_REASON: Partial<Record<Unanswered['reason'], ErrorCategory>> = {
  TIMEOUT: 'TIMEOUT',
  CONNECT_TIMEOUT: 'TIMEOUT',
  REPLY_TOO_LARGE: 'UPSTREAM_FAULT',
  ADDRESS_REFUSED: 'ACCOUNT_CONFIGURATION',
};

function categoryOfStatus(status: number): ErrorCategory | undefined {
  if (status === 429) return 'UPSTREAM_THROTTLED';
  if (status === 401 || status === 403) return 'ACCOUNT_CONFIGURATION';
  if (status >= 500 || status === 408) return 'UPSTREAM_FAULT';
  return undefined;
}

export function outcomeOf(
  result: OutboundResult,
  durationMs: number,
  classify: (refusal: Refusal) => Pick<Failure, 'category' | 'message' | 'carrierCode'>,
): Outcome {
  if (result.outcome !== 'answered') {
    const { reason, message, outcome } = result;
    const mayHaveArrived = outcome === 'possibly-sent';
    return {
      category: BY_REASON[reason] ?? 'NETWORK',
      message,
      carrierCode: null,
      durationMs,
      mayHaveArrived,
    };
  }
  const { status } = result;
  const reply = readReply(result);
  if (reply?.succeeded && status < 300) return { data: reply.data, durationMs };
  const arrived = { durationMs, mayHaveArrived: true };
  const otherwise = categoryOfStatus(status);
  if (reply && !reply.succeeded) return { ...classify({ ...reply, otherwise }), ...arrived };
  // A 4xx is a clear refusal even without words. Anything else leaves open what the carrier did.
  const category = otherwise ?? (status >= 400 && !reply ? 'BAD_REQUEST' : 'UPSTREAM_FAULT');
  const message = `The carrier answered HTTP ${status}, outside its protocol.`;
  return { category, message, carrierCode: null, ...arrived };
}
