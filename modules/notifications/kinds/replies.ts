import { type OutboundResponse, retryAfterSeconds } from '../../../server/public/http.ts';
import type { Verdict } from '../states.ts';

const REFUSING_STATUSES = new Set([401, 403, 404, 410]);

export const CONTENT_REFUSED: Verdict = { outcome: 'NOT_SENT', isContentRefused: true };

/** For a reply that is no success, by its HTTP status alone. */
export function judgeFailure(answer: OutboundResponse): Verdict {
  if (answer.status === 429)
    return { outcome: 'THROTTLED', waitSeconds: retryAfterSeconds(answer) };
  return { outcome: REFUSING_STATUSES.has(answer.status) ? 'REFUSED' : 'UNKNOWN' };
}

/** The fields of a JSON reply, or none. A number that is not written as an integer is left out. */
export function fieldsOf({ body }: OutboundResponse): Record<string, unknown> {
  const integersOnly = (_: string, value: unknown, context?: { source?: string }): unknown =>
    typeof value !== 'number' || /^-?\d{1,15}$/.test(context?.source ?? '') ? value : undefined;
  try {
    return Object(JSON.parse(body, integersOnly));
  } catch {
    return {};
  }
}

export function vendorCodeOf(code: unknown): string | undefined {
  return typeof code === 'number' ? String(code) : undefined;
}
