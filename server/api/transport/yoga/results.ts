import { type ExecutionResult, GraphQLError } from 'graphql';
import type { Plugin } from 'graphql-yoga';
import { type ErrorPresenter, isMeantForCaller, isPresented } from '../../operations/errors.ts';
import type { OperationResult } from '../../operations/operation.ts';
import type { ResultStream } from '../../operations/result-stream.ts';
import type { RequestTrace } from '../../request-trace.ts';
import { refusalOf } from '../exchange.ts';
import { type Call, callOf, isOverSocket } from './call.ts';
import { type Framing, framedResponse } from './framed-response.ts';
import { multipartFraming } from './multipart.ts';
import { eventStreamFraming, isToldAsEvent } from './server-sent-events.ts';

const EVENT_STREAM = /text\/(event-stream|\*)/i;

/** Masks what plugins have thrown or added. A reply in which nothing ran gets its HTTP status. */
export function presented(
  result: ExecutionResult,
  errors: ErrorPresenter,
  trace: RequestTrace,
): ExecutionResult {
  if (!result.errors) return result;
  const present = (error: GraphQLError): GraphQLError[] => {
    if (!isPresented(error) && isMeantForCaller(error)) return [errors.passOn(error, trace)];
    const own = isPresented(error) ? [error] : errors.present([error], trace);
    if ('data' in result) return own;
    for (const { extensions } of own)
      Object.assign(extensions, { http: refusalOf(extensions, errors.codes) });
    return own;
  };
  return { ...result, errors: result.errors.flatMap(present) };
}

/** Yoga and its plugins pass a status and headers in `extensions.http`, which is not for the caller. */
export function withoutHttp(result: ExecutionResult): ExecutionResult {
  if (!result.errors && !result.extensions) return result;
  const { http: _, ...extensions } = result.extensions ?? {};
  const errors = result.errors?.map((error) => {
    const {
      message,
      source,
      positions,
      path,
      extensions: { http: _status, ...kept },
    } = error;
    return 'http' in error.extensions
      ? new GraphQLError(message, { source, positions, path, extensions: kept })
      : error;
  });
  return {
    ...(errors && { errors }),
    ...('data' in result && { data: result.data }),
    ...(Object.keys(extensions).length > 0 && { extensions }),
  };
}

/** No generator, whose `return` would wait for the next event. */
function mapped(
  results: AsyncIterable<ExecutionResult>,
  { stream }: Call,
  map: (result: ExecutionResult) => ExecutionResult,
): ResultStream {
  const iterator = results[Symbol.asyncIterator]();
  const ended = { done: true, value: undefined } as const;
  return {
    [Symbol.asyncIterator]() {
      return this;
    },
    async next() {
      const step = await iterator.next();
      return step.done ? ended : { done: false, value: map(step.value) };
    },
    async return() {
      await Promise.all([stream?.return(), iterator.return?.()]);
      return ended;
    },
  };
}

function takesMultipart(accept: string): boolean {
  return (
    /multipart\//i.test(accept) || (accept.includes('*/*') && !/text\/event-stream/i.test(accept))
  );
}

/** The last plugin: it makes a result fit for its caller and its transport. */
export function useResults(errors: ErrorPresenter): Plugin {
  return {
    onResultProcess(event) {
      const { request, result, serverContext } = event;
      const call = callOf(serverContext);
      const present = (one: ExecutionResult): ExecutionResult => presented(one, errors, call.trace);
      // Batches are off.
      const given = result as ExecutionResult | AsyncIterable<ExecutionResult>;
      const shown: OperationResult =
        Symbol.asyncIterator in given
          ? mapped(given, call, (one) => withoutHttp(present(one)))
          : present(given);
      const { resumption } = call.stream ?? (given as Partial<ResultStream>);
      call.result = shown;
      event.setResult(shown as typeof result);
      const accept = request.headers.get('accept') ?? '*/*';
      const stream = (results: ResultStream | ExecutionResult[], framing: Framing): void =>
        event.setResultProcessor(
          (_, fetchAPI) => framedResponse(results, framing, fetchAPI),
          framing.contentType.replace(/;.*/, ''),
        );
      if (isOverSocket(call)) {
        const body = Symbol.asyncIterator in shown ? {} : withoutHttp(shown);
        event.setResultProcessor(
          (_, { Response }) => (call.standIn = Response.json(body)),
          'application/json',
        );
      } else if (Symbol.asyncIterator in shown) {
        // Yoga has no multipart for subscriptions, and its server-sent events have no ids.
        if (takesMultipart(accept)) stream(shown, multipartFraming(accept));
        else if (EVENT_STREAM.test(accept)) stream(shown, eventStreamFraming(resumption));
      } else if (
        EVENT_STREAM.test(accept) &&
        isToldAsEvent(shown, request.headers.get('last-event-id'))
      ) {
        stream([withoutHttp(shown)], eventStreamFraming(undefined));
      }
    },
  };
}
