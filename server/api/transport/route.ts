import type { IncomingHttpHeaders } from 'node:http';
import type { Access } from '../../core/caller.ts';
import type { Fault } from '../../core/errors/fault.ts';
import type { UserError } from '../../core/errors/user-errors.ts';
import type { RequestContext } from '../request-context.ts';
import type { RouteDocs } from './route-docs.ts';

export type RouteParams = Record<string, string>;

/** What a route's `handle` gets. */
export interface RouteRequest {
  /** The path's `{name}` segments, decoded. */
  params: RouteParams;
  query: URLSearchParams;
  /** By their names in lower case. */
  headers: IncomingHttpHeaders;
  /** As it was sent: a form is not decoded. Empty for a route that streams. */
  body: string;
  /** The body of a route that streams, which must limit its size itself. */
  upload(): AsyncIterable<Uint8Array>;
}

/**
 * What a route answers. `body` is sent as JSON. A redirect is a status, a `location` header and an
 * empty `text`.
 */
export type RouteReply = { status: number; headers?: Record<string, string> } & (
  | { body: unknown }
  | { text: string }
  | { html: string }
  /** Give its `content-type`. */
  | { bytes: Buffer }
  /** Give its `content-type`. If it fails, the connection is cut, so that no part passes for all. */
  | { stream: AsyncIterable<string> }
);

/** A plain HTTP endpoint, under the same access rules and limits as a root field. */
export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** Such as `/shops/{shopId}/orders`. */
  path: string;
  access: Required<Access<RouteParams>>;
  /** What the OpenAPI document says beside its path and role. `false` leaves it out, as for a page's files. */
  docs?: RouteDocs | false;
  /** It lets in keys that are limited to other modules, and checks them itself. */
  forAnyModule?: boolean;
  /** Its request or reply may be long. It is cut off when the server stops, and `signal` aborts. */
  streams?: boolean;
  /** Names a header that may carry the bare token, in place of `Authorization`. */
  tokenHeader?(): string | undefined;
  handle(request: RouteRequest, context: RequestContext): Promise<RouteReply>;
  /** Words a refusal for the route's callers. Internal errors arrive masked. */
  refuse?(error: Fault | UserError): RouteReply;
}

/** A route that needs no token, such as a vendor's callback. It must check its callers itself. */
export interface OpenRoute
  extends Omit<Route, 'access' | 'handle' | 'streams' | 'tokenHeader' | 'forAnyModule'> {
  access: 'open';
  /** 64 KiB by default, and 4 MiB at most. Anybody may make the server hold this much. */
  maxBodyBytes?: number;
  /** For a page: `ballast serve` prints its address under this title. */
  title?: string;
  handle(request: RouteRequest): Promise<RouteReply>;
}
