import { asOneLine } from '../../../server/index.ts';
import {
  type OutboundFailure,
  type OutboundResponse,
  retryAfterSeconds,
} from '../../../server/public/http.ts';
import { categoryOfStatus, type ErrorCategory } from '../../error-classification/index.ts';
import type { Classified, Refusal } from '../call-result-handler.ts';
import { type Failure, MAX_RETRY_AFTER_MS } from '../errors.ts';
import type { Reading } from '../protocols/account.ts';

export const MAX_REPLY_BYTES = 1024 * 1024;
/** The failures that a second try may not meet. */
export const PASSING: readonly ErrorCategory[] = ['TIMEOUT', 'NETWORK', 'UPSTREAM_FAULT'];

/** What came back for a request, and what the protocol made of it. */
export type Returned<Data = unknown> = { durationMs: number } & (
  | { result: OutboundResponse; reading: Reading<Data> }
  | { result: OutboundFailure; reading?: undefined }
);

export interface Success {
  data: unknown;
  durationMs: number;
}

/** What one attempt came to. */
export type Outcome = Success | Failure;

const BY_REASON: Partial<Record<OutboundFailure['reason'], ErrorCategory>> = {
  TIMEOUT: 'TIMEOUT',
  CONNECT_TIMEOUT: 'TIMEOUT',
  REPLY_TOO_LARGE: 'UPSTREAM_FAULT',
  ADDRESS_REFUSED: 'ACCOUNT_CONFIGURATION',
};

function withRetryAfter(failure: Failure, response: OutboundResponse): Failure {
  if (failure.category !== 'UPSTREAM_THROTTLED' && response.status !== 503) return failure;
  const ms = Math.ceil((retryAfterSeconds(response) ?? 0) * 1000);
  return ms > 0 ? { ...failure, retryAfterMs: Math.min(ms, MAX_RETRY_AFTER_MS) } : failure;
}

export function unsent(category: ErrorCategory, message: string): Failure {
  return { category, message, carrierCode: null, durationMs: 0, mayHaveArrived: false };
}

/** What a failed fetch of the token means for the call that needed it, which was never sent. */
export function tokenFailureOf(failure: Failure): Failure {
  // Any other category, such as ALREADY_IN_TARGET_STATE, would be taken as news of the card.
  const isPassing = [...PASSING, 'UPSTREAM_THROTTLED', 'QUOTA_EXHAUSTED'].includes(
    failure.category,
  );
  const category = isPassing ? failure.category : 'ACCOUNT_CONFIGURATION';
  return {
    ...failure,
    category,
    ...(category !== failure.category && { isUnexplained: true }),
    message: asOneLine(`No token: ${failure.message}`, 500),
    mayHaveArrived: false,
  };
}

/** `unmatched` is the category of a refusal that neither a rule nor its status explains. */
export function outcomeOf(
  { result, reading, durationMs }: Returned,
  classify: (refusal: Refusal) => Classified,
  unmatched?: ErrorCategory,
): Outcome {
  if (!reading) {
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
  const reply = 'problem' in reading ? undefined : reading;
  if (reply?.succeeded && status < 300) return { data: reply.data, durationMs };
  const arrived = { durationMs, mayHaveArrived: true };
  if (reply && !reply.succeeded) {
    const refusal = classify({
      ...reply,
      httpStatus: status,
      fallback: reply.category ?? unmatched,
    });
    return withRetryAfter({ ...refusal, ...arrived }, result);
  }
  // A 4xx is a clear refusal even without words. Anything else leaves open what the carrier did.
  const category =
    categoryOfStatus(status) ?? (status >= 400 && !reply ? 'BAD_REQUEST' : 'UPSTREAM_FAULT');
  const message = `The carrier answered HTTP ${status}, outside its protocol.`;
  return withRetryAfter({ category, message, carrierCode: null, ...arrived }, result);
}
