import type { ExecutionResult, GraphQLField, GraphQLFieldResolver } from 'graphql';
import { Fault } from '../../core/errors/fault.ts';
import type { RequestContext } from '../request-context.ts';

type Subscriber = GraphQLFieldResolver<unknown, RequestContext, { after?: unknown }>;

/**
 * Answers the request extension `resume`, with which a client keeps its place in a subscription
 * whose document neither declares `after` nor selects `cursor`. It is the subscription's root value.
 */
export class Resumption {
  readonly #currentCursor: () => Promise<string>;
  #after: unknown;
  #takesCursor = false;

  constructor(given: unknown, currentCursor: () => Promise<string>) {
    const { after } = given as Record<string, unknown>;
    if (typeof given !== 'object' || typeof (after ?? '') !== 'string') {
      throw new Fault('BAD_REQUEST', 'The extension resume is an object, whose after is a cursor.');
    }
    this.#after = after;
    this.#currentCursor = currentCursor;
  }

  /** The `after` that the field gets. "From now on" becomes a cursor, which the client is told. */
  async begin(ofDocument: unknown, isFeed: boolean): Promise<unknown> {
    this.#takesCursor = true;
    this.#after ??= ofDocument ?? (isFeed ? await this.#currentCursor() : undefined);
    return this.#after;
  }

  /** The result before the first event. It has no data. */
  opening(): ExecutionResult {
    return { extensions: { subscribed: true, cursor: this.#takesCursor ? this.#after : null } };
  }

  withCursor(result: ExecutionResult, event: unknown): ExecutionResult {
    const cursor = this.#takesCursor && (event as { cursor?: unknown } | null)?.cursor;
    return typeof cursor === 'string' ? { ...result, extensions: { cursor } } : result;
  }
}

export function withResumption(
  field: Pick<GraphQLField, 'args'>,
  subscribe: Subscriber,
): Subscriber {
  const argument = field.args.find(({ name }) => name === 'after');
  const isFeed = argument?.extensions.isFeedCursor === true;
  return async (source, args, context, info) => {
    if (!(source instanceof Resumption)) return subscribe(source, args, context, info);
    const given = argument ? { ...args, after: await source.begin(args.after, isFeed) } : args;
    return subscribe(undefined, given, context, info);
  };
}
