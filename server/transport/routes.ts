import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Counter } from 'prom-client';
import { missingToken } from '../access/authenticator.ts';
import { type Access, authorize } from '../access/caller.ts';
import { Fault } from '../errors/fault.ts';
import { mask } from '../errors/masking.ts';
import type { UserError } from '../errors/user-errors.ts';
import { RequestContext, type RequestTrace } from '../host/request-context.ts';
import type { OperationParts } from '../operations/operations.ts';
import { readBody } from './body.ts';
import { HttpDeparture } from './departure.ts';
import { replyJson } from './reply.ts';
import { decodeEscapes } from './text.ts';

export type RouteParams = Record<string, string>;

export interface RouteRequest {
  /** The path's `{name}` segments, decoded. */
  params: RouteParams;
  query: URLSearchParams;
  body: string;
}

export interface RouteReply {
  status: number;
  /** Sent as JSON. */
  body: unknown;
}

/** A plain HTTP endpoint, under the same access rules and limits as a root field. */
export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** Such as `/hotels/{hotelId}/deduct`. */
  path: string;
  access: Required<Access<RouteParams>>;
  handle(request: RouteRequest, context: RequestContext): Promise<RouteReply>;
  /** Words a refusal for the route's callers. Internal errors arrive masked. */
  refuse?(error: Fault | UserError): RouteReply;
}

function match(pattern: string, path: string): RouteParams | undefined {
  const expected = pattern.split('/');
  const actual = path.split('/');
  if (expected.length !== actual.length) return undefined;
  const params: RouteParams = {};
  for (const [index, segment] of expected.entries()) {
    const value = actual[index] ?? '';
    if (segment.startsWith('{')) params[segment.slice(1, -1)] = value;
    else if (segment !== value) return undefined;
  }
  return params;
}

const STATUS_OF_CODE: Record<string, number> = { NOT_FOUND: 404, CONFLICT: 409, RATE_LIMITED: 429 };

function plainRefusal(error: Fault | UserError): RouteReply {
  const { code, message } = error;
  const status = error instanceof Fault ? error.status : (STATUS_OF_CODE[code] ?? 400);
  return { status, body: { code, message } };
}

export class Routes {
  readonly #routes: Route[];
  readonly #parts: OperationParts;
  readonly #replies: Counter<'route' | 'status'>;

  constructor(routes: Route[], parts: OperationParts) {
    this.#routes = routes;
    this.#parts = parts;
    this.#replies = parts.metrics.counter('route_replies_total', 'Replies of plain HTTP routes.', [
      'route',
      'status',
    ]);
  }

  async handle(
    request: IncomingMessage,
    response: ServerResponse,
    path: string,
    trace: RequestTrace,
  ): Promise<void> {
    const matches = this.#routes.flatMap((route) => {
      const params = match(route.path, path);
      return params ? [{ route, params }] : [];
    });
    const found = matches.find(({ route }) => route.method === request.method);
    if (!found) {
      const allow = matches.map(({ route }) => route.method).join(', ');
      return allow
        ? replyJson(
            response,
            405,
            { code: 'METHOD_NOT_ALLOWED', message: `Use ${allow}.` },
            { allow },
          )
        : replyJson(response, 404, {
            code: 'NOT_FOUND',
            message: 'No such route. The API is at /graphql.',
          });
    }
    const { route, params } = found;
    const started = performance.now();
    const query = new URLSearchParams(request.url?.slice(path.length));
    const { status, body } = await this.#run(route, response, { params, query }, trace).catch(
      (error: unknown) => {
        const shown = mask(error, trace.log);
        return route.refuse?.(shown) ?? plainRefusal(shown);
      },
    );
    replyJson(response, status, body);
    this.#replies.inc({ route: route.path, status });
    trace.log.info(
      { route: route.path, status, ms: Math.round(performance.now() - started) },
      'route',
    );
  }

  async #run(
    route: Route,
    response: ServerResponse,
    address: Omit<RouteRequest, 'body'>,
    trace: RequestTrace,
  ): Promise<RouteReply> {
    const { authenticator, admission, database } = this.#parts;
    const request = response.req;
    const caller = await authenticator.authenticate(request.headers.authorization);
    if (!caller) throw missingToken();
    const params = Object.fromEntries(
      Object.entries(address.params).map(([name, value]) => [name, decodeEscapes(value, name)]),
    );
    authorize(caller, route.access, params);
    const body = await readBody(request);
    const context = new RequestContext(database, caller, trace, new HttpDeparture(response));
    return admission.run(() => route.handle({ ...address, params, body }, context));
  }
}
