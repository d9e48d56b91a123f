import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf, messageOf } from '../errors/inspect.ts';
import { StartupError } from '../errors/startup-error.ts';
import { urlOf } from '../host/data-folder.ts';
import type { Logger } from '../host/logger.ts';
import { RequestTrace } from '../host/request-context.ts';
import { type OperationParts, Operations } from '../operations/operations.ts';
import { GRAPHIQL_ASSETS, serveGraphiql } from './graphiql-files.ts';
import { GraphqlHttp } from './graphql-http.ts';
import { GraphqlSockets, refuseUpgrade } from './graphql-ws.ts';
import type { Origins } from './origins.ts';
import { reply, replyJson } from './reply.ts';
import { type OpenRoute, type Route, Routes } from './routes.ts';

// An import of node:http reads all its exports, which loads Node's own fetch: a twentieth of a start.
const { createServer } = process.getBuiltinModule('node:http');

// Longer than the minute for which load balancers usually keep an idle connection.
const KEEP_ALIVE_MS = 65_000;
// For files. Any other body has a minute.
const UPLOAD_TIMEOUT_MS = 3_600_000;
const SLOW_CLIENT_GRACE_MS = 10_000;

export interface ListenerParts extends OperationParts {
  routes: (Route | OpenRoute)[];
  origins: Origins;
  log: Logger;
  /** What keeps the server from being ready; empty when it is. */
  problems(): Promise<string[]>;
}

function pathOf(request: IncomingMessage): string {
  return request.url?.split('?', 1)[0] ?? '';
}

/** A caller's own id is kept, so that its logs and Ballast's can be matched. */
function requestIdOf({ headers }: IncomingMessage): string {
  const given = headers['x-request-id'];
  return typeof given === 'string' && /^[\w.:-]{1,128}$/.test(given) ? given : randomUUID();
}

/** The HTTP server: sends each request to its handler, and stops without dropping any. */
export class Listener {
  readonly #parts: ListenerParts;
  readonly #server: Server;
  readonly #graphql: GraphqlHttp;
  readonly #sockets: GraphqlSockets;
  readonly #routes: Routes;
  #unanswered = 0;
  #onAllAnswered: (() => void) | undefined;
  #stopping = false;

  constructor(parts: ListenerParts) {
    const operations = new Operations(parts);
    this.#parts = parts;
    this.#graphql = new GraphqlHttp(operations);
    this.#sockets = new GraphqlSockets(parts.schema, operations, parts.log);
    this.#routes = new Routes(parts.routes, parts);
    const isWebSocket = (request: IncomingMessage): boolean =>
      request.headers.upgrade?.toLowerCase() === 'websocket';
    this.#server = createServer(
      {
        keepAliveTimeout: KEEP_ALIVE_MS,
        requestTimeout: UPLOAD_TIMEOUT_MS,
        // Java's HTTP client offers to upgrade to h2c; such a request is an ordinary one here.
        shouldUpgradeCallback: isWebSocket,
      },
      (request, response) => this.#accept(request, response),
    ).on('upgrade', (request, stream, head) => {
      if (pathOf(request) !== '/graphql') refuseUpgrade(stream, '404 Not Found');
      // Browsers apply no CORS to WebSockets, so the server must.
      else if (!parts.origins.allows(request)) refuseUpgrade(stream, '403 Forbidden');
      else this.#sockets.upgrade(request, stream, head);
    });
    parts.metrics.gauge('websockets', 'Open WebSocket connections.', () => this.#sockets.count);
  }

  /** Returns the address that it listens on. */
  async listen(host: string, port: number): Promise<string> {
    try {
      await once(this.#server.listen({ host, port, backlog: 4096 }), 'listening');
    } catch (error) {
      throw new StartupError(
        codeOf(error) === 'EADDRINUSE'
          ? `Port ${port} on ${host} is in use: stop what listens there, or set PORT to another.`
          : `Cannot listen on ${host} port ${port} (${messageOf(error)}): correct HOST or PORT.`,
      );
    }
    const bound = this.#server.address() as AddressInfo;
    return urlOf(host, bound.port);
  }

  async stop(): Promise<void> {
    const { admission, subscriptions } = this.#parts;
    this.#stopping = true;
    this.#server.close();
    this.#sockets.refuseNewWork();
    subscriptions.stop();
    await this.#allAnswered();
    this.#routes.cutStreams();
    await admission.idle();
    // The results of the last operations are on their way to their sockets.
    await nextTurn();
    await this.#sockets.close();
    this.#server.closeAllConnections();
  }

  /** Gives up on a client that neither finishes its upload nor reads its reply. */
  async #allAnswered(): Promise<void> {
    if (this.#unanswered === 0) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const impatience = setTimeout(resolve, SLOW_CLIENT_GRACE_MS);
    this.#onAllAnswered = resolve;
    await promise;
    clearTimeout(impatience);
  }

  #accept(request: IncomingMessage, response: ServerResponse): void {
    const trace = new RequestTrace(requestIdOf(request), this.#parts.log);
    response.setHeader('x-request-id', trace.id);
    if (this.#stopping) response.setHeader('connection', 'close');
    this.#unanswered++;
    response.once('close', () => {
      if (--this.#unanswered === 0) this.#onAllAnswered?.();
    });
    this.#dispatch(request, response, trace).catch((error: unknown) => {
      trace.log.error({ err: error }, 'request failed');
      response.destroy();
    });
  }

  async #dispatch(
    request: IncomingMessage,
    response: ServerResponse,
    trace: RequestTrace,
  ): Promise<void> {
    const path = pathOf(request);
    if (this.#parts.origins.intercept(request, response, path === '/graphql')) return;
    if (path === '/graphql') {
      const wantsPage = request.method === 'GET' && request.headers.accept?.includes('text/html');
      if (wantsPage) return serveGraphiql(response, path);
      return this.#graphql.handle({ req: request, res: response, trace });
    }
    if (path.startsWith(GRAPHIQL_ASSETS)) return serveGraphiql(response, path);
    if (path === '/healthz') return replyJson(response, 200, { status: 'ok' });
    if (path === '/readyz') {
      const problems = this.#stopping ? ['stopping'] : await this.#parts.problems();
      return problems.length === 0
        ? replyJson(response, 200, { status: 'ready' })
        : replyJson(response, 503, { status: 'not ready', problems });
    }
    if (path === '/metrics') {
      const { registry } = this.#parts.metrics;
      return reply(response, 200, await registry.metrics(), {
        'content-type': registry.contentType,
      });
    }
    return this.#routes.handle(request, response, path, trace);
  }
}
