/** What the client, and each of its calls, may be given. */
export interface CallOptions {
  /** For all attempts together. Default: 60,000, which outlasts a dead instance's claim on a key. */
  deadlineMs?: number;
  /** After this long another attempt is made, with twice the time. Default: 15,000. */
  attemptTimeoutMs?: number;
  /** The most attempts. Default: as many as fit the deadline. */
  maxAttempts?: number;
  signal?: AbortSignal;
  /** More HTTP headers, such as `traceparent`. */
  headers?: Record<string, string>;
}

/** Where a `BallastClient` calls, as whom, and the defaults of its calls. */
export interface ClientOptions extends CallOptions {
  /** Such as `http://127.0.0.1:4000`. Several must all serve the same database. */
  url: string | readonly string[];
  /** A function is asked for each request and connection, and again if its token is refused. */
  token: string | (() => string | Promise<string>);
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** For Node 20, which has none: pass that of the package `ws`. */
  WebSocket?: new (
    url: string,
    protocol: string,
  ) => object;
  /** The time between pings. A socket is given up after three times this in silence. Default: 5,000. */
  heartbeatMs?: number;
}

/** The options of `BallastClient.mutate`. */
export interface MutateOptions extends CallOptions {
  /**
   * Default: a random one, if the mutation needs one. Yours may have been sent before, so a server
   * that would ignore it refuses the mutation, with NOT_REPEATABLE.
   */
  idempotencyKey?: string;
  /** Whether it does no harm to run twice, as a dry run. It is then repeated with no key. */
  repeatable?: boolean;
}

/** The options of `BallastClient.route`. Here the deadline only ends the repeating. */
export interface RouteOptions extends CallOptions {
  /** Default: POST with a body, else GET. */
  method?: string;
  /** What is null or undefined is left out. */
  query?: Record<string, string | number | boolean | null | undefined>;
  /** A stream can be sent only once: give a function that opens it, to let it be repeated. */
  body?: RequestInit['body'] | (() => RequestInit['body']);
  /** Whether it does no harm to run twice. Default: true for GET. */
  repeatable?: boolean;
  /** Statuses whose reply is given, like a success's, and not thrown. */
  answers?: readonly number[];
}

/** The options of `BallastClient.subscribe`. */
export interface SubscribeOptions {
  /** A cursor. Default: the document's own `after`, or else from now on. */
  after?: string;
  /** Ends the iteration, without an error. */
  signal?: AbortSignal;
  /** The most events that wait to be read. Further ones wait on the server. Default: 1,000. */
  bufferSize?: number;
  /** How long it may be without a connection, before it throws. Default: for ever. */
  deadlineMs?: number;
  /** Called at each failure after which it tries again. */
  onRetry?(error: Error): void;
}

const MAX_MS = 86_400_000;

export function checkedMs(name: string, ms: number): number {
  if (ms > 0 && (ms <= MAX_MS || ms === Infinity)) return ms;
  throw new RangeError(`${name} must be above 0, and at most a day or Infinity.`);
}

export function checkedCount(name: string, count: number): number {
  if (count >= 1) return count;
  throw new RangeError(`${name} must be 1 or more.`);
}
