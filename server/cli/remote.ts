import { readFileSync } from 'node:fs';
import { type ParsedUrlQueryInput, stringify } from 'node:querystring';
import type { Readable } from 'node:stream';
import { ReadableStream } from 'node:stream/web';
import { Command } from 'commander';
import { type Dispatcher, request } from 'undici';
import { neverConnected } from '../client/http.ts';
import { BallastClient, ClientError, type ConnectionPage } from '../client/index.ts';
import { readConfig } from '../config/config.ts';
import { addressFile, adminTokenFile, urlOf } from '../config/data-folder.ts';
import { messageOf } from '../core/errors/inspect.ts';
import { StartupError } from '../core/errors/startup-error.ts';
import { isBaseUrl } from '../core/input-rules.ts';

// A mutation may work for minutes, and must not be given up and sent again meanwhile.
const REQUEST_MS = 300_000;
// About ten seconds of passing failures, for which a person will wait.
const MAX_ATTEMPTS = 10;
const BODILESS = [204, 205, 304];
const IN_DOUBT = 'It may have taken effect: look before you run the command again.';

type Body = Dispatcher.ResponseData['body'];

/** The flags of every `remoteCommand`, which say where the server and its token are. */
export interface RemoteFlags {
  url?: string;
  token?: string;
  dataDir?: string;
}

/** A command that is a client of a running server. */
export function remoteCommand(name: string, description: string): Command {
  return new Command(name)
    .description(description)
    .option('--url <url>', "the server (default: BALLAST_URL, the data folder's, or HOST and PORT)")
    .option('--token <token>', "default: BALLAST_TOKEN, BALLAST_ADMIN_TOKEN, or the data folder's")
    .option('--data-dir <folder>', 'the data folder (default: BALLAST_DATA_DIR, or .ballast)');
}

function contentsOf(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return undefined;
  }
}

/** Those of a route's refusal, or of a GraphQL request that was sent as a plain one. */
function refusalsIn(body: unknown): { message: string }[] {
  const { message, errors = [] } = (body ?? {}) as {
    message?: string;
    errors?: { message: string }[];
  };
  return message ? [{ message }] : errors;
}

/** The running server that a command talks to. Every failure is a `StartupError`. */
export class Remote {
  readonly #url: string;
  readonly #client: BallastClient;
  readonly #bodies = new WeakMap<Response, Body>();
  #hasAnswered = false;
  #unreachable = new AbortController();

  constructor(flags: RemoteFlags) {
    const config = readConfig(process.env);
    const { BALLAST_URL, BALLAST_TOKEN } = config.variables;
    const folder = flags.dataDir ?? config.dataDir;
    // A server on PostgreSQL has no data folder: one that lies about belongs to another.
    const stored = (path: string): string | undefined =>
      config.databaseUrl && !flags.dataDir ? undefined : contentsOf(path);
    const url =
      flags.url ?? BALLAST_URL ?? stored(addressFile(folder)) ?? urlOf(config.host, config.port);
    const token =
      flags.token ?? BALLAST_TOKEN ?? config.adminToken ?? stored(adminTokenFile(folder));
    if (!isBaseUrl(url) || !/^https?:\/\/[^/@]+(\/|$)/i.test(url)) {
      throw new StartupError("The server's URL must look like http://127.0.0.1:4000.");
    }
    if (!token || !/^[!-~]+$/.test(token.trim())) {
      throw new StartupError(
        'There is no usable token: set BALLAST_TOKEN, or name the data folder with --data-dir.',
      );
    }
    this.#url = url.replace(/(\/graphql)?\/*$/, '');
    this.#client = new BallastClient({
      url,
      token,
      deadlineMs: REQUEST_MS,
      attemptTimeoutMs: REQUEST_MS,
      maxAttempts: MAX_ATTEMPTS,
      fetch: (target, init) => this.#fetch(target, init),
    });
  }

  /** The body of a success, or of a reply whose status is among `answers`. Both bodies may stream, however long. */
  async send(
    path: string,
    options: { query?: object; body?: string | Readable; type?: string; answers?: number[] },
  ): Promise<Body> {
    const { query, body, type, answers } = options;
    const search = stringify(query as ParsedUrlQueryInput | undefined);
    const response = await this.#client
      .route(search ? `${path}?${search}` : path, {
        // `#fetch` gets it, and takes a Node stream.
        body: body as RequestInit['body'],
        answers,
        headers: type ? { 'content-type': type } : {},
        attemptTimeoutMs: Infinity,
        signal: this.#unreachable.signal,
      })
      .catch((error: unknown) => this.#fail(error, path));
    return this.#bodies.get(response) as Body;
  }

  /** A query or a mutation. It is repeated after a passing failure, where that is safe. */
  graphql<Data>(query: string, variables: object): Promise<Data> {
    return this.#client
      .query<Data, object>(query, variables, { signal: this.#unreachable.signal })
      .catch((error: unknown) => this.#fail(error, '/graphql'));
  }

  /** Every node of the connection that `pageOf` picks. The query passes it `$after`. */
  async *paginate<Data, Node>(
    query: string,
    pageOf: (data: Data) => ConnectionPage<Node>,
  ): AsyncGenerator<Node> {
    try {
      yield* this.#client.paginate(query, {}, pageOf, { signal: this.#unreachable.signal });
    } catch (error) {
      this.#fail(error, '/graphql');
    }
  }

  /** Node's own fetch refuses some ports, and would not give `send` the body that its callers know. */
  async #fetch(url: string, init: RequestInit): Promise<Response> {
    const reply = await request(url, {
      method: init.method,
      headers: init.headers as Record<string, string>,
      body: init.body as string | Readable | undefined,
      signal: init.signal,
      // An import answers only when it has read its whole file.
      headersTimeout: typeof init.body === 'object' ? 0 : undefined,
    }).catch((error: unknown) => {
      // A server that was never there is not waited for: most likely it has not been started.
      if (!this.#hasAnswered) {
        this.#unreachable.abort(error);
        this.#unreachable = new AbortController();
      }
      throw error;
    });
    this.#hasAnswered = true;
    const { statusCode: status, headers, body } = reply;
    // The stream reads nothing until it is read, so `send` can pass the body on untouched.
    const response = new Response(
      BODILESS.includes(status) ? null : (ReadableStream.from(body) as RequestInit['body']),
      {
        status,
        headers: Object.entries(headers).map(([name, value]) => [name, String(value)]),
      },
    );
    this.#bodies.set(response, body);
    return response;
  }

  #fail(error: unknown, path: string): never {
    if (!(error instanceof ClientError)) throw error;
    // The file that was being sent could not be read.
    if (error.cause instanceof StartupError) throw error.cause;
    throw new StartupError(this.#explain(error, path));
  }

  #explain(error: ClientError, path: string): string {
    const { status, errors, cause, outcomeUnknown } = error;
    if (status === 404)
      return `${this.#url} has no ${path}: check the URL, and that the module is on.`;
    const said = errors.length > 0 ? errors : refusalsIn(error.data);
    // Giving up on a server that was never there is an abort, which the client takes for a doubt.
    const isInDoubt = outcomeUnknown && (this.#hasAnswered || !neverConnected(cause));
    const advice = isInDoubt ? '' : ': start it, or give --url';
    const reason = cause
      ? `Ballast did not answer at ${this.#url} (${messageOf(cause)})${advice}.`
      : said.map(({ message }) => message).join('\n');
    if (!reason) return error.message;
    return isInDoubt ? `${reason}\n${IN_DOUBT}` : reason;
  }
}
