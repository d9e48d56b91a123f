import { type OutboundResult, retryAfterSeconds } from '../../server/public/http.ts';
import type { ForwardFailure } from '../../server/public/work.ts';

const MAX_RETRY_AFTER_SECONDS = 3600;
const CHECK_SECRET = ": check that it has this endpoint's secret";
const CHECK_URL = ': check the URL';
/** For the usual mistakes of a first set-up. */
const ADVICE: Record<number, string> = {
  401: CHECK_SECRET,
  403: CHECK_SECRET,
  404: CHECK_URL,
  405: CHECK_URL,
};

/** Undefined for a success. It quotes nothing of the reply, which may echo a secret. */
export function failureOf(result: OutboundResult): ForwardFailure | undefined {
  if (result.outcome !== 'answered') return { problem: result.message };
  const { status } = result;
  if (status >= 200 && status < 300) return undefined;
  if (status === 410)
    return { problem: 'The receiver answered HTTP 410: it is gone.', pauses: true };
  if (status >= 300 && status < 400)
    return { problem: `The receiver answered HTTP ${status}, and redirects are not followed.` };
  const waitSeconds = Math.min(retryAfterSeconds(result) ?? 0, MAX_RETRY_AFTER_SECONDS);
  return { problem: `The receiver answered HTTP ${status}${ADVICE[status] ?? ''}.`, waitSeconds };
}
