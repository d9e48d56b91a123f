import { type ClientDocument, isMutation, snapshotOf, textOf } from './documents.ts';
import type {
  CallOptions,
  ClientOptions,
  MutateOptions,
  RouteOptions,
  SubscribeOptions,
} from './options.ts';
import { type GraphqlRequest, Requests } from './requests.ts';
import { callRoute } from './routes.ts';
import { Servers } from './servers.ts';
import { type ConnectionState, Sockets } from './sockets.ts';
import { type ClientSubscription, Subscription } from './subscription.ts';
import { anyOf } from './time.ts';

/** What `BallastClient.paginate` needs of a connection. */
export interface ConnectionPage<Node> {
  nodes: readonly Node[];
  pageInfo: { hasNextPage: boolean; endCursor?: string | null };
}

function requestOf(document: ClientDocument<unknown, never>, variables: unknown): GraphqlRequest {
  return { query: textOf(document), variables: snapshotOf(variables) };
}

/** Calls a deployment, repeats only what is safe to repeat, and resumes subscriptions. */
export class BallastClient {
  readonly #defaults: CallOptions;
  readonly #servers: Servers;
  readonly #fetch: NonNullable<ClientOptions['fetch']>;
  readonly #requests: Requests;
  readonly #sockets: Sockets;

  constructor(options: ClientOptions) {
    const { deadlineMs, attemptTimeoutMs, maxAttempts, signal, headers, fetch: own } = options;
    this.#defaults = { deadlineMs, attemptTimeoutMs, maxAttempts, signal, headers };
    this.#servers = new Servers(options);
    // A browser's fetch refuses to be called as another object's method.
    this.#fetch = (url, init) => (own ?? fetch)(url, init);
    this.#requests = new Requests(this.#servers, this.#fetch);
    this.#sockets = new Sockets(this.#servers, options);
  }

  /** Gives the data, or throws a `ClientError`. A mutation that is passed here is run by `mutate`. */
  async query<Data = unknown, Variables = Record<string, unknown>>(
    document: ClientDocument<Data, Variables>,
    variables?: NoInfer<Variables>,
    options?: CallOptions,
  ): Promise<Data> {
    const request = requestOf(document, variables);
    if (isMutation(request.query)) return this.mutate(document, variables, options);
    return (await this.#requests.query(request, this.#withDefaults(options))) as Data;
  }

  /** Takes effect at most once. A `ClientError` says whether it may have. */
  async mutate<Data = unknown, Variables = Record<string, unknown>>(
    document: ClientDocument<Data, Variables>,
    variables?: NoInfer<Variables>,
    options?: MutateOptions,
  ): Promise<Data> {
    const request = requestOf(document, variables);
    if (!isMutation(request.query)) return this.query(document, variables, options);
    return (await this.#requests.mutate(request, this.#withDefaults(options))) as Data;
  }

  /** Every event once and in order, across lost connections. It throws CURSOR_EXPIRED if it cannot. */
  subscribe<Data = unknown, Variables = Record<string, unknown>>(
    document: ClientDocument<Data, Variables>,
    variables?: NoInfer<Variables>,
    options: SubscribeOptions = {},
  ): ClientSubscription<Data> {
    return new Subscription<Data>(this.#servers, this.#sockets, requestOf(document, variables), {
      ...options,
      signal: anyOf(this.#defaults.signal, options.signal),
    });
  }

  /** Every node of the connection that `pageOf` picks. The document passes it `$after`. */
  async *paginate<Data = unknown, Variables = Record<string, unknown>, Node = unknown>(
    document: ClientDocument<Data, Variables>,
    variables: NoInfer<Omit<Variables, 'after'> & { after?: string | null }>,
    pageOf: (data: Data) => ConnectionPage<Node> | null | undefined,
    options?: CallOptions,
  ): AsyncGenerator<Node, void> {
    for (let { after } = variables; ; ) {
      const page = pageOf(
        await this.query(document, { ...variables, after } as Variables, options),
      );
      if (!page) return;
      const { hasNextPage, endCursor } = page.pageInfo ?? {};
      if (!page.nodes || hasNextPage === undefined || (hasNextPage && !endCursor))
        throw new TypeError('Select nodes, and pageInfo { hasNextPage endCursor }.');
      if (after && endCursor === after)
        throw new TypeError('The same page came again: pass $after to the connection.');
      yield* page.nodes;
      if (!hasNextPage) return;
      after = endCursor;
    }
  }

  /** Calls a plain route, such as `/exports/stock`. It gives a successful reply with its body unread. */
  async route(path: string, options?: RouteOptions): Promise<Response> {
    return await callRoute(this.#servers, this.#fetch, path, this.#withDefaults(options));
  }

  /** Keeps the WebSocket open and reports its state, until the function that it gives is called. */
  watchConnection(listener: (state: ConnectionState) => void): () => void {
    const stopping = new AbortController();
    void this.#sockets.watch(listener, anyOf(this.#defaults.signal, stopping.signal));
    return () => stopping.abort();
  }

  #withDefaults<Options extends CallOptions>(given: Options | undefined): Options {
    const defaults = this.#defaults;
    const options = {
      ...given,
      deadlineMs: given?.deadlineMs ?? defaults.deadlineMs,
      attemptTimeoutMs: given?.attemptTimeoutMs ?? defaults.attemptTimeoutMs,
      maxAttempts: given?.maxAttempts ?? defaults.maxAttempts,
      headers: { ...defaults.headers, ...given?.headers },
      signal: anyOf(defaults.signal, given?.signal),
    };
    return options as Options;
  }
}
