import { call } from './client.ts';
import { lifeline } from './socket.ts';

/** A route's query. What is undefined or empty is left out. */
export type RouteOptions = Record<string, string | number | boolean | null | undefined>;

/** Calls a route such as `exports/stock` as the caller, and throws its refusal. A body makes it a POST. */
export function callRoute(
  path: string,
  options: RouteOptions,
  body?: Blob,
  signal?: AbortSignal,
): Promise<Response> {
  const query = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== ''));
  return call(
    (ballast) =>
      ballast.route(path, {
        query,
        body,
        // A file takes as long as it is large.
        attemptTimeoutMs: Infinity,
        signal: AbortSignal.any([lifeline(), ...(signal ? [signal] : [])]),
      }),
    true,
  );
}
