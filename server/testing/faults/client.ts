import { getOperationAST, parse } from 'graphql';
import { type Document, dataOf, type Reply, type Untyped } from '../client.ts';
import type { Message, Received } from './wire.ts';

/** What a `FaultClient`'s calls may be given. */
export interface FaultCallOptions {
  /** Sent as `Idempotency-Key`, with every repeat. */
  idempotencyKey?: string;
  /** Default: that of an ADMIN key. */
  token?: string;
  headers?: Record<string, string>;
}

/** Repeats a request until it is answered. One that `writes` may also be sent twice at once. */
export type Deliver = (message: Message, writes: boolean) => Promise<Received>;

function messageOf({ idempotencyKey, token, headers }: FaultCallOptions): Message {
  const all = { ...(token && { authorization: `Bearer ${token}` }), ...headers };
  return { idempotencyKey, headers: Object.fromEntries(new Headers(all)) };
}

/**
 * The client of a fault test's operations. It repeats a request on either instance until it is answered,
 * and now and then sends a write twice at once, and gives one of the two answers.
 */
export class FaultClient {
  readonly #deliver: Deliver;

  constructor(deliver: Deliver) {
    this.#deliver = deliver;
  }

  async send<Data = Untyped, Variables = object>(
    document: Document<Data, Variables>,
    variables?: NoInfer<Variables>,
    options: FaultCallOptions = {},
  ): Promise<Reply<Data>> {
    const query = document.toString();
    const writes = getOperationAST(parse(query))?.operation === 'mutation';
    const message = { ...messageOf(options), body: JSON.stringify({ query, variables }) };
    return (await this.#deliver(message, writes)).body as Reply<Data>;
  }

  /** The data of a request. A top-level error is thrown, with its `code`. */
  async data<Data = Untyped, Variables = object>(
    document: Document<Data, Variables>,
    variables?: NoInfer<Variables>,
    options?: FaultCallOptions,
  ): Promise<Data> {
    return dataOf(await this.send(document, variables, options));
  }

  /** Calls a plain HTTP route. A `body` that is not text is sent as JSON, and a JSON reply is parsed. */
  async route(
    method: string,
    path: string,
    body?: unknown,
    options: FaultCallOptions = {},
  ): Promise<{ status: number; body: Untyped }> {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    const message = { ...messageOf(options), method, path, body: text };
    const received = await this.#deliver(message, method !== 'GET');
    return { status: received.status, body: received.body };
  }
}
