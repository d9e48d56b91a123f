import { createClient } from 'graphql-ws';

/** The data of a document that has no generated types. */
// oxlint-disable-next-line typescript/no-explicit-any -- a document written as plain text has no types
export type Untyped = any;

/** Text, or a typed document from GraphQL Code Generator with `documentMode: 'string'`. */
export type Document<Data, Variables> =
  string | { __apiType?: (variables: Variables) => Data; toString(): string };

/** The body of a GraphQL response. */
export interface Reply<Data = Untyped> {
  data?: Data | null;
  errors?: { message: string; path?: string[]; extensions: Record<string, unknown> }[];
}

/** An open subscription of a `TestClient`. */
export interface TestEvents<Data> extends AsyncDisposable {
  /** Waits for the data of the next event. */
  next(): Promise<Data>;
}

export function dataOf<Data>({ data, errors }: Reply<Data>): Data {
  if (!errors) return data as Data;
  throw Object.assign(new Error(JSON.stringify(errors)), errors[0]?.extensions);
}

/** Calls one instance with one token. */
export class TestClient {
  readonly url: string;
  readonly token: string | null;

  constructor(url: string, token: string | null) {
    this.url = url;
    this.token = token;
  }

  post(
    path: string,
    body: unknown,
    headers?: Record<string, string>,
    signal?: AbortSignal,
  ): Promise<Response> {
    return fetch(this.url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...this.#authorization(), ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
      signal,
    });
  }

  async send<Data = Untyped, Variables = object>(
    document: Document<Data, Variables>,
    variables?: NoInfer<Variables>,
  ): Promise<Reply<Data>> {
    const response = await this.post('/graphql', { query: document.toString(), variables });
    return (await response.json()) as Reply<Data>;
  }

  /** The data of a request. A top-level error is thrown, with its `code`. */
  async data<Data = Untyped, Variables = object>(
    document: Document<Data, Variables>,
    variables?: NoInfer<Variables>,
  ): Promise<Data> {
    return dataOf(await this.send(document, variables));
  }

  /** The code of a request's first top-level error, if it has one. */
  async errorCode<Variables = object>(
    document: Document<unknown, Variables>,
    variables?: NoInfer<Variables>,
  ): Promise<unknown> {
    return (await this.send(document, variables)).errors?.[0]?.extensions.code;
  }

  /** It misses nothing if the subscription takes `after: $after`: that is set to `eventCursor`. */
  async subscribe<Data = Untyped, Variables = object>(
    document: Document<Data, Variables>,
    variables?: Partial<NoInfer<Variables>>,
  ): Promise<TestEvents<Data>> {
    const { eventCursor } = await this.data<{ eventCursor: string }>('{ eventCursor }');
    const socket = createClient({
      url: `${this.url.replace('http', 'ws')}/graphql`,
      connectionParams: this.#authorization(),
      retryAttempts: 0,
    });
    const results = socket.iterate({
      query: document.toString(),
      variables: { after: eventCursor, ...variables },
    });
    return {
      async next() {
        const { done, value } = await results.next().catch((cause: unknown) => {
          throw new Error(`The subscription failed: ${JSON.stringify(cause)}`, { cause });
        });
        if (done) throw new Error('The subscription has ended.');
        return dataOf(value as Reply<Data>);
      },
      [Symbol.asyncDispose]: async () => socket.dispose(),
    };
  }

  #authorization(): { authorization?: string } {
    return this.token ? { authorization: `Bearer ${this.token}` } : {};
  }
}
