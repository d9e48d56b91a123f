import { wholeNumber, type z } from '../../server/index.ts';
import type { ErrorCategory } from './choices.ts';

const REFUSALS: readonly ErrorCategory[] = [
  'ACCOUNT_CONFIGURATION',
  'CARD_NOT_FOUND',
  'BAD_REQUEST',
  'BUSINESS',
];

/** The input rule for the HTTP status of a carrier's reply. */
export const httpStatusRule: z.ZodType<number, number> = wholeNumber(100, 599);

/** What an HTTP status says of a failure by itself, if anything. */
export function categoryOfStatus(status: number | null | undefined): ErrorCategory | undefined {
  if (status == null) return undefined;
  if (status === 429) return 'UPSTREAM_THROTTLED';
  if (status === 401 || status === 403) return 'ACCOUNT_CONFIGURATION';
  if (status >= 500 || status === 408) return 'UPSTREAM_FAULT';
  return undefined;
}

/**
 * The category of a failure that no rule matches. A protocol's `fallback` rests on the carrier's own
 * code, so it says more than a status. But a broad test must not end a call that should wait or is in doubt.
 */
export function categoryWithoutRule(
  status: number | null | undefined,
  fallback: ErrorCategory | null | undefined,
): ErrorCategory | undefined {
  const ofStatus = categoryOfStatus(status);
  if (!fallback || ofStatus === 'UPSTREAM_FAULT') return ofStatus;
  const isWait = fallback === 'UPSTREAM_THROTTLED' || fallback === 'QUOTA_EXHAUSTED';
  return (status === 401 || status === 429) && !isWait ? ofStatus : fallback;
}

/**
 * Whether a rule calls a reply a refusal while its status says that the carrier broke down. The call
 * may then have taken effect, whatever the words were.
 */
export function isDoubtfulRefusal(
  category: ErrorCategory,
  status: number | null | undefined,
): boolean {
  return REFUSALS.includes(category) && categoryOfStatus(status) === 'UPSTREAM_FAULT';
}
