import type { ExecutionResult, GraphQLField, GraphQLFieldResolver } from 'graphql';
import { Fault } from '../../core/errors/fault.ts';
import { isCursor } from '../../services/events/cursor.ts';
import type { RequestContext } from '../request-context.ts';

type Subscriber = GraphQLFieldResolver<unknown, RequestContext, { after?: unknown }>;

/** The id of the server-sent event that says CURSOR_EXPIRED. Nothing resumes from it. */
export const EXPIRED_ID = 'expired';

/** The two ways in which a client says where it was. */
interface Asked {
  /** The request extension `resume`. With it, results carry their cursors as extensions. */
  resume: unknown;
  lastEventId: string | undefined;
}

function cursorIn(event: unknown): string | undefined {
  const cursor = (event as { cursor?: unknown } | null)?.cursor;
  return typeof cursor === 'string' ? cursor : undefined;
}

function checkedEventId(id: string): string {
  if (isCursor(id)) return id;
  if (id !== EXPIRED_ID)
    throw new Fault('BAD_REQUEST', "Last-Event-ID must be an event's id, or be left out.");
  throw new Fault(
    'CURSOR_EXPIRED',
    'The last event id has expired: take a new eventCursor, and load your data again.',
  );
}

/**
 * Keeps a client's place in a subscription whose document neither declares `after` nor selects
 * `cursor`. It is the subscription's root value.
 */
export class Resumption {
  /** For a server-sent event: the place behind the latest result. Undefined off the feed. */
  eventId: string | undefined;
  /** Set by a transport that sends `eventId`. */
  sendsIds = false;
  readonly #hasExtension: boolean;
  readonly #currentCursor: () => Promise<string>;
  readonly #lastEventId: string | undefined;
  #after: unknown;
  #takesCursor = false;

  constructor({ resume, lastEventId }: Asked, currentCursor: () => Promise<string>) {
    const { after } = (resume ?? {}) as Record<string, unknown>;
    if (typeof (resume ?? {}) !== 'object' || typeof (after ?? '') !== 'string') {
      throw new Fault('BAD_REQUEST', 'The extension resume is an object, whose after is a cursor.');
    }
    this.#hasExtension = resume != null;
    this.#after = after;
    this.#lastEventId = lastEventId;
    this.#currentCursor = currentCursor;
  }

  /** The `after` that the field gets. "From now on" becomes a cursor, which the client is told. */
  async begin(ofDocument: unknown, isFeed: boolean): Promise<unknown> {
    this.#takesCursor = true;
    this.#after ??= ofDocument;
    if (!isFeed) return this.#after;
    // An EventSource that reconnects repeats its first request, and adds only this header.
    if (this.#lastEventId) this.#after = checkedEventId(this.#lastEventId);
    const start = this.#after ?? (await this.#currentCursor());
    this.#moveTo(start);
    // Without the extension the field gets what it always has: it may tell "from now on" apart.
    if (this.#hasExtension) this.#after = start;
    return this.#after;
  }

  /** The result before the first event. It has no data. */
  opening(): ExecutionResult | undefined {
    if (!this.#hasExtension) return undefined;
    return { extensions: { subscribed: true, cursor: this.#takesCursor ? this.#after : null } };
  }

  withCursor(result: ExecutionResult, event: unknown): ExecutionResult {
    const cursor = this.#hasExtension && this.#takesCursor ? cursorIn(event) : undefined;
    return cursor === undefined ? result : { ...result, extensions: { cursor } };
  }

  /**
   * Called as the event's result goes to the transport. False if the stream must end behind that
   * result, so that the client comes back for an event whose failure may pass.
   */
  pass(event: unknown, { errors }: ExecutionResult): boolean {
    if (this.eventId === undefined) return true;
    if (this.sendsIds && errors?.some(({ extensions }) => extensions.retryable === true))
      return false;
    this.#moveTo(cursorIn(event));
    return true;
  }

  #moveTo(cursor: unknown): void {
    // An empty id makes a client forget the last one, from which it would get repeats.
    this.eventId = typeof cursor === 'string' && isCursor(cursor) ? cursor : '';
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
    const after = argument && (await source.begin(args.after, isFeed));
    return subscribe(undefined, after === undefined ? args : { ...args, after }, context, info);
  };
}
