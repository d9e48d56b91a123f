import { ClientError, noAnswer } from './errors.ts';

const UNCONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/;
// A proxy's word that it gave up, which says nothing of what the server did.
const GAVE_UP = [408, 499, 502, 503, 504];

/** One attempt that has failed. */
export interface Failure {
  error: ClientError;
  /** Whether it is certain that this attempt took no effect. */
  changedNothing: boolean;
}

/** Only Node can tell. In a browser every failure may have come after sending. */
export function neverConnected(error: unknown, depth = 0): boolean {
  if (typeof error !== 'object' || error === null || depth > 3) return false;
  const { code, syscall, errors, cause } = error as Record<string, unknown>;
  if (syscall === 'connect' || (typeof code === 'string' && UNCONNECTED.test(code))) return true;
  if (Array.isArray(errors) && errors.length > 0)
    return errors.every((one) => neverConnected(one, depth + 1));
  return neverConnected(cause, depth + 1);
}

export function lostAnswer(url: string, cause: unknown): Failure {
  return { error: noAnswer(url, cause), changedNothing: neverConnected(cause) };
}

export function detailsOf({
  status,
  headers,
}: Response): Pick<ClientError, 'status' | 'requestId' | 'retryAfterSeconds'> {
  const wait = headers.get('retry-after') ?? '';
  const seconds = /^\d+$/.test(wait) ? Number(wait) : (Date.parse(wait) - Date.now()) / 1000;
  return {
    status,
    requestId: headers.get('x-request-id') ?? undefined,
    retryAfterSeconds: Number.isNaN(seconds) ? undefined : Math.max(0, seconds),
  };
}

/** Whether a reply that does not say so itself shows that the request was turned away. */
export function isRefusal(status: number, code?: string): boolean {
  return code === 'OVERLOADED' || (status >= 400 && status < 500 && !GAVE_UP.includes(status));
}

/** For a reply that is not Ballast's, such as a proxy's error page. */
export function foreignReply(url: string, response: Response): Failure {
  const { status } = response;
  const details = { ...detailsOf(response), retryable: status === 429 || GAVE_UP.includes(status) };
  const error = details.retryable
    ? new ClientError('NETWORK', `Ballast did not answer at ${url} (HTTP ${status}).`, details)
    : new ClientError(
        'BAD_RESPONSE',
        `${url} answered HTTP ${status}, and not as Ballast does: check the URL.`,
        details,
      );
  return { error, changedNothing: isRefusal(status) };
}

export function objectIn(text: string): Record<string, unknown> | undefined {
  try {
    const body: unknown = JSON.parse(text);
    return typeof body === 'object' && body ? (body as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

export function headersOf(
  token: string,
  ...sets: (Record<string, string> | undefined)[]
): Record<string, string> {
  const given = sets.flatMap((set) => Object.entries(set ?? {}));
  const named = given.map(([name, value]) => [name.toLowerCase(), value]);
  return { ...Object.fromEntries(named), authorization: `Bearer ${token}` };
}
