import type { OutboundResponse } from './outbound.ts';

/**
 * The wait that a reply's `Retry-After` asks for, as a number of seconds or as a date. A date is
 * measured from the reply's own `Date`, as two clocks differ. The wait has no bound: set your own.
 */
export function retryAfterSeconds({
  headers,
}: Pick<OutboundResponse, 'headers'>): number | undefined {
  const value = String(headers['retry-after']).trim();
  if (/^\d+(\.\d+)?$/.test(value)) return Number(value);
  const at = timeOf(value);
  if (at === undefined) return undefined;
  return Math.max(at - (timeOf(String(headers.date).trim()) ?? Date.now()), 0) / 1000;
}

function timeOf(httpDate: string): number | undefined {
  const ms = Date.parse(httpDate);
  return httpDate.endsWith('GMT') && !Number.isNaN(ms) ? ms : undefined;
}
