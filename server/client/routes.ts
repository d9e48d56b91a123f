import { type Attempt, Attempts } from './attempts.ts';
import { ClientError } from './errors.ts';
import {
  detailsOf,
  type Failure,
  foreignReply,
  headersOf,
  isRefusal,
  lostAnswer,
  objectIn,
} from './http.ts';
import type { ClientOptions, RouteOptions } from './options.ts';
import type { Servers } from './servers.ts';

function targetOf(path: string, query: RouteOptions['query'] = {}): string {
  const given = Object.entries(query).filter(([, value]) => value != null);
  const search = String(
    new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)])),
  );
  return `/${path.replace(/^\/+/, '')}${search && (path.includes('?') ? '&' : '?')}${search}`;
}

function isStream(body: unknown): boolean {
  return (
    typeof body === 'object' && !!body && ('getReader' in body || Symbol.asyncIterator in body)
  );
}

async function failureOf(url: string, response: Response): Promise<Failure> {
  const data = objectIn(await response.text());
  const { code, message } = data ?? {};
  if (typeof code !== 'string' || typeof message !== 'string') {
    const failure = foreignReply(url, response);
    // A route may have refusals of its own shape.
    Object.assign(failure.error, { data });
    return failure;
  }
  const details = detailsOf(response);
  const retryable = details.retryAfterSeconds !== undefined;
  const isOfEarlier = code === 'IN_PROGRESS' || code === 'OUTCOME_UNKNOWN';
  return {
    error: new ClientError(code, message, { ...details, retryable, data }),
    changedNothing: !isOfEarlier && isRefusal(response.status, code),
  };
}

export function callRoute(
  servers: Servers,
  fetch: NonNullable<ClientOptions['fetch']>,
  path: string,
  options: RouteOptions,
): Promise<Response> {
  const { body } = options;
  const method = options.method?.toUpperCase() ?? (body == null ? 'GET' : 'POST');
  const target = targetOf(path, options.query);
  const send = async (attempt: Attempt): Promise<{ value: Response } | Failure> => {
    const { url, token, signal } = attempt;
    const content = typeof body === 'function' ? body() : body;
    const isLarge = isStream(content) || content instanceof Blob;
    const init = {
      method,
      headers: headersOf(token, options.headers),
      body: content,
      duplex: 'half',
      // With any other pair of these, Node's fetch keeps a copy of the whole body in memory.
      redirect: isLarge ? 'error' : 'manual',
      window: null,
      signal,
    } as const;
    attempt.sending(options.repeatable ?? method === 'GET');
    try {
      const response = await fetch(url + target, init);
      const isAnswer = response.ok || options.answers?.includes(response.status);
      return isAnswer ? { value: response } : await failureOf(url, response);
    } catch (error) {
      return lostAnswer(url, error);
    }
  };
  return new Attempts(servers, {
    ...options,
    ...(isStream(body) && { maxAttempts: 1 }),
    // An upload takes as long as its file is large.
    ...(method !== 'GET' && { attemptTimeoutMs: options.attemptTimeoutMs ?? Infinity }),
    writes: method !== 'GET',
    isOpenEnded: true,
    send,
  }).run();
}
