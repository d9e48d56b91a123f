// The default protocol: POST <baseUrl>/<OPERATION> with JSON, answered by {"code","message","data"}.
import type { Answer, OutboundRequest } from '../../../server/index.ts';

export interface Reply {
  succeeded: boolean;
  code: string;
  message: string;
  data: unknown;
}

export function wireRequest(
  baseUrl: string,
  operation: string,
  parameters: object,
): Pick<OutboundRequest, 'url' | 'headers' | 'body'> {
  return {
    url: `${baseUrl.replace(/\/$/, '')}/${encodeURIComponent(operation)}`,
    headers: { 'content-type': 'application/json; charset=utf-8' },
    body: JSON.stringify(parameters),
  };
}

/** An ICCID that is sent as a number would lose its last digits. */
function longNumbersAsText(_: string, value: unknown, context?: { source?: string }): unknown {
  const isRounded = typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isRounded ? context?.source : value;
}

/** Undefined for a reply outside the protocol. */
export function readReply({ body }: Answer): Reply | undefined {
  try {
    const { code, message, data = null } = JSON.parse(body, longNumbersAsText);
    if (typeof code !== 'number' && typeof code !== 'string') return undefined;
    const words = typeof message === 'string' ? message : '';
    return { succeeded: code === 0 || code === '0', code: String(code), message: words, data };
  } catch {
    return undefined;
  }
}
