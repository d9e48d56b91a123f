import type { FormattedExecutionResult, GraphQLFormattedError } from 'graphql';
import { aborted, amended, ClientError, errorOf } from './errors.ts';
import { checkedCount, checkedMs, type SubscribeOptions } from './options.ts';
import type { GraphqlRequest } from './requests.ts';
import type { Servers } from './servers.ts';
import type { Socket, Sockets } from './sockets.ts';
import { after, anyOf, countdown, pauseMs, sleep, unlessAborted } from './time.ts';

const OPENING_TIMEOUT_MS = 30_000;

/** The data of each event, in order. It begins at once, and ends when the loop over it does. */
export interface ClientSubscription<Data> extends AsyncIterableIterator<Data, undefined> {
  /** Resolves once it has its place in the feed: from then on it misses nothing. */
  readonly ready: Promise<void>;
  /** Behind the last event that was read. Store it, and pass it as `after` in a later run. */
  readonly cursor: string | undefined;
  close(): void;
}

/** How one stretch on one socket has ended. */
type Ending = 'complete' | 'full' | ClientError;

function cursorIn({ extensions }: FormattedExecutionResult<unknown>): string | undefined {
  return typeof extensions?.cursor === 'string' ? extensions.cursor : undefined;
}

/** The extension `resume` has the server give each result's cursor, whatever the document selects. */
export class Subscription<Data> implements ClientSubscription<Data> {
  readonly ready: Promise<void>;
  cursor: string | undefined;
  readonly #servers: Servers;
  readonly #sockets: Sockets;
  readonly #request: GraphqlRequest;
  readonly #options: SubscribeOptions;
  readonly #bufferSize: number;
  readonly #deadlineMs: number;
  readonly #closing = new AbortController();
  readonly #signal: AbortSignal;
  readonly #buffer: { data: Data; cursor: string | undefined }[] = [];
  /** Readers that wait for an event, or the connection that waits for room. */
  #waiting: (() => void)[] = [];
  /** Behind the last event that has arrived. */
  #received: string | undefined;
  #isOver = false;
  #failure: Error | undefined;
  #onOpened = (): void => {};
  /** Set while it has no place on a server. */
  #outage: { leftMs: () => number } | undefined;
  #failures = 0;
  #isTokenRenewed = false;
  #hasOpened = false;

  constructor(
    servers: Servers,
    sockets: Sockets,
    request: GraphqlRequest,
    options: SubscribeOptions,
  ) {
    [this.#servers, this.#sockets, this.#request] = [servers, sockets, request];
    this.#options = options;
    this.#bufferSize = checkedCount('bufferSize', options.bufferSize ?? 1000);
    this.#deadlineMs = checkedMs('deadlineMs', options.deadlineMs ?? Infinity);
    this.#signal = anyOf(options.signal, this.#closing.signal);
    this.cursor = this.#received = options.after;
    this.ready = new Promise((resolve, reject) => {
      this.#onOpened = resolve;
      void this.#follow()
        .catch((error: Error) => (this.#failure = error))
        .then(() => {
          this.#isOver = true;
          reject(this.#failure ?? aborted(this.#signal));
          this.#wake();
        });
    });
    // The iteration throws the same error, so nobody has to await this.
    this.ready.catch(() => {});
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async next(): Promise<IteratorResult<Data, undefined>> {
    while (!this.#signal.aborted) {
      const event = this.#buffer.shift();
      if (event) {
        this.cursor = event.cursor;
        this.#wake();
        return { done: false, value: event.data };
      }
      if (this.#isOver) {
        this.close();
        if (this.#failure) throw this.#failure;
      } else await this.#change();
    }
    return { done: true, value: undefined };
  }

  async return(): Promise<IteratorResult<Data, undefined>> {
    this.close();
    return { done: true, value: undefined };
  }

  close(): void {
    this.#closing.abort();
  }

  #change(): Promise<void> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  #wake(): void {
    for (const resolve of this.#waiting.splice(0)) resolve();
  }

  async #follow(): Promise<void> {
    const signal = this.#signal;
    while (!signal.aborted) {
      this.#outage ??= { leftMs: countdown(this.#deadlineMs) };
      const ending = await this.#connect().catch((error: unknown) => {
        if (signal.aborted) return 'complete';
        if (error instanceof ClientError) return error;
        throw error;
      });
      if (ending === 'complete') return;
      if (ending === 'full') {
        // graphql-ws cannot slow its sender, so the rest waits in the feed.
        while (this.#buffer.length > this.#bufferSize / 2 && !signal.aborted)
          await unlessAborted(this.#change(), signal).catch(() => {});
        continue;
      }
      this.#outage ??= { leftMs: countdown(this.#deadlineMs) };
      const waitMs = pauseMs(this.#failures++, ending.retryAfterSeconds);
      if (!ending.retryable || waitMs >= this.#outage.leftMs()) throw ending;
      this.#options.onRetry?.(ending);
      await sleep(waitMs, signal);
    }
  }

  async #connect(): Promise<Ending> {
    const nextToken = (): Promise<string> => unlessAborted(this.#servers.token(), this.#signal);
    const token = await nextToken();
    const ending = await this.#listen(this.#sockets.get(token));
    if (!(ending instanceof ClientError) || ending.code !== 'UNAUTHENTICATED') return ending;
    // A token runs out under a long subscription, and its function then has a newer one.
    const retryable = !this.#isTokenRenewed && token !== (await nextToken());
    this.#isTokenRenewed = true;
    return amended(ending, { retryable });
  }

  async #listen(socket: Socket): Promise<Ending> {
    let ending: Ending | undefined;
    let isOpen = false;
    let end: (how: Ending) => void = () => {};
    const ended = new Promise<Ending>((resolve) => (end = (how) => resolve((ending ??= how))));
    const refuse = (error: ClientError): void => {
      if (error.retryable && error.code !== 'RATE_LIMITED') this.#sockets.avoid(socket);
      // Until the server finds a lost connection dead, its subscriptions count against the key's limit.
      const isOwnPlace = this.#hasOpened && !isOpen && error.code === 'LIMIT_EXCEEDED';
      end(isOwnPlace ? amended(error, { retryable: true }) : error);
    };
    const cancel = after(Math.min(OPENING_TIMEOUT_MS, this.#outage?.leftMs() ?? Infinity), () => {
      const message = `Ballast did not begin the subscription in time at ${socket.url}.`;
      refuse(new ClientError('TIMEOUT', message, { retryable: true }));
    });
    const next = (result: FormattedExecutionResult<unknown>): void => {
      if (ending) return;
      if (result.errors?.length)
        return refuse(errorOf(result.errors, { data: result.data, cursor: cursorIn(result) }));
      if (isOpen) {
        if (this.#take(result)) end('full');
      } else if (result.extensions?.subscribed) {
        isOpen = true;
        cancel();
        this.#open(result);
      } else end(new ClientError('BAD_RESPONSE', `${socket.url} cannot resume: upgrade Ballast.`));
    };
    const release = socket.use(end);
    const unsubscribe = socket.protocol.subscribe(
      { ...this.#request, extensions: { resume: { after: this.#received } } },
      {
        next,
        error: (error) =>
          Array.isArray(error)
            ? refuse(errorOf(error as GraphQLFormattedError[]))
            : socket.lose(error),
        complete: () => end('complete'),
      },
    );
    try {
      return await unlessAborted(ended, this.#signal);
    } finally {
      end('complete');
      cancel();
      unsubscribe();
      release();
    }
  }

  #open(opening: FormattedExecutionResult<unknown>): void {
    this.#received = cursorIn(opening);
    if (this.#buffer.length === 0) this.cursor = this.#received;
    this.#outage = undefined;
    this.#hasOpened = true;
    this.#isTokenRenewed = false;
    this.#onOpened();
  }

  /** Says whether the buffer is full. */
  #take(result: FormattedExecutionResult<unknown>): boolean {
    this.#received = cursorIn(result);
    this.#failures = 0;
    this.#buffer.push({ data: result.data as Data, cursor: this.#received });
    this.#wake();
    return this.#buffer.length >= this.#bufferSize;
  }
}
