import type { IncomingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';
import type { Attributes } from '@opentelemetry/api';
import { Agent, type Dispatcher } from 'undici';
import type { Network } from '../../core/address-guard.ts';
import { type Span, withClientSpan } from '../../core/tracing/span.ts';
import { charsetIn, charsetOf, knownCharset } from './charset.ts';
import { guardedConnector, NotConnected } from './connector.ts';
import { type ExchangeResult, type OutboundExchange, runExchange } from './exchange.ts';
import { type DoubtReason, notSent, type OutboundFailure, possiblySent } from './failures.ts';

// Shorter than servers keep idle connections: a request that meets a closing one is in doubt.
const KEEP_ALIVE_MS = 2000;

/** What `context.outbound.send` takes. */
export interface OutboundRequest {
  url: string | URL;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** For everything: connecting, and the whole reply. */
  timeoutMs: number;
  maxReplyBytes: number;
  /** The charset of the reply, whatever it declares. An unknown label is ignored. */
  replyCharset?: string;
  /** Asked at the last moment, with the connection open. If it says no, nothing is written. */
  mayLeave?(): boolean;
}

/** An outside party's HTTP response, with any status. */
export interface OutboundResponse {
  outcome: 'answered';
  status: number;
  headers: IncomingHttpHeaders;
  /**
   * Decoded by the charset that the reply declares, and else as UTF-8. Empty if it was too large:
   * only a success needs its body to be understood.
   */
  body: string;
  /** The body as it was sent. Check a signature against these, and not against `body`. */
  bytes: Buffer;
}

/** What `context.outbound.send` gives. Tell the cases apart by `outcome`. */
export type OutboundResult = OutboundResponse | OutboundFailure;

/** One request. undici calls `onRequestStart` just before it writes, on a new or a reused socket. */
class RequestHandler implements Dispatcher.DispatchHandler {
  readonly #request: OutboundRequest;
  readonly #timer: NodeJS.Timeout;
  readonly #chunks: Buffer[] = [];
  #resolve: ((result: OutboundResult) => void) | undefined;
  #written: Dispatcher.DispatchController | undefined;
  #answer: OutboundResponse = {
    outcome: 'answered',
    status: 0,
    headers: {},
    body: '',
    bytes: Buffer.alloc(0),
  };
  #bytes = 0;

  constructor(request: OutboundRequest, resolve: (result: OutboundResult) => void) {
    this.#request = request;
    this.#resolve = resolve;
    const giveUp = (): void =>
      this.#end(this.#written ? possiblySent('TIMEOUT') : notSent('CONNECT_TIMEOUT'));
    // After a pause of this process the reply may be waiting in the socket, so that is read first.
    this.#timer = setTimeout(() => setImmediate(giveUp), request.timeoutMs);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    // undici puts a request back in its queue when it resets a connection itself.
    if (this.#written) this.#end(possiblySent('BROKEN'));
    else if (this.#resolve && this.#request.mayLeave?.() === false) this.#end(notSent('WITHHELD'));
    // Unlike an abort, this leaves the connection open for the next request.
    if (!this.#resolve) throw new Error('withheld');
    this.#written = controller;
  }

  onResponseStart(_: unknown, status: number, headers: IncomingHttpHeaders): void {
    this.#answer = { ...this.#answer, status, headers };
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#bytes += chunk.length;
    if (this.#bytes > this.#request.maxReplyBytes) this.#endUnread('REPLY_TOO_LARGE');
  }

  onResponseEnd(): void {
    this.#written = undefined;
    const bytes = Buffer.concat(this.#chunks);
    const charset =
      knownCharset(this.#request.replyCharset) ??
      charsetOf(this.#answer.headers) ??
      charsetIn(bytes);
    this.#end({ ...this.#answer, bytes, body: new TextDecoder(charset).decode(bytes) });
  }

  onResponseError(_: unknown, error: Error): void {
    if (this.#written) this.#end(possiblySent('BROKEN'));
    else this.#end(notSent(error instanceof NotConnected ? error.reason : 'CONNECTION_FAILED'));
  }

  #endUnread(reason: DoubtReason): void {
    this.#end(this.#answer.status >= 300 ? this.#answer : possiblySent(reason));
  }

  #end(result: OutboundResult): void {
    const resolve = this.#resolve;
    if (!resolve) return;
    this.#resolve = undefined;
    clearTimeout(this.#timer);
    this.#written?.abort(new Error('abandoned'));
    resolve(result);
  }
}

/** Only the host: a URL's path, and any query, may be a secret. */
function describe(method: string, { protocol, hostname, port }: URL): [string, Attributes] {
  const attributes = {
    'http.request.method': method,
    'url.scheme': protocol.slice(0, -1),
    'server.address': hostname,
    'server.port': Number(port || (protocol === 'https:' ? 443 : 80)),
  };
  return [`${method} ${hostname}`, attributes];
}

function noteResult(span: Span, result: OutboundResult): OutboundResult {
  if (result.outcome === 'answered') {
    span.set({ 'http.response.status_code': result.status });
    if (result.status >= 400) span.fail(String(result.status));
  } else span.fail(result.reason);
  span.set({ 'ballast.outcome': result.outcome });
  return result;
}

/** Calls outside parties. It follows no redirect, and never repeats a request. */
export class Outbound {
  readonly #agent: Agent;
  readonly #allowed: readonly Network[];
  readonly #sockets = new Set<Socket>();

  constructor(allowed: readonly Network[]) {
    this.#allowed = allowed;
    this.#agent = new Agent({
      connect: guardedConnector(allowed),
      allowH2: false,
      keepAliveTimeout: KEEP_ALIVE_MS,
      keepAliveMaxTimeout: KEEP_ALIVE_MS,
      headersTimeout: 0,
      bodyTimeout: 0,
    });
  }

  /** A failure is a result, which says whether the request may have arrived. */
  send(request: OutboundRequest): Promise<OutboundResult> {
    const url = new URL(request.url);
    const { origin, pathname, search } = url;
    const { method = 'POST', body } = request;
    const headers = { 'user-agent': 'Ballast', ...request.headers };
    const options = { origin, path: pathname + search, method, headers, body, idempotent: false };
    return withClientSpan(
      () => describe(method, url),
      (span) => {
        const sending = new Promise<OutboundResult>((resolve) => {
          this.#agent.dispatch(options, new RequestHandler(request, resolve));
        });
        return span ? sending.then((result) => noteResult(span, result)) : sending;
      },
    );
  }

  /** Like `send`, in a protocol that the caller speaks itself. */
  exchange<Answer>(request: OutboundExchange<Answer>): Promise<ExchangeResult<Answer>> {
    const { scheme, host, port } = request;
    return withClientSpan(
      () => [
        `${scheme.toUpperCase()} ${host}`,
        { 'url.scheme': scheme, 'server.address': host, 'server.port': port },
      ],
      async (span) => {
        const result = await runExchange(request, this.#allowed, this.#sockets);
        if (result.outcome !== 'answered') span?.fail(result.reason);
        span?.set({ 'ballast.outcome': result.outcome });
        return result;
      },
    );
  }

  close(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    return this.#agent.destroy();
  }
}
