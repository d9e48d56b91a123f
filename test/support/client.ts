import { join } from 'node:path';
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';

export const ADMIN_TOKEN = 'the-admin-token-that-all-tests-use';
export const SECRETS = {
  BALLAST_ADMIN_TOKEN: ADMIN_TOKEN,
  BALLAST_SECRET_KEY: '5e'.repeat(32),
  // So that no test finds a developer's own relay file, and sends to a real relay.
  BALLAST_FAILURE_NOTIFICATION_FILE: join(import.meta.dirname, 'no-such-file'),
};
export const ALLOW_LOOPBACK = { BALLAST_OUTBOUND_ALLOW: '127.0.0.1/32' };

// oxlint-disable-next-line typescript/no-explicit-any -- a document written as plain text has no types
export type Untyped = any;

export type Document<Data, Variables> =
  string | (DocumentTypeDecoration<Data, Variables> & { toString(): string });

export interface Reply<Data = Untyped> {
  data?: Data | null;
  errors?: { message: string; path?: string[]; extensions: Record<string, unknown> }[];
}

const LOCK_TIMEOUT = 'Another transaction holds what this needs.';

/** Calls one instance over HTTP with one token. */
export class Client {
  readonly url: string;
  readonly token: string | null;

  constructor(url: string, token: string | null = ADMIN_TOKEN) {
    this.url = url;
    this.token = token;
  }

  /** The same, but it repeats a request that a lock kept out, as the error tells callers to. */
  get patient(): Client {
    return new PatientClient(this.url, this.token);
  }

  as(token: string | null) {
    return new Client(this.url, token);
  }

  post(path: string, body: unknown, headers?: Record<string, string>, signal?: AbortSignal) {
    return fetch(this.url + path, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(this.token && { authorization: `Bearer ${this.token}` }),
        ...headers,
      },
      body: typeof body === 'string' ? body : JSON.stringify(body),
      signal,
    });
  }

  async send<Data = Untyped, Variables = object>(
    document: Document<Data, Variables>,
    variables?: NoInfer<Variables>,
  ) {
    const response = await this.post('/graphql', { query: document.toString(), variables });
    return (await response.json()) as Reply<Data>;
  }

  /** The data of a request that must have no top-level error. */
  async data<Data = Untyped, Variables = object>(
    document: Document<Data, Variables>,
    variables?: NoInfer<Variables>,
  ) {
    const { data, errors } = await this.send(document, variables);
    if (errors) {
      const { code } = errors[0]!.extensions;
      throw Object.assign(new Error(JSON.stringify(errors)), { code, ...errors[0]!.extensions });
    }
    return data!;
  }

  /** The code of a request's first top-level error, if it has one. */
  async errorCode<Variables = object>(
    document: Document<unknown, Variables>,
    variables?: NoInfer<Variables>,
  ) {
    return (await this.send(document, variables)).errors?.[0]?.extensions.code;
  }

  async metric(name: string) {
    const text = await (await fetch(`${this.url}/metrics`)).text();
    const line = text.split('\n').find((candidate) => candidate.startsWith(`${name} `));
    return Number(line?.slice(name.length) ?? 0);
  }
}

class PatientClient extends Client {
  override async send<Data = Untyped, Variables = object>(
    document: Document<Data, Variables>,
    variables?: NoInfer<Variables>,
  ) {
    for (;;) {
      const reply = await super.send(document, variables);
      if (!reply.errors?.[0]?.message.startsWith(LOCK_TIMEOUT)) return reply;
    }
  }
}
