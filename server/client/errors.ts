import type { GraphQLFormattedError } from 'graphql';

type Details = Partial<Omit<ClientError, 'name' | 'code' | 'message' | 'stack'>>;

/** A request that got no answer from the domain. A typed error of the schema is data, and is not thrown. */
export class ClientError extends Error {
  override readonly name = 'ClientError';
  /** The server's, or else NETWORK, TIMEOUT, ABORTED, BAD_RESPONSE or TOKEN_UNAVAILABLE. */
  readonly code: string;
  /** Whether the cause may pass. See `outcomeUnknown` before you send a mutation again. */
  readonly retryable: boolean = false;
  /** Whether the request may have taken effect, wholly or in part. If not, it certainly has not. */
  readonly outcomeUnknown: boolean = false;
  /** Pass it to `mutate` to go on safely. Undefined if the mutation was sent with no protection. */
  readonly idempotencyKey: string | undefined;
  /** As in the server's log. */
  readonly requestId: string | undefined;
  readonly retryAfterSeconds: number | undefined;
  /** The HTTP status, if there was a reply. */
  readonly status: number | undefined;
  /** The reply's top-level errors. */
  readonly errors: readonly GraphQLFormattedError[] = [];
  /** What data the reply had. */
  readonly data: unknown;
  /** Behind a subscription's event whose result has failed. Pass it as `after` to skip that event. */
  readonly cursor: string | undefined;

  constructor(code: string, message: string, details: Details = {}) {
    super(message);
    Object.assign(this, details);
    this.code = code;
  }
}

export function amended(error: ClientError, details: Details, advice?: string): ClientError {
  const message = advice ? `${error.message} ${advice}` : error.message;
  return new ClientError(error.code, message, Object.assign({}, error, details));
}

export function errorOf(errors: readonly GraphQLFormattedError[], details?: Details): ClientError {
  // One error that will not pass makes a repeat useless.
  const first = errors.find(({ extensions }) => extensions?.retryable !== true) ?? errors[0];
  const { code, retryable, requestId, retryAfterSeconds } = first?.extensions ?? {};
  return new ClientError(typeof code === 'string' ? code : 'BAD_RESPONSE', first?.message ?? '', {
    ...details,
    errors,
    retryable: retryable === true,
    ...(typeof requestId === 'string' && { requestId }),
    ...(typeof retryAfterSeconds === 'number' && { retryAfterSeconds }),
  });
}

export function aborted(signal: AbortSignal | undefined): ClientError {
  return new ClientError('ABORTED', 'The request was aborted.', { cause: signal?.reason });
}

export function noAnswer(url: string, cause: unknown): ClientError {
  return new ClientError('NETWORK', `Ballast did not answer at ${url}.`, {
    retryable: true,
    cause,
  });
}
