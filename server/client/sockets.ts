import { type Client, createClient } from 'graphql-ws';
import { ClientError, noAnswer } from './errors.ts';
import { type ClientOptions, checkedMs } from './options.ts';
import type { Servers } from './servers.ts';
import { pauseMs, sleep, unlessAborted } from './time.ts';

const SILENT_BEATS = 2;
const MESSAGE_TOO_BIG = 1009;
// A view that subscribes again right after an event keeps its socket.
const LINGER_MS = 100;

/** Whether the client's WebSocket is open. */
export type ConnectionState = 'live' | 'lost';

interface RawSocket {
  addEventListener(type: 'error', listener: () => void): void;
  close(): void;
  /** Only in `ws`, whose `close` waits half a minute for a silent peer. */
  terminate?(): void;
}

/** One WebSocket. graphql-ws must not reconnect it, as it would subscribe from the old cursors. */
export class Socket {
  readonly url: string;
  readonly token: string;
  readonly protocol: Client;
  /** Resolves once the server has acknowledged it, and else never. */
  readonly opened: Promise<void>;
  /** Each is told once that it has closed. */
  readonly #users = new Set<(error: ClientError) => void>();
  readonly #onLost: () => void;
  readonly #watchdog: ReturnType<typeof setInterval>;
  #raw: RawSocket | undefined;
  #silentBeats = 0;
  #isClosed = false;

  constructor(url: string, token: string, options: ClientOptions, onLost: () => void) {
    const { WebSocket = globalThis.WebSocket, heartbeatMs = 5000 } = options;
    if (!WebSocket) throw new TypeError('This runtime has no WebSocket: pass that of `ws`.');
    [this.url, this.token, this.#onLost] = [url, token, onLost];
    const adopt = (raw: RawSocket): void => {
      // `ws` throws an error that has no listener, and graphql-ws removes its own.
      raw.addEventListener('error', () => {});
      this.#raw = raw;
    };
    let acknowledge = (): void => {};
    this.opened = new Promise((resolve) => (acknowledge = resolve));
    this.protocol = createClient({
      url: `${url.replace(/^http/, 'ws')}/graphql`,
      connectionParams: { authorization: `Bearer ${token}` },
      webSocketImpl: class extends (WebSocket as new (url: string, protocol: string) => RawSocket) {
        constructor(address: string, protocol: string) {
          super(address, protocol);
          adopt(this);
        }
      },
      lazy: false,
      retryAttempts: 0,
      keepAlive: heartbeatMs,
      onNonLazyError: (cause) => this.lose(cause),
      on: {
        connected: acknowledge,
        message: () => (this.#silentBeats = 0),
        closed: (event) => this.lose(event),
        error: (cause) => this.lose(cause),
      },
    });
    this.#watchdog = setInterval(() => {
      if (this.#silentBeats++ >= SILENT_BEATS) this.lose(new Error('It has gone silent.'));
    }, heartbeatMs);
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Keeps it open, until the function that it gives is called. */
  use(onClosed: (error: ClientError) => void): () => void {
    this.#users.add(onClosed);
    return () => {
      this.#users.delete(onClosed);
      if (this.#isClosed || this.#users.size > 0) return;
      setTimeout(() => this.#users.size === 0 && this.#close(), LINGER_MS);
    };
  }

  lose(cause: unknown): void {
    if (this.#isClosed) return;
    this.#close();
    this.#raw?.terminate?.();
    this.#onLost();
    const error =
      (cause as { code?: unknown } | undefined)?.code === MESSAGE_TOO_BIG
        ? new ClientError('LIMIT_EXCEEDED', 'A subscription is too large to send.', { cause })
        : noAnswer(this.url, cause);
    for (const tell of Array.from(this.#users)) tell(error);
  }

  #close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearInterval(this.#watchdog);
    // It rejects if the socket never opened.
    Promise.resolve(this.protocol.dispose()).catch(() => {});
    this.#raw?.close();
  }
}

/** Gives all subscriptions of a client one socket, for as long as its URL and token stay good. */
export class Sockets {
  readonly #servers: Servers;
  readonly #options: ClientOptions;
  #current: Socket | undefined;

  constructor(servers: Servers, options: ClientOptions) {
    // Infinity is no time that a timer can wait.
    checkedMs('heartbeatMs', Math.min(options.heartbeatMs ?? 1, Number.MAX_VALUE));
    this.#servers = servers;
    this.#options = options;
  }

  /** `use` it at once. */
  get(token: string): Socket {
    const known = this.#current;
    if (known && !known.isClosed && known.token === token) return known;
    const url = this.#servers.current;
    this.#current = new Socket(url, token, this.#options, () => this.#servers.leave(url));
    return this.#current;
  }

  /** Its instance cannot serve a subscription: the next socket goes to another, if there is one. */
  avoid(socket: Socket): void {
    if (this.#servers.urls.length === 1 || socket !== this.#current) return;
    this.#current = undefined;
    this.#servers.leave(socket.url);
  }

  /** Keeps a socket open until the signal aborts, and tells of each change of its state. */
  async watch(listener: (state: ConnectionState) => void, signal: AbortSignal): Promise<void> {
    let last: ConnectionState | undefined;
    let failures = 0;
    const tell = (state: ConnectionState): void => {
      if (state === 'live') failures = 0;
      if (state !== last && !signal.aborted) listener((last = state));
    };
    while (!signal.aborted) {
      const token = await unlessAborted(this.#servers.token(), signal).catch(() => undefined);
      if (token) {
        const socket = this.get(token);
        let release = (): void => {};
        const closed = new Promise((resolve) => (release = socket.use(resolve)));
        void socket.opened.then(() => tell('live'));
        await unlessAborted(closed, signal).catch(() => {});
        release();
      }
      tell('lost');
      await sleep(pauseMs(Math.min(failures++, 4)), signal);
    }
  }
}
