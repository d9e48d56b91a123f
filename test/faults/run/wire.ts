import {
  describeMessage,
  type Response as HttpResponse,
  PASSING_CODES,
  Wire as Retrying,
} from '../../../server/testing/faults/wire.ts';
import type { Reply } from '../../support/client.ts';
import type { Answer, Facts } from './history.ts';
import type { Instance } from './instance.ts';

export { describeMessage, type HttpResponse, PASSING_CODES };

/** A cause for a retry. */
export const READ_ONLY = 'UNAVAILABLE, as read-only';

/** Stands for the top-level error of that code, which is as final as an answer. */
export const OUTCOME_UNKNOWN = { __typename: 'OutcomeUnknownError' } as const;

/** A request to any route. It carries the clients' token. */
export interface HttpRequest<Result = Facts | Facts[]> {
  /** POST by default. */
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  /** In lower case. The content type is JSON by default. */
  headers?: Record<string, string>;
  body?: string | Buffer;
  /** For each send. */
  timeoutMs?: number;
  /**
   * Gives the result, with a `__typename` that ends in `Error` for a refusal, or as a string the
   * cause for a retry. The cause `INTERNAL` also fails the run, and an exception ends it.
   */
  read(response: HttpResponse): Result | string;
}

export interface Message extends HttpRequest {
  idempotencyKey?: string;
}

/** Its one root field is named `result`. */
export function graphqlRequest(query: string, variables: unknown): HttpRequest {
  return { path: '/graphql', body: JSON.stringify({ query, variables }), read: readGraphql };
}

function readGraphql({ body }: HttpResponse) {
  const reply = body as Reply<{ result: Facts | Facts[] }>;
  const code = String(reply.errors?.[0]?.extensions.code);
  const result = code === 'OUTCOME_UNKNOWN' ? OUTCOME_UNKNOWN : reply.data?.result;
  if (result) return result;
  if (code === 'UNAVAILABLE' && reply.errors![0]!.message.includes('read-only')) return READ_ONLY;
  if (code === 'INTERNAL' || PASSING_CODES.has(code)) return code;
  throw new Error('No retry can mend this.');
}

export interface Delivery {
  answer: Answer;
  /** As `read` gave it. */
  result: Facts | Facts[];
  /** An earlier send got no response, so an instance may still be working on it. */
  hasStray: boolean;
}

export class Wire extends Retrying<Instance> {
  async deliver(message: Message): Promise<Delivery> {
    let result: Facts | Facts[] = [];
    const causeToRetry = (response: HttpResponse) => {
      const found = read(message, response);
      if (typeof found === 'string') return found;
      result = found;
      return undefined;
    };
    const { hasStray, isStoredResponse, askedAt, answeredAt } = await this.send({
      ...message,
      causeToRetry,
    });
    const answer = { results: [result].flat(), isStoredResponse, askedAt, answeredAt };
    return { answer, result, hasStray };
  }
}

function read(message: Message, response: HttpResponse) {
  try {
    return message.read(response);
  } catch (cause) {
    throw new Error(`${response.status} ${response.text} for ${describeMessage(message)}`, {
      cause,
    });
  }
}
