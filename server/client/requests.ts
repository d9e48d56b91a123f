import type { GraphQLFormattedError } from 'graphql';
import { type Attempt, Attempts } from './attempts.ts';
import { amended, ClientError, errorOf } from './errors.ts';
import {
  detailsOf,
  type Failure,
  foreignReply,
  headersOf,
  isRefusal,
  lostAnswer,
  objectIn,
} from './http.ts';
import type { CallOptions, ClientOptions, MutateOptions } from './options.ts';
import type { Servers } from './servers.ts';
import { countdown } from './time.ts';

const JSON_HEADERS = {
  accept: 'application/graphql-response+json',
  'content-type': 'application/json',
};
const PROBE = { query: '{ __typename }', extensions: { repeat: {} } };
// An attempt may reach the server after its caller has given up.
const LATE_SECONDS = 60;
const DAY_MS = 86_400_000;
const PASSING_REFUSAL = 'A repeat was refused for now, and an earlier attempt got no answer.';

export interface GraphqlRequest {
  query: string;
  variables?: Record<string, unknown>;
  extensions?: Record<string, unknown>;
}

type Reply = { value: unknown; changedNothing: boolean } | Failure;

/** Unlike `crypto.randomUUID`, it needs no HTTPS. */
function randomKey(): string {
  const words = crypto.getRandomValues(new Uint32Array(4));
  return Array.from(words, (word) => word.toString(16).padStart(8, '0')).join('');
}

function replyOf(url: string, response: Response, text: string): Reply {
  const { headers, status } = response;
  const body = objectIn(text);
  const errors = (Array.isArray(body?.errors) ? body.errors : []) as GraphQLFormattedError[];
  const said = headers.get('ballast-changed-nothing');
  const isReplay = headers.get('idempotent-replayed') === 'true';
  if (errors.length === 0 && body?.data)
    return { value: body.data, changedNothing: said === 'true' && !isReplay };
  if (!errors[0]?.extensions?.code) {
    // Where only the connection's end marks the body's, a cut looks like bad JSON.
    const isCut =
      !body && headers.has('x-request-id') && /json/.test(headers.get('content-type') ?? '');
    return isCut ? lostAnswer(url, undefined) : foreignReply(url, response);
  }
  const error = errorOf(errors, { ...detailsOf(response), data: body?.data });
  // A stored response never changes, and is stored only once something has taken effect.
  if (isReplay) return { error: amended(error, { retryable: false }), changedNothing: false };
  if (error.code === 'IN_PROGRESS' || error.code === 'OUTCOME_UNKNOWN')
    return { error, changedNothing: false };
  return { error, changedNothing: said ? said === 'true' : isRefusal(status, error.code) };
}

/**
 * Queries and mutations. A mutation carries the extension `repeat`, and the instance that gets it
 * runs it only if a repeat is safe: by its own id, or else under the key. So nothing is assumed
 * about which modules an instance has.
 */
export class Requests {
  readonly #servers: Servers;
  readonly #fetch: NonNullable<ClientOptions['fetch']>;
  /** Ballast 0.1.0 would ignore `repeat`. It never shares a database with a later release. */
  #knowsRepeat = false;

  constructor(servers: Servers, fetch: NonNullable<ClientOptions['fetch']>) {
    this.#servers = servers;
    this.#fetch = fetch;
  }

  query(request: GraphqlRequest, options: CallOptions): Promise<unknown> {
    return this.#repeatFreely(request, options, false);
  }

  #repeatFreely(request: GraphqlRequest, options: CallOptions, writes: boolean): Promise<unknown> {
    return new Attempts(this.#servers, {
      ...options,
      writes,
      send: (attempt) => {
        attempt.sending(true);
        return this.#post(attempt, request, options);
      },
    }).run();
  }

  async mutate(request: GraphqlRequest, options: MutateOptions): Promise<unknown> {
    const { idempotencyKey: ownKey } = options;
    if (options.repeatable && ownKey === undefined)
      return await this.#repeatFreely(request, options, true);
    const key = ownKey ?? randomKey();
    // No key is kept for ever.
    const deadlineMs = options.deadlineMs === Infinity ? DAY_MS : (options.deadlineMs ?? 60_000);
    const leftMs = countdown(deadlineMs);
    const refusing = new Set<string>();
    let isProtected = true;

    const send = async (attempt: Attempt): Promise<Reply> => {
      const { url, isInDoubt } = attempt;
      if (!this.#knowsRepeat) {
        const reply = await this.#post(attempt, PROBE, options);
        if (!this.#knowsRepeat && 'error' in reply) return { ...reply, changedNothing: true };
        if (!this.#knowsRepeat) throw tooOld(url);
      }
      // Asked each time, as the arguments may decide whether it has an id.
      const repeat = { key, seconds: Math.ceil(Math.max(0, leftMs()) / 1000) + LATE_SECONDS };
      const extensions = { repeat, idempotencyKey: ownKey };
      isProtected = true;
      refusing.delete(url);
      attempt.sending(true);
      const reply = await this.#post(attempt, { ...request, extensions }, options);
      if ('value' in reply) return isInDoubt && reply.changedNothing ? unsettled(reply) : reply;
      if (reply.error.code !== 'NOT_REPEATABLE') return reply;
      if (isInDoubt || ownKey !== undefined) {
        const retryable = refusing.add(url).size < this.#servers.urls.length;
        return { ...reply, error: amended(reply.error, { retryable }) };
      }
      attempt.sending(false);
      isProtected = false;
      return this.#post(attempt, request, options);
    };

    const attempts = new Attempts(this.#servers, { ...options, deadlineMs, writes: true, send });
    return await attempts.run().catch((error: unknown) => {
      if (!(error instanceof ClientError)) throw error;
      throw amended(error, { idempotencyKey: isProtected ? key : undefined });
    });
  }

  async #post(attempt: Attempt, request: GraphqlRequest, options: CallOptions): Promise<Reply> {
    const { url, token, signal } = attempt;
    try {
      const response = await this.#fetch(`${url}/graphql`, {
        method: 'POST',
        headers: headersOf(token, options.headers, JSON_HEADERS),
        body: JSON.stringify(request),
        redirect: 'manual',
        signal,
      });
      this.#knowsRepeat ||= response.headers.has('ballast-changed-nothing');
      return replyOf(url, response, await response.text());
    } catch (error) {
      return lostAnswer(url, error);
    }
  }
}

/** A refusal such as "sold out" is stored by nobody, and the earlier attempt may be its cause. */
function unsettled({ value }: { value: unknown }): Failure {
  const error = new ClientError('OUTCOME_UNKNOWN', PASSING_REFUSAL, { data: value });
  return { error, changedNothing: true };
}

function tooOld(url: string): ClientError {
  return new ClientError(
    'BAD_RESPONSE',
    `${url} does not send the header Ballast-Changed-Nothing, so no mutation was sent: ` +
      'upgrade Ballast, or let the header through your proxy.',
  );
}
